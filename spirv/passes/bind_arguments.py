"""The built kernel's arguments.

Problem: until here, pointers and runtime buffers are stand-in operations.

Rewrite: each one that is still used becomes an argument, and a slot of the launch plan.

Limits: none.
"""

from chipstar.spirv.analyses.origins import space_of
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.edit import substitute
from chipstar.spirv.ir.types import PTR
from chipstar.spirv.ir.values import Argument, Instruction, Value, constant_bits
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.passes.parameters import BLOCK_ALIGNMENT
from chipstar.spirv.plan import Service, Slot


def _bind(stand_in: Instruction) -> tuple[Slot, Argument]:
    first, second, *_ = [constant_bits(arg) or 0 for arg in stand_in.args] + [0, 0]
    kind = stand_in.op.removeprefix("chip.")
    argument = Argument(PTR, kind, space_of(stand_in))
    match kind:
        case "pointer_parameter":
            argument.name, argument.no_alias = stand_in.name, bool(second)
            return Slot("pointer", first), argument
        case "argument_block" if second:
            return Slot("spill", 0, first), argument
        case "argument_block":
            argument.by_value, argument.alignment = first, BLOCK_ALIGNMENT
            return Slot("value", 0, first), argument
        case "service":
            argument.name = Service(first).name.lower()
            return Slot("service", first), argument
        case "scratch":
            return Slot("scratch", 0, first), argument
        case "dynamic_shared":
            return Slot("shared"), argument
    return Slot("data"), argument


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    bound: dict[Slot, Argument] = {}
    replaced: dict[Value, Value] = {}
    for instruction in kernel.instructions():
        if instruction.op in ops.HIDDEN_ARGUMENTS:
            replaced[instruction] = bound.setdefault(*_bind(instruction))
    substitute(kernel, replaced)
    compilation.slots = list(bound)
    kernel.arguments += bound.values()
