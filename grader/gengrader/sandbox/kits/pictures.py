"""The decoders of figures, and of PDF."""

import functools

from gengrader.documents.decoders import pdf, raster, serving, svg
from gengrader.documents.protocol import is_pdf

PACKAGES = ()  # All is loaded beforehand, so that both modes read a file alike.


def warm_up(can_open_files: bool) -> None:
    serving.load_encodings()


def serve(packages: frozenset[str]) -> None:
    serving.serve({"figure": _figure, "pdf": functools.partial(pdf.decode, with_text=True)})


def _figure(data: bytes) -> serving.Decoded:
    """By what the file holds, whatever its name."""
    if is_pdf(data):
        return pdf.decode(data)
    return svg.decode(data) if svg.is_xml(data) else raster.decode(data)
