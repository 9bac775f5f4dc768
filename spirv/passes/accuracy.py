"""Floating point in which OpenCL promises less than HIP.

Problem: a float outside an integer's range converts to rubbish, where GPUs saturate. Division and
square root of floats need not be correctly rounded. And drivers miss HIP's error bounds in double
precision: Intel's CPU runtime for atan2, tan and cosh, and PoCL for a subnormal tgamma.
llvmpipe gets a quotient wrong if it knows that either side is zero, and lgamma at the ends
of the negative numbers.

Rewrite: conversions saturate, and NaN gives 0, or in CUDA the top bit if either type has 64. The
rest becomes arithmetic of our own (`maths`).
Each is left alone on a driver that is known to do it right.

Limits: the other functions are the driver's, and are tested only on the drivers that we have.
"""

import math
from collections.abc import Callable
from functools import partial

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import F32, F64
from chipstar.spirv.ir.values import Instruction, Value, constant, real_constant
from chipstar.spirv.maths.double import Double
from chipstar.spirv.maths.floats import Floats
from chipstar.spirv.maths.rounded import Rounded
from chipstar.spirv.target import Target

_DOUBLE: dict[str, Callable[..., Value]] = {
    "ocl.atan2": Double.atan2,
    "ocl.cosh": Double.cosh,
    "ocl.tan": Double.tan,
    "ocl.tgamma": Double.tgamma,
}
_ROUNDED: dict[str, Callable[..., Value]] = {"FDiv": Rounded.divide, "ocl.sqrt": Rounded.sqrt}


def _saturate(b: Builder, conversion: Instruction, is_cuda: bool) -> Value:
    (x,), type = conversion.args, conversion.type
    bits = type.bits - (conversion.op == "ConvertFToS")
    lowest = -(1 << bits) if conversion.op == "ConvertFToS" else 0
    floats, result = Floats(b), b.append(conversion.copy())
    result = b.select(floats.op("FOrdLessThan", x, float(lowest)), constant(type, lowest), result)
    result = b.select(floats.op("FOrdLessThan", x, 2.0**bits), result, (1 << bits) - 1)
    # Not NaN alone: Intel's runtime makes a cast there and back a `trunc`, which keeps zero's sign.
    magnitude = b.emit("ocl.fabs", x.type, x)
    result = b.select(floats.op("FOrdGreaterThanEqual", magnitude, 1.0), result, 0)
    if is_cuda and F64.bits in (x.type.bits, type.bits):
        return b.select(floats.op("FOrdEqual", x, x), result, 1 << type.bits - 1)
    return result


def _lgamma(b: Builder, x: Value) -> Value:
    """Near zero and at infinity, the sign makes no difference."""
    floats = Floats(b)
    size = floats.op("ocl.fabs", x)
    is_even = b.either(
        floats.op("FOrdLessThan", size, 2.0**-30), floats.op("FOrdEqual", size, math.inf)
    )
    return floats.op("ocl.lgamma", b.select(is_even, size, x))


def _lower(target: Target, is_cuda: bool, b: Builder, instruction: Instruction) -> Value | None:
    op, type, args = instruction.op, instruction.type, instruction.args
    if not target.doubles and args and args[0].type is F64:
        return None  # the doubles pass does all that itself
    if op in ("ConvertFToS", "ConvertFToU") and not instruction.flags:
        return (
            None if "saturates_conversions" in target.quirks else _saturate(b, instruction, is_cuda)
        )
    if op in _DOUBLE and type is F64 and "accurate_maths" not in target.quirks:
        return _DOUBLE[op](Double(b), *args)
    if op == "ocl.lgamma" and type is F32 and "accurate_maths" not in target.quirks:
        return _lgamma(b, *args)
    rounds = target.correctly_rounded_divide or "rounds_division" in target.quirks
    if op not in _ROUNDED or type is not F32 or rounds:
        return None
    if not target.doubles:
        return _ROUNDED[op](Rounded(b), *args)
    # A double has enough digits that rounding twice does no harm.
    wide = b.emit(op, F64, *(b.emit("FConvert", F64, arg) for arg in args))
    return b.emit("FConvert", F32, wide)


def _divide_around_zeros(b: Builder, division: Instruction) -> Value | None:
    if division.op != "FDiv":
        return None
    (x, y), floats = division.args, Floats(b)
    by_zero = floats.op("FOrdEqual", y, 0.0)
    size = b.select(by_zero, real_constant(y.type, math.inf), real_constant(y.type, 1))
    factor = b.select(floats.op("FOrdEqual", y, y), floats.op("ocl.copysign", size, y), y)
    has_zero = b.either(by_zero, floats.op("FOrdEqual", x, 0.0))
    return b.select(has_zero, floats.mul(x, factor), b.append(division.copy()))


def run(compilation: Compilation) -> None:
    rewrite_module(
        compilation.module, partial(_lower, compilation.target, compilation.module.is_cuda)
    )
    if "folds_zero_quotients" in compilation.target.quirks:
        rewrite_module(compilation.module, _divide_around_zeros)
