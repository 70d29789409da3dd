"""A handout's files, by name. A name that ends in `/` is a folder."""

from gengrader.assignment import Assignment
from gengrader.handout.starter import (
    answer_sheet,
    example_tests,
    loader,
    paragraph_starter,
    starter,
)
from gengrader.handout.statement import as_page, statement
from gengrader.instance import StoredInstance, data_files, restore
from gengrader.pictures import drawn
from gengrader.questions import Paragraph
from gengrader.submitted import ANSWERS, SOLUTION


def handout_files(
    assignment: Assignment, stored: StoredInstance, language: str
) -> dict[str, bytes]:
    instance = restore(stored)
    markdown = statement(assignment, instance, language, is_practice=stored.is_practice)
    texts = {"README.md": markdown, "README.html": as_page(assignment, markdown, language)}
    if assignment.has_script:
        texts[SOLUTION] = starter(assignment, language)
    if assignment.functions:
        texts["test_examples.py"] = example_tests(assignment, language)
        texts["load_solution.py"] = loader(assignment, language)
    if assignment.typed:
        texts[ANSWERS] = answer_sheet(assignment, language)
    for question in assignment.marked:
        if isinstance(question, Paragraph):
            texts[question.file] = paragraph_starter(question, language)
    if assignment.tables or assignment.marked:
        texts["outputs/"] = ""
    pictures = {name: drawn(draw, instance) for name, draw in assignment.pictures.items()}
    return {name: text.encode() for name, text in texts.items()} | data_files(instance) | pictures
