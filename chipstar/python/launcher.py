"""Plans how the C library packs a kernel's arguments. See abi/c/launcher.c."""

import ctypes
from collections.abc import Sequence
from ctypes import c_char_p, c_int64, c_uint32, c_uint64, c_void_p, py_object
from typing import Any

import numpy as np

from chipstar.abi.library import native
from chipstar.python.arrays import Array
from chipstar.python.scopes import Stream, current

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
        ("conversions", ctypes.POINTER(Conversion)),
        ("count", c_uint64),
        ("parameter_bytes", c_uint64),
    )


_OBJECTS = (None, (), int, tuple, list, Array, Stream, current)
_NAMES = ("shared_bytes", "stream", "_stream_handle", "dtype", "device", "_device_index", "address")
_WORDS: list[Any] = [*_OBJECTS, *_NAMES, "_launcher_address", "_call_in_python"]
_SIGNATURE = "__call__($self, grid, block, args=(), *, shared_bytes=0, stream=None)"
_lasting: list[bytes] = []


def call_in_c(kernel_class: Any) -> None:
    """Puts the C library's method ahead of `__call__`, because a Python frame costs too much."""
    kernel_class._call_in_python = in_python = kernel_class.__call__
    _lasting.append(f"{_SIGNATURE}\n--\n\n{in_python.__doc__}".encode())
    words = (py_object * len(_WORDS))(*(py_object(word) for word in _WORDS))
    prototype = ctypes.PYFUNCTYPE(py_object, py_object, c_void_p, c_char_p)
    method = prototype(("chipstar_call_method", native))
    kernel_class.__call__ = method(kernel_class, words, _lasting[-1])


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


class Launcher:
    """C may use `address` while this lives. It is 0 if a parameter has no conversion."""

    def __init__(self, function: int, conversions: Sequence[Conversion | None]) -> None:
        self._planned = planned = [conversion for conversion in conversions if conversion]
        end = max((conversion.offset + conversion.size for conversion in planned), default=0)
        self._record = _Record(function, (Conversion * len(planned))(*planned), len(planned), end)
        self.address = ctypes.addressof(self._record) if len(planned) == len(conversions) else 0
