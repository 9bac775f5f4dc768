"""Loads and stores for a whole vector of threads at once, where their addresses allow it."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.types import I32, PTR, VOID, vector
from chipstar.spirv.ir.values import Block, Instruction, Value, accessed_type, composite, constant
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import MASKED

if TYPE_CHECKING:
    from chipstar.spirv.vectors.widening import Widening

# Strided loads read this many vectors at most; beyond that single loads are cheaper.
_MAX_VECTORS_PER_LOAD = 4
_MAX_RECOMPUTED_DEPTH = 6


def elements_of(
    access: Instruction, guesses: Guesses, address_bits: int, masked: bool
) -> list[int] | None:
    """Each lane's distance from lane 0 in elements, if vectors can make the access.

    The address's shape may be a guess, which must be tested.

    Addresses that agree with their shape in the low bits, and lie in one allocation that is
    smaller than those bits can count, agree with it exactly.
    """
    address, type = access.args[0], accessed_type(access)
    shape = guesses.of(address)
    if shape is None or shape.exact < address_bits or type is PTR:
        return None
    if guesses.premises(address) is None or any(offset % type.size for offset in shape.offsets):
        return None
    elements, lanes = [offset // type.size for offset in shape.offsets], len(shape.offsets)
    low, span = min(elements), max(elements) - min(elements) + 1
    if masked and any(element != n * elements[1] for n, element in enumerate(elements)):
        return None
    if "volatile" in access.flags and (masked or span == 1):
        return None
    if access.op == "Store":
        return elements if sorted(elements) == list(range(low, low + lanes)) else None
    return elements if span == 1 or lanes <= span <= _MAX_VECTORS_PER_LOAD * lanes else None


class Access:
    def __init__(self, widening: "Widening", access: Instruction) -> None:
        self.widening, self.b, self.lanes = widening, widening.b, widening.lanes
        self.access, self.address, self.type = access, access.args[0], accessed_type(access)
        self.mask = access.args[-1] if access.flags >= MASKED else None
        self.alignment, self.flags = min(access.alignment, self.type.size), access.flags - MASKED

    def widen(self) -> None:
        widening, access = self.widening, self.access
        if widening.shapes.is_uniform(self.address):
            self._once()
        elif elements := elements_of(
            access, widening.guesses, widening.address_bits, masked=self.mask is not None
        ):
            self._if_shaped(partial(self._store if access.op == "Store" else self._load, elements))
        else:
            widening.lane_by_lane(access)

    def _once(self) -> None:
        widening, access = self.widening, self.access
        address = widening.first(self.address)
        if access.op == "Load":
            widening.firsts[access] = self.b.load(self.type, address, access.alignment, self.flags)
            return
        value = access.args[1]
        last = self._in_active_lane(value) if self.mask else widening.lane(value, self.lanes - 1)
        self.b.store(address, last, access.alignment, self.flags)

    def _active_lane(self) -> Value:
        """The last one, whose store would stay if the threads ran in turn."""
        assert self.mask
        bits = self.b.lane_mask(self.widening.vector(self.mask))
        return self.b.sub(constant(I32, 31), self.b.emit("ocl.clz", I32, bits))

    def _in_active_lane(self, value: Value) -> Value:
        return self.widening.any_lane(value)(self._active_lane())

    def _if_shaped(self, at_once: Callable[[], Value]) -> None:
        """Uses `at_once` for the vectors of threads in which the address has its shape."""
        b, widening, access = self.b, self.widening, self.access
        premises = widening.guesses.premises(self.address)
        if not premises:
            widening.vectors[access] = at_once()
            return
        quick, slow, after = Block(), Block(), Block()
        b.branch(reduce(b.both, map(self._has_guessed_shape, premises)), quick, slow)
        b.block = quick
        results = {quick: at_once()}
        b.jump(after)
        b.block = slow
        widening.lane_by_lane(access)
        if access.type is not VOID:
            results[b.block] = widening.vector(access)
        widening.scalars.pop(access, None)
        b.fall_into(after)
        widening.cold.update(region_blocks(slow, [after]))
        if access.type is not VOID:
            widening.vectors[access] = b.phi(vector(self.type, self.lanes), results)

    def _has_guessed_shape(self, value: Value) -> Value:
        b, widening = self.b, self.widening
        shape = widening.guesses.of(value)
        assert shape
        actual = widening.vector(value)
        steps = composite(actual.type, [constant(value.type, n) for n in shape.offsets])
        expected = b.add(b.splat(widening.first(value), self.lanes), steps)
        return b.equal(b.lane_mask(b.unequal(actual, expected)), 0)

    def _lowest(self, elements: list[int]) -> Value:
        """The lowest lane's address, computed from the thread's index as the program does it.

        The driver can then see when it is the address of an earlier store.
        """
        b, widening, lane = self.b, self.widening, elements.index(min(elements))
        if self.mask and widening.exact_offsets(self.address) is None:
            # The index may have wrapped in a lane that is not active.
            steps = b.sub(constant(I32, lane), self._active_lane())
            stride = elements[1] * self.type.size
            return b.element(self._in_active_lane(self.address), steps, stride, signed=True)

        def recompute(value: Value, depth: int = 0) -> Value:
            if not isinstance(value, Instruction) or widening.shapes.is_uniform(value):
                return widening.lane(value, lane)
            if not ops.is_pure(value.op) or depth == _MAX_RECOMPUTED_DEPTH:
                return widening.lane(value, lane)
            return b.append(value.copy([recompute(arg, depth + 1) for arg in value.args]))

        return recompute(self.address) if lane else widening.first(self.address)

    def _mask_from(self, start: int, elements: list[int]) -> Value:
        """Which elements, from `start` on, an active lane accesses."""
        assert self.mask
        mask, owners = self.widening.vector(self.mask), {e: n for n, e in enumerate(elements)}
        picks = [owners.get(start + n, self.lanes) for n in range(self.lanes)]
        return self.b.shuffle(mask, constant(mask.type, 0), picks)

    def _load(self, elements: list[int]) -> Value:
        b, lanes, type = self.b, self.lanes, vector(self.type, self.lanes)
        lowest, span = self._lowest(elements), max(elements) - min(elements) + 1
        if span == 1:
            return b.splat(b.load(self.type, lowest, self.alignment), lanes)
        result = None
        # The last vector overlaps the one before it, so that nothing beyond the lanes is read.
        for step in range(0, span, lanes):
            start = min(elements) + min(step, span - lanes)
            place = b.offset(lowest, (start - min(elements)) * self.type.size)
            if self.mask:
                part = b.emit(ops.MASKED_LOAD, type, place, self._mask_from(start, elements))
            else:
                part = b.load(type, place, self.alignment, self.flags)
            found = {n: e - start for n, e in enumerate(elements) if 0 <= e - start < lanes}
            if result is None:
                result = b.shuffle(part, part, [found.get(n, 0) for n in range(lanes)])
            else:
                picks = [lanes + found[n] if n in found else n for n in range(lanes)]
                result = b.shuffle(result, part, picks)
        assert result
        return result

    def _store(self, elements: list[int]) -> Value:
        b, low, data = self.b, min(elements), self.widening.vector(self.access.args[1])
        data = b.shuffle(data, data, [elements.index(low + n) for n in range(self.lanes)])
        place = self._lowest(elements)
        if self.mask:
            return b.emit(ops.MASKED_STORE, VOID, place, self._mask_from(low, elements), data)
        return b.store(place, data, self.alignment, self.flags)
