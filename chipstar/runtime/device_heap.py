"""The memory behind malloc and new in device code. hip/detail/heap.h does the allocating."""

import struct

from chipstar.abi.enums import hipLimit_t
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
        self._allocation = device.allocate(_HEADER.size + units // 8 + units * _UNIT_BYTES)
        self.address = self._allocation.address
        device.write(self.address, _HEADER.pack(_VERSION, units, 0, 0))
        device.fill(self.address + _HEADER.size, bytes(4), units // 8)

    def in_use(self) -> bool:
        """Whether any allocation is live. No kernel may be running."""
        return bool(_HEADER.unpack(self._device.read(self.address, _HEADER.size))[-1])

    def release(self) -> None:
        self._allocation.free()
