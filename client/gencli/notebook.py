"""Submitting from a cell of Jupyter or Colab."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from gencli.errors import GencliError

NOTEBOOK = "solution.ipynb"
_ONLY_SUBMITS = re.compile(r"\s*(?:import gencli|(?:\w+ *= *)?gencli\.submit\(.*\))?\s*(?:#.*)?")
_HANDOUT_CELL = re.compile(r"\s*# ?@title gencourse:")  # It unpacks the data, or submits.


class _Result(dict[str, Any]):
    def _ipython_display_(self) -> None:
        """It has been printed already, so the cell need not show it again."""


def submit(
    folder: str | os.PathLike[str] = ".", *, use: str | None = None, server: str | None = None
) -> dict[str, Any]:
    """Submit the handout in `folder`, print the result, and return it as `--json` would print it.

    Where the cells run so far define a graded function, they are sent as the notebook, saved or
    not. `folder` may also be a zip or a file, which is then sent in their place.

    `use` names the file to grade where two hold work. Raises GencliError, with advice, if the
    work could not be submitted, if nothing has been done yet, or if `use` is needed.

    `server` is the course's address, which the notebook handout gives. You are then asked to sign
    in if need be, and to confirm. If you decline, the result is empty.
    """
    # Imported on first use: `import gencli` then costs nothing, and a later cell may still set
    # GENCLI_LANG, which these modules read as they load.
    from gencli.account import current_account
    from gencli.discovery import SOLUTION
    from gencli.exams import report_time_left
    from gencli.handout import find_handout_for
    from gencli.prompts import account_at, confirm_attempt
    from gencli.results import show_result
    from gencli.submission import file_choice_advice, send_submission

    root, manifest = find_handout_for([Path(folder)])
    named = [Path(folder)] if Path(folder).is_file() else []
    cells = _cells_run_so_far()
    names = "|".join(manifest.functions)
    defines_one = re.compile(rf"^\s*def +(?:{names})\b|^(?:{names}) *= *lambda", re.MULTILINE)
    is_the_solution = bool(manifest.functions) and any(
        defines_one.search(cell) for cell in cells if not cell.lstrip().startswith("%%writefile")
    )
    if server and not manifest.functions:  # The script is not graded, but staff read it.
        is_the_solution = any(SOLUTION in names for names in manifest.send)
    account = account_at(server) if server else current_account()
    if server and not confirm_attempt(account, manifest):
        return _Result()
    unsaved = {NOTEBOOK: _as_notebook(cells)} if is_the_solution and not named else {}
    result = send_submission(account, root, manifest, named, (use,) if use else (), unsaved)
    show_result(result)
    report_time_left(account, result)
    if advice := file_choice_advice(result):
        raise GencliError(advice)
    return _Result(result)


def _cells_run_so_far() -> list[str]:
    """Colab keeps no notebook file at all, and Jupyter's may be minutes old."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cells: list[str] = list(shell.history_manager.input_hist_raw[1:]) if shell else []
    # Running the submitting cell again, also with `use`, must not make the same work look new.
    # It is emptied, so that the others keep their numbers.
    cells = ["" if all(map(_ONLY_SUBMITS.fullmatch, it.splitlines())) else it for it in cells]
    cells = ["" if _HANDOUT_CELL.match(it) else it for it in cells]
    while len(cells) > 1 and cells[-1] in ("", cells[-2]):
        cells.pop()
    return cells


def _as_notebook(sources: list[str]) -> bytes:
    cells = [
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": number,
            "outputs": [],
            "source": source,
        }
        for number, source in enumerate(sources, start=1)
    ]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}, indent=1
    ).encode()
