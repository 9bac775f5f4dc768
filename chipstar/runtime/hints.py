"""What a program has advised about ranges of managed memory. OpenCL has no use for advice."""

import mmap

from chipstar.runtime.memory import Allocation, round_up


class Hints:
    """For each topic, the value of each range of whole pages; later ranges cover earlier ones."""

    def __init__(self) -> None:
        self._ranges: dict[object, list[tuple[int, int, int]]] = {}

    @staticmethod
    def of(allocation: Allocation) -> "Hints":
        hints: Hints = allocation.hints or Hints()
        allocation.hints = hints
        return hints

    def set(self, topic: object, address: int, size: int, value: int) -> None:
        start, end = address - address % mmap.PAGESIZE, round_up(address + size, mmap.PAGESIZE)
        kept = [
            piece
            for low, high, old in self._ranges.get(topic, [])
            for piece in ((low, min(high, start), old), (max(low, end), high, old))
            if piece[0] < piece[1]
        ]
        self._ranges[topic] = [*kept, (start, end, value)]

    def get(self, topic: object, address: int, size: int, default: int) -> int:
        """The value that the whole range has, or else the default."""
        overlaps = [
            (min(high, address + size) - max(low, address), value)
            for low, high, value in self._ranges.get(topic, [])
            if low < address + size and address < high
        ]
        values = {value for _, value in overlaps}
        covered = sum(length for length, _ in overlaps) == size
        return values.pop() if covered and len(values) == 1 else default
