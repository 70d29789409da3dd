"""Prose, which staff mark."""

import textwrap

from gengrader.core.text import Text, as_text
from gengrader.kinds.base.marked import Marked
from gengrader.kinds.base.question import FormField
from gengrader.parsing.files import is_document, open_paragraph
from gengrader.parsing.reading import Unreadable
from gengrader.sandbox.documents.messages import fault_message
from gengrader.sandbox.documents.opener import Contents, Opener
from gengrader.sandbox.documents.protocol import DocumentError

_HOW_TO_WRITE = Text("Write below this comment.", "이 주석 아래에 쓰세요.")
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


class Paragraph(Marked):
    """`outputs/<id>.md`, or plain text, or a document of Word or Hangul, or a PDF."""

    # The last four are taken only to say what to save them as.
    endings = (".md", ".txt", ".docx", ".hwpx", ".pdf", ".hwp", ".doc", ".rtf", ".pages")
    preview = "text"
    partly_shown = _PART_OF_A_DOCUMENT

    @property
    def form_field(self) -> FormField:
        return FormField("textarea", accept=(*self.endings, ".txt"))

    def starter_files(self, language: str) -> dict[str, str]:
        lines = [as_text(self.prompt).pick(language), _HOW_TO_WRITE.pick(language)]
        comment = "\n".join(textwrap.fill(line, 90) for line in lines)
        return {self.file: f"<!--\n{comment}\n-->\n\n"}

    def open(self, opener: Opener, file: str, data: bytes) -> Contents | None:
        try:
            contents = open_paragraph(opener, data)
            if "\0" in contents.text and not is_document(data):  # No text: a photo, perhaps.
                raise DocumentError("damaged")
        except DocumentError as refusal:
            raise Unreadable(
                fault_message(refusal.fault, file, _NOT_A_DOCUMENT, _SAVE_AS_TEXT)
            ) from None
        if contents.text or contents.pixels:
            return contents
        if contents.is_partial:
            raise Unreadable(_ONLY_PICTURES.format(file=file))
        return None

    def sample(self) -> bytes:
        return b"A sample paragraph.\n"
