"""`__constant__` variables, and other tables that no kernel may write.

Problem: they lie in global memory, where for all that one can see a store may change them, and
each of a filter's weights costs a load. CUDA's cost none. NVIDIA's driver keeps `__constant`
arguments in global memory too: only arguments that are passed by value reach its constant cache.

Rewrite: their loads are marked as ones that no store can change. On such a driver, a small variable
that all threads read at the same places is passed by value, from a copy that the runtime keeps.

Limits: the load's address must be the variable's plus offsets. The cache serves different places
one after another, so loads that differ between threads stay in global memory.
"""

from collections.abc import Iterator

from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks, likely_uniform
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import PTR, align_up
from chipstar.spirv.ir.values import Function, Instruction, Value, constant_bits, defined_by
from chipstar.spirv.plan import CONSTANT_WORD, VariableInfo
from chipstar.spirv.prologue import hoist_context

# Each launch copies them.
_MAX_BYTES = 2048


def _steps(address: Value) -> tuple[Value, list[Value]]:
    """Its base, and what is added to that."""
    distances = []
    while step := defined_by(address, "Offset"):
        address = step.args[0]
        distances.append(step.args[1])
    return address, distances[::-1]


def _reads(kernel: Function) -> Iterator[tuple[Instruction, VariableInfo]]:
    for load in kernel.instructions():
        if load.op == "Load" and not load.flags:
            data = defined_by(_steps(load.args[0])[0], "chip.data")
            if data and data.args:
                yield load, VariableInfo(*(constant_bits(arg) or 0 for arg in data.args))


def _pass_by_value(compilation: Compilation, reads: dict[Instruction, VariableInfo]) -> None:
    kernel, chosen = compilation.module.kernel, set()
    varying = Uniformity(kernel, doomed_blocks(kernel)).varying
    varying -= likely_uniform(kernel, varying)
    # The parameters pass has taken the arguments, and each pointer among them again.
    room = min(_MAX_BYTES, compilation.target.max_parameter_bytes // 2 - compilation.argument_bytes)
    even = dict.fromkeys(variable for load, variable in reads.items() if load not in varying)
    for variable in sorted(even, key=lambda variable: variable.size):
        if (room := room - align_up(variable.size, CONSTANT_WORD)) >= 0:
            chosen.add(variable)

    def from_argument(b: Builder, load: Instruction) -> Value | None:
        if reads.get(load) not in chosen or load in varying:
            return None
        variable = reads[load]
        address = b.emit(ops.CONSTANT_ARGUMENT, PTR, variable.offset, variable.size)
        address = b.offset(address, -variable.offset)
        for distance in _steps(load.args[0])[1]:
            address = b.offset(address, distance)
        return b.load(load.type, address, min(load.alignment, CONSTANT_WORD), flags=ops.READ_ONLY)

    rewrite(kernel, from_argument)


def run(compilation: Compilation) -> None:
    kernel, target = compilation.module.kernel, compilation.target
    # In a checked kernel, every variable is named.
    if target.check != "none" or not any(
        i.op == "chip.data" and i.args for i in kernel.instructions()
    ):
        return
    reads = dict(_reads(kernel))
    for load in reads:
        load.flags |= ops.READ_ONLY
    if reads and "caches_values" in target.quirks and compilation.variant.constants_by_value:
        _pass_by_value(compilation, reads)
    rewrite(kernel, lambda b, i: b.emit(i.op, PTR) if i.op == "chip.data" and i.args else None)
    hoist_context(kernel)
