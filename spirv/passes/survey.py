"""What the runtime must know of a kernel, and what the device must have.

Problem: memory that a kernel reaches through stored pointers must be declared to the driver,
which is costly, and a driver's own message for a missing feature names no cause.

Rewrite: none. The pass fills in the launch plan, or refuses the kernel.

Limits: any access through a pointer read from memory counts as indirect.
"""

from chipstar.spirv.analyses.aliases import Aliases
from chipstar.spirv.analyses.origins import UNKNOWN, Origins
from chipstar.spirv.analyses.polling import observations, polling_loops
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import align_up
from chipstar.spirv.ir.values import Module
from chipstar.spirv.premises import MODULE_DATA


def _polled(module: Module) -> tuple[int, ...]:
    nest = cfg.loop_nest(module.kernel)
    loops = [nest.loops[header] for header in polling_loops(module.kernel, nest)]
    if not loops:
        return ()
    aliases = Aliases(module.functions())
    effects = [aliases.effects(i) for body in loops for i in observations(body)]
    # A loop that takes its work by an atomic update awaits nobody.
    read = {memory for effect in effects if not effect.written for memory in effect.read}
    return tuple(sorted(m for m in read if isinstance(m, int) and m != MODULE_DATA))


def run(compilation: Compilation) -> None:
    module, target = compilation.module, compilation.target
    compilation.indirect_access = UNKNOWN in Origins(module.functions()).accessed
    compilation.polled = _polled(module)
    for variable in (v for v in module.shared_variables() if v not in compilation.own_shared):
        start = align_up(compilation.static_shared_bytes, variable.alignment)
        compilation.static_shared_bytes = start + variable.size
    for instruction in module.instructions():
        if instruction.op == "Variable":
            compilation.private_bytes += instruction.literals[0]
        types = [value.type for value in (instruction, *instruction.args)]
        if instruction.op in ops.WARP_OPERATIONS:
            compilation.uses_lanes = True
            mask = (*instruction.args, instruction)[0].type
            if mask.bits != module.warp_size:
                raise UnsupportedError(
                    f"it has {module.warp_size} lanes, and calls code built for {mask.bits}"
                )
        if (
            not target.int64_atomics
            and instruction.op in ops.ATOMIC_UPDATES
            and types[0].bits == 64
        ):
            raise UnsupportedError("it uses 64-bit atomics, which the device lacks")
