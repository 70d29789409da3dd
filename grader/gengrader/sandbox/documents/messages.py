"""What a student is told about a file that could not be opened."""

from gengrader.core.text import Text
from gengrader.sandbox.documents import protocol
from gengrader.sandbox.documents.protocol import Fault
from gengrader.sandbox.protocol import MEMORY_MB

_LIMITS: dict[Fault, Text] = {
    "memory": Text(
        "{file} is damaged, or needs more than the limit of {memory} MB of memory to open. {remedy}",
        "{file} 파일이 손상되었거나, 여는 데 메모리 제한({memory} MB)을 넘습니다. {remedy}",
    ),
    "time": Text(
        "{file} takes longer than the limit of {seconds} s to open. {remedy}",
        "{file} 파일은 여는 데 시간 제한({seconds}초)을 넘습니다. {remedy}",
    ),
    "pixels": Text(
        "{file} is over the limit of {megapixels} megapixels, or of {side:,} pixels a side. "
        "Save it smaller, or with a lower dpi.",
        "{file} 파일이 {megapixels}메가픽셀 또는 한 변 {side:,}픽셀 제한을 넘습니다. "
        "크기나 dpi를 줄여 저장하세요.",
    ),
    "scans": Text(
        "{file} is a progressive JPEG over the limit of {scans} scans. Save it as PNG.",
        "{file} 파일은 스캔 수 제한({scans}개)을 넘는 프로그레시브 JPEG입니다. PNG로 저장하세요.",
    ),
    "pages": Text(
        "{file} is over the limit of {pages} pages. Keep only those that answer this question.",
        "{file} 파일이 쪽수 제한({pages}쪽)을 넘습니다. 이 문항의 답이 있는 쪽만 남기세요.",
    ),
    "unpacked": Text(
        "{file} unpacks to more than the limit of {unpacked} MB. {remedy}",
        "{file} 파일은 압축을 풀면 크기 제한({unpacked} MB)을 넘습니다. {remedy}",
    ),
    "cells": Text(
        "{file} is over the limit of {cells:,} cells, or of {sheets} sheets. Keep only the table.",
        "{file} 파일이 칸 수 제한({cells:,}개)이나 시트 수 제한({sheets}개)을 넘습니다. 표만 남기세요.",
    ),
}


def fault_message(fault: Fault, file: str, damaged: Text, remedy: Text) -> Text:
    """`damaged` says what the file should have been, and `remedy` what else to hand in."""
    return _LIMITS.get(fault, damaged).format(
        file=file,
        remedy=remedy,
        memory=MEMORY_MB,
        seconds=protocol.SECONDS,
        megapixels=protocol.MAX_MEGAPIXELS,
        side=protocol.MAX_SIDE,
        scans=protocol.MAX_SCANS,
        pages=protocol.MAX_PAGES,
        unpacked=protocol.MAX_UNPACKED_MB,
        cells=protocol.MAX_WORKBOOK_CELLS,
        sheets=protocol.MAX_SHEETS,
    )
