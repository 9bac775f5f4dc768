"""A stream's entry in the C library, through which planned launches are repeated."""

import ctypes

from chipstar.abi.library import GateRecord, LaunchRecord, native


class Gate:
    """Open while a launch needs nothing but the driver. Changed under the ordering lock."""

    def __init__(self, key: int, queue: int) -> None:
        self.record = GateRecord(key, queue)
        self.changes = 0  # how often the stream's planned launches have become invalid
        self._open = False
        self._kept: dict[int, tuple[LaunchRecord, object]] = {}

    def open(self) -> None:
        # Even if it is open: a stream with a similar key may have taken its place in C's table.
        self._open = True
        native.chipstar_set_gate(self.record, True)

    def close(self) -> None:
        if self._open:
            self._open = False
            native.chipstar_set_gate(self.record, False)

    def remember(self, launch: LaunchRecord, owner: object) -> None:
        """`owner` is kept alive for as long as the launch may be repeated."""
        self.close()
        self._kept[native.chipstar_remember(self.record, launch)] = (launch, owner)

    def forget(self) -> None:
        self.close()
        self.changes += 1
        ctypes.memset(self.record.launches, 0, ctypes.sizeof(self.record.launches))
        self._kept.clear()

    def __del__(self) -> None:
        self.close()
