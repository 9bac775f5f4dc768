"""Dynamic shared memory that is too large or too strictly aligned for a kernel's argument.

Problem: dynamic shared memory is a `local` argument. NVIDIA's driver allows that 48 KiB, though it
takes a static array of what the hardware has. Some CPU drivers allow 32 KiB. Nor can an argument
be given any alignment. NVIDIA's arrays start after a kilobyte of its own, which caps theirs.

Rewrite: where the variant gives a size, it becomes a static array of that size. Thread loops then
keep it in their frame, as they do any shared variable. On NVIDIA, a variable that needs more
alignment is made larger, and the kernel rounds its address up.

Limits: the kernel is built again for each such size, which the runtime rounds up.
"""

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir.edit import rewrite, substitute
from chipstar.spirv.ir.types import I64
from chipstar.spirv.ir.values import SharedVariable, constant
from chipstar.spirv.prologue import new_entry

_ALIGNMENT = 64
_NVIDIA_ALIGNMENT = 1024


def _align_within(compilation: Compilation, variable: SharedVariable) -> None:
    kernel, spare = compilation.module.kernel, variable.alignment - _NVIDIA_ALIGNMENT
    larger = SharedVariable(variable.name, variable.size + spare, _NVIDIA_ALIGNMENT)
    with new_entry(kernel) as b:
        skipped = b.and_(b.sub(constant(I64, 0), b.reinterpret(larger, I64)), spare)
        aligned = b.offset(larger, skipped)
    substitute(kernel, {variable: aligned})


def run(compilation: Compilation) -> None:
    if size := compilation.variant.shared_array:
        alignment = max(_ALIGNMENT, compilation.module.dynamic_alignment)
        array = SharedVariable("dynamic", size, alignment)
        rewrite(
            compilation.module.kernel,
            lambda _, instruction: array if instruction.op == "chip.dynamic_shared" else None,
        )
    for variable in compilation.module.shared_variables():
        if (
            variable.alignment > _NVIDIA_ALIGNMENT
            and "reserves_shared_memory" in compilation.target.quirks
        ):
            _align_within(compilation, variable)
