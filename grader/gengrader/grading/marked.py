"""Receiving what staff will mark. A file that they could not open is refused now, not later."""

import dataclasses

from gengrader.core.files import Files, not_sent
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text
from gengrader.kinds.base.marked import Marked
from gengrader.parsing.files import require_small
from gengrader.parsing.reading import Unreadable
from gengrader.sandbox.documents.opener import Opener

_NOT_WRITTEN = Text("Write your answer in {file}.", "{file} 파일에 답을 쓰세요.")


def receive(question: Marked, files: Files, opener: Opener) -> Check:
    if (file := question.file_among(files)) is None:
        return make_check(question, "missing", not_sent(question.file))
    try:
        require_small(file, files[file])
        contents = question.open(opener, file, files[file])
    except Unreadable as fault:
        return make_check(question, "malformed", fault.reason)
    if contents is None:
        return make_check(question, "missing", _NOT_WRITTEN.format(file=file))
    warning = question.partly_shown.format(file=file) if contents.is_partial else None
    return dataclasses.replace(make_check(question, "pending", warning), file=file)
