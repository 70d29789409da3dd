"""The pages of a figure, on white paper and one below another."""

import math
from collections.abc import Iterable

from PIL import Image

from gengrader.runtime.decoders.worker import Decoded
from gengrader.sandbox.documents.protocol import MAX_PAGES, SHOWN_SIDE, DocumentError

_PAGES_AT_FULL_SIZE = 4
_GAP = 8
_GAP_COLOUR = "#888"


def longest_side(count: int) -> int:
    """Many pages share the pixels of a few."""
    if count > MAX_PAGES:
        raise DocumentError("pages")
    if count <= 1:
        return SHOWN_SIDE
    return int(SHOWN_SIDE * min(1, math.sqrt(_PAGES_AT_FULL_SIZE / count)))


def on_paper(picture: Image.Image, side: int) -> Image.Image | None:
    """None if it is blank, as when `plt.savefig` follows `plt.show`."""
    if picture.mode in ("RGB", "RGBA") and picture.getcolors(1):
        return None
    if picture.mode.startswith("I"):  # Converting would clip 16-bit grey to white.
        picture = picture.point(lambda grey: grey / 257)
    if picture.has_transparency_data:
        # A transparent figure has black labels, which a dark page would swallow.
        pixels = picture if picture.mode in ("RGBA", "LA") else picture.convert("RGBA")
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(pixels, mask=pixels)
    else:
        paper = picture.convert("RGB")
    paper.thumbnail((side, side))
    return paper


def stacked(pages: Iterable[Image.Image | None], text: str = "", partial: bool = False) -> Decoded:
    filled = [page for page in pages if page]
    if not filled:
        return Decoded(text=text, is_partial=partial)
    width = max(page.width for page in filled)
    height = sum(page.height + _GAP for page in filled) - _GAP
    whole, top = Image.new("RGB", (width, height), _GAP_COLOUR), 0
    for page in filled:
        whole.paste(page, ((width - page.width) // 2, top))
        top += page.height + _GAP
    return Decoded(whole.size, whole.tobytes(), text, is_partial=partial)
