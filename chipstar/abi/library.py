"""The C library, as Python sees it. The structures mirror those in c/."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_int32, c_uint32, c_uint64

from chipstar import paths

SLOT_VALUE, SLOT_POINTER, SLOT_SHARED = range(3)
UNDECLARED, POINTER_REFUSED = 1, 2
WAIT_STREAM, WAIT_DEVICE = 1, 3  # the wider includes the bit of the narrower
HANDLE_STEP = 16
COPY, ASYNC_COPY, FILL, ASYNC_FILL = range(4)
ROUTES = 32
EVENTS = 1024
SPARES = 32
GRAPHS = 8
_LAUNCHES = 1024


class ThreadRecord(ctypes.Structure):
    _fields_ = (
        ("last_error", c_int32),
        ("device", c_int32),
        ("per_thread_default", c_int32),
        ("depth", c_int32),
        ("own_stream", c_uint64),
    )


class SymbolRecord(ctypes.Structure):
    _fields_ = (
        ("host", c_uint64),
        ("code", c_uint64),
        ("name", c_char_p),
        ("is_kernel", c_uint64),
        ("next", c_uint64),
    )


class Field(ctypes.Structure):
    _fields_ = (("kind", c_uint32), ("offset", c_uint32), ("size", c_uint32))


class KernelRecord(ctypes.Structure):
    _fields_ = (
        ("lock", c_uint64 * 8),
        ("set_value", c_uint64),
        ("set_pointer", c_uint64),
        ("enqueue", c_uint64),
        ("flush", c_uint64),
        ("handle", c_uint64),
        ("slots", ctypes.POINTER(Field)),
        ("slot_count", c_uint64),
        ("header_offset", c_uint64),
        ("max_work_items", c_uint64),
        ("declared", c_uint64),
        ("work_group", c_uint64 * 3),
        ("first_event", c_uint64),
    )


class LaunchRecord(ctypes.Structure):
    _fields_ = (
        ("function", c_uint64),
        ("block", c_uint32 * 3),
        ("max_grid", c_uint32 * 3),
        ("kernel", ctypes.POINTER(KernelRecord)),
        ("parameters", ctypes.POINTER(Field)),
        ("parameter_count", c_uint64),
        ("max_shared", c_uint64),
        ("arguments", ctypes.POINTER(ctypes.c_char)),
    )


class Span(ctypes.Structure):
    _fields_ = (("start", c_uint64), ("end", c_uint64), ("unchecked", c_uint64))


class Route(ctypes.Structure):
    _fields_ = (
        ("target", Span),
        ("source", Span),
        ("transfer", c_uint32),
        ("kind", c_uint32),
        ("waits", c_uint32),
    )


class DriverCalls(ctypes.Structure):
    """The addresses of OpenCL's functions, or others like them; 0 for what C must not repeat."""

    _fields_ = tuple(
        (name, c_uint64) for name in ("finish", "flush", "mark", "release_event", "copy", "fill")
    )


class BoundNode(ctypes.Structure):
    _fields_ = (
        ("kernel", ctypes.POINTER(KernelRecord)),
        ("global_size", c_uint64 * 3),
        ("driver", ctypes.POINTER(DriverCalls)),
        ("target", c_uint64),
        ("source", c_uint64),
        ("size", c_uint64),
        ("pattern", c_uint64),
        ("pattern_size", c_uint64),
    )


class EventRecord(ctypes.Structure):
    _fields_ = (("marker", c_uint64), ("stream_identity", c_uint64), ("position", c_uint64))


class SpareRules(ctypes.Structure):
    _fields_ = (("may_allocate", c_uint64), ("idle_at", c_uint64))


class GraphRecord(ctypes.Structure):
    _fields_ = (
        ("executable", c_uint64),
        ("nodes", c_uint64),
        ("count", c_uint64),
        ("unmarked", c_uint64),
    )


class GateRecord(ctypes.Structure):
    _fields_ = (
        ("key", c_uint64),
        ("stream_identity", c_uint64),
        ("device", c_uint64),
        ("queue", c_uint64),
        ("driver", DriverCalls),
        ("timed", c_uint64),
        ("submitted", c_uint64),
        ("replayed", c_uint64),
        ("completed", c_uint64),
        ("plain_wait", c_uint64),
        ("route_count", c_uint64),
        ("routes", Route * ROUTES),
        ("unmarked_graphs", c_uint64),
        ("graphs", c_uint64 * GRAPHS),
        ("launches", c_uint64 * _LAUNCHES),
    )


def _load() -> ctypes.CDLL:
    """The copy that the program already uses, or else this installation's."""
    try:
        loaded = ctypes.CDLL("libamdhip64.so", os.RTLD_NOLOAD | os.RTLD_NOW)
        if hasattr(loaded, "chipstar_thread"):
            return loaded
    except OSError:
        pass
    return ctypes.CDLL(str(paths.library_dir() / "libamdhip64.so"))


def _declare(library: ctypes.CDLL) -> None:
    pointer = ctypes.c_void_p
    for name, result, *parameters in (
        ("chipstar_thread", c_uint64),
        ("chipstar_find_symbol", c_int, c_uint64, ctypes.POINTER(SymbolRecord)),
        ("chipstar_next_code", c_uint64, c_uint64),
        ("chipstar_enqueue", c_int, ctypes.POINTER(KernelRecord), c_uint64, c_char_p),
        ("chipstar_enqueue_bound", c_uint64, pointer, c_uint64, c_uint64, c_uint64),
        ("chipstar_is_mapped", c_int, c_uint64, c_uint64),
        ("chipstar_repeat", c_int, c_char_p),
        ("chipstar_lock_kernel", None, ctypes.POINTER(KernelRecord)),
        ("chipstar_unlock_kernel", None, ctypes.POINTER(KernelRecord)),
        ("chipstar_set_gate", None, ctypes.POINTER(GateRecord), c_int),
        ("chipstar_remember", c_uint64, ctypes.POINTER(GateRecord), ctypes.POINTER(LaunchRecord)),
        ("chipstar_list_event", None, c_uint64, c_uint64, c_uint64),
        ("chipstar_take_record", None, c_uint64, c_int, ctypes.POINTER(EventRecord)),
        ("chipstar_offer_spare", None, c_uint64, c_uint64, c_uint64, c_uint64, c_uint64),
        ("chipstar_withdraw_spare", c_uint64, c_uint64),
        ("chipstar_spares_in_use", c_uint64),
        ("chipstar_fail_at_exit", None),
        ("chipstar_note_code", None, c_uint64, c_uint64, c_char_p, c_char_p),
        ("chipstar_watch_crashes", None, c_char_p),
        ("chipstar_save_signals", pointer),
        ("chipstar_restore_signals", None, pointer),
        ("hipGetErrorName", c_char_p, c_int),
        ("hipGetErrorString", c_char_p, c_int),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters


native = _load()
_declare(native)

libc = ctypes.CDLL(None, use_errno=True)


@contextmanager
def signals_kept() -> Iterator[None]:
    """Undoes what a driver does to the program's signal handlers."""
    saved = native.chipstar_save_signals()
    try:
        yield
    finally:
        native.chipstar_restore_signals(saved)
