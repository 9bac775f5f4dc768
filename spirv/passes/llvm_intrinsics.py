"""What OpenCL's built-in functions lack, or a CPU driver's do slowly.

Problem: PoCL's `mad` is a multiplication and then an addition, its `abs` takes two lanes at a time,
and its other functions eight floats (see `thin_kernel`). OpenCL has nothing that turns a vector of
conditions into bits, which x86 does in one instruction.

Rewrite: they become calls of LLVM's intrinsics, where the driver hands those on to LLVM.
Elsewhere each lane's bit is selected, and the lanes are combined.

Limits: only intrinsics that every x86-64 processor does inline, since no library provides them.
"""

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import I8, I16, I32
from chipstar.spirv.ir.values import Instruction, Value, composite, constant, real_constant
from chipstar.spirv.passes.context import Compilation

_BYTES_IN_MASK = 16


def _call(b: Builder, op: str, *args: Value) -> Value:
    type = args[0].type
    lanes = f"v{type.count}" if type.kind == "vector" else ""
    return b.emit(f"llvm.{ops.LLVM_INTRINSICS[op]}.{lanes}{type.scalar.name}", type, *args)


def _as_intrinsic(b: Builder, instruction: Instruction) -> Value | None:
    op, args = instruction.op, instruction.args
    if op == "chip.lane_mask":
        type = args[0].type.with_scalar(I8)
        signs = b.select(args[0], constant(type, -1), 0)
        padded = [min(lane, type.count) for lane in range(_BYTES_IN_MASK)]
        return b.emit(f"llvm.{ops.X86_SIGN_BITS}", I32, b.shuffle(signs, constant(type, 0), padded))
    if op == "ocl.s_abs":
        return _call(b, "ocl.s_max", *args, b.sub(constant(instruction.type, 0), *args))
    if op == "ocl.rsqrt":
        return b.binary("FDiv", real_constant(instruction.type, 1), _call(b, "ocl.sqrt", *args))
    return _call(b, op, *args) if op in ops.LLVM_INTRINSICS else None


def _mask_in_opencl(b: Builder, instruction: Instruction) -> Value | None:
    if instruction.op != "chip.lane_mask":
        return None
    (conditions,) = instruction.args
    type = conditions.type.with_scalar(I16)
    weights = composite(type, [constant(I16, 1 << lane) for lane in range(type.count)])
    return b.resize(b.reduce_lanes(b.select(conditions, weights, 0), b.or_), I32)


def run(compilation: Compilation) -> None:
    if compilation.module.vectorised:
        rule = _as_intrinsic if compilation.target.llvm_intrinsics else _mask_in_opencl
        rewrite_module(compilation.module, rule)
