"""Files without a name, in memory. Conda's Python is built without `os.memfd_create`."""

import ctypes
import os

_MFD_CLOEXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)


def create(label: str) -> int:
    """Gives a descriptor, or raises OSError."""
    file: int = _libc.memfd_create(label.encode(), _MFD_CLOEXEC)
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return file
