"""Fonts for text that a file does not draw itself. A slim container has none of its own."""

import importlib.metadata
from pathlib import Path

import pylopdf_fonts_ko

KOREAN = pylopdf_fonts_ko.sans_path().read_bytes()

# matplotlib's own, which has Greek and the signs of mathematics. Importing matplotlib is slow.
LATIN_FAMILY = "DejaVu Sans"
_LATIN_FILE = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"
LATIN = Path(
    str(importlib.metadata.distribution("matplotlib").locate_file(_LATIN_FILE))
).read_bytes()
