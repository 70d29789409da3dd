"""Which students of the grade table to show or export."""

from pydantic import BaseModel

from genserver.core.search import matches
from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.reports.grade_table import GradeRow, grade_table


class RowFilter(BaseModel):
    q: str = ""
    section: str = ""
    state: str = ""
    assignment: str = ""  # Where to look for the state.

    def as_query(self) -> dict[str, str]:
        """Empty if it keeps everyone."""
        is_narrowing = self.q.strip() or self.section or self.state
        return self.model_dump(include=set(RowFilter.model_fields)) if is_narrowing else {}

    def keeps(self, row: GradeRow) -> bool:
        ids = [self.assignment] if self.assignment in row.states else row.states
        states = {row.states[id] for id in ids} | {"late" for id in ids if id in row.late_days}
        return (
            self.section in ("", row.section)
            and self.state in ("", *states)
            and (not self.q or matches(self.q, row.id, row.name))
        )


def kept_ids(database: Database, catalog: Catalog, wanted: RowFilter) -> set[str] | None:
    """None if it keeps everyone."""
    if not wanted.as_query():
        return None
    return {row.id for row in grade_table(database, catalog) if wanted.keeps(row)}
