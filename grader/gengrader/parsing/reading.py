"""What reading one answer gives."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from gengrader.core.text import Text

Value = TypeVar("Value")


@dataclass(frozen=True)
class Reading(Generic[Value]):
    value: Value
    significant_digits: int | None = None  # Known only for a plain number.
    source: Text | None = None  # Where in the file it was found, if that needs saying.
    doubt: Text | None = None  # To be said if it is wrong.


class Unreadable(Exception):
    def __init__(self, reason: Text) -> None:
        super().__init__(reason.en)
        self.reason = reason
