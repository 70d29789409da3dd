"""What each of an assignment's pages starts from: whose it is, and which instance."""

from dataclasses import dataclass

from anyio.to_thread import run_sync
from fastapi import Response

from genserver.db.models import Instance
from genserver.features.catalog import CatalogEntry
from genserver.features.grades.status import AssignmentStatus, status_of
from genserver.features.instances.instances import (
    instance_to_show,
)
from genserver.features.policy.access import require_opened
from genserver.http.pages.auth import PageRequest
from genserver.http.pages.rendering import page


@dataclass(frozen=True)
class Opened:
    visit: PageRequest
    listing: CatalogEntry
    status: AssignmentStatus
    instance: Instance | None  # None only in a view as a student who has not opened it yet.

    def page(self, template: str, **values: object) -> Response:
        practice = self.instance.label if self.instance and self.instance.is_practice else None
        shared = {"listing": self.listing, "standing": self.status, "instance": self.instance}
        return page(self.visit.request, template, 200, practice=practice, **shared, **values)


async def opened(visit: PageRequest, id: str, practice: str = "") -> Opened:
    database, person = visit.database, visit.person
    listing = await run_sync(require_opened, database, visit.catalog, person, id)
    (status,) = await run_sync(status_of, database, {id: listing}, person, person, visit.language)
    viewer = visit.request.state.person
    instance = await instance_to_show(database, visit.server.pool, viewer, person, id, practice)
    return Opened(visit, listing, status, instance)
