"""What an exam's starter and example tests take from its sources' own templates."""

import ast
import re

from gengrader.assignments.assignment import Assignment, Part
from gengrader.assignments.exams.names import named_apart
from gengrader.handout.templating import environment


def helpers_of(exam: Assignment, language: str) -> str:
    """Not a starter's main part, which calls functions that are not asked, and gives answers away."""
    blocks: dict[str, str] = {}
    taken = [function.id for function in exam.functions]
    for part in exam.parts:
        if (block := _block(part, "starter.py.j2", "imports", language)) in blocks:
            continue
        names = named_apart(re.findall(r"(?m)^(?:def|class) (\w+)", block), taken, part.number)
        blocks[block] = _renamed(block, names, r"(?<![\w.])")
        taken += names.values()
    # Imports first, so that none follows another source's function.
    return "".join(sorted(blocks.values(), key=lambda block: block.startswith("\n")))


def written_tests(exam: Assignment, language: str) -> str:
    """The tests that the sources' authors wrote themselves, of the functions that are asked."""
    asked, kept = {function.id for function in exam.functions}, []
    for part in exam.parts:
        ids = {it.id: part.borrowing.id_of(it.id) for it in part.assignment.functions}
        if asked.isdisjoint(ids.values()):
            continue
        block = _block(part, "examples.py.j2", "more", language)
        lines = block.split("\n")
        for node in ast.parse(block).body:
            first = min(it.lineno for it in [node, *getattr(node, "decorator_list", [])])
            code = "\n".join(lines[first - 1 : node.end_lineno])
            used = re.findall(r"\bsolution\.(\w+)", code)
            if all(ids[name] in asked for name in used if name in ids):
                kept.append(_renamed(code, ids, r"(?:(?<=\bsolution\.)|(?<=\bdef test_))"))
    return "".join(f"\n\n{code}\n" for code in kept)


def _block(part: Part, file: str, name: str, language: str) -> str:
    source = part.assignment
    if not (source.folder / file).is_file():
        return ""
    template = environment(source.folder, language).get_template(file)
    if name not in template.blocks:
        return ""
    return "".join(template.blocks[name](template.new_context({"assignment": source})))


def _renamed(code: str, names: dict[str, str], after: str) -> str:
    return re.sub(after + r"\w+", lambda word: names.get(word[0], word[0]), code)
