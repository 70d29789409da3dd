"""What each of an assignment's pages starts from: whose it is, and which instance."""

from dataclasses import dataclass

from anyio.to_thread import run_sync
from fastapi import Response

from genserver.db.models import Instance
from genserver.features.catalog import CatalogEntry
from genserver.features.grades.status import AssignmentStatus, status_of
from genserver.features.instances.instances import (
    graded_instance,
    issued_instance,
    labelled_instance,
)
from genserver.features.policy.access import require_opened
from genserver.http.pages.auth import PageRequest, is_only_viewing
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
    instance: Instance | None
    if practice:
        instance = await run_sync(labelled_instance, database, person, id, practice)
    elif is_only_viewing(visit):  # Looking must not start the assignment for them.
        instance = await run_sync(issued_instance, database, person, id)
    else:
        instance = await graded_instance(database, visit.server.pool, person, id)
    return Opened(visit, listing, status, instance)
