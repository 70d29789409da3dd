"""PDF, by PDFium, which is built without JavaScript."""

import ctypes
from typing import Any

import pypdfium2
from PIL import Image

from gengrader.runtime.decoders import fonts
from gengrader.runtime.decoders.pages import longest_side, on_paper, stacked
from gengrader.runtime.decoders.worker import Decoded

_HANGUL = pypdfium2.raw.FXFONT_HANGEUL_CHARSET
_WHOLE_FILE = 0  # Any other number names one of a font's tables.


class _KoreanFont(pypdfium2.PdfSysfontBase):  # type: ignore[misc]
    """In place of the system's fonts, for a PDF that names a Korean one and does not embed it.

    PDFium carries its own Latin fonts. The callbacks are those of `fpdf_sysfontinfo.h`.
    """

    def EnumFonts(self, *_: Any) -> None:
        pass

    def MapFont(self, _: Any, weight: int, italic: int, charset: int, *others: Any) -> int | None:
        return 1 if charset == _HANGUL else None

    def GetFont(self, *_: Any) -> None:
        return None

    def GetFontData(self, _: Any, font: int, table: int, buffer: Any, size: int) -> int:
        if table != _WHOLE_FILE:
            return 0
        if buffer and size >= len(fonts.KOREAN):
            ctypes.memmove(buffer, fonts.KOREAN, len(fonts.KOREAN))
        return len(fonts.KOREAN)

    def GetFaceName(self, *_: Any) -> int:
        return 0

    def GetFontCharset(self, *_: Any) -> int:
        return int(_HANGUL)

    def DeleteFont(self, *_: Any) -> None:
        pass


_KoreanFont().setup()


def decode(data: bytes, *, with_text: bool = False) -> Decoded:
    document = pypdfium2.PdfDocument(data)
    side = longest_side(len(document))
    texts = [page.get_textpage().get_text_bounded() for page in document] if with_text else []
    # PDFium marks a hyphen at a line's end with U+0002.
    text = "\n\n".join(texts).replace("\r\n", "\n").replace("\x02", "-\n")
    return stacked((on_paper(_drawn(page, side), side) for page in document), text)


def _drawn(page: pypdfium2.PdfPage, side: int) -> Image.Image:
    scale = (side - 0.5) / max(page.get_size())  # PDFium rounds up.
    picture: Image.Image = page.render(scale=scale).to_pil()
    return picture
