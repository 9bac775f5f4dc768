"""Finds the function behind a call, and turns its exceptions into HIP's statuses."""

import ctypes
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from chipstar import log
from chipstar.abi.description import Call
from chipstar.abi.enums import hipError_t, hiprtcResult
from chipstar.abi.structs import dim3
from chipstar.runtime.errors import HipError, as_hip_error, not_supported
from chipstar.runtime.threads import thread


def implementation(call: Call) -> Callable[..., Any] | None:
    """The function of the call's name in its family's module, if there is one."""
    name = f"chipstar.hip.{call.family}"
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return None
    return getattr(module, call.name, None)


def failure(call: Call, exception: BaseException) -> int:
    """Names the cause on standard error, sets the last error, and returns the status."""
    error = as_hip_error(exception)
    if str(error):
        log.error(f"{call.name}: {error}")
    if error.code == hipError_t.hipErrorUnknown and log.enabled("debug"):
        import traceback

        log.debug("".join(traceback.format_exception(exception)))
    if call.name.startswith("hiprtc"):
        own = isinstance(exception, HipError) and isinstance(error.code, hiprtcResult)
        return error.code if own else hiprtcResult.HIPRTC_ERROR_INTERNAL_ERROR
    if error.code != hipError_t.hipErrorNotReady:
        thread.record.last_error = error.code
    return error.code


def unsupported(call: Call) -> int:
    return failure(call, not_supported("not supported" if log.first_time(call.name) else ""))


def trace(call: Call, arguments: Sequence[object], result: object) -> None:
    def show(value: object) -> str:
        if isinstance(value, dim3):
            return f"({value.x}, {value.y}, {value.z})"
        if isinstance(value, ctypes.Structure | ctypes.Union):
            return f"<{type(value).__name__}>"
        return hex(value) if isinstance(value, int) and value >> 32 > 0 else repr(value)

    outcome = "" if result is None else f" -> {show(result)}"
    log.debug(f"{call.name}({', '.join(map(show, arguments))}){outcome}")
