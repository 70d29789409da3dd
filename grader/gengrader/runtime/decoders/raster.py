"""Pictures that are made of pixels, by Pillow."""

import contextlib
import importlib
import io
import math
import re

import pillow_heif
from PIL import AvifImagePlugin, Image, ImageOps, ImageSequence

from gengrader.runtime.decoders import heic
from gengrader.runtime.decoders.pages import longest_side, on_paper, stacked
from gengrader.runtime.decoders.worker import Decoded
from gengrader.sandbox.documents.protocol import MAX_MEGAPIXELS, MAX_SCANS, MAX_SIDE, DocumentError

_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF")
_ANIMATIONS = ("PNG", "WEBP", "AVIF", "GIF")  # A phone's further frames are previews and maps.
_JPEG_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e][\x01-\x04]")

for _plugin in ("Png", "Jpeg", "Mpo", "WebP", "Gif", "Bmp", "Tiff"):
    importlib.import_module(f"PIL.{_plugin}ImagePlugin")
Image.preinit()
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # Under gVisor no thread can start.


def decode(data: bytes) -> Decoded:
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.format in ("JPEG", "MPO") and len(_JPEG_SCAN.findall(data)) > MAX_SCANS:
            raise DocumentError("scans")
        if picture.format == "HEIF":
            _require_fit(picture)
            return stacked([on_paper(heic.primary_image(data), longest_side(1))])
        if picture.format == "TIFF":
            side = longest_side(getattr(picture, "n_frames", 1))
            return stacked(_page(page, side) for page in ImageSequence.Iterator(picture))
        moves = picture.format in _ANIMATIONS and getattr(picture, "is_animated", False)
        return stacked([_page(picture, longest_side(1))], partial=moves)
    except Image.DecompressionBombError:
        raise DocumentError("pixels") from None


def _require_fit(picture: Image.Image) -> None:
    """Only the header has been read so far: a 12 kB file can claim 100 megapixels."""
    if picture.width * picture.height > MAX_MEGAPIXELS * 1_000_000 or max(picture.size) > MAX_SIDE:
        raise DocumentError("pixels")


def _page(picture: Image.Image, side: int) -> Image.Image | None:
    _require_fit(picture)
    scale = side / max(picture.size)
    picture.draft(None, (math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    picture.load()
    with contextlib.suppress(Exception):  # Damaged EXIF data raises many kinds.
        ImageOps.exif_transpose(picture, in_place=True)
    return on_paper(picture, side)
