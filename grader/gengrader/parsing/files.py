"""A file that is handed in for one question: its size, and its text."""

import dataclasses
import re

from gengrader.core.decoding import decode
from gengrader.core.files import MAX_OUTPUT_BYTES
from gengrader.core.text import Text
from gengrader.parsing.reading import Unreadable
from gengrader.parsing.sheet import is_formatted_document
from gengrader.sandbox.documents.opener import Contents, Opener
from gengrader.sandbox.documents.protocol import DocumentError, is_pdf, is_zip

_TOO_LARGE = Text(
    "{file} is over the limit of {mb} MB. Save a smaller one.",
    "{file} 파일이 크기 제한({mb} MB)을 넘습니다. 더 작게 저장하세요.",
)


def require_small(file: str, data: bytes) -> None:
    if len(data) > MAX_OUTPUT_BYTES:
        raise Unreadable(_TOO_LARGE.format(file=file, mb=MAX_OUTPUT_BYTES // 1_000_000))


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
        raise DocumentError("damaged")
    contents = opener.open("pdf" if is_pdf(data) else "document", data)
    return dataclasses.replace(contents, text=_without_prompt(contents.text))


def _without_prompt(text: str) -> str:
    return re.sub(r"\A\s*<!--.*?-->", "", text, flags=re.DOTALL).strip()
