"""Receiving what staff will mark. A file that they could not open is refused now, not later."""

import dataclasses
import re

from gengrader.answers.reading import Unreadable
from gengrader.answers.sheet import is_formatted_document
from gengrader.decoding import decode
from gengrader.documents.faults import explained
from gengrader.documents.opener import Contents, Opener
from gengrader.documents.protocol import Refused, is_pdf, is_zip
from gengrader.outputs.finding import file_for, require_small
from gengrader.questions import Figure, Marked
from gengrader.result import Check, check
from gengrader.submitted import Files, not_sent
from gengrader.text import Text

_NOT_A_PICTURE = Text(
    "{file} is not a whole PNG, JPEG, PDF, SVG, WebP or HEIC picture. "
    "Save it again with `plt.savefig`.",
    "{file} 파일은 온전한 PNG, JPEG, PDF, SVG, WebP, HEIC 그림이 아닙니다. "
    "`plt.savefig`로 다시 저장하세요.",
)
_SAVE_AS_PNG = Text("Save it as PNG.", "PNG로 저장하세요.")
_EMPTY_PICTURE = Text(
    "{file} is blank. Call `plt.savefig` before `plt.show`, which clears the figure.",
    "{file} 파일이 빈 그림입니다. `plt.show`는 그림을 지우므로 그 전에 `plt.savefig`를 호출하세요.",
)
_PART_OF_A_PICTURE = Text(
    "Markers do not see the later frames, linked pictures or HTML in {file}. "
    "If those matter, save it as PNG or PDF.",
    "{file} 파일의 두 번째 이후 프레임, 링크된 그림, HTML은 채점자에게 보이지 않습니다. "
    "필요한 내용이면 PNG나 PDF로 저장하세요.",
)
_NOT_A_DOCUMENT = Text(
    "{file} is damaged, has a password, or is of a kind that cannot be read, such as .hwp, .doc, "
    ".rtf or .pages. Save it as .docx, .hwpx, PDF or plain text.",
    "{file} 파일은 손상되었거나, 암호가 걸려 있거나, 읽을 수 없는 형식(.hwp, .doc, .rtf, .pages 등)입니다. "
    ".docx, .hwpx, PDF 또는 일반 텍스트로 저장하세요.",
)
_SAVE_AS_TEXT = Text("Save it as plain text.", "일반 텍스트로 저장하세요.")
_PART_OF_A_DOCUMENT = Text(
    "Markers see only the text of {file}, and not its pictures. If those matter, save it as PDF.",
    "{file} 파일은 글만 채점자에게 보이고 그림은 보이지 않습니다. 그림이 필요하면 PDF로 저장하세요.",
)
_ONLY_PICTURES = Text(
    "{file} has pictures and no text. Save it as PDF, so that markers see them.",
    "{file} 파일에 글은 없고 그림만 있습니다. 채점자가 볼 수 있도록 PDF로 저장하세요.",
)
_NOT_WRITTEN = Text("Write your answer in {file}.", "{file} 파일에 답을 쓰세요.")


def receive(question: Marked, files: Files, opener: Opener) -> Check:
    is_figure = isinstance(question, Figure)
    if (file := file_for(question, files)) is None:
        return check(question, "missing", not_sent(question.file))
    try:
        require_small(file, files[file])
        contents = (_figure if is_figure else _paragraph)(opener, file, files[file])
    except Unreadable as fault:
        return check(question, "malformed", fault.reason)
    if contents is None:
        return check(question, "missing", _NOT_WRITTEN.format(file=file))
    part = _PART_OF_A_PICTURE if is_figure else _PART_OF_A_DOCUMENT
    warning = part.format(file=file) if contents.is_partial else None
    return dataclasses.replace(check(question, "pending", warning), file=file)


def paragraph_in(data: bytes) -> str:
    """Of plain text, without the comment that the handout starts it with."""
    return _without_prompt(decode(data))


def is_document(data: bytes) -> bool:
    """And not plain text, whatever its name."""
    return is_pdf(data) or is_formatted_document(data)


def open_paragraph(opener: Opener, data: bytes) -> Contents:
    """A PDF gives its pages too: its text has no equation whole, and a scan has no text."""
    if not is_document(data):
        return Contents(text=paragraph_in(data))
    if not (is_pdf(data) or is_zip(data)):
        raise Refused("damaged")
    contents = opener.open("pdf" if is_pdf(data) else "document", data)
    return dataclasses.replace(contents, text=_without_prompt(contents.text))


def _without_prompt(text: str) -> str:
    return re.sub(r"\A\s*<!--.*?-->", "", text, flags=re.DOTALL).strip()


def _figure(opener: Opener, file: str, data: bytes) -> Contents:
    try:
        contents = opener.open("figure", data)
    except Refused as refusal:
        raise Unreadable(explained(refusal.fault, file, _NOT_A_PICTURE, _SAVE_AS_PNG)) from None
    if contents.pixels is None:
        reason = _PART_OF_A_PICTURE if contents.is_partial else _EMPTY_PICTURE
        raise Unreadable(reason.format(file=file))
    return contents


def _paragraph(opener: Opener, file: str, data: bytes) -> Contents | None:
    try:
        contents = open_paragraph(opener, data)
        if "\0" in contents.text and not is_document(data):  # No text: a photo, perhaps.
            raise Refused("damaged")
    except Refused as refusal:
        raise Unreadable(explained(refusal.fault, file, _NOT_A_DOCUMENT, _SAVE_AS_TEXT)) from None
    if contents.text or contents.pixels:
        return contents
    if contents.is_partial:
        raise Unreadable(_ONLY_PICTURES.format(file=file))
    return None
