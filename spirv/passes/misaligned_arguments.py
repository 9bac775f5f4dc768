"""Pointer arguments that are not aligned for their type.

Problem: CPUs and AMD's GPUs allow them, and code for those has them: Thrust's `reduce` puts a
double 4 bytes into its storage. Other GPUs fault.

Rewrite: each pointer's alignment is a premise. Where a launch denies it, the accesses through that
pointer lose theirs.

Limits: only where each thread is a work-item. Atomic and volatile accesses must stay whole.
"""

from chipstar.spirv.analyses.aliases import Aliases, passed_at
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir.types import PTR
from chipstar.spirv.ir.values import Instruction, base_and_offset
from chipstar.spirv.premises import MODULE_DATA, Operator, at_most


def _is_at_fixed_place(access: Instruction) -> bool:
    base, offset = base_and_offset(access.args[0])
    return passed_at(base) is not None and offset % access.alignment == 0


def _own_alignment(accesses: list[Instruction]) -> int:
    """Not the largest, since a kernel may test a pointer before it reads several elements."""
    least = min(access.alignment for access in accesses)
    return max((a.alignment for a in accesses if _is_at_fixed_place(a)), default=least)


def run(compilation: Compilation) -> None:
    module = compilation.module
    if not compilation.variant.work_items or compilation.target.check != "none":
        return
    aliases = Aliases(module.functions())
    through: dict[int, list[Instruction]] = {}
    for access in module.instructions():
        if access.op in ("Load", "Store") and not access.flags & {"ordered", "volatile"}:
            for memory in aliases.of(access.args[0]):
                if isinstance(memory, int) and memory != MODULE_DATA:
                    through.setdefault(memory, []).append(access)
    alignments = {offset: _own_alignment(accesses) for offset, accesses in through.items()}
    for offset, alignment in sorted(alignments.items()):
        rest = (Operator.UNSIGNED, (Operator.FIELD, offset, PTR.size), alignment.bit_length() - 1)
        if alignment > 1 and not compilation.premises.assume(f"aligned {offset}", at_most(rest, 0)):
            for access in through[offset]:
                access.alignment = 1
