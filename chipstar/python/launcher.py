"""Plans the C library's callable that repeats a kernel's launches. See abi/c/launcher.c."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_int64, c_uint32, c_uint64, py_object
from typing import Any

import numpy as np

from chipstar.abi.library import native
from chipstar.python.arrays import Array

# Takes the grid, block, arguments, shared bytes and stream. Tells whether it has launched.
Launcher = Callable[[object, object, object, object, object], bool]

_TO_ADDRESS, _TO_INTEGER, _TO_REAL = range(3)
# Types whose conversion to a number runs no code of the user's.
_INTEGERS = frozenset({int, bool, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_REALS = _INTEGERS | {float, np.float32, np.float64}


class Conversion(ctypes.Structure):
    _fields_ = (
        ("kind", c_uint32),
        ("offset", c_uint32),
        ("size", c_uint32),
        ("least", c_int64),
        ("most", c_int64),
        ("accepted", py_object),
    )


class _Record(ctypes.Structure):
    _fields_ = (
        ("function", c_uint64),
        ("words", ctypes.POINTER(py_object)),
        ("conversions", ctypes.POINTER(Conversion)),
        ("count", c_uint64),
        ("parameter_bytes", c_uint64),
    )


_WORDS: list[Any] = [None, int, tuple, list, Array, "dtype", "device", "_device_index", "address"]
_vocabulary = (py_object * len(_WORDS))(*(py_object(word) for word in _WORDS))
_new_launcher = ctypes.PYFUNCTYPE(py_object, py_object)(("chipstar_new_launcher", native))


def to_address(offset: int, dtypes: object) -> Conversion:
    """`dtypes` is the set of those that have passed the check. It may grow."""
    return Conversion(_TO_ADDRESS, offset, 8, accepted=dtypes)


def to_number(offset: int, kind: str, size: int) -> Conversion | None:
    """For a kind and size that Python packs as one number."""
    if kind == "f":
        return Conversion(_TO_REAL, offset, size, accepted=_REALS) if size > 2 else None
    half = 1 << 8 * size - 1
    least, end = {"u": (0, 2 * half), "b": (0, 2)}.get(kind, (-half, half))
    return Conversion(_TO_INTEGER, offset, size, least, min(end, 2**63) - 1, _INTEGERS)


def new_launcher(function: int, conversions: Sequence[Conversion | None]) -> Launcher:
    """If a parameter has no conversion, one that leaves every launch to Python."""
    planned = [conversion for conversion in conversions if conversion]
    if len(planned) < len(conversions):
        return lambda *_: False
    end = max((conversion.offset + conversion.size for conversion in planned), default=0)
    listed = (Conversion * len(planned))(*planned)
    record = _Record(function, _vocabulary, listed, len(planned), end)
    launcher: Launcher = _new_launcher((ctypes.addressof(record), record, planned))
    return launcher
