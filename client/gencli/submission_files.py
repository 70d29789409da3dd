"""Collecting the files of a submission, each under its own name. The server decides which is which;
here it is decided what may leave this computer."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gencli.discovery import SOLUTION, find_candidates, is_archive, is_notebook, list_files
from gencli.errors import GencliError
from gencli.handout import Manifest
from gencli.language import translate

Files = dict[str, bytes]


def upload_name(folder: Path, path: Path) -> str:
    """What the server calls it. A file from outside the folder goes by its name."""
    whole = path.parent.resolve() / path.name
    name = whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else path.name
    return unicodedata.normalize("NFC", name)


def collect(
    folder: Path,
    manifest: Manifest,
    named: Sequence[Path],
    use: Sequence[str],
    unsaved: Mapping[str, bytes],
) -> Files:
    """A zip among the `named` files stands in for the folder, and `unsaved` for its notebooks."""
    files = {upload_name(folder, path): _read(path, manifest) for path in named}
    if not any(map(is_archive, files)):
        for name in (each.rpartition("=")[2] for each in use):
            if name not in unsaved and (folder / name).is_file():
                files[upload_name(folder, folder / name)] = _read(folder / name, manifest)
        files = _collect_folder(folder, manifest, unsaved) | files
        _require_work(folder, manifest, files)
    if len(files) > manifest.max_files or sum(map(len, files.values())) > manifest.max_bytes:
        raise _too_large_error(max(files, key=lambda name: len(files[name])), manifest)
    return files


def _collect_folder(folder: Path, manifest: Manifest, unsaved: Mapping[str, bytes]) -> Files:
    paths, files = list_files(folder, manifest), dict(unsaved)
    for names in manifest.send:
        for path in find_candidates(folder, paths, names, manifest):
            if unsaved and path.suffix == ".ipynb":
                continue
            content = _read(path, manifest, names[0])
            if not (unsaved and is_notebook(path.name, content)):
                files[upload_name(folder, path)] = content
    if any(SOLUTION in names for names in manifest.send):
        for path in _find_helper_modules(folder, paths, manifest, files):
            files[upload_name(folder, path)] = _read(path, manifest)
    return files


def _find_helper_modules(
    folder: Path, paths: list[Path], manifest: Manifest, files: Files
) -> Iterator[Path]:
    """Every module at the top. Any other is sent only if code that is sent imports it."""
    given = {name.lower() for name in manifest.given}
    for path in (it for it in paths if it.parent == folder and it.suffix == ".py"):
        if path.stem.isidentifier() and path.name.lower() not in given:
            yield path
    scripts = (".py", ".py.txt", "solution.txt")
    unread = [it for it in files if it.lower().endswith(scripts) or is_notebook(it, files[it])]
    for name in unread:
        text = files[name].decode(errors="replace")
        # A notebook's JSON may spell Hangul out in numbers.
        text = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
        lines = re.findall(r"(?:import|from) [\w, .]+", text)
        modules = set(re.findall(r"\w+", " ".join(lines)))
        for path in (it for it in paths if it.name.endswith((".py", ".py.txt"))):
            # `helpers (1).py` is a second download of `helpers.py`.
            module = re.split(r"[ .(]", unicodedata.normalize("NFC", path.name))[0]
            is_beside = path.parent in (folder, (folder / name).parent)
            # As in `from utils.maths import f`, or after `sys.path.append("utils")`.
            is_in_package = path.parent.name in modules and module in {*modules, "__init__"}
            is_on_path = re.search(rf"sys\.path.*\b{re.escape(path.parent.name)}\b", text)
            is_imported = is_in_package or (module in modules and (is_beside or is_on_path))
            if is_imported and upload_name(folder, path) not in files:
                yield path
                unread.append(upload_name(folder, path))


def _require_work(folder: Path, manifest: Manifest, files: Files) -> None:
    if not all(manifest.is_untouched(name, content) for name, content in files.items()):
        return
    if not files:
        wanted = ", ".join(names[0] for names in manifest.send)
        raise GencliError(
            translate(
                f"There is nothing to send: {folder} has none of {wanted}. `gencli get` restores them.",
                f"보낼 파일이 없습니다. {folder} 폴더에 다음 파일이 없습니다: {wanted}. "
                "`gencli get`으로 다시 받으세요.",
            )
        )
    raise GencliError(
        translate(
            "Nothing has been done yet: there is no change in {}, so nothing was sent. "
            "Read README.html, do the work and save it, then submit. If your work is in another "
            "file or a zip, name it: `gencli submit FILE`.",
            "아직 작업한 내용이 없어 아무것도 보내지 않았습니다. 받은 그대로인 파일: {}. "
            "README.html을 읽고 과제를 풀어 저장한 뒤 제출하세요. 다른 파일이나 ZIP 파일에 작업했다면 "
            "`gencli submit 파일`처럼 지정하세요.",
        ).format(", ".join(files))
    )


def _read(path: Path, manifest: Manifest, wanted_as: str = "") -> bytes:
    if wanted_as.startswith("outputs/"):
        # One byte too many is enough for the server to refuse this file, and grade the rest.
        with path.open("rb") as file:
            return file.read(manifest.max_output_bytes + 1)
    if path.stat().st_size > manifest.max_bytes:
        raise _too_large_error(path.name, manifest)
    return path.read_bytes()


def _too_large_error(largest: str, manifest: Manifest) -> GencliError:
    limits = (manifest.max_files, manifest.max_bytes // 1_000_000, largest)
    return GencliError(
        translate(
            "A submission may have {} files and {} MB in all; yours has more, and its largest is "
            "{}. Clear a notebook's outputs, or move other files away. Nothing was sent.",
            "제출물은 파일 {}개, 합계 {} MB까지인데 이를 넘습니다(가장 큰 파일: {}). 노트북의 출력을 "
            "지우거나 다른 파일을 옮기세요. 아무것도 보내지 않았습니다.",
        ).format(*limits)
    )
