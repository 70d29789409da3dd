"""What one of the checks found."""

from dataclasses import dataclass

from gengrader.core.text import Text


@dataclass(frozen=True)
class Finding:
    summary: Text
    faults: list[Text]
