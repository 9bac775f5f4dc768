"""Operations whose meaning or speed depends on the machine.

Problem: OpenCL has no clock; integer division by zero kills the process on a CPU but not on a
GPU; and a driver may take `mad` as licence to lose accuracy.

Rewrite: clocks read the hardware's counters. A divisor that could trap is replaced by one that
cannot. `mad` is a fused multiply-add on NVIDIA. Code that cannot be reached returns.

Limits: a kernel that reads a clock is refused on a device without one.
"""

from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import I64
from chipstar.spirv.ir.values import NOTHING, Constant, Instruction, Value, constant
from chipstar.spirv.passes.context import Compilation

_CLOCKS = {
    ("ptx", "chip.clock"): "ptx! mov.u64 %0, %%clock64;",
    ("ptx", "chip.wall_clock"): "ptx! mov.u64 %0, %%globaltimer;",
    ("cycles", "chip.clock"): "llvm.readcyclecounter",
    ("cycles", "chip.wall_clock"): "llvm.readcyclecounter",
}


def _safe_divisor(b: Builder, division: Instruction) -> Value:
    dividend, divisor = division.args
    traps = b.equal(divisor, 0)
    if division.op in ("SDiv", "SRem"):
        smallest = b.equal(dividend, 1 << dividend.type.scalar.bits - 1)
        traps = b.either(traps, b.both(smallest, b.equal(divisor, -1)))
    return b.select(traps, constant(divisor.type, 1), divisor)


def run(compilation: Compilation) -> None:
    target = compilation.target

    def lower(b: Builder, instruction: Instruction) -> Value | None:
        op = instruction.op
        if op in ops.CLOCKS:
            if target.clock == "none":
                raise UnsupportedError("it reads a clock, which the device lacks")
            return b.emit(_CLOCKS[target.clock, op], I64)
        if op == "Unreachable":
            b.return_(constant(b.function.type, 0))
            return NOTHING
        if op == "ocl.mad" and target.ptx_architecture:
            instruction.op = "ocl.fma"
        elif op in ops.DIVISIONS and not target.ptx_architecture:
            divisor = instruction.args[1]
            if not isinstance(divisor, Constant) or divisor is constant(divisor.type, 0):
                instruction.args[1] = _safe_divisor(b, instruction)
        return None

    rewrite_module(compilation.module, lower)
