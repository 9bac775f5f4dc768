"""Floating point on CPUs.

Problem: a CPU driver's exp, log, sin and cos are calls that cost many times a vector's worth of
arithmetic. Its native_ functions miss HIP's error bounds, as do Intel's erf and double cosh on some
processors. And a float outside an integer's range converts to rubbish, where GPUs saturate.

Rewrite: the single-precision functions become polynomials, which the vectoriser widens like any
other code, so a thread's result does not depend on its lane. cosh is made of exp, and a native_
function becomes the precise one. Conversions saturate, and NaN gives 0.

Limits: sin and cos of more than _LARGEST_REDUCED stay with the driver. Conversions to 8 and 16
bits do not saturate, nor do they on GPUs.
"""

import math
from collections.abc import Callable, Sequence

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import F32, F64, I32
from chipstar.spirv.ir.values import Instruction, Value, constant, real_constant
from chipstar.spirv.passes.context import Compilation

# Chebyshev interpolants, lowest power first, of (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2, and in
# z = r^2 of (sin(r) / r - 1) / z and (cos(r) - 1 + z / 2) / z^2 for |r| <= pi / 4.
_EXP = (0.5, 0.166666667, 0.0416664649, 0.00833331093, 0.00139336479, 0.000198909884)
_SIN = (-0.166666667, 0.00833333187, -0.000198400865, 2.72499012e-06)
_COS = (0.0416666647, -0.00138883029, 2.45479217e-05)
# Least-squares fits of erf(x) / x - 1 in x^2 up to x = 1, and of log(erfc(x)) in x - 1 up to x = 4.
_ERF = (
    *(0.128379166, -0.37612626, 0.112835974, -0.0268543288),
    *(0.00518931216, -0.000801885501, 7.88249745e-05),
)
_LOG_ERFC = (
    *(-1.84960556, -2.63896632, -0.843126774, -0.0414619446),
    *(0.0098166056, -0.00176506746, 0.000167904422),
)
# The series of 2 atanh(s) / s - 2, over s^2.
_LOG = (2 / 3, 2 / 5, 2 / 7, 2 / 9, 2 / 11)
# The high parts have so few bits that their multiples are exact.
_LN2_HIGH = float.fromhex("0x1.62e4p-1")
_LN2_LOW = math.log(2) - _LN2_HIGH
_HALF_PI_HIGH, _HALF_PI_LOW = float.fromhex("0x1.921fb544p+0"), 6.077100506506192e-11
_LARGEST_REDUCED = 2.0**18
_LARGEST_EXPONENT = 709.0
# Adding this leaves the nearest integer in a float's low bits.
_ROUNDER = 1.5 * 2**23
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127


class _Floats:
    """Builder's float operations, taking Python numbers too."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def op(self, op: str, *operands: Value | float) -> Value:
        type = next(operand.type for operand in operands if isinstance(operand, Value))
        args = [x if isinstance(x, Value) else real_constant(type, x) for x in operands]
        return self.b.binary(op, *args) if len(args) == 2 else self.b.emit(op, type, *args)

    def mad(self, x: Value, y: Value | float, z: Value | float) -> Value:
        return self.op("ocl.mad", x, y, z)

    def polynomial(self, x: Value, coefficients: Sequence[float]) -> Value:
        result: Value = real_constant(F32, coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            result = self.mad(result, x, coefficient)
        return result

    def replace(self, value: Value, relation: str, x: Value, bound: float, by: float) -> Value:
        return self.b.select(self.op(f"FOrd{relation}", x, bound), real_constant(F32, by), value)

    def nearest(self, x: Value, factor: float) -> tuple[Value, Value]:
        """The integer nearest to x * factor, as a float and as an int."""
        shifted = self.mad(x, factor, _ROUNDER)
        whole = self.b.sub(self.b.reinterpret(shifted, I32), real_constant(F32, _ROUNDER).bits)
        return self.op("FSub", shifted, _ROUNDER), whole

    def exp(self, x: Value, base_two: bool = False) -> Value:
        b, limit = self.b, 160.0 if base_two else 110.0
        x = self.replace(
            self.replace(x, "LessThan", x, -limit, -limit), "GreaterThan", x, limit, limit
        )
        n, power = self.nearest(x, 1.0 if base_two else 1 / math.log(2))
        if base_two:
            r = self.op("FMul", self.op("FSub", x, n), math.log(2))
        else:
            r = self.mad(n, -_LN2_LOW, self.mad(n, -_LN2_HIGH, x))
        result = self.op("FAdd", self.mad(self.op("FMul", r, r), self.polynomial(r, _EXP), r), 1.0)
        # In two steps, so that results which overflow or are subnormal come out right.
        half = b.sar(power, 1)
        for part in (half, b.sub(power, half)):
            scale = b.reinterpret(b.shl(b.add(part, _EXPONENT_BIAS), _MANTISSA_BITS), F32)
            result = self.op("FMul", result, scale)
        return result

    def log(self, x: Value) -> Value:
        b, lowest = self.b, real_constant(F32, math.sqrt(0.5)).bits
        subnormal = self.op("FOrdLessThan", x, 2.0**-126)
        scaled = b.select(subnormal, self.op("FMul", x, 2.0**_MANTISSA_BITS), x)
        bits = b.sub(b.reinterpret(scaled, I32), lowest)
        power = b.sub(
            b.sar(bits, _MANTISSA_BITS), b.select(subnormal, constant(I32, _MANTISSA_BITS), 0)
        )
        k = b.emit("ConvertSToF", F32, power)
        mantissa = b.reinterpret(b.add(b.and_(bits, (1 << _MANTISSA_BITS) - 1), lowest), F32)
        # log(1 + f) = 2 atanh(s), arranged so that f, which is exact, is added last.
        f = self.op("FSub", mantissa, 1.0)
        s = self.op("FDiv", f, self.op("FAdd", f, 2.0))
        z, square = self.op("FMul", s, s), self.op("FMul", self.op("FMul", f, f), 0.5)
        tail = self.mad(
            s, self.mad(z, self.polynomial(z, _LOG), square), self.op("FMul", k, _LN2_LOW)
        )
        result = self.mad(k, _LN2_HIGH, self.op("FAdd", self.op("FSub", tail, square), f))
        result = b.select(self.op("FOrdLessThan", x, math.inf), result, x)
        result = self.replace(result, "LessThan", x, 0.0, math.nan)
        return self.replace(result, "Equal", x, 0.0, -math.inf)

    def erf(self, x: Value) -> Value:
        size = self.op("ocl.fabs", x)
        near = self.mad(x, self.polynomial(self.op("FMul", x, x), _ERF), x)
        beyond = self.op("FSub", self.replace(size, "GreaterThan", size, 4.0, 4.0), 1.0)
        far = self.op("FSub", 1.0, self.exp(self.polynomial(beyond, _LOG_ERFC)))
        far = self.op("ocl.copysign", far, x)
        return self.b.select(self.op("FOrdGreaterThan", size, 1.0), far, near)

    def sine(self, x: Value, quarter_turns: int) -> Value:
        b = self.b
        n, quadrant = self.nearest(x, 2 / math.pi)
        wide = b.emit("FConvert", F64, n)
        rest = self.mad(wide, -_HALF_PI_HIGH, b.emit("FConvert", F64, x))
        r = b.emit("FConvert", F32, self.mad(wide, -_HALF_PI_LOW, rest))
        z, quadrant = self.op("FMul", r, r), b.add(quadrant, quarter_turns)
        odd = self.mad(self.op("FMul", r, z), self.polynomial(z, _SIN), r)
        odd = b.select(self.op("FOrdEqual", x, 0.0), x, odd)
        even = self.polynomial(z, (1.0, -0.5, *_COS))
        chosen = b.reinterpret(b.select(b.bit(quadrant, constant(I32, 0)), even, odd), I32)
        result = b.cell(b.reinterpret(b.xor(chosen, b.shl(b.and_(quadrant, 2), 30)), F32))
        with b.when(self.op("FUnordGreaterThan", self.op("ocl.fabs", x), _LARGEST_REDUCED)):
            result.set(self.op("ocl.cos" if quarter_turns else "ocl.sin", x))
        return result.get()

    def sincos(self, x: Value, cosine: Value) -> Value:
        self.b.store(cosine, self.sine(x, 1))
        return self.sine(x, 0)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": _Floats.exp,
    "exp2": lambda floats, x: floats.exp(x, base_two=True),
    "log": _Floats.log,
    "erf": _Floats.erf,
    "sin": lambda floats, x: floats.sine(x, 0),
    "cos": lambda floats, x: floats.sine(x, 1),
    "sincos": _Floats.sincos,
}


def _double_cosh(b: Builder, x: Value) -> Value:
    floats = _Floats(b)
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
    floats, result = _Floats(b), b.append(conversion.copy())
    result = b.select(floats.op("FOrdLessThan", x, float(lowest)), constant(type, lowest), result)
    result = b.select(floats.op("FOrdLessThan", x, 2.0**bits), result, (1 << bits) - 1)
    return b.select(floats.op("FOrdEqual", x, x), result, 0)


def _lower(b: Builder, instruction: Instruction) -> Value | None:
    op, type = instruction.op, instruction.type
    if op in ("ConvertFToS", "ConvertFToU") and type.bits >= 32 and not instruction.flags:
        return _saturate(b, instruction)
    name = op.removeprefix("ocl.").removeprefix("native_")
    if name in _FUNCTIONS and type is F32:
        return _FUNCTIONS[name](_Floats(b), *instruction.args)
    if name == "cosh" and type is F64:
        return _double_cosh(b, *instruction.args)
    if not op.startswith("ocl.native_"):
        return None
    if name == "divide":
        return b.binary("FDiv", *instruction.args)
    if name == "recip":
        return _Floats(b).op("FDiv", 1.0, *instruction.args)
    return b.emit(f"ocl.{name}", type, *instruction.args)


def run(compilation: Compilation) -> None:
    if compilation.target.thread_mapping == "loops" and compilation.target.doubles:
        rewrite_module(compilation.module, _lower)
