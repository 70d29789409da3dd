"""Zips as systems really make them, and as zipfile will not."""

import io
import json
import zipfile


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def without_the_utf8_flag(files, encoding):
    """As Windows does in its code page, and a Mac in UTF-8."""
    raw = {name.encode(encoding): content for name, content in files.items()}
    stand_ins = {f"@{n}".ljust(len(name), "@"): name for n, name in enumerate(raw)}
    data = zip_of({stand_in: raw[name] for stand_in, name in stand_ins.items()})
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name)
    return data


def with_entry_changed(data, offset, value, number=0):
    """Overwrites a field of an entry in the zip's directory."""
    start = -1
    for _ in range(number + 1):
        start = data.index(b"PK\x01\x02", start + 1)
    return data[: start + offset] + value + data[start + offset + len(value) :]


def notebook_of(*cells):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": listed, "nbformat": 4}, indent=1).encode()
