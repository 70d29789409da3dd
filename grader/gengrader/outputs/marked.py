"""Receiving what staff will mark. A file that they could not open is refused now, not later."""

import dataclasses
import io
import re
import warnings

from gengrader.answers.sheet import is_formatted_document
from gengrader.decoding import decode
from gengrader.documents.opener import Opener
from gengrader.questions import Figure, Marked
from gengrader.result import Check, check
from gengrader.submitted import MAX_OUTPUT_BYTES, Files, not_sent, path_of
from gengrader.text import Text

MAX_MEGAPIXELS = 40
MAX_SIDE = 65_535  # As for JPEG. Pillow spends memory on each row, however short.
MAX_SCANS = 100  # Each is a pass over the whole picture, and can be written in a few bytes.

_JPEG_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e][\x01-\x04]")

_TOO_LARGE = Text(
    "{file} is over the limit of {mb} MB. Save a smaller one.",
    "{file} 파일이 크기 제한({mb} MB)을 넘습니다. 더 작게 저장하세요.",
)
_TOO_MANY_PIXELS = Text(
    "{file} is over the limit of {megapixels} megapixels, or of {side:,} pixels a side. "
    "Save it with a lower dpi.",
    "{file} 파일이 {megapixels}메가픽셀 또는 한 변 {side:,}픽셀 제한을 넘습니다. "
    "dpi를 낮춰 저장하세요.",
)
_TOO_MANY_SCANS = Text(
    "{file} is a progressive JPEG over the limit of {scans} scans. Save it as PNG.",
    "{file} 파일은 스캔 수 제한({scans}개)을 넘는 프로그레시브 JPEG입니다. PNG로 저장하세요.",
)
_NOT_A_PICTURE = Text(
    "{file} is not a whole PNG or JPEG picture. Save it again with `plt.savefig`.",
    "{file} 파일은 온전한 PNG나 JPEG 그림이 아닙니다. `plt.savefig`로 다시 저장하세요.",
)
_EMPTY_PICTURE = Text(
    "{file} is blank. Call `plt.savefig` before `plt.show`, which clears the figure.",
    "{file} 파일이 빈 그림입니다. `plt.show`는 그림을 지우므로 그 전에 `plt.savefig`를 호출하세요.",
)
_NOT_PLAIN_TEXT = Text(
    "{file} was saved as a formatted document. Save it again as plain text.",
    "{file} 파일이 서식 있는 문서로 저장되었습니다. 일반 텍스트로 다시 저장하세요.",
)
_NOT_WRITTEN = Text("Write your answer in {file}.", "{file} 파일에 답을 쓰세요.")


def receive(question: Marked, files: Files, opener: Opener | None = None) -> Check:
    file = next(filter(None, (path_of(files, name) for name in question.names)), None)
    if file is None:
        return check(question, "missing", not_sent(question.file))
    data = files[file]
    if len(data) > MAX_OUTPUT_BYTES:
        fault: Text | None = _TOO_LARGE
    elif isinstance(question, Figure):
        fault = _fault_in_picture(data)
    elif is_formatted_document(data):
        fault = _NOT_PLAIN_TEXT
    elif not paragraph_in(data):
        return check(question, "missing", _NOT_WRITTEN.format(file=file))
    else:
        fault = None
    if fault is None:
        return dataclasses.replace(check(question, "pending"), file=file)
    limits = {"mb": MAX_OUTPUT_BYTES // 1_000_000, "megapixels": MAX_MEGAPIXELS}
    limits |= {"side": MAX_SIDE, "scans": MAX_SCANS}
    return check(question, "malformed", fault.format(file=file, **limits))


def paragraph_in(data: bytes) -> str:
    """Without the comment that the handout starts it with."""
    return re.sub(r"\A\s*<!--.*?-->", "", decode(data), flags=re.DOTALL).strip()


def _fault_in_picture(data: bytes) -> Text | None:
    from PIL import Image  # Most assignments have no figure.

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as picture,
        ):
            # Only the header has been read so far: a 12 kB file can claim 100 megapixels.
            if picture.width * picture.height > MAX_MEGAPIXELS * 1_000_000:
                return _TOO_MANY_PIXELS
            if max(picture.size) > MAX_SIDE:
                return _TOO_MANY_PIXELS
            if picture.format != "PNG" and len(_JPEG_SCAN.findall(data)) > MAX_SCANS:
                return _TOO_MANY_SCANS
            picture.load()
            is_blank = picture.mode in ("RGB", "RGBA") and picture.getcolors(1) is not None
            return _EMPTY_PICTURE if is_blank else None
    except Image.DecompressionBombError:
        return _TOO_MANY_PIXELS
    except Exception:  # Pillow's decoders raise many kinds for a damaged file.
        return _NOT_A_PICTURE
