"""A child's whole life: read one file, decode it, and reply."""

import codecs
import json
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gengrader.sandbox.documents.protocol import (
    LENGTH,
    MAX_CHARACTERS,
    MAX_JSON_BYTES,
    READY,
    DocumentError,
    Task,
)
from gengrader.sandbox.protocol import JOB_PIPE, REPLY_PIPE

_ENCODINGS = "ascii cp437 cp949 cp1252 euc_kr latin_1 utf_8_sig utf_16 utf_16_be utf_16_le"


@dataclass(frozen=True)
class Decoded:
    size: tuple[int, int] | None = None
    rgb: bytes = b""
    text: str = ""
    sheets: dict[str, list[list[str]]] = field(default_factory=dict)
    is_partial: bool = False


def load_encodings() -> None:
    for name in _ENCODINGS.split():
        codecs.lookup(name)


def serve(decoders: Mapping[Task, Callable[[bytes], Decoded]]) -> None:
    with open(REPLY_PIPE, "wb") as replies, open(JOB_PIPE, "rb") as jobs:
        replies.write(READY)
        replies.flush()
        task, data = pickle.load(jobs)
        header, rgb = _reply(decoders[task], data)
        replies.writelines([LENGTH.pack(len(header)), header, rgb])


def _reply(decode: Callable[[bytes], Decoded], data: bytes) -> tuple[bytes, bytes]:
    try:
        decoded = decode(data)
        header = _json(
            size=decoded.size,
            text=decoded.text[:MAX_CHARACTERS],
            sheets=decoded.sheets,
            is_partial=decoded.is_partial,
        )
        if len(header) > MAX_JSON_BYTES:
            raise DocumentError("cells")
        return header, decoded.rgb
    except DocumentError as refusal:
        return _json(fault=refusal.fault), b""
    except MemoryError:
        return _json(fault="memory"), b""
    except ImportError as error:  # Our fault, and not the file's.
        return _json(lacks=str(error.name or error)), b""
    except BaseException:  # Decoders raise many kinds, and a panic in Rust is not an Exception.
        return _json(fault="damaged"), b""


def _json(**fields: object) -> bytes:
    return json.dumps(fields).encode()
