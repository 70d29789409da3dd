"""Finding the file that holds a student's work."""

import codecs
import re
from pathlib import Path

from gengrader.script.cells import NotANotebook, TooBig, cells_of, written_files
from gengrader.submitted import NOTEBOOK, SOLUTION

_OURS = ("test_examples.py", "load_solution.py")


def read_sources(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".py", ".ipynb"))
    return {
        path.name: _as_text(path.read_bytes())
        for path in paths
        if path.is_file() and path.name not in _OURS and not path.name.startswith(".")
    }


def _as_text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp949", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def candidates(sources: dict[str, str], functions: list[str]) -> list[str]:
    """The files that could be meant. One that has the handout's own name goes before the rest."""
    code, written = {}, set()
    for file, text in sources.items():
        try:
            cells = cells_of(file, text)
        except (NotANotebook, TooBig):
            if file == NOTEBOOK:
                return [file]  # Loading it says what is wrong.
            continue
        code[file] = "\n".join(cell.text for cell in cells)
        for name, body in written_files(cells).items():
            if sources.get(name, "").split() == body.split():
                written.add(name)
    worked = [file for file in code if file not in written and _has_work(code[file], functions)]
    # A file that imports the work, or a part of it, is the main one.
    for helper in worked.copy():
        imports = re.compile(rf"^(?:from|import|%run) +{re.escape(Path(helper).stem)}\b", re.M)
        users = [file for file in code if file != helper and imports.search(code[file])]
        main = [file for file in users if file in worked or file in (SOLUTION, NOTEBOOK)]
        if main and helper != SOLUTION:
            worked = sorted({*worked, *main} - {helper})
    named = [file for file in worked if file.lower() in (SOLUTION, NOTEBOOK)]
    return named or worked or [file for file in (NOTEBOOK, SOLUTION) if file in sources][:1]


def _has_work(code: str, functions: list[str]) -> bool:
    """Is any function more than a stub? By the text, since the file may have a syntax error."""
    names = "|".join(functions)
    defined = re.findall(rf"^(?:def +(?:{names}) *\(|(?:{names}) *= *\w)", code, re.M)
    return len(defined) > code.count("raise NotImplementedError")
