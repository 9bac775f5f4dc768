"""The host's copies of the `__constant__` variables that kernels take by value.

No kernel may write such a variable, so its copy is right as long as the runtime sees every write.
That ends when the program gets its address, or writes it in a stream's order.
"""

import ctypes
import threading
from collections.abc import Callable

from chipstar.runtime import replay
from chipstar.runtime.memory.address_map import round_up
from chipstar.spirv.plan import CONSTANT_WORD, LaunchPlan, VariableInfo


class Constants:
    """Those of one module on one device, by their offsets in its data."""

    def __init__(self, read: Callable[[VariableInfo], bytes]) -> None:
        self._read = read
        self._copies: dict[int, ctypes.Array[ctypes.c_char]] = {}
        self._exposed: set[int] = set()
        self._lock = threading.Lock()

    def serve(self, plan: LaunchPlan) -> bool:
        return not any(s.kind == "constant" and s.offset in self._exposed for s in plan.slots)

    def address(self, variable: VariableInfo) -> int:
        """Of the copy, which each launch reads as it is enqueued."""
        with self._lock:
            if variable.offset not in self._copies:
                contents, size = self._read(variable), round_up(variable.size, CONSTANT_WORD)
                self._copies[variable.offset] = ctypes.create_string_buffer(contents, size)
            return ctypes.addressof(self._copies[variable.offset])

    def written(self, variable: VariableInfo) -> None:
        """Comes after the write has finished."""
        with self._lock:
            if (copy := self._copies.get(variable.offset)) is not None:
                copy.raw = self._read(variable)
        if copy is not None:
            replay.constants_changed()

    def expose(self, variable: VariableInfo) -> None:
        """Comes before anything can write it unseen."""
        if variable.offset not in self._exposed:
            self._exposed.add(variable.offset)
            if variable.offset in self._copies:
                replay.kernels_changed()
