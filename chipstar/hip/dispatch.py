"""Finds the function behind a call, and turns its exceptions into HIP's statuses."""

import importlib
import os
from collections.abc import Callable, Sequence
from typing import Any

from chipstar import log
from chipstar.abi.description import Call
from chipstar.abi.enums import hipError_t, hiprtcResult
from chipstar.runtime.errors import HipError, as_hip_error, not_supported
from chipstar.runtime.threads import thread
from chipstar.settings import calls_are_observed


def implementation(call: Call) -> Callable[..., Any] | None:
    """The function of the call's name in its family's module, if there is one."""
    name = f"chipstar.hip.{call.family}"
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name or not os.path.exists(__file__):
            raise
        return None
    function: Callable[..., Any] | None = getattr(module, call.name, None)
    if function and _is_observed(call):
        from chipstar.hip.observing import observed

        return observed(call, function)
    return function


def _is_observed(call: Call) -> bool:
    return calls_are_observed() and call.family != "registration"


def status_of(call: Call, exception: BaseException) -> int:
    code = as_hip_error(exception).code
    own = isinstance(exception, HipError) and isinstance(code, hiprtcResult)
    return (
        hiprtcResult.HIPRTC_ERROR_INTERNAL_ERROR
        if call.name.startswith("hiprtc") and not own
        else code
    )


def failure(call: Call, exception: BaseException) -> int:
    """Names the cause on standard error, sets the last error, and returns the status."""
    error = as_hip_error(exception)
    if str(error):
        log.error(f"{call.name}: {error}")
    if error.code == hipError_t.hipErrorUnknown and log.enabled("debug"):
        import traceback

        log.debug("".join(traceback.format_exception(exception)))
    if error.code != hipError_t.hipErrorNotReady and not call.name.startswith("hiprtc"):
        thread.record.last_error = error.code
    return status_of(call, exception)


def refusal(call: Call, arguments: Sequence[object], error: HipError) -> int:
    """A failure before the call's function is reached."""
    if _is_observed(call):
        from chipstar.hip.observing import record

        record(call, arguments, status_of(call, error))
    return failure(call, error)


def unsupported(call: Call, arguments: Sequence[object]) -> int:
    cause = "not supported" if log.first_time(call.name) else ""
    return refusal(call, arguments, not_supported(cause))
