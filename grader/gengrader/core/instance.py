"""One student's parameters and data, and the form in which they are stored."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

DECIMALS = 4
_SCALED = ".scaled"


class Instance:
    """What `draw` returned, by attribute: `instance.n`, `instance.xs`. Arrays are read-only.

    A name that starts with `_` is kept from the student.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)
        for value in values.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"draw() gave no value named {name!r}")


@dataclass(frozen=True)
class StoredInstance:
    """What is handed out is what is graded, whatever later happens to NumPy's generators."""

    parameters: str  # A JSON object.
    arrays: bytes  # An .npz archive.
    is_practice: bool = False


def as_issued(drawn: Mapping[str, Any]) -> Instance:
    """The drawn values exactly as a student will read them back."""
    return Instance({name: _as_issued(value) for name, value in drawn.items()})


def _as_issued(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return json.loads(json.dumps(value, default=_plain, allow_nan=False))
    is_real = value.dtype.kind == "f"
    return np.asarray(value.astype(np.float64).round(DECIMALS) + 0.0) if is_real else value.copy()


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, range) else value.tolist()


def parameters_of(instance: Instance) -> dict[str, Any]:
    """Those that the student gets."""
    given = {name: value for name, value in vars(instance).items() if not name.startswith("_")}
    return {name: value for name, value in given.items() if not isinstance(value, np.ndarray)}


def arrays_of(instance: Instance) -> dict[str, Any]:
    """Those that the student gets."""
    given = {name: value for name, value in vars(instance).items() if not name.startswith("_")}
    return {name: value for name, value in given.items() if isinstance(value, np.ndarray)}


DATA_FILES = ("instance.json", "data.npz")


def data_files(instance: Instance) -> dict[str, bytes]:
    parameters = json.dumps(parameters_of(instance), indent=2) + "\n"
    return dict(zip(DATA_FILES, (parameters.encode(), _archive(arrays_of(instance))), strict=True))


def store(instance: Instance, *, is_practice: bool = False) -> StoredInstance:
    values = vars(instance)
    arrays = dict(_packed(name, v) for name, v in values.items() if isinstance(v, np.ndarray))
    parameters = {name: v for name, v in values.items() if not isinstance(v, np.ndarray)}
    return StoredInstance(json.dumps(parameters), _archive(arrays), is_practice)


def _packed(name: str, array: Any) -> tuple[str, Any]:
    """Four decimals fit a small integer. That is smaller than deflating, and far quicker."""
    if array.dtype.kind == "f":
        largest = np.abs(array).max(initial=0) * 10**DECIMALS
        for kind in (np.int16, np.int32):
            if largest < np.iinfo(kind).max:
                return name + _SCALED, np.rint(array * 10**DECIMALS).astype(kind)
    return name, array


def _archive(arrays: Mapping[str, Any]) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def restore(stored: StoredInstance) -> Instance:
    with np.load(io.BytesIO(stored.arrays)) as archive:
        arrays = {
            name.removesuffix(_SCALED): np.asarray(array / 10**DECIMALS)
            if name.endswith(_SCALED)
            else array
            for name, array in archive.items()
        }
    return Instance(json.loads(stored.parameters) | arrays)
