"""The last error, and the names of errors. C programs get most of these from the C library."""

from chipstar.abi.enums import hipError_t
from chipstar.abi.library import native
from chipstar.runtime.errors import require
from chipstar.runtime.threads import thread


def hipGetLastError() -> int:
    """Returns the calling thread's last error, and resets it."""
    error = hipPeekAtLastError()
    thread.record.last_error = hipError_t.hipSuccess
    return error


def hipExtGetLastError() -> int:
    """The same as hipGetLastError."""
    return hipGetLastError()


def hipPeekAtLastError() -> int:
    """Returns the calling thread's last error, and keeps it."""
    return int(thread.record.last_error)


def hipGetErrorName(error: int) -> bytes:
    """The error's identifier."""
    return bytes(native.hipGetErrorName(error))


def hipGetErrorString(error: int) -> bytes:
    """A short description of the error."""
    return bytes(native.hipGetErrorString(error))


def _known(error: int) -> int:
    require(error in list(hipError_t), f"{error} is not a hipError_t")
    return error


def hipDrvGetErrorName(error: int) -> bytes:
    """The error's identifier. An unknown error is refused."""
    return hipGetErrorName(_known(error))


def hipDrvGetErrorString(error: int) -> bytes:
    """A short description of the error. An unknown error is refused."""
    return hipGetErrorString(_known(error))
