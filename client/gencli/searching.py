"""Finding the files in a handout's folder that show themselves to be a part of the work: by its
name, by defining a graded function, or by answering a question. A diary does none of these."""

import contextlib
import os
import re
import unicodedata
from pathlib import Path

from gencli.handout import MANIFEST, Manifest

SOLUTION, ANSWERS = "solution.py", "answers.yaml"

_CLUTTER = ("__MACOSX", "__pycache__", "node_modules")
_SHEET_ENDINGS = (".yaml", ".yml", ".txt")
_RARER_SHEETS = ("", ".json", ".md", ".rtf", ".docx")
_MAX_SHEET_BYTES = 64_000


def files_near(folder: Path, manifest: Manifest) -> list[Path]:
    """At the top, one folder down, and in that one's `outputs`. Not the handout's own."""
    found, places = [], [folder]
    for place in places:
        with contextlib.suppress(OSError):  # A folder that cannot be read holds no work.
            entries = sorted(os.scandir(place), key=lambda entry: entry.name)
            if place != folder and any(it.name in (MANIFEST, "pyvenv.cfg") for it in entries):
                continue
            for entry in entries:
                if entry.name.startswith((".", "~$")) or entry.name in _CLUTTER:
                    continue
                is_outputs = entry.name.lower() == "outputs"
                if entry.is_file():
                    found.append(Path(entry))
                elif entry.is_dir() and (
                    (place == folder and not entry.is_symlink())
                    or (is_outputs and folder in (place, place.parent))
                ):
                    places.append(Path(entry))
    given = set(manifest.given) - {name for names in manifest.send for name in names}
    return [path for path in found if path.relative_to(folder).as_posix() not in given]


def candidates_for(
    folder: Path, near: list[Path], names: list[str], manifest: Manifest
) -> list[Path]:
    """Where the work is in its proper place, only its namesakes there could rival it."""
    home, word = (folder / names[0]).parent, Path(names[0]).stem
    endings = {Path(name).suffix for name in names} | {".txt"}
    endings |= set(_SHEET_ENDINGS if names[0] == ANSWERS else ())
    fitting = [path for path in near if _ending(path) in endings]
    if names[0] == ANSWERS:
        fitting += [it for it in near if _ending(it) in _RARER_SHEETS and _is_called(it, word)]
    if names[0] == SOLUTION:
        fitting = [path for path in fitting if re.search(r"\.(py|ipynb)\b", path.name.lower())]

    def is_changed(path: Path) -> bool:
        is_small = path.stat().st_size < 10**6
        return not (is_small and manifest.is_untouched(names[0], path.read_bytes()))

    at_home = [path for path in fitting if path.parent == home and _is_called(path, word)]
    work = list(filter(is_changed, at_home))
    proper = [path for path in work if path.relative_to(folder).as_posix() in names]
    others = [path for path in fitting if path not in at_home]
    if names[0] == SOLUTION:
        # The starter may have been changed only by an editor, or by a first try.
        if all(b"raise NotImplementedError" in _start(it, manifest.max_bytes) for it in proper):
            work += [it for it in others if _is_code(folder, it, manifest) and is_changed(it)]
    elif names[0] == ANSWERS:
        if not any(_has_answers(path, manifest) for path in proper):
            work += [path for path in others if _has_answers(path, manifest)]
    elif not proper:
        work += [path for path in others if _is_output(path, names, manifest) and is_changed(path)]
        # What is in `outputs` was put there to be handed in.
        stems = [Path(each[0]).stem for each in manifest.send]
        work = work or [
            path
            for path in fitting
            if path.parent.name.lower() == "outputs"
            and path.suffix.lower() in {Path(name).suffix for name in names}
            and not any(_mentions(path, stem) for stem in stems)
        ]
    return work or [path for path in at_home if path.relative_to(folder).as_posix() in names][:1]


def _ending(path: Path) -> str:
    """Colab calls a copy `solution.ipynb의 사본`."""
    return path.suffix.lower().removesuffix("의 사본")


def _words(name: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", name).lower()))


def _is_called(path: Path, word: str) -> bool:
    """Also as a copy, or with a second ending."""
    name = unicodedata.normalize("NFC", path.name).lower().partition(".")[0]
    copy = r"^(copy[ _]of[ _])+|\(\d+\)| \d+$|[ _(-]copy\d*|복사본|_ipynb의_사본"
    return _words(re.sub(copy, "", name)) == _words(word)


def _mentions(path: Path, word: str) -> bool:
    have, want = _words(path.name.partition(".")[0]), _words(word)
    return f" {want} " in f" {have} " or want.replace(" ", "") == have.replace(" ", "")


def _is_output(path: Path, names: list[str], manifest: Manifest) -> bool:
    """Of two questions whose ids it holds, a file is for the one with the longer."""
    ids = [Path(each[0]).stem for each in manifest.send if each[0].startswith("outputs/")]
    mentioned = [id for id in ids if _mentions(path, id)]
    return max(mentioned, key=len, default=None) == Path(names[0]).stem


def _is_code(folder: Path, path: Path, manifest: Manifest) -> bool:
    if not manifest.functions:  # It is only kept for staff to read.
        return _is_called(path, "solution") or (path.parent == folder and path.suffix == ".ipynb")
    names = "|".join(manifest.functions)
    pattern = rf"\b(?:def +(?:{names}) *\(|(?:{names}) *= *lambda|import [\w, ]*\b(?:{names})\b)"
    text = _text(_start(path, manifest.max_bytes))
    return bool(re.search(pattern, text.replace("\\n", "\n"))) or (
        _is_called(path, "solution") and "import *" in text and path.parent.parent == folder
    )


def _has_answers(path: Path, manifest: Manifest) -> bool:
    """Under another name than `answers`, half of its lines must be answers."""
    if not manifest.typed:  # A handout from before they were listed.
        return _mentions(path, "answers") and not manifest.is_untouched(ANSWERS, path.read_bytes())
    lines = [it.partition("#")[0] for it in _text(_start(path, _MAX_SHEET_BYTES)).splitlines()]
    entry = re.compile(rf"\W*(?:{'|'.join(manifest.typed)})\W?\s*[:=：](.*)", re.IGNORECASE)
    values = [found[1].strip() for line in lines if (found := entry.match(line))]
    is_mostly = 2 * len(values) >= sum(bool(line.strip()) for line in lines)
    return any(values) and (is_mostly or _mentions(path, "answers"))


def _start(path: Path, size: int) -> bytes:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(size)
    return b""


def _text(content: bytes) -> str:
    """Enough to find names in. Notepad's UTF-16 has a zero byte beside each letter."""
    return content.replace(b"\0", b"").decode(errors="ignore")
