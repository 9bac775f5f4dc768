"""Which accesses may reach the same memory, where threads can see each other's."""

from collections.abc import Sequence
from typing import NamedTuple

from chipstar.spirv.analyses.origins import UNKNOWN, Origins, space_of
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import I64, PTR, Space
from chipstar.spirv.ir.values import (
    Constant,
    Function,
    Instruction,
    SharedVariable,
    Value,
    base_and_offset,
    constant_bits,
    defined_by,
)
from chipstar.spirv.plan import Service
from chipstar.spirv.premises import MODULE_DATA

# A variable in shared memory, one of the three below, or memory whose address the launch knows:
# the offset of a pointer in the argument block, or MODULE_DATA.
Memory = Value | int
DYNAMIC_SHARED, HEAP = Value(PTR, "dynamic shared memory"), Value(PTR, "heap")
ANY_GLOBAL = UNKNOWN


class Effects(NamedTuple):
    read: frozenset[Memory] = frozenset()
    written: frozenset[Memory] = frozenset()


def argument_offset(address: Value) -> int | None:
    """Where in the argument block an address certainly lies."""
    base, offset = base_and_offset(address)
    block = defined_by(base, "chip.argument_block")
    return offset if block and 0 <= offset < (constant_bits(block.args[0]) or 0) else None


def _loaded_from(pointer: Value) -> int | None:
    """The offset of a pointer that is read from the argument block, as those in structs are."""
    if cast := defined_by(pointer, "ConvertUToPtr"):
        pointer = cast.args[0]
    load = defined_by(pointer, "Load")
    return argument_offset(load.args[0]) if load and load.type in (PTR, I64) else None


def passed_at(pointer: Value) -> int | None:
    """The offset of any pointer among the arguments."""
    parameter = defined_by(pointer, "chip.pointer_parameter")
    return constant_bits(parameter.args[0]) if parameter else _loaded_from(pointer)


def is_shared(memory: Memory) -> bool:
    return memory is DYNAMIC_SHARED or isinstance(memory, SharedVariable)


def pairs_to_part(
    first: frozenset[Memory], second: frozenset[Memory]
) -> list[tuple[int, int]] | None:
    """The launch's pointers that must lie in different allocations for the two not to overlap.

    None if they may overlap even then.
    """
    if first & second:
        return None
    pairs = []
    for one in first:
        for other in second:
            if isinstance(one, int) and isinstance(other, int):
                pairs.append((min(one, other), max(one, other)))
            elif not (is_shared(one) or is_shared(other)):
                return None
    return sorted(pairs)


class Aliases:
    """Leaves out private memory, the arguments, and the buffers in which the runtime collects."""

    def __init__(self, functions: Sequence[Function]) -> None:
        """Callees come before their callers."""
        self._origins = Origins(functions, lambda pointer: _loaded_from(pointer) is not None)
        escaped = (m for origin in self._origins.escaped for m in self._memory(origin))
        self._unknown = frozenset([ANY_GLOBAL, *filter(is_shared, escaped)])
        self._of_calls: dict[Function, Effects] = {}
        for function in functions:
            each = [self.effects(instruction) for instruction in function.instructions()]
            self._of_calls[function] = Effects(
                *(frozenset().union(*s) for s in zip(*each, strict=True))
            )

    @staticmethod
    def _memory(origin: Value) -> list[Memory]:
        if isinstance(origin, Constant) or space_of(origin) is Space.PRIVATE:
            return []
        if not isinstance(origin, Instruction):
            return [origin]
        first = constant_bits(origin.args[0]) if origin.args else None
        match origin.op:
            case "chip.dynamic_shared":
                return [DYNAMIC_SHARED]
            case "chip.data":
                return [MODULE_DATA]
            case "chip.service":
                return [HEAP] if first == Service.HEAP else []
        offset = passed_at(origin)
        return [] if offset is None else [offset]

    def of(self, pointer: Value) -> frozenset[Memory]:
        origins = self._origins.of(pointer)
        known = frozenset(memory for origin in origins for memory in self._memory(origin))
        return known | self._unknown if UNKNOWN in origins else known

    def effects(self, instruction: Instruction) -> Effects:
        if instruction.flags >= ops.REPORTING or instruction.flags >= ops.READ_ONLY:
            return Effects()
        if callee := instruction.callee:
            return self._of_calls[callee]
        if ops.accesses_anything(instruction):
            return Effects(self._unknown, self._unknown)
        operands = ops.read_operand(instruction), ops.written_operand(instruction)
        return Effects(
            *(frozenset() if n is None else self.of(instruction.args[n]) for n in operands)
        )

    def written_by(self, function: Function) -> frozenset[Memory]:
        return self._of_calls[function].written

    def reaches_runtime(self, pointer: Value) -> bool:
        return any(defined_by(origin, "chip.service") for origin in self._origins.of(pointer))
