"""How the short way calls the runtime, and gives back what is no longer referred to."""

import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from chipstar.abi.enums import hipError_t
from chipstar.base import collector
from chipstar.runtime.core.errors import HipError, as_hip_error

# Releasing may wait for the device and report a kernel's fault, which a finaliser cannot do.
_unused: deque[Callable[[], object]] = deque()
# What a handle gets that hipDeviceReset, or the user through `chipstar.hip`, has destroyed.
_ALREADY_RELEASED = (
    hipError_t.hipErrorContextIsDestroyed,
    hipError_t.hipErrorInvalidHandle,
    hipError_t.hipErrorNotFound,
)


@contextmanager
def hip_errors() -> Iterator[None]:
    """Goes round all use of the runtime. Whatever its lower layers raise becomes a HipError."""
    try:
        with collector.paused():
            yield
    except Exception as error:
        converted = as_hip_error(error)
        if converted is error or converted.code == hipError_t.hipErrorUnknown:
            raise
        raise converted from error


class Uncopyable:
    """A copy would name the same handle, without keeping it alive."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a chipstar.{type(self).__name__} cannot be copied or pickled")


def release_with(owner: object, release: Callable[[], object]) -> None:
    """Once `owner` is gone, the next release_unused calls `release`."""
    weakref.finalize(owner, _unused.append, release).atexit = False


def release_unused() -> None:
    while _unused:
        try:
            release = _unused.popleft()
        except IndexError:  # another thread took the last one
            return
        try:
            release()
        except KeyboardInterrupt:  # during the wait, so nothing was released
            _unused.appendleft(release)
            raise
        except HipError as error:
            if error.code not in _ALREADY_RELEASED:
                raise
