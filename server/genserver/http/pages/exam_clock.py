"""An exam's clock as `static/sitting.js` reads it: with its page, and each time that it asks."""

from genserver.features.exams.room import Room
from genserver.http.pages.auth import PageRequest
from genserver.http.pages.formats import when


def reading_of(ctx: PageRequest, room: Room) -> dict[str, object]:
    clock = room.clock
    terms = [clock.state, clock.minutes, clock.needs_code, clock.ends_at, clock.released]
    return {
        **clock.model_dump(
            mode="json", include={"state", "started_at", "ends_at", "seconds_left", "released"}
        ),
        "sitting": room.sitting,
        "seconds_allowed": clock.minutes * 60,
        "opens_in": room.opens_in,
        "ends": when(clock.ends_at, ctx.zone, ctx.language).split()[-1] if clock.ends_at else "",
        # When this changes, the rest of the page is out of date.
        "terms": " ".join(map(str, [*terms, room.is_near, room.is_handing_in])),
    }
