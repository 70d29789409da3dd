"""Between the answer form and a submission's files, in both directions.

The form starts from the previous submission. What the student leaves alone keeps its very bytes, so
an unchanged form uses no attempt, and a mark stays with its file.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gengrader.answers.sheet import read_sheet
from gengrader.decoding import decode
from gengrader.outputs.marked import paragraph_in
from gengrader.script.limits import MAX_CODE_BYTES
from gengrader.submitted import ANSWERS, NOTEBOOK, SOLUTION, find, path_of
from gengrader.text import Text, quoted
from genserver.course.catalog import Listing
from genserver.errors import conflict, invalid
from genserver.pages.forms import Form
from genserver.submissions.drafts import SEVERAL_FILES, ChosenFile, Typed, fingerprint
from genserver.submissions.limits import MAX_PATH_LENGTH
from genserver.submissions.paths import by_path

Files = dict[str, bytes]

_NOT_CODE = Text(
    "`{name}` is not a Python file. Choose a .py file or, for your solution, a notebook.",
    "파이썬 파일이 아닙니다: `{name}`. .py 파일을 고르세요. 풀이는 노트북으로 내도 됩니다.",
)
_CODE_TWICE = Text(
    "You changed the code in the box and also chose a file, so nothing was submitted. Empty the "
    "box, or remove the file.",
    "입력란의 코드를 고치고 파일도 선택해서 제출하지 않았습니다. 입력란을 비우거나 파일을 빼세요.",
)
_BOX_AND_NOTEBOOK = Text(
    "The code in the box would replace your notebook, so nothing was submitted. Empty the box to "
    "send the notebook again, or tick the notebook to leave it out.",
    "입력란의 코드가 노트북을 대신하게 되어 제출하지 않았습니다. 노트북을 다시 내려면 입력란을 비우고, "
    "입력란의 코드를 내려면 노트북을 빼도록 선택하세요.",
)
_CHANGED_TWICE = Text(
    "Nothing was submitted: you changed `{name}` here, and have since submitted another version of "
    "it from elsewhere. Look at that one first, then submit again.",
    "여기서 고친 `{name}` 답을 그사이 다른 곳에서 다른 내용으로 제출해서, 이번에는 제출하지 않았습니다. "
    "그 내용을 확인한 뒤 다시 제출하세요.",
)
_EMPTY_FILE = Text(
    "`{name}` is empty. Save it, then choose it again.",
    "빈 파일입니다: `{name}`. 파일을 저장한 뒤 다시 고르세요.",
)
_FILE_GONE = Text(
    "Nothing was submitted: a file that you chose has since been submitted, replaced or removed in "
    "another tab. Check the files on the page, then submit again.",
    "선택해 둔 파일이 다른 탭에서 제출되었거나 바뀌어 제출하지 않았습니다. 화면의 파일을 확인한 뒤 "
    "다시 제출하세요.",
)


@dataclass(frozen=True)
class Filled:
    texts: dict[str, str]  # By question, and the code under SOLUTION.
    kept: dict[str, str]  # The path of the file that a question, or the notebook, already has.
    helpers: list[str]


def filled_from(listing: Listing, files: Files, starter: str) -> Filled:
    typed = [id for id, question in listing.questions.items() if question.is_typed]
    sheet = read_sheet(find(files, ANSWERS), typed)
    texts = {id: " / ".join(entry.text for entry in sheet.filled(id)) for id in typed}
    kept = {}
    for id, question in listing.questions.items():
        path = next(iter(_paths(files, question.file_names)), None)
        if question.kind == "paragraph":
            texts[id] = _shown(paragraph_in(files[path][:MAX_CODE_BYTES])) if path else ""
        elif path:
            kept[id] = path
    if notebook := path_of(files, NOTEBOOK):
        kept[SOLUTION] = notebook
    script = find(files, SOLUTION)
    code = _shown(decode(script[:MAX_CODE_BYTES])) if script else ""
    texts[SOLUTION] = code or ("" if notebook else starter)
    helpers = [path for path in files if path.endswith(".py") and path.lower() != SOLUTION]
    return Filled(texts, kept, helpers)


def typed_in(form: Form, names: Iterable[str]) -> dict[str, Typed]:
    """By field, with the texts that its tab has shown or has saved."""
    return {
        f"typed:{name}": Typed(
            form[f"typed:{name}"],
            {*form.all(f"shown:{name}"), *map(fingerprint, form.all(f"known:{name}"))},
        )
        for name in names
        if f"typed:{name}" in form
    }


def rebased(listing: Listing, form: Form, latest: Filled) -> Form:
    """For a form that started from an earlier submission: what it left alone follows the latest."""
    fields = dict(form.fields)
    for name in text_fields(listing):
        field, newer = f"typed:{name}", latest.texts[name]
        typed, was = fingerprint(form[field]), form[f"was:{name}"]
        known = typed_in(form, [name]).get(field, Typed("", ())).known
        if typed == was:
            fields[field] = newer
        elif fingerprint(newer) not in {typed, was, *known}:
            raise conflict(_CHANGED_TWICE.format(name=name))
        fields[f"was:{name}"] = fingerprint(newer)
    others = [pair for pair in form.fields if pair[0] == "remove"]
    return Form([*fields.items(), *others], form.uploads)


def text_fields(listing: Listing) -> list[str]:
    questions = listing.questions.items()
    return [SOLUTION, *(id for id, it in questions if it.is_typed or it.kind == "paragraph")]


def chosen_in(listing: Listing, form: Form) -> list[ChosenFile]:
    fields = [f"file:{id}" for id, question in listing.questions.items() if question.file_names]
    new = [
        ChosenFile(field, quoted(each.name, MAX_PATH_LENGTH), each.content)
        for field in fields + ["solution", SEVERAL_FILES] * listing.has_script
        for each in form.files(field)[: None if field == SEVERAL_FILES else 1]
    ]
    for field, name, content in new:
        if field not in fields:
            _code_name(name, allows_notebook=field == "solution")
        if not content and field != SEVERAL_FILES:
            raise invalid(_EMPTY_FILE.format(name=quoted(name, 60)))
    return new


def with_drafted(
    new: Sequence[ChosenFile], form: Form, saved: Sequence[ChosenFile]
) -> list[ChosenFile]:
    """The form's own files, after those of the draft that it shows."""
    shown = {each.id: each for each in saved if each.id in form.all("chosen")}
    gone = {id.rpartition("/")[0] for id in form.all("chosen") if id not in shown}
    if gone - {each.field for each in new}:
        raise conflict(_FILE_GONE)
    return [*shown.values(), *new]


def files_from(listing: Listing, form: Form, earlier: Files, chosen: Sequence[ChosenFile]) -> Files:
    last = {each.field: each for each in chosen}
    files = {path: data for path, data in earlier.items() if path not in form.all("remove")}

    def is_changed(name: str) -> bool:
        return fingerprint(form[f"typed:{name}"]) != form[f"was:{name}"]

    def replace(names: list[str], path: str, content: bytes) -> None:
        for old in _paths(files, names):
            del files[old]
        if content:
            files[path] = content

    typed = [id for id, question in listing.questions.items() if question.is_typed]
    if any(map(is_changed, typed)) or (typed and not path_of(files, ANSWERS)):
        lines = (f"{id}: {' '.join(form[f'typed:{id}'].splitlines())}\n" for id in typed)
        replace([ANSWERS], ANSWERS, "".join(lines).encode())
    for id, question in listing.questions.items():
        names = question.file_names
        if question.kind == "paragraph" and is_changed(id):
            replace(names, names[0], form[f"typed:{id}"].strip().encode())
        if upload := last.get(f"file:{id}"):
            ending = PurePosixPath(upload.name).suffix.lower()
            path = next((name for name in names if ending and name.endswith(ending)), names[0])
            replace(names, path, upload.content)
    if listing.has_script:
        both = [SOLUTION, NOTEBOOK]
        helpers = {_code_name(it.name): it.content for it in chosen if it.field == SEVERAL_FILES}
        files |= by_path(helpers.items())
        code = form[f"typed:{SOLUTION}"]
        has_new_code = is_changed(SOLUTION) and code.strip()
        if upload := last.get("solution"):
            if has_new_code:
                raise invalid(_CODE_TWICE)
            is_notebook = _code_name(upload.name).lower().endswith(".ipynb")
            replace(both, NOTEBOOK if is_notebook else SOLUTION, upload.content)
        elif has_new_code and path_of(files, NOTEBOOK):
            raise invalid(_BOX_AND_NOTEBOOK)
        elif is_changed(SOLUTION) or not _paths(files, both):
            replace([SOLUTION], SOLUTION, code.encode())
    return files


def _paths(files: Files, names: list[str]) -> list[str]:
    return [path for name in names if (path := path_of(files, name))]


def _shown(text: str) -> str:
    return text.replace("\0", "�")  # As a browser would, which must not count as a change.


def _code_name(sent_as: str, *, allows_notebook: bool = True) -> str:
    name = sent_as.removesuffix(".txt")  # Notepad adds it.
    if not name.lower().endswith((".py", ".ipynb") if allows_notebook else ".py"):
        raise invalid(_NOT_CODE.format(name=quoted(sent_as, 60)))
    return name
