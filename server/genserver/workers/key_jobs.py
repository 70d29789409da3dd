"""An instance with its key, for staff and authors. It is drawn from a seed, and never stored."""

import contextlib
import inspect
import textwrap
from dataclasses import dataclass, field

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.issuing import fair_key
from gengrader.assignments.key import Key
from gengrader.core.instance import store
from gengrader.core.mistakes import Variant
from gengrader.core.pictures import render_png
from gengrader.core.text import Text, as_text, join
from gengrader.grading.explanations import workings
from gengrader.kinds.base.question import Question
from gengrader.sandbox.runner import Sandbox
from genserver.workers.versions import Version


@dataclass
class QuestionKey:
    id: str
    points: float
    prompt_html: str
    options_html: list[str]
    key: list[str] = field(default_factory=list)  # Each value that is right.
    working: str = ""
    drawn: str = ""  # The name of the quiz question that is in this slot.
    code: str = ""  # The reference, for a question that is answered in code.
    is_marked: bool = False
    has_reference_figure: bool = False


@dataclass
class MistakenWay:
    replaces: str  # The function or class of the reference. Empty for the hint of an option.
    values: dict[str, str]  # By answer, for those that it changes.
    functions: list[str]  # The questions in code that it reaches.
    crashes: bool


@dataclass
class MistakeKey:
    id: str
    hint: str
    ways: list[MistakenWay]


@dataclass
class AnswerKey:
    assignment: str
    title: str
    seed: int
    statement_html: str
    questions: list[QuestionKey]
    mistakes: list[MistakeKey]


@dataclass(frozen=True)
class AnswerKeyJob:
    """Gives the author's fault if there is one. That of an old revision must raise no alarm."""

    version: Version
    seed: int
    language: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> AnswerKey | str:
        from gengrader.verify.errors import describe_error

        try:
            return answer_key(fair_key(assignment, self.seed), self.seed, self.language)
        except (Exception, SystemExit) as error:
            return self.version.locate(describe_error(error, assignment).pick(self.language))


@dataclass(frozen=True)
class KeyFileJob:
    version: Version
    seed: int
    language: str
    name: str
    figure: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> bytes | None:
        return key_file(fair_key(assignment, self.seed), self.language, self.name, self.figure)


def key_file(key: Key, language: str, name: str, figure: str) -> bytes | None:
    """The reference figure of the question `figure`, or else the handout's file `name`."""
    # Markdown and LaTeX are slow to import, and the web process needs neither.
    from gengrader.handout.files import handout_file

    if not figure:
        return handout_file(key.declared, store(key.instance), language, name)
    draw = next((it.draw_reference for it in key.assignment.marked if it.id == figure), None)
    return render_png(draw, key.instance) if draw else None


def answer_key(key: Key, seed: int, language: str) -> AnswerKey:
    from gengrader.handout.markdown import as_html
    from gengrader.handout.statement import statement

    assignment = key.assignment
    return AnswerKey(
        assignment.id,
        as_text(assignment.title).pick(language),
        seed,
        as_html(statement(key.declared, key.instance, language, is_handout=False)),
        _questions(key, language),
        _mistakes(key, language),
    )


def _mistakes(key: Key, language: str) -> list[MistakeKey]:
    from gengrader.verify.samples import mistaken_options

    declared = key.assignment.mistakes
    options = {} if all(it.variants for it in declared) else mistaken_options(key)
    mistakes = [
        MistakeKey(
            it.id,
            it.hint.pick(language),
            [_way(key, each) for each in it.variants]
            or [MistakenWay("", options.get(it.id, {}), [], crashes=False)],
        )
        for it in declared
    ]
    if not key.assignment.is_exam:
        return mistakes
    # Most of its sources' mistakes are in questions that it does not ask.
    return [it for it in mistakes if any(way.values or way.functions for way in it.ways)]


def _questions(key: Key, language: str) -> list[QuestionKey]:
    from gengrader.verify.samples import sealed_results

    shown = {it.id: _question(it, language) for it in key.assignment.questions}
    worked, sealed = workings(key), sealed_results(key)
    for answer in key.assignment.answers:
        question = shown[answer.id]
        values = map(answer.show_in_explanation, key.accepted(answer))
        question.key = [value.strip("\n") for value in dict.fromkeys(values)]
        question.working = join([worked[answer.id], sealed.get(answer.id)]).pick(language)
        question.drawn = answer.origin
    for marked in key.assignment.marked:
        shown[marked.id].is_marked = True
        shown[marked.id].has_reference_figure = marked.draw_reference is not None
    return list(shown.values())


def _question(question: Question, language: str) -> QuestionKey:
    from gengrader.handout.markdown import as_html, as_phrase

    def pick(words: Text | str) -> str:
        return as_text(words).pick(language)

    options = question.form_field.options if question.form_field else ()
    shown = QuestionKey(
        question.id,
        question.points,
        as_html(pick(question.prompt)),
        [as_phrase(pick(join([option.prefix, option.label], ""))) for option in options],
    )
    with contextlib.suppress(OSError, TypeError):  # Generated code has no source.
        sources = [inspect.getsource(function.written) for function in question.functions]
        shown.code = "\n".join(map(textwrap.dedent, sources)).rstrip()
    return shown


def _way(key: Key, variant: Variant) -> MistakenWay:
    assignment, mistaken = key.assignment, key.mistaken(variant)
    values = {
        answer.id: answer.show_mistaken(mistaken[answer.id]).strip("\n")
        for answer in assignment.answers
        if key.is_changed(answer, variant)
        if not any(answer.matches(mistaken[answer.id], right) for right in key.accepted(answer))
    }
    functions = [it.id for it in assignment.functions if variant.touches(it.reference)]
    return MistakenWay(variant.name, values, functions, bool(assignment.answers and not mistaken))
