"""Which students of the grade table to show or export."""

from pydantic import BaseModel

from genserver.core.search import matches
from genserver.features.reports.grade_table import GradeRow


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
