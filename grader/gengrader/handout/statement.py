"""The statement with a student's own numbers, as Markdown and as a page that works offline."""

import html
import inspect
import re
from typing import Any

import latex2mathml.converter
import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gengrader.assignments.assignment import Assignment
from gengrader.core.instance import Instance, arrays_of, parameters_of
from gengrader.core.text import LANGUAGES, Text, as_text
from gengrader.handout.templating import environment
from gengrader.kinds.base.question import Question, Section

_MATHML_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_MATHML_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"),
    *("linethickness", "minsize", "maxsize", "columnalign", "scriptlevel", "lspace", "rspace"),
}
_SPACED_NAME = r'<mo lspace="0.17em" rspace="0.1em">\1</mo>'


def statement(
    assignment: Assignment,
    instance: Instance,
    language: str,
    *,
    is_practice: bool = False,
    is_handout: bool = True,
) -> str:
    """The server's pages have a title of their own, and their own way to submit."""
    templates = environment(assignment.folder, language)
    if assignment.statement:
        own = templates.from_string(inspect.cleandoc(as_text(assignment.statement).pick(language)))
    else:
        own = templates.select_template([f"statement.{each}.md" for each in (language, *LANGUAGES)])
    return templates.get_template(f"README.{language}.md.j2").render(
        assignment=assignment,
        statement=own.render(vars(instance)).strip(),
        parameters=parameters_of(instance),
        arrays=arrays_of(instance),
        sections=_sections(assignment),
        is_practice=is_practice,
        is_handout=is_handout,
    )


def _sections(assignment: Assignment) -> list[tuple[Section, list[Question], list[Text]]]:
    """Each with its questions and its notes. What staff mark comes last."""
    marked = {question.id for question in assignment.marked}
    ordered = sorted(assignment.questions, key=lambda it: (it.section.position, it.id in marked))
    sections: dict[Section, tuple[list[Question], list[Text]]] = {}
    for question in ordered:
        questions, notes = sections.setdefault(question.section, ([], []))
        questions.append(question)
        own = question.handout_notes(assignment.questions, assignment.packages)
        notes += [note for note in own if note not in notes]
    return [(section, *parts) for section, parts in sections.items()]


def as_page(assignment: Assignment, markdown: str, language: str) -> str:
    page = environment(assignment.folder, language).get_template("README.html")
    return page.render(title=assignment.title, body=as_html(markdown))


def as_html(markdown: str) -> str:
    """Markup in the text stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=_mathml)
    # What may scroll sideways must be within the keyboard's reach.
    return re.sub(
        r'<(table|pre|div class="math block")>', r'<\1 tabindex="0">', parser.render(markdown)
    )


def _mathml(latex: str, options: dict[str, Any]) -> str:
    display = "block" if options["display_mode"] else "inline"
    converted = latex2mathml.converter.convert(latex, display=display)
    # Browsers put no space around a function's name, so `2m exp` would read as one word.
    converted = re.sub(r"<mi>(exp|ln|log|sin|cos)</mi>", _SPACED_NAME, converted)
    # latex2mathml lets markup through from inside \text{}.
    cleaned = nh3.clean(converted, tags=_MATHML_TAGS, attributes={"*": _MATHML_ATTRIBUTES})
    return cleaned or html.escape(latex)
