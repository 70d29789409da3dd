"""What an instructor picks for an exam, and what `exam.json` keeps of it."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gengrader.core.text import Text

EXAM_FILE = "exam.json"
PARTS = "parts"  # The folder with a copy of each source.


class Pick(NamedTuple):
    source: str
    question: str  # Its id in the source.


@dataclass(frozen=True)
class Group:
    picks: Sequence[Pick]
    count: int | None = None  # Each student gets that many of them. None for all.


@dataclass(frozen=True)
class ExamPlan:
    title: Text
    groups: Sequence[Group]


@dataclass(frozen=True)
class Placed:
    """A source's question in the exam."""

    id: str
    points: int  # In thousandths.
    pool: int | None = None  # Its group's position in the plan, if each student gets only some.
    is_brought: bool = False  # It is only there since a chosen question waits on it.
    drawn_from: Sequence[str] = ()  # For a quiz's place: the source's names in its bank.


@dataclass(frozen=True)
class PartLayout:
    """Each mapping is by the source's names."""

    source: str
    digest: str  # Of the source's files.
    note: Text
    questions: Mapping[str, Placed]
    bank: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # Shipped files and pictures.
    others: Sequence[str] = ()  # The rest of a quiz's bank.


@dataclass(frozen=True)
class Layout:
    """It is stored, so that no edit of a source moves a name that students already have."""

    plan: ExamPlan
    parts: Sequence[PartLayout]


def write_layout(layout: Layout) -> bytes:
    return json.dumps(dataclasses.asdict(layout), indent=1, ensure_ascii=False).encode()


def read_layout(content: bytes) -> Layout:
    stored = json.loads(content)
    groups = [
        Group([Pick(*pick) for pick in group["picks"]], group["count"])
        for group in stored["plan"]["groups"]
    ]
    plan = ExamPlan(Text(**stored["plan"]["title"]), groups)
    return Layout(plan, [_part(part) for part in stored["parts"]])


def _part(stored: dict[str, Any]) -> PartLayout:
    questions = {id: Placed(**placed) for id, placed in stored["questions"].items()}
    fields: dict[str, Any] = stored | {"note": Text(**stored["note"]), "questions": questions}
    return PartLayout(**fields)
