"""Pointer arguments through which a kernel only reads.

Problem: a driver must assume that each store may change what they point to. So a loop that loads
and stores waits for memory once in every round, where it could load for several rounds at once.

Rewrite: a pointer that such a loop reads becomes `restrict`, on the premise that it and those
that the kernel writes through are the starts of different allocations.

Limits: only where each thread is a work-item, and not in a kernel that may wait for another's data.
"""

from chipstar.spirv.analyses.aliases import Aliases, Memory, is_shared, pairs_to_part
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import I32
from chipstar.spirv.ir.values import Function, Instruction, constant, constant_bits
from chipstar.spirv.premises import Operator, Premises, every


def _may_observe_others(instruction: Instruction) -> bool:
    return (
        instruction.op == "chip.fence"
        or instruction.op in ops.ATOMICS
        or bool(instruction.flags & {"ordered", "volatile"})
        or ops.accesses_anything(instruction)
    )


def _read_beside_stores(kernel: Function, aliases: Aliases) -> set[Memory]:
    """The memory that is read in loops which also write."""
    found: set[Memory] = set()
    for body in cfg.loop_nest(kernel).loops.values():
        effects = [aliases.effects(i) for block in body for i in block.instructions]
        if not all(is_shared(memory) for effect in effects for memory in effect.written):
            found.update(*(effect.read for effect in effects))
    return found


def _assume_distinct(premises: Premises, pairs: list[tuple[int, int]]) -> bool:
    """A pointer that a program has moved back before its array may lie in a neighbour."""
    parts = ((operator, *pair) for pair in pairs for operator in (Operator.APART, Operator.START))
    return premises.assume(f"distinct {pairs}", every(parts))


def run(compilation: Compilation) -> None:
    module = compilation.module
    if not compilation.variant.work_items or any(map(_may_observe_others, module.instructions())):
        return
    aliases = Aliases(module.functions())
    wanted = _read_beside_stores(module.kernel, aliases)
    for pointer in module.kernel.instructions():
        if pointer.op != "chip.pointer_parameter" or constant_bits(pointer.args[1]):
            continue
        memory = aliases.of(pointer)
        pairs = pairs_to_part(memory, aliases.written_by(module.kernel))
        if memory <= wanted and pairs and _assume_distinct(compilation.premises, pairs):
            pointer.args[1] = constant(I32, 1)
