"""The statement with a student's own numbers, as Markdown and as a page that works offline."""

import re

from gengrader.assignments.assignment import Assignment
from gengrader.core.instance import Instance
from gengrader.core.text import Text, as_text
from gengrader.handout.given import Given, given_in
from gengrader.handout.markdown import as_html
from gengrader.handout.templating import environment, own_statement
from gengrader.handout.topics import topics_of
from gengrader.kinds.base.question import Question, Section


def statement(
    assignment: Assignment,
    instance: Instance,
    language: str,
    *,
    is_practice: bool = False,
    is_handout: bool = True,
) -> str:
    """The server's pages have a title of their own, and their own way to submit."""
    assignment = assignment.as_asked(instance)
    templates = environment(assignment.folder, language)
    if assignment.is_exam:
        topics = topics_of(assignment, instance, language)
        text = templates.get_template("exam.md.j2").render(assignment=assignment, topics=topics)
        data = Given()  # Each topic lists its own.
    else:
        text = own_statement(assignment, instance, language)
        data = given_in(instance, assignment.shipped)
    return templates.get_template(f"README.{language}.md.j2").render(
        assignment=assignment,
        statement=text.strip(),
        data=data,
        level="##",
        sections=_sections(assignment),
        note=as_text(assignment.note).pick(language).strip(),
        is_practice=is_practice,
        is_handout=is_handout,
    )


def _sections(assignment: Assignment) -> list[tuple[Section, list[Question], list[Text], bool]]:
    """Each with its questions, its notes, and whether they fit a table. What staff mark is last."""
    marked = {question.id for question in assignment.marked}
    ordered = sorted(assignment.questions, key=lambda it: (it.section.position, it.id in marked))
    sections: dict[Section, tuple[list[Question], list[Text]]] = {}
    for question in ordered:
        questions, notes = sections.setdefault(question.section, ([], []))
        questions.append(question)
        own = question.handout_notes(assignment.questions, assignment.packages)
        notes += [note for note in own if note not in notes]
    of_a_quiz = {answer.id for answer in assignment.answers if answer.origin}
    return [
        (section, questions, notes, all(it.id not in of_a_quiz and _is_row(it) for it in questions))
        for section, (questions, notes) in sections.items()
    ]


def _is_row(question: Question) -> bool:
    _, words = question.handout_row()
    return not question.handout_options() and not re.search(r"\n|\$\$", words.en + words.ko)


def as_page(assignment: Assignment, markdown: str, language: str) -> str:
    page = environment(assignment.folder, language).get_template("README.html")
    return page.render(title=assignment.title, body=as_html(markdown))
