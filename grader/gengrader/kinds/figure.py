"""A picture, which staff mark."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gengrader.core.text import Text
from gengrader.kinds.base.marked import Marked
from gengrader.kinds.base.question import FormField
from gengrader.parsing.reading import Unreadable
from gengrader.sandbox.documents.messages import fault_message
from gengrader.sandbox.documents.opener import Contents, Opener
from gengrader.sandbox.documents.pixels import Pixels
from gengrader.sandbox.documents.protocol import DocumentError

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


@dataclass(frozen=True, kw_only=True)
class Figure(Marked):
    """`outputs/<id>.png`, or another picture, an SVG or a PDF.

    `reference(figure, instance)` fills a matplotlib Figure, which markers see beside it.
    """

    reference: Callable[[Any, Any], object] | None = None

    endings = (
        *(".png", ".jpg", ".jpeg", ".pdf", ".svg", ".webp", ".heic", ".heif"),
        *(".avif", ".gif", ".bmp", ".tif", ".tiff"),
    )
    preview = "image"
    partly_shown = _PART_OF_A_PICTURE

    @property
    def form_field(self) -> FormField:
        return FormField("file", accept=(*self.endings, "image/*"))

    def open(self, opener: Opener, file: str, data: bytes) -> Contents:
        try:
            contents = opener.open("figure", data)
        except DocumentError as refusal:
            raise Unreadable(
                fault_message(refusal.fault, file, _NOT_A_PICTURE, _SAVE_AS_PNG)
            ) from None
        if contents.pixels is None:
            reason = _PART_OF_A_PICTURE if contents.is_partial else _EMPTY_PICTURE
            raise Unreadable(reason.format(file=file))
        return contents

    @property
    def draw_reference(self) -> Callable[[Any, Any], object] | None:
        if (reference := self.reference) is None:
            return None
        return lambda figure, instance: reference(figure, self.own_instance(instance))

    def sample(self) -> bytes:
        return Pixels(8, 8, bytes(range(3 * 8 * 8))).as_png()  # One colour would be blank.
