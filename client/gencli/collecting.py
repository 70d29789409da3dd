"""Choosing the files of a submission."""

import json
import sys
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import click

from gencli.errors import GencliError
from gencli.handout import Manifest
from gencli.language import say

_OTHER_ENDINGS = {".yaml": (".yml", ".txt"), ".md": (".txt",), ".csv": (".tsv", ".txt")}


@dataclass(frozen=True)
class Candidate:
    saved_as: str
    sent_as: str
    content: bytes


def collect(
    folder: Path, manifest: Manifest, use: tuple[str, ...], unsaved: Mapping[str, bytes]
) -> list[Candidate]:
    """`use` settles which of two changed files is meant; `unsaved` stands in for files on disk."""
    chosen = []
    for names in manifest.send:
        candidates = [c for name in names for c in _candidates(folder, name, manifest, unsaved)]
        if candidates:
            chosen.append(_choose(candidates, manifest, use))
    if not chosen:
        wanted = ", ".join(names[0] for names in manifest.send)
        raise GencliError(
            say(
                f"There is nothing to send: {folder} has none of {wanted}. `gencli get` restores them.",
                f"보낼 파일이 없습니다. {folder} 폴더에 다음 파일이 없습니다: {wanted}. "
                "`gencli get`으로 다시 받으세요.",
            )
        )
    if any("solution.py" in names for names in manifest.send):
        code = [c for c in chosen if c.sent_as.endswith((".py", ".ipynb"))]
        if "solution.py" not in use and all(
            manifest.is_untouched(c.sent_as, c.content) for c in code
        ):
            _refuse_to_overlook_a_notebook(folder, manifest)
        named = {*manifest.given, *(candidate.saved_as for candidate in chosen)}
        helpers = [
            path
            for path in sorted(folder.glob("*.py"))
            if path.stem.isidentifier() and path.is_file()
        ]
        chosen += [
            Candidate(path.name, unicodedata.normalize("NFC", path.name), _read(path, manifest))
            for path in helpers
            if path.name not in named and path.name.lower() not in manifest.given
        ]
    if all(manifest.is_untouched(c.sent_as, c.content) for c in chosen):
        raise GencliError(
            say(
                "Nothing has been done yet: there is no change in {}, so nothing was sent. "
                "Read README.html, do the work and save it, then submit.",
                "아직 작업한 내용이 없어 아무것도 보내지 않았습니다. 받은 그대로인 파일: {}. "
                "README.html을 읽고 과제를 풀어 저장한 뒤 제출하세요.",
            ).format(", ".join(candidate.saved_as for candidate in chosen))
        )
    if len(chosen) > manifest.max_files or sum(len(c.content) for c in chosen) > manifest.max_bytes:
        raise _too_large(max(chosen, key=lambda c: len(c.content)).saved_as, manifest)
    return chosen


def _candidates(
    folder: Path, name: str, manifest: Manifest, unsaved: Mapping[str, bytes]
) -> list[Candidate]:
    if name in unsaved:
        return [Candidate(name, name, unsaved[name])]
    target = folder / name
    # Notepad adds `.txt`, and Windows hides that it did.
    spellings = {target.name.lower(), target.name.lower() + ".txt"}
    spellings |= {target.stem.lower() + ending for ending in _OTHER_ENDINGS.get(target.suffix, ())}
    paths = [
        p for p in sorted(target.parent.glob("*")) if p.name.lower() in spellings and p.is_file()
    ]
    return [Candidate(p.relative_to(folder).as_posix(), name, _read(p, manifest)) for p in paths]


def _read(path: Path, manifest: Manifest) -> bytes:
    if path.parent.name == "outputs" and path.suffix != ".py":
        # One byte too many is enough for the server to refuse this file, and grade the rest.
        with path.open("rb") as file:
            return file.read(manifest.max_output_bytes + 1)
    if path.stat().st_size > manifest.max_bytes:
        raise _too_large(path.name, manifest)
    return path.read_bytes()


def _choose(candidates: list[Candidate], manifest: Manifest, use: tuple[str, ...]) -> Candidate:
    wanted = {Path(name).name.lower() for name in use}
    if picked := [c for c in candidates if Path(c.saved_as).name.lower() in wanted]:
        return picked[0]
    changed = [c for c in candidates if not manifest.is_untouched(c.sent_as, c.content)]
    notebooks = [c for c in changed if c.sent_as.endswith(".ipynb")]
    changed = [
        c for c in changed if c in notebooks or not any(_is_copied_in(c, n) for n in notebooks)
    ]
    if len({candidate.content for candidate in changed}) < 2:
        return (changed or candidates)[0]
    names = [candidate.saved_as for candidate in changed]
    problem = say(
        "These files both hold your work: {}.", "다음 파일에 모두 작업한 내용이 있습니다: {}."
    )
    problem = problem.format(", ".join(names))
    if not (sys.stdin and sys.stdin.isatty()):
        advice = say(
            'Choose one with `--use {0}`, or in a notebook `gencli.submit(use="{0}")`.',
            '`--use {0}`처럼 하나를 고르세요. 노트북에서는 `gencli.submit(use="{0}")`로 고릅니다.',
        )
        raise GencliError(f"{problem} {advice.format(names[-1])}")
    click.echo(problem, err=True)
    for number, name in enumerate(names, start=1):
        click.echo(f"  {number}. {name}", err=True)
    question = say("Which should be graded?", "어느 파일을 채점할까요?")
    answer: int = click.prompt(question, type=click.IntRange(1, len(names)), err=True)
    return changed[answer - 1]


def _is_copied_in(script: Candidate, notebook: Candidate) -> bool:
    """As when a `%%writefile` cell made the script: the notebook then holds all the work."""
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(notebook.content)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
    return b"".join(script.content.split()) in b"".join(
        "".join(cells).encode(errors="replace").split()
    )


def _refuse_to_overlook_a_notebook(folder: Path, manifest: Manifest) -> None:
    for path in sorted(folder.glob("*.ipynb")):
        if any(f"def {name}".encode() in path.read_bytes() for name in manifest.functions):
            raise GencliError(
                say(
                    "Your work seems to be in {}. Rename it to solution.ipynb, or send your "
                    "other files without it, with `--use solution.py`. Nothing was sent.",
                    "{} 파일에 작업한 것 같습니다. 이름을 solution.ipynb로 바꾸세요. 이 노트북 없이 "
                    "나머지 파일만 내려면 `--use solution.py`를 붙이세요. 아무것도 보내지 않았습니다.",
                ).format(path.name)
            )


def _too_large(largest: str, manifest: Manifest) -> GencliError:
    limits = (manifest.max_files, manifest.max_bytes // 1_000_000, largest)
    return GencliError(
        say(
            "A submission may have {} files and {} MB in all; yours has more, and its largest is "
            "{}. Clear a notebook's outputs, or move other .py files away. Nothing was sent.",
            "제출물은 파일 {}개, 합계 {} MB까지인데 이를 넘습니다(가장 큰 파일: {}). 노트북의 출력을 "
            "지우거나 다른 .py 파일을 옮기세요. 아무것도 보내지 않았습니다.",
        ).format(*limits)
    )
