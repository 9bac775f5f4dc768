"""Finds the function behind a call."""

import functools
import importlib
import os
from collections.abc import Callable, Sequence
from typing import Any

from chipstar.abi.description import Call
from chipstar.base import collector, log
from chipstar.base.settings import calls_are_observed
from chipstar.entry.statuses import failure, status_of
from chipstar.runtime.core.errors import HipError, not_supported


def _bound(call: Call, function: Callable[..., Any], words: list[str]) -> Callable[..., Any]:
    """A function with `**` gets the inputs by name, and so serves calls of several forms."""
    import inspect  # lazy

    if not inspect.getfullargspec(function).varkw:
        return functools.partial(function, *words)
    names = [parameter.name for parameter in call.inputs]
    return lambda *inputs: function(*words, **dict(zip(names, inputs, strict=True)))


@collector.uninterrupted
def implementation(call: Call) -> Callable[..., Any] | None:
    """The function of the call's name in its family's module, if there is one."""
    name = f"chipstar.{'libraries' if call.library else 'calls'}.{call.family}"
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}.") or not os.path.exists(__file__):
            raise
        return None
    bound, *words = call.binding or (call.name,)
    function: Callable[..., Any] | None = getattr(module, bound, None)
    if function and call.binding:
        function = functools.wraps(function)(_bound(call, function, words))
    if function and _is_observed(call):
        from chipstar.entry.observing import observed  # lazy

        function = observed(call, function)
    return function and collector.uninterrupted(function)


def summary(call: Call) -> str | None:
    """What an implemented call does."""
    function = implementation(call)
    if function and not call.binding and function.__name__ != call.name:
        return f"The same as {function.__name__}."
    return function.__doc__ if function else None


def _is_observed(call: Call) -> bool:
    return calls_are_observed() and call.family != "registration"


def refusal(call: Call, arguments: Sequence[object], error: HipError) -> int:
    """A failure before the call's function is reached."""
    if _is_observed(call):
        from chipstar.entry.observing import record  # lazy

        record(call, arguments, status_of(call, error))
    return failure(call, error)


def unsupported(call: Call, arguments: Sequence[object]) -> int:
    cause = "not supported" if log.first_time(call.name) else ""
    return refusal(call, arguments, not_supported(cause))
