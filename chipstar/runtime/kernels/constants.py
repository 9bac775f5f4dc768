"""The host's copies of the `__constant__` variables that kernels take by value.

No kernel may write such a variable. So a launch can take it as it is enqueued, as long as every
write is a copy by its name that waits for all earlier launches.
"""

import ctypes
import threading
from collections.abc import Callable

from chipstar.runtime import replay
from chipstar.runtime.memory.address_map import round_up
from chipstar.spirv.plan import CONSTANT_WORD, VariableInfo


class ConstantsUnknownError(Exception):
    """The launch needs a build that reads them from memory."""


class Constants:
    """Those of one module on one device."""

    def __init__(self, read: Callable[[VariableInfo], bytes]) -> None:
        self.are_known = True
        self._read = read
        self._copies: dict[VariableInfo, ctypes.Array[ctypes.c_char]] = {}
        self._lock = threading.Lock()

    def address(self, variable: VariableInfo) -> int:
        """Of the copy, which each launch reads as it is enqueued."""
        with self._lock:
            if variable not in self._copies:
                size = round_up(variable.size, CONSTANT_WORD)
                self._copies[variable] = ctypes.create_string_buffer(self._read(variable), size)
            return ctypes.addressof(self._copies[variable])

    def written(self, variable: VariableInfo) -> None:
        """Comes after the write has finished."""
        with self._lock:
            if (copy := self._copies.get(variable)) is not None:
                copy.raw = self._read(variable)
        if copy is not None:
            replay.constants_changed()

    def forget(self) -> None:
        """Comes before a write of any other kind can happen."""
        were_known, self.are_known = self.are_known, False
        if were_known and self._copies:
            replay.kernels_changed()
