"""The memory behind malloc and new in device code. hip/detail/heap.h does the allocating."""

import struct

from chipstar.abi.enums import hipLimit_t
from chipstar.runtime import memory
from chipstar.runtime.device import Device
from chipstar.runtime.memory import round_up

# heap_v1: version, units, cursor, units in use. A bit for each unit follows, then the units.
_HEADER = struct.Struct("<4I")
_VERSION = 1
_UNIT_BYTES = 16
_MAX_UNITS = 1 << 31


class Heap:
    """One device's heap, which all its modules share."""

    def __init__(self, device: Device) -> None:
        self._device = device
        # An allocation's header takes a unit, and one allocation may be as large as the limit.
        wanted = round_up(device.limits[hipLimit_t.hipLimitMallocHeapSize], _UNIT_BYTES)
        units = min(round_up(wanted // _UNIT_BYTES + 1, 8 * _UNIT_BYTES), _MAX_UNITS)
        size = _HEADER.size + units // 8 + units * _UNIT_BYTES
        # Checked kernels keep a map after the last unit, and judge accesses by that alone.
        self._map_bytes = units if memory.watcher else 0
        self._allocation = device.allocate(size + self._map_bytes)
        self._units = range(self._allocation.address, self._allocation.address + size)[
            -units * _UNIT_BYTES :
        ]
        if memory.watcher:
            memory.watcher.divide(self._allocation, 0, {})
            device.fill(self._units.stop, bytes(4), units)
        self.address = self._allocation.address
        device.write(self.address, _HEADER.pack(_VERSION, units, 0, 0))
        device.fill(self.address + _HEADER.size, bytes(4), units // 8)

    def in_use(self) -> bool:
        """Whether any allocation is live. No kernel may be running."""
        return bool(_HEADER.unpack(self._device.read(self.address, _HEADER.size))[-1])

    def holds(self, address: int) -> bool:
        return address in self._units

    def map(self) -> tuple[int, bytes]:
        """The first unit's address, and the state of each unit. See spirv/checks/heap.py."""
        return self._units.start, self._device.read(self._units.stop, self._map_bytes)

    def release(self) -> None:
        self._allocation.free()
