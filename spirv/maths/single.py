"""exp, log, erf, sin and cos in single precision, within HIP's error bounds."""

import math

from chipstar.spirv.ir.types import F32, F64, I32
from chipstar.spirv.ir.values import Value, constant
from chipstar.spirv.maths.floats import Floats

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


class Single(Floats):
    def exp(self, x: Value, base_two: bool = False) -> Value:
        x = self.clamp(x, 160.0 if base_two else 110.0)
        n, power = self.nearest(x, 1.0 if base_two else 1 / math.log(2))
        if base_two:
            r = self.mul(self.sub(x, n), math.log(2))
        else:
            r = self.mad(n, -_LN2_LOW, self.mad(n, -_LN2_HIGH, x))
        result = self.add(self.mad(self.mul(r, r), self.polynomial(r, _EXP), r), 1.0)
        return self.scale_far(result, power)

    def log(self, x: Value) -> Value:
        k, f = self.split(x)
        # log(1 + f) = 2 atanh(s), arranged so that f, which is exact, is added last.
        s = self.op("FDiv", f, self.add(f, 2.0))
        z, square = self.mul(s, s), self.mul(self.mul(f, f), 0.5)
        tail = self.mad(s, self.mad(z, self.polynomial(z, _LOG), square), self.mul(k, _LN2_LOW))
        result = self.mad(k, _LN2_HIGH, self.add(self.sub(tail, square), f))
        return self.replace(self.log_of_any(result, x), "LessThan", x, 0.0, math.nan)

    def erf(self, x: Value) -> Value:
        size = self.op("ocl.fabs", x)
        near = self.mad(x, self.polynomial(self.mul(x, x), _ERF), x)
        beyond = self.sub(self.replace(size, "GreaterThan", size, 4.0, 4.0), 1.0)
        far = self.sub(1.0, self.exp(self.polynomial(beyond, _LOG_ERFC)))
        far = self.op("ocl.copysign", far, x)
        return self.b.select(self.op("FOrdGreaterThan", size, 1.0), far, near)

    def sine(self, x: Value, quarter_turns: int) -> Value:
        b = self.b
        n, quadrant = self.nearest(x, 2 / math.pi)
        wide = b.emit("FConvert", F64, n)
        rest = self.mad(wide, -_HALF_PI_HIGH, b.emit("FConvert", F64, x))
        r = b.emit("FConvert", F32, self.mad(wide, -_HALF_PI_LOW, rest))
        z, quadrant = self.mul(r, r), b.add(quadrant, quarter_turns)
        odd = self.mad(self.mul(r, z), self.polynomial(z, _SIN), r)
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
