"""From an instructor's picks to the files of an exam."""

import dataclasses
import statistics
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.exam_plan import (
    EXAM_FILE,
    PARTS,
    ExamPlan,
    Layout,
    PartLayout,
    Pick,
    Placed,
    write_layout,
)
from gengrader.assignments.exams.names import named_apart
from gengrader.assignments.revisions import Sources
from gengrader.core.errors import AssignmentError
from gengrader.core.result import max_points_of
from gengrader.core.shipped import FOLDER, shipped_files
from gengrader.core.text import Text, as_text, quoted
from gengrader.kinds.base.question import Question
from gengrader.parsing.sheet import key_spelling

MAX_QUESTIONS = 200

_NOTHING = Text("Pick at least one question.", "문항을 하나 이상 고르세요.")
_TOO_MANY = Text(
    "An exam may hold {most} questions.", "시험에는 문항을 {most}개까지 넣을 수 있습니다."
).format(most=MAX_QUESTIONS)
_NO_SUCH_QUESTION = Text(
    "{source} has no question `{id}`. Its questions are: {ids}.",
    "{source} 과제에 `{id}` 문항은 없습니다. 문항 목록: {ids}",
)
_LEFT_OUT = Text(
    "`{id}` is left out of {source}, so it cannot be picked.",
    "`{id}` 문항은 {source} 과제에서 뺀 문항이어서 고를 수 없습니다.",
)
_BAD_COUNT = Text(
    "Each student can get from 1 to {size} of a group of {size}, and not {count}.",
    "{size}개 문항 중에서는 학생마다 1개에서 {size}개까지 낼 수 있습니다. {count}개는 낼 수 없습니다.",
)
_TWICE = Text(
    "`{id}` of {source} is picked twice, once in a group of which each student gets only some. "
    "Keep one.",
    "{source} 과제의 `{id}` 문항을 두 번 골랐고, 그중 하나는 학생마다 일부만 내는 묶음에 있습니다. "
    "하나만 남기세요.",
)
_WAITS_ON_A_POOL = Text(
    "`{id}` of {source} waits on `{awaited}`, which only some students would get. Ask `{awaited}` "
    "of everyone, or put both in one group.",
    "{source} 과제의 `{id}` 문항은 `{awaited}` 문항을 맞혀야 채점되는데, 그 문항은 일부 학생에게만 "
    "나갑니다. `{awaited}` 문항을 모두에게 내거나 두 문항을 같은 묶음에 넣으세요.",
)
_FILE_IN_USE = Text(
    "{source} and another assignment each come with a different `{name}`, and the code of {source} "
    "needs that name. Pick {source} first, or rename the file in one of them.",
    "{source} 과제와 다른 과제에 내용이 다른 `{name}` 파일이 있는데, {source} 과제의 코드에는 그 이름이 "
    "필요합니다. {source} 과제를 먼저 고르거나 한쪽의 파일 이름을 바꾸세요.",
)


class PlanError(AssignmentError):
    def __init__(self, reason: Text) -> None:
        super().__init__(reason.en)
        self.reason = reason


class Source(NamedTuple):
    assignment: Assignment
    files: Sources


def lay_out(plan: ExamPlan, sources: Mapping[str, Source], earlier: Layout | None = None) -> Layout:
    """Give it the sources as students have them, with an instructor's adjustments."""
    pools = _pools_of(plan)
    chosen = {pick: _question(pick, sources) for pick in pools}
    asked = chosen | dict(_brought(pools, sources))
    if len(asked) > MAX_QUESTIONS:
        raise PlanError(_TOO_MANY)
    before = {part.source: part for part in earlier.parts} if earlier else {}
    # An id that was another question's would hand that one's answers and marks to this one.
    taken = {it.id for part in before.values() for it in part.questions.values()}
    taken |= {name for part in before.values() for name in part.bank.values()}
    parts = []
    for number, source in enumerate(dict.fromkeys(pick.source for pick in pools), 1):
        assignment = sources[source].assignment
        own = [it for it in assignment.questions if Pick(source, it.id) in asked]
        was = before.get(source, PartLayout(source, "", Text(), {}))
        kept = {id: it.id for id, it in was.questions.items()}
        ids = named_apart((it.id for it in own), taken, number, kept, spelling=key_spelling)
        taken |= set(ids.values())
        placed = {}
        for question in own:
            pool = pools.get(pick := Pick(source, question.id))
            peers = [pick] if pool is None else [it for it in pools if pools[it] == pool]
            points = _shared_points([max_points_of(asked[it]) for it in peers])
            placed[question.id] = Placed(ids[question.id], points, pool, pick not in chosen)
        parts.append(dataclasses.replace(was, questions=placed))
    return following(Layout(plan, parts), sources)


def following(layout: Layout, sources: Mapping[str, Source]) -> Layout:
    """The same questions and points, with these revisions of the sources."""
    names = {part.source: {it.id for it in part.questions.values()} for part in layout.parts}
    for part in layout.parts:
        names[part.source] |= set(part.bank.values())
    files = {part.source: _files_of(sources[part.source].assignment) for part in layout.parts}
    # By the exam's name. What a part had stays its own, wherever it comes in the order.
    held = {
        name: files[part.source][own]
        for part in reversed(layout.parts)
        for own, name in part.files.items()
        if own in files[part.source]
    }
    parts = []
    for number, part in enumerate(layout.parts, 1):
        assignment, own = sources[part.source].assignment, files[part.source]
        asked = [it for it in assignment.questions if it.id in part.questions]
        others = {name for source, its in names.items() if source != part.source for name in its}
        bank = named_apart((name for it in asked for name in it.bank), others, number, part.bank)
        names[part.source] |= set(bank.values())
        # Two parts share a file for as long as it is the same in both.
        kept = {it: name for it, name in part.files.items() if it in own and held[name] == own[it]}
        differing = [name for name, content in held.items() if content != own.get(name)]
        named = named_apart(own, differing, number, kept, spelling=str.lower, are_files=True)
        held |= {name: own[it] for it, name in named.items()}
        _require_usable(assignment, asked, named)
        questions = {
            it.id: dataclasses.replace(part.questions[it.id], drawn_from=list(it.bank))
            for it in asked
        }
        note = as_text(assignment.note)
        rest = sorted({name for it in assignment.questions for name in it.bank} - bank.keys())
        parts.append(
            PartLayout(part.source, assignment.revision, note, questions, bank, named, rest)
        )
    return Layout(layout.plan, parts)


def exam_files(layout: Layout, sources: Mapping[str, Source]) -> dict[str, bytes]:
    files = {EXAM_FILE: write_layout(layout)}
    for part in layout.parts:
        source = sources[part.source]
        files |= {f"{PARTS}/{part.source}/{path}": it for path, it in source.files.items()}
        shipped = shipped_files(source.assignment.folder)
        files |= {f"{FOLDER}/{part.files[name]}": it for name, it in shipped.items()}
    return files


def _shared_points(points: list[int]) -> int:
    """What each question of a pool is worth: their mean, to the half point if they differ."""
    mean = statistics.mean(points)
    return round(mean if len(set(points)) == 1 or mean < 500 else 500 * round(mean / 500))


def _files_of(assignment: Assignment) -> dict[str, bytes | str]:
    """A picture is drawn for each student, so it is never the same as another source's."""
    return {**shipped_files(assignment.folder), **dict.fromkeys(assignment.pictures, assignment.id)}


def _require_usable(
    assignment: Assignment, asked: list[Question], files: Mapping[str, str]
) -> None:
    """A module, or a case of a function, may name a shipped file where we cannot change it."""
    has_code = any(it.functions for it in asked) or any(name.endswith(".py") for name in files)
    for own, name in files.items():
        if has_code and own != name and own not in assignment.pictures:
            raise PlanError(_FILE_IN_USE.format(source=assignment.id, name=own))


def _pools_of(plan: ExamPlan) -> dict[Pick, int | None]:
    """Each chosen question, with its group's position if not everyone gets it."""
    pools: dict[Pick, int | None] = {}
    for position, group in enumerate(plan.groups):
        picks = list(dict.fromkeys(Pick(*pick) for pick in group.picks))
        if not picks:
            raise PlanError(_NOTHING)
        if group.count is not None and not 1 <= group.count <= len(picks):
            raise PlanError(_BAD_COUNT.format(size=len(picks), count=group.count))
        pool = None if group.count in (None, len(picks)) else position
        for pick in picks:
            if pools.setdefault(pick, pool) != pool:
                raise PlanError(_TWICE.format(source=pick.source, id=pick.question))
    if not pools:
        raise PlanError(_NOTHING)
    return pools


def _question(pick: Pick, sources: Mapping[str, Source]) -> Question:
    assignment = sources[pick.source].assignment
    by_id = {question.id: question for question in assignment.questions}
    if pick.question not in by_id:
        words = _LEFT_OUT if pick.question in assignment.left_out else _NO_SUCH_QUESTION
        id = quoted(pick.question, 60)
        raise PlanError(words.format(source=pick.source, id=id, ids=", ".join(by_id)))
    return by_id[pick.question]


def _brought(
    pools: Mapping[Pick, int | None], sources: Mapping[str, Source]
) -> Iterator[tuple[Pick, Question]]:
    """What the chosen ones wait on, however indirectly. Everyone is asked those."""
    found = list(pools)
    for pick in found:
        for id in _question(pick, sources).awaited:
            if pools.get(awaited := Pick(pick.source, id)) not in (None, pools.get(pick)):
                words = _WAITS_ON_A_POOL.format(source=pick.source, id=pick.question, awaited=id)
                raise PlanError(words)
            if awaited not in found:
                found.append(awaited)
                yield awaited, _question(awaited, sources)
