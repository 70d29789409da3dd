"""What an assignment asks to be handed in."""

from collections.abc import Collection
from dataclasses import dataclass, field

from gengrader.core.filenames import ending_of, is_clutter, name_of
from gengrader.core.files import ANSWERS, SOLUTION

CODE_ENDINGS = (".py", ".ipynb")
SHEET_ENDINGS = (".yaml", ".yml", ".txt")

_NEVER_WORK = {"readme.md", "readme.txt", "requirements.txt", "license.txt", "environment.yml"}
_NEVER_WORK |= {"test_examples.py", "load_solution.py", "instance.json", "readme", "license"}


@dataclass(frozen=True)
class Deliverables:
    """Each part is one file. Its key is SOLUTION, ANSWERS, or the id of its question."""

    parts: dict[str, list[str]] = field(default_factory=dict)  # The names that each may have.
    functions: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)  # Those of the handout.

    @property
    def outputs(self) -> dict[str, list[str]]:
        return {id: names for id, names in self.parts.items() if id not in (SOLUTION, ANSWERS)}

    @property
    def endings(self) -> list[str]:
        endings = [ending_of(name) for names in self.parts.values() for name in names]
        return list(dict.fromkeys([*endings, *(SHEET_ENDINGS if self.typed else ())]))

    def part_for(self, question: str) -> str:
        if question in self.functions:
            return SOLUTION
        return ANSWERS if question in self.typed else question

    def is_plain(self, paths: Collection[str]) -> bool:
        """Each file has a name that was asked for, and no two are for the same part."""
        return len(paths) == sum(any(name in paths for name in it) for it in self.parts.values())

    def may_be_work(self, path: str) -> bool:
        name = name_of(path)
        return not (is_clutter(path) or name.lower() in _NEVER_WORK or name in self.pictures)
