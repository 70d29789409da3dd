"""Finding the file that holds a student's work.

`matching/code.py` does this for the server, which must not parse. A test holds the two together.
"""

import ast
import codecs
import re
from pathlib import Path

from gengrader.matching.names import ending_of, folder_of, is_called, name_of
from gengrader.script.cells import Cell, NotANotebook, TooBig, cells_of, parse, written_files
from gengrader.submitted import NOTEBOOK, SOLUTION

_OURS = ("test_examples.py", "load_solution.py")


def read_sources(folder: Path) -> dict[str, str]:
    """By path, here and one folder down."""
    files = sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
    return {
        file.relative_to(folder).as_posix(): _as_text(file.read_bytes())
        for file in files
        if ending_of(file.name) in (".py", ".ipynb") and file.name not in _OURS and file.is_file()
    }


def _as_text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp949", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_as(path: str) -> str:
    """Its name, with the ending by which a notebook is known."""
    name, ending = name_of(path), ending_of(path)
    return name.removesuffix(ending) + ending


def beside(main: str, sources: dict[str, str]) -> dict[str, str]:
    """By name, the files that `main` can import: those in its own folder, or else at the top."""
    near = [path for path in sources if folder_of(main).startswith(folder_of(path))]
    named = {name_of(path): sources[path] for path in sorted(near, key=folder_of)}
    return named | {read_as(main): sources[main]}


def candidates(sources: dict[str, str], functions: list[str]) -> list[str]:
    """The files that could be meant."""
    cells: dict[str, list[Cell]] = {}
    for path, text in sources.items():
        try:
            cells[path] = cells_of(read_as(path), text)
        except (NotANotebook, TooBig):
            continue
    worked = [path for path in cells if _has_work(cells[path], functions)]
    # As when a `%%writefile` cell made the script: the notebook then holds all the work.
    code = {path: "".join("".join(cell.text for cell in cells[path]).split()) for path in worked}
    notebooks = [path for path in worked if ending_of(path) == ".ipynb"]
    worked = [p for p in worked if p in notebooks or all(code[p] not in code[n] for n in notebooks)]
    for helper in [path for path in worked if not _is_alike(path)]:
        stem = re.escape(Path(helper).stem)
        imports = re.compile(rf"^(?:from|import|%run) +{stem}\b", re.MULTILINE)
        users = [p for p in cells if p != helper and any(imports.search(c.text) for c in cells[p])]
        # A file that imports the work, or a part of it, is the main one.
        if main := [path for path in users if path in worked or _is_alike(path)]:
            worked = sorted({*worked, *main} - {helper})
    if any(name_of(path).lower() in (SOLUTION, NOTEBOOK) for path in worked):
        worked = list(filter(_is_alike, worked))
    distinct: dict[str, str] = {}
    for path in sorted(worked, key=len):
        distinct.setdefault(sources[path].strip(), path)
    return sorted(distinct.values()) or [p for p in (NOTEBOOK, SOLUTION) if p in sources][:1]


def _is_alike(path: str) -> bool:
    return is_called(path, "solution")


def _has_work(cells: list[Cell], functions: list[str]) -> bool:
    """Is any of the functions more than a stub?"""
    for cell in [*cells, *(Cell(name, 0, body) for name, body in written_files(cells).items())]:
        try:
            nodes = [node for statement in parse(cell) for node in ast.walk(statement)]
        except SyntaxError:
            if any(f"def {name}(" in cell.text for name in functions):
                return True
            continue
        for node in nodes:
            match node:
                case ast.FunctionDef(name=name) if name in functions and not _is_stub(node):
                    return True
                case ast.Assign(targets=[ast.Name(id=name)], col_offset=0) if name in functions:
                    return True
    return False


def _is_stub(function: ast.FunctionDef) -> bool:
    body = function.body[ast.get_docstring(function) is not None :]
    return all(isinstance(statement, ast.Raise | ast.Pass) for statement in body)
