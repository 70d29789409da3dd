"""The files that a student edits or runs, made from the questions so that they cannot drift."""

import functools
import re
import textwrap

import numpy as np

from gengrader.assignments.assignment import Assignment, Part
from gengrader.assignments.exams.drawing import draw_parts
from gengrader.assignments.issuing import issue
from gengrader.core.instance import Instance, table_files
from gengrader.core.text import Text, as_text, join
from gengrader.handout.borrowed_code import helpers_of
from gengrader.handout.templating import environment

_HOW_TO_ANSWER = Text(
    "Write each answer after its colon. Give numbers to at least three significant digits, "
    "or more where a question asks.",
    "콜론 뒤에 답을 쓰세요. 숫자는 유효숫자 세 자리 이상으로 쓰고, "
    "문항에서 더 정확한 값을 요구하면 그에 맞추세요.",
)


def starter(assignment: Assignment, language: str) -> str:
    template = environment(assignment.folder, language).select_template(
        ["starter.py.j2", "solution.py.j2"]
    )
    tables, helpers = _tables_of(assignment), helpers_of(assignment, language)
    return template.render(assignment=assignment, tables=tables, helpers=helpers)


def _tables_of(assignment: Assignment) -> list[str]:
    """Of any one instance, since all students have one starter. Drawing one can be slow, so it is
    done only where `draw` has pandas at hand."""
    if any(_has_pandas(part.assignment) for part in assignment.parts):
        return _tables_of_parts(tuple(assignment.parts))
    return list(table_files(issue(assignment, 0))) if _has_pandas(assignment) else []


def _has_pandas(assignment: Assignment) -> bool:
    at_hand = getattr(assignment.draw, "__globals__", {}).values()
    return any(getattr(it, "__name__", None) in ("pandas", "DataFrame") for it in at_hand)


@functools.lru_cache(maxsize=256)
def _tables_of_parts(parts: tuple[Part, ...]) -> list[str]:
    return list(table_files(Instance(draw_parts(parts, np.random.default_rng(0)))))


def answer_sheet(assignment: Assignment, language: str) -> str:
    """Give it the assignment as it is asked of one instance."""
    blocks = [_comment(_HOW_TO_ANSWER.pick(language))]
    for answer in assignment.typed:
        apart = "\n" if "\n" in as_text(answer.prompt).pick(language) else " "
        lines = [join([answer.prompt, answer.hint], apart), *answer.handout_options()]
        prompt = _comment(join(lines).pick(language))
        blocks.append(f"{prompt}\n{answer.id}: ")
    return "\n\n".join(blocks) + "\n"


def _comment(words: str) -> str:
    words = re.sub(r"(?m)^ *```\w*$\n?", "", words).replace("`", "")
    return "\n".join(
        textwrap.fill(line, 90, initial_indent="# ", subsequent_indent="# ") or "#"
        for line in words.splitlines()
    )
