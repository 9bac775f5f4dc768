"""The Python side of the C entry points. The C library imports this module when it starts.

An entry point passes an array of 64-bit words: the address of its result, then its arguments,
with structures and floats by address. A handler made here from the call's description turns them
into the arguments of the Python function, and stores what that returns.
"""

import ctypes
import gc
import struct
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from chipstar.abi.description import Call, Parameter, find_call
from chipstar.abi.enums import hipError_t, hiprtcResult
from chipstar.abi.structs import C_TYPES
from chipstar.base import collector, log
from chipstar.base.settings import calls_are_observed
from chipstar.entry import dispatch, statuses
from chipstar.native.interface import chipstar_connect
from chipstar.runtime.core.errors import HipError, NullArgument, as_hip_error
from chipstar.runtime.core.preparations import launch_preparations

if TYPE_CHECKING:
    from chipstar.entry.library_types import LibraryTypes

_Handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint64)
_handlers: dict[str, Any] = {}
_lasting_text: dict[bytes, bytes] = {}


def _internal(name: str, *parameters: str) -> Call:
    described = (Parameter(type_name, "", None, False, False) for type_name in parameters)
    return Call(name, "registration", "hipError_t", tuple(described), False)


_INTERNAL_CALLS = {
    call.name: call
    for call in (
        _internal("__hipRegisterManagedVar", "void*", "void**", "const char*", "size_t", "size_t"),
        _internal("__hipUnregisterFatBinary", "void*"),
        _internal("__hipExit"),
    )
}


def _is_struct(type_name: str | None) -> bool:
    return issubclass(C_TYPES.get(type_name or "", int), (ctypes.Structure, ctypes.Union))


def _reader(parameter: Parameter) -> Callable[[int], object] | None:
    """How a word becomes an argument, unless it is one already."""
    if parameter.type == "const char*":
        return lambda address: ctypes.string_at(address) if address else None
    if parameter.type == "float":
        return lambda address: ctypes.c_float.from_address(address).value
    pointee = parameter.pointee or parameter.type
    if _is_struct(pointee):
        view = C_TYPES[pointee].from_address
        return lambda address: view(address) if address else None
    return None


def _store_text(address: int, text: bytes | None) -> None:
    lasting = None if text is None else _lasting_text.setdefault(text, text)
    ctypes.c_char_p.from_address(address).value = lasting


def _writer(type_name: str) -> Callable[[int, Any], object]:
    """How a value of that type is stored at an address."""
    if type_name == "const char*":
        return _store_text
    ctype = ctypes.c_uint64 if type_name.endswith("*") else C_TYPES[type_name]
    if _is_struct(type_name):
        size = ctypes.sizeof(ctype)
        return lambda address, value: ctypes.memmove(address, ctypes.addressof(value), size)
    return lambda address, value: setattr(ctype.from_address(address), "value", value)


class _RuntimeTypes:
    """How the values of the runtime's calls cross from C. library_types.py has the libraries'."""

    reader = staticmethod(_reader)
    writer = staticmethod(_writer)

    @staticmethod
    def word(type_name: str) -> str:
        return "i4x" if C_TYPES.get(type_name) is ctypes.c_int32 else "Q"


def _handler(call: Call, types: "_RuntimeTypes | LibraryTypes") -> Callable[[int], int]:
    function = dispatch.implementation(call)
    codes = [types.word(p.type) for p in call.parameters]
    unpack = struct.Struct("<Q" + "".join(codes)).unpack_from
    words_at = (ctypes.c_uint64 * (1 + len(codes))).from_address
    numbered = list(enumerate(call.parameters, 1))
    inputs = [(place, types.reader(p)) for place, p in numbered if not p.output]
    required = [(place, p.name) for place, p in numbered if p.output and not p.optional]
    outputs = [(place, types.writer(p.type[:-1])) for place, p in numbered if p.output]
    if not call.returns_status and call.result != "void":
        outputs = [(0, types.writer(call.result))]
    rtc = call.result == "hiprtcResult"
    invalid = hiprtcResult.HIPRTC_ERROR_INVALID_INPUT if rtc else hipError_t.hipErrorInvalidValue
    allocates = [p.type for p in call.outputs] == ["void**"]
    gives_status = call.family == "errors" and not outputs  # as hipGetLastError does

    def store(words: tuple[int, ...], values: tuple[Any, ...]) -> None:
        for (place, write), value in zip(outputs, values, strict=True):
            if words[place]:
                write(words[place], value)

    def handle(address: int) -> int:
        words = unpack(words_at(address))
        if function is None:  # nothing says that its pointers may be followed
            return dispatch.unsupported(call, [words[place] for place, _ in inputs])
        arguments = [read(words[place]) if read else words[place] for place, read in inputs]
        for place, name in required:
            if not words[place]:
                return dispatch.refusal(call, arguments, NullArgument(invalid, f"{name} is null"))
        try:
            result = function(*arguments)
            if outputs:
                store(words, result if len(outputs) > 1 else (result,))
        except BaseException as error:
            if isinstance(error, HipError) and error.outputs:
                store(words, error.outputs)
            status = statuses.failure(call, error)
            if allocates and status == hipError_t.hipErrorOutOfMemory:
                store(words, (0,))
            return status
        return result if gives_status else 0

    return handle


def _find(name: str) -> "tuple[Call, _RuntimeTypes | LibraryTypes]":
    library, _, name = name.rpartition("/")
    if not library:
        return _INTERNAL_CALLS.get(name) or find_call(name), _RuntimeTypes()
    from chipstar.entry.library_types import LibraryTypes  # lazy

    types = LibraryTypes(library, _store_text)
    return types.description.call(name), types


@ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_char_p)  # type: ignore[untyped-decorator]
@collector.uninterrupted
def _resolve(raw_name: bytes) -> int:
    name = raw_name.decode()
    try:
        made = _handlers.get(name) or _Handler(_handler(*_find(name)))
    except Exception as error:
        log.error(f"{name}: {as_hip_error(error)}")
        return 0
    return ctypes.cast(_handlers.setdefault(name, made), ctypes.c_void_p).value or 0


if getattr(sys, "chipstar_embedded", False):
    # Start-up makes many objects and no garbage, so frequent collections only delay the program.
    gc.set_threshold(50_000)
launch_preparations.append(lambda: _resolve(b"hipLaunchKernel"))
chipstar_connect(_resolve, calls_are_observed())
