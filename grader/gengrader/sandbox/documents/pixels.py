"""Bare pixels from the sandbox. No decoder reads them: they are only counted and compressed."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

_DIFFERENCE_FROM_ABOVE = 2  # PNG's filter "Up".


@dataclass(frozen=True)
class Pixels:
    width: int
    height: int
    rgb: bytes

    def as_png(self) -> bytes:
        rows = np.frombuffer(self.rgb, np.uint8).reshape(self.height, -1)
        lines = np.full((self.height, 1 + 3 * self.width), _DIFFERENCE_FROM_ABOVE, np.uint8)
        lines[:, 1:] = rows
        lines[1:, 1:] -= rows[:-1]
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, 2, 0, 0, 0)  # 8-bit RGB.
        chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(lines.data, 3), b"IEND"]
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks
        )
