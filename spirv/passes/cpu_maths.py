"""Floating point on CPUs.

Problem: a CPU driver's exp, log, sin and cos are calls that cost many times a vector's worth of
arithmetic, and so is PoCL's pow. Its native_ functions miss HIP's error bounds, as do Intel's erf
and double cosh on some processors. And a float outside an integer's range converts to rubbish,
where GPUs saturate.

Rewrite: pow and the single-precision functions become polynomials (`maths`), so a thread's result
does not depend on its lane. cosh is made of exp, and a native_ function becomes the precise one.
Conversions saturate, and NaN gives 0.

Limits: sin and cos of very large angles stay with the driver.
"""

from collections.abc import Callable
from functools import partial

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import F32, F64
from chipstar.spirv.ir.values import Instruction, Value, constant
from chipstar.spirv.maths.floats import Floats
from chipstar.spirv.maths.power import Power
from chipstar.spirv.maths.single import Single
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.target import Target

_LARGEST_EXPONENT = 709.0
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": Single.exp,
    "exp2": lambda floats, x: floats.exp(x, base_two=True),
    "log": Single.log,
    "erf": Single.erf,
    "sin": lambda floats, x: floats.sine(x, 0),
    "cos": lambda floats, x: floats.sine(x, 1),
    "sincos": Single.sincos,
}


def _double_cosh(b: Builder, x: Value) -> Value:
    floats = Floats(b)
    size = floats.op("ocl.fabs", x)
    power = floats.op("ocl.exp", size)
    result = b.cell(floats.mad(power, 0.5, floats.op("FDiv", 0.5, power)))
    with b.when(floats.op("FOrdGreaterThan", size, _LARGEST_EXPONENT)):
        result.set(floats.op("ocl.cosh", x))
    return result.get()


def _saturate(b: Builder, conversion: Instruction) -> Value:
    (x,), type = conversion.args, conversion.type
    bits = type.bits - (conversion.op == "ConvertFToS")
    lowest = -(1 << bits) if conversion.op == "ConvertFToS" else 0
    floats, result = Floats(b), b.append(conversion.copy())
    result = b.select(floats.op("FOrdLessThan", x, float(lowest)), constant(type, lowest), result)
    result = b.select(floats.op("FOrdLessThan", x, 2.0**bits), result, (1 << bits) - 1)
    return b.select(floats.op("FOrdEqual", x, x), result, 0)


def _lower(target: Target, b: Builder, instruction: Instruction) -> Value | None:
    op, type = instruction.op, instruction.type
    if op in ("ConvertFToS", "ConvertFToU") and not instruction.flags:
        return _saturate(b, instruction)
    name = op.removeprefix("ocl.").removeprefix("native_")
    if name in _FUNCTIONS and type is F32:
        return _FUNCTIONS[name](Single(b), *instruction.args)
    if name == "pow" and not target.vectorises:
        return Power(b).pow(*instruction.args)
    if name == "cosh" and type is F64:
        return _double_cosh(b, *instruction.args)
    if not op.startswith("ocl.native_"):
        return None
    if name == "divide":
        return b.binary("FDiv", *instruction.args)
    if name == "recip":
        return Floats(b).op("FDiv", 1.0, *instruction.args)
    return b.emit(f"ocl.{name}", type, *instruction.args)


def run(compilation: Compilation) -> None:
    if compilation.target.thread_mapping == "loops" and compilation.target.doubles:
        rewrite_module(compilation.module, partial(_lower, compilation.target))
