"""What each of an assignment's pages starts from: whose it is, and which instance."""

import contextlib
from dataclasses import dataclass

from anyio.to_thread import run_sync
from fastapi import Response
from sqlalchemy.exc import OperationalError
from starlette.background import BackgroundTask

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.models import Instance
from genserver.features.catalog import AssignmentListing
from genserver.features.exams import sitting
from genserver.features.exams.room import Room, get_room
from genserver.features.grades.status import AssignmentStatus, list_statuses
from genserver.features.instances.instances import (
    handout_changes,
    instance_to_show,
    note_shown,
)
from genserver.features.notices.reading import NoticeView, list_own
from genserver.features.policy.visibility import require_opened
from genserver.http.pages.auth import PageRequest
from genserver.http.pages.exam_clock import reading_of
from genserver.http.pages.formats import url
from genserver.http.pages.rendering import render
from genserver.http.pages.statements import statement_of
from genserver.workers.pool import GradingFault


@dataclass(frozen=True)
class AssignmentContext:
    ctx: PageRequest
    listing: AssignmentListing
    status: AssignmentStatus
    instance: Instance | None  # None before an exam, and in a view as one who has not opened it.
    changes: list[Text]  # To its handout.
    notices: list[NoticeView]
    room: Room | None  # In an exam, but not in its practice.

    def page(self, template: str, **values: object) -> Response:
        """Until an exam has been started, each of its pages is the one that starts it."""
        if self.room and not self.room.sitting:
            return self.start_page()
        return self._render(template, 200, **values)

    def start_page(self, refusal: AppError | None = None) -> Response:
        status, viewed = refusal.status if refusal else 200, self.ctx.request.query_params.get("as")
        here = url("assignments", self.listing.id, **{"as": viewed})
        response = self._render("exam_start.html", status, refusal=refusal, here=here)
        if self.room and self.room.is_near and not viewed:
            response.background = BackgroundTask(self._prepare)
        return response

    async def _prepare(self) -> None:
        """What fails here is tried again when they start, and is then told."""
        with contextlib.suppress(AppError, GradingFault, OperationalError):
            instance = await sitting.prepare(self.ctx.server, self.ctx.person, self.listing.id)
            listing = self.ctx.catalog[self.listing.id].for_instance(instance)
            await statement_of(self.ctx, listing, instance, keep=True)

    def _render(self, template: str, status: int, **values: object) -> Response:
        practice = self.instance.label if self.instance and self.instance.is_practice else None
        shared = {"listing": self.listing, "standing": self.status, "instance": self.instance}
        return render(
            self.ctx.request,
            template,
            status,
            practice=practice,
            room=self.room,
            reading=self.room and reading_of(self.ctx, self.room),
            changes=self.changes,
            notices=self.notices,
            **shared,
            **values,
        )


async def load_context(ctx: PageRequest, id: str, practice: str = "") -> AssignmentContext:
    database, person = ctx.database, ctx.person
    room = None if practice else await run_sync(get_room, database, ctx.catalog, person, id)
    is_waiting = room and not room.sitting
    listing = (
        ctx.catalog[id]
        if is_waiting
        else await run_sync(require_opened, database, ctx.catalog, person, id)
    )
    (status,) = await run_sync(list_statuses, database, {id: listing}, person, person, ctx.language)
    viewer = ctx.request.state.person
    instance = (
        None if is_waiting else await instance_to_show(ctx.server, viewer, person, id, practice)
    )
    changes = []
    if instance and instance.drawn_revision < listing.revision:
        changes = await run_sync(handout_changes, database, listing, instance)
        await run_sync(note_shown, database, viewer, instance, listing)
    own = await run_sync(list_own, database, person, ctx.language)
    notices = [each for each in own if each.assignment == id]
    return AssignmentContext(
        ctx, listing.for_instance(instance), status, instance, changes, notices, room
    )
