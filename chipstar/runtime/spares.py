"""Device memory that the program has freed, kept for its next allocation of about that size.

The C library hands a spare out and takes it back by itself (abi/c/spares.c). Meanwhile an
Allocation that is marked `spare` holds its addresses. Whatever looks at those, or counts memory,
first claims the spares that the program has, which makes them ordinary allocations.
"""

import ctypes
from typing import TYPE_CHECKING

from chipstar.abi.library import SPARES, SpareRules, native
from chipstar.runtime.threads import ordering

if TYPE_CHECKING:
    from chipstar.runtime.memory import Allocation

MAX_BYTES = 32 << 20
_TOTAL_BYTES = 64 << 20
_SMALL_WASTE = 256

_rules = SpareRules.in_dll(native, "chipstar_spare_rules")
_repeats = ctypes.c_uint64.in_dll(native, "chipstar_repeats")
_kept: "dict[int, Allocation]" = {}  # by place in the C library's table, oldest first
_empty_places = list(range(SPARES))
_sizes = [0] * SPARES


def _least(capacity: int) -> int:
    """The smallest request that may have a spare of this size."""
    return max(capacity - max(capacity // 4, _SMALL_WASTE), 0) + 1


def keep(spare: "Allocation") -> None:
    """The caller holds the ordering lock."""
    size = spare.size
    while _kept and (not _empty_places or sum(_sizes) + size > _TOTAL_BYTES):
        _drop(next(iter(_kept)))
    place = _empty_places.pop()
    _kept[place], _sizes[place] = spare, size
    native.chipstar_offer_spare(place, spare.address, spare.device.index, _least(size), size)


def _withdraw(place: int) -> "Allocation | None":
    """The spare, unless the program has it."""
    spare, _sizes[place] = _kept.pop(place), 0
    size = native.chipstar_withdraw_spare(place)
    _empty_places.append(place)
    if not size:
        return spare
    spare.put_to_use(size)
    return None


def _drop(place: int) -> None:
    if spare := _withdraw(place):
        spare.free()


def take(device: object, size: int) -> "Allocation | None":
    most = size + max(size // 2, _SMALL_WASTE)  # a cheap first sieve
    with ordering:
        for place in [place for place, room in enumerate(_sizes) if size <= room <= most]:
            kept = _kept.get(place)
            if (
                kept
                and kept.device is device
                and size >= _least(kept.size)
                and (spare := _withdraw(place))
            ):
                spare.put_to_use(size)
                return spare
    return None


def claim() -> None:
    with ordering:
        in_use = _kept and native.chipstar_spares_in_use()
        for place in [place for place in _kept if in_use >> place & 1] if in_use else ():
            if spare := _withdraw(place):  # another thread has freed it since
                keep(spare)


def release() -> bool:
    """Gives all spares back. Tells whether there were any."""
    with ordering:
        found = bool(_kept)
        while _kept:
            _drop(next(iter(_kept)))
        return found


def repeats() -> int:
    """How many commands the C library has repeated."""
    return _repeats.value


def allow(idle_at: int | None) -> None:
    """Lets the C library hand spares out, and take them back while `repeats` is `idle_at`."""
    _rules.may_allocate = True
    _rules.idle_at = 0 if idle_at is None else idle_at + 1


def forbid_frees() -> None:
    _rules.idle_at = 0


def forbid() -> None:
    _rules.may_allocate = _rules.idle_at = 0
