"""Kernel parameters.

Problem: drivers limit the bytes of arguments, reject some types (bool, half), and charge a call
for each argument of each launch.

Rewrite: the kernel reads its parameters from the argument block, which is passed as one value,
or through device memory when it is too large. Pointers stay arguments of their own, so that the
driver knows what is used and what does not alias. A struct that is written gets a private copy.

Limits: a parameter that points to shared memory, as OpenCL C allows, is refused.
"""

from chipstar.spirv.analyses.origins import Origins
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import substitute, take_variables
from chipstar.spirv.ir.types import I64, PTR, VOID, Space
from chipstar.spirv.ir.values import Block, Instruction, Value, constant
from chipstar.spirv.plan import KernelInfo
from chipstar.spirv.prologue import argument_block, hoist_context
from chipstar.spirv.reader.signatures import lay_out

BLOCK_ALIGNMENT = 8
# Room for the module's data, dynamic shared memory, scratch and each service.
_HIDDEN_POINTERS = 8


def run(compilation: Compilation) -> None:
    kernel, limit = compilation.module.kernel, compilation.target.max_parameter_bytes
    info = KernelInfo(kernel.name, lay_out(kernel.arguments), None, ())
    origins = Origins(compilation.module.functions())
    synchronises = any(
        i.op in ops.COLLECTIVES
        or i.op == "chip.fence"
        or i.flags & {"ordered", "volatile"}
        or ops.accesses_anything(i)
        for i in compilation.module.instructions()
    )
    pointer_bytes = 8 * (_HIDDEN_POINTERS + sum(p.kind == "pointer" for p in info.parameters))
    pointer_bytes *= 1 + compilation.target.takes_plain_addresses  # see bind-arguments
    own_pointers = pointer_bytes < limit // 2 and not compilation.variant.pointers_as_values
    spilled = info.block_bytes + (pointer_bytes if own_pointers else 8 * _HIDDEN_POINTERS) > limit

    body, kernel.entry = kernel.entry, Block("parameters")
    take_variables(body, kernel)
    b = Builder(kernel)
    compilation.argument_bytes, compilation.arguments_spilled = info.block_bytes, spilled
    block = argument_block(b, compilation)
    replaced: dict[Value, Value] = {}
    for argument, parameter in zip(kernel.arguments, info.parameters, strict=True):
        written, alignment = origins.may_be_written(argument), parameter.alignment
        value = address = b.offset(block, parameter.offset)
        if argument.space is Space.SHARED:
            raise UnsupportedError(f"parameter '{argument.name}' points to OpenCL local memory")
        if parameter.kind == "pointer" and own_pointers:
            # A driver may move accesses through a restrict pointer across barriers.
            no_alias = argument.no_alias and not (written and synchronises)
            value = b.emit("chip.pointer_parameter", PTR, parameter.offset, int(no_alias))
        elif not argument.by_value:
            value = b.load(argument.type, address, min(alignment, BLOCK_ALIGNMENT))
        # NVIDIA's compiler hangs on a pointer that may be to a kernel argument or to elsewhere.
        elif written or alignment > BLOCK_ALIGNMENT or origins.is_mixed(argument):
            value = b.variable(parameter.size, alignment)
            args = [value, address, constant(I64, parameter.size)]
            aligned = min(alignment, BLOCK_ALIGNMENT)
            b.append(Instruction("CopyMemorySized", VOID, args, alignment=aligned))
        if value is not block:
            value.name = argument.name
        replaced[argument] = value
    b.jump(body)
    kernel.arguments = []
    substitute(kernel, replaced)
    hoist_context(kernel)
