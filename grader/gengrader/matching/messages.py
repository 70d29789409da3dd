"""Giving the judges each file under the name that they expect, and the student their own names."""

import dataclasses
from collections.abc import Iterable

from gengrader.core.filenames import as_meant
from gengrader.core.files import MAX_HOURS_TO_CHOOSE, SOLUTION, Files
from gengrader.core.result import Check
from gengrader.core.text import Text, join, quoted
from gengrader.matching.deliverables import Deliverables
from gengrader.matching.parts import Matches, name_for
from gengrader.matching.selection import Match

_MAX_NAMED = 6

_USED = Text("`{path}` was used as `{name}`.", "`{path}` 파일을 `{name}` 대신 사용했습니다.")
_PASSED_OVER = Text(
    "`{path}` was used, and not {others}.",
    "`{path}` 파일을 사용했습니다. 사용하지 않은 파일: {others}",
)
_WHICH = Text(
    "Which file is meant here: {paths}?",
    "다음 중 어느 파일을 채점할까요? {paths}",
)
_IS_IT = Text(
    "Is {paths} meant for this question?",
    "{paths} 파일이 이 문항의 답인가요?",
)
_HOW_TO_CHOOSE = Text(
    "Say which file is meant within {hours} hours, on the answer page or with `--use`. It is then "
    "graded as part of this submission, with the same time and no further attempt.",
    "{hours}시간 안에 답안 작성 화면이나 `--use` 옵션으로 채점받을 파일을 고르세요. 고른 파일은 이번 제출에 "
    "포함해 채점하므로 제출 시각은 그대로이고 제출 횟수도 더 차감되지 않습니다.",
).format(hours=MAX_HOURS_TO_CHOOSE)


def under_expected_names(
    deliverables: Deliverables, matches: Matches, files: Files
) -> dict[str, bytes]:
    """All but the code, which runs under its own name."""
    return {
        name_for(deliverables.parts[part], match.path): files[match.path]
        for part, match in matches.items()
        if match.path and part != SOLUTION
    }


def ambiguity_message(match: Match) -> Text:
    return (_WHICH if len(match.rivals) > 1 else _IS_IT).format(paths=_listed(match.rivals))


def with_submitted_name(deliverables: Deliverables, matches: Matches, check: Check) -> Check:
    """The check in terms of the student's own file, or the question of which that is."""
    part = deliverables.part_for(check.id)
    match = matches[part]
    if match.is_in_doubt:
        choices = tuple(match.choices(part))
        return dataclasses.replace(
            check, verdict="malformed", message=ambiguity_message(match), choices=choices
        )
    if match.path is None or match.path in deliverables.parts[part]:
        return check
    message = check.message and replace_expected_name(deliverables, matches, part, check.message)
    return dataclasses.replace(check, message=message, file=check.file and match.path)


def replace_expected_name(
    deliverables: Deliverables, matches: Matches, part: str, words: Text
) -> Text:
    path = matches[part].path
    if path is None or (name := name_for(deliverables.parts[part], path)) in path:
        return words
    return Text(words.en.replace(name, path), words.ko.replace(name, path))


def notes_on(deliverables: Deliverables, matches: Matches) -> list[Text]:
    notes = [_HOW_TO_CHOOSE] if any(match.is_in_doubt for match in matches.values()) else []
    for part, match in matches.items():
        if match.path is None:
            continue
        names, path = deliverables.parts[part], quoted(match.path)
        if match.rivals:
            notes.append(_PASSED_OVER.format(path=path, others=_listed(match.rivals)))
        elif match.path not in names:
            is_notebook = part == SOLUTION and not as_meant(path).endswith(".py")
            notes.append(_USED.format(path=path, name=names[is_notebook]))
    return notes


def _listed(paths: Iterable[str]) -> Text:
    shown = [f"`{quoted(path)}`" for path in paths]
    return join([*shown[:_MAX_NAMED], "..." if shown[_MAX_NAMED:] else None], ", ")
