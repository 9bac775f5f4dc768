"""Flushing denormal floats, for kernels built with -ftz=true or -fgpu-flush-denormals-to-zero.

Problem: OpenCL's -cl-denorms-are-zero is only a hint. NVIDIA ignores it, and a CPU flushes doubles.

Rewrite: each single-precision operand and result of arithmetic, comparisons, conversions and maths
functions is replaced by a zero of its sign if it is denormal. Loads, stores and selections keep
their bits, as on a GPU. On NVIDIA, the commonest arithmetic has instructions that do both.

Limits: the kernel's own file decides, also for the functions that it calls in other files.
"""

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import F16, F32, I32
from chipstar.spirv.ir.values import Constant, Instruction, Value, defined_by

_EXPONENT, _SIGN = 0x7F800000, 0x80000000
_COMPUTING = (
    ops.FLOAT_ARITHMETIC | ops.FLOAT_COMPARISONS | {"FConvert", "ConvertFToS", "ConvertFToU"}
)
_PTX = {"FAdd": "add", "FSub": "sub", "FMul": "mul", "ocl.mad": "fma", "ocl.fma": "fma"}


def _is_never_denormal(value: Value) -> bool:
    if isinstance(value, Constant):
        return value.type is F32 and bool(value.bits & _EXPONENT)
    # Even a denormal half is a normal float.
    widened = defined_by(value, "FConvert")
    if widened and widened.args[0].type.scalar is F16:
        return True
    return bool(defined_by(value, "ConvertSToF", "ConvertUToF"))


def run(compilation: Compilation) -> None:
    if not compilation.module.flushes_denormals:
        return
    flushed: set[Value] = set()

    def flush(b: Builder, value: Value) -> Value:
        if value.type.scalar is not F32 or value in flushed or _is_never_denormal(value):
            return value
        bits = b.reinterpret(value, value.type.with_scalar(I32))
        tiny = b.equal(b.and_(bits, _EXPONENT), 0)
        result = b.reinterpret(b.select(tiny, b.and_(bits, _SIGN), bits), value.type)
        flushed.add(result)
        return result

    def lower(b: Builder, instruction: Instruction) -> Value | None:
        op = instruction.op
        if op not in _COMPUTING and not op.startswith("ocl."):
            return None
        if op in _PTX and instruction.type is F32 and compilation.target.warps == "ptx":
            places = ", ".join(f"%{n}" for n in range(len(instruction.args) + 1))
            result = b.emit(f"ptx {_PTX[op]}.rn.ftz.f32 {places};", F32, *instruction.args)
            flushed.add(result)
            return result
        operands = [flush(b, operand) for operand in instruction.args]
        return flush(b, b.append(instruction.copy(operands)))

    rewrite_module(compilation.module, lower)
