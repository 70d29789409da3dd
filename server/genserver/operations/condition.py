"""What the server's background chores last found."""

from dataclasses import dataclass, field

from gengrader.text import Text
from genserver.submissions.not_accepted import Unlogged


@dataclass
class Condition:
    storage_fault: str | None = None
    backup_fault: Text | None = None
    failed_uploads: Unlogged = field(default_factory=lambda: Unlogged(maxlen=100_000))
