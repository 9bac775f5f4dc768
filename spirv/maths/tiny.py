"""Functions whose argument or result may be a denormal float, from a driver's that flush those.

They need arithmetic and comparisons that keep denormals.
"""

import math

from chipstar.spirv.ir.types import F32
from chipstar.spirv.ir.values import Value, real_constant
from chipstar.spirv.maths.floats import Floats

_SHIFT = 24  # makes any denormal normal
_UP = 2.0**_SHIFT
# Near zero, these are their argument times a factor.
_SLOPES = {
    **dict.fromkeys(("sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh"), 1.0),
    **{"expm1": 1.0, "log1p": 1.0, "erf": 2 / math.sqrt(math.pi), "sinpi": math.pi},
}
_LOGARITHMS = {"log": math.log(2), "log2": 1.0, "log10": math.log10(2)}
# What scaling the argument up must be undone by.
_ROOTS = {"cbrt": 2.0 ** (-_SHIFT / 3), "rsqrt": 2.0 ** (_SHIFT / 2)}
MAY_UNDERFLOW = ("pow", "exp10", "erfc", "tgamma", "atan2")
NAMES = (*_SLOPES, *_LOGARITHMS, *_ROOTS, *MAY_UNDERFLOW, "lgamma", "hypot")


class Tiny(Floats):
    def function(self, name: str, x: Value, *others: Value) -> Value:
        if name in _SLOPES:
            return x if _SLOPES[name] == 1 else self.mul(x, _SLOPES[name])
        if name in _LOGARITHMS:
            return self.sub(self._driver(name, self.mul(x, _UP)), _SHIFT * _LOGARITHMS[name])
        if name in _ROOTS:
            return self.mul(self._driver(name, self.mul(x, _UP)), _ROOTS[name])
        result: Value = getattr(self, f"_{name}")(x, *others)
        return result

    def _driver(self, name: str, *operands: Value | float) -> Value:
        return self.op(f"ocl.{name}", *operands)

    def _size_below(self, x: Value, bound: Value | float) -> Value:
        return self.op("FOrdLessThan", self._driver("fabs", x), bound)

    def _lgamma(self, x: Value) -> Value:
        return self.op("FNegate", self.function("log", self._driver("fabs", x)))

    def _tgamma(self, x: Value) -> Value:
        steps, product = 8, x
        for step in range(1, steps):
            product = self.mul(product, self.add(x, float(step)))
        far = self.op("FDiv", self._driver("tgamma", self.add(x, float(steps))), product)
        return self.b.select(self._size_below(x, 1.0), self.op("FDiv", 1.0, x), far)

    def _exp10(self, x: Value) -> Value:
        root = self._driver("exp10", self.mul(x, 0.5))
        return self.mul(root, root)

    def _erfc(self, x: Value) -> Value:
        """By its asymptotic series, with the exponential in two factors."""
        bounded = self.clamp(x, 11.0)
        square, lost = self.product(bounded, bounded)
        root = self._driver("exp", self.mul(square, -0.5))
        series = self.polynomial(self.op("FDiv", 1.0, square), (1.0, -0.5, 0.75, -1.875, 6.5625))
        rest = self.op(
            "FDiv", self.mul(series, self.sub(1.0, lost)), self.mul(bounded, math.pi**0.5)
        )
        far = self.mul(self.mul(root, rest), root)
        return self.b.select(self._size_below(x, 1.0), real_constant(F32, 1), far)

    def _pow(self, x: Value, y: Value) -> Value:
        b, size = self.b, self._driver("fabs", x)
        least = self._driver("copysign", real_constant(F32, 2.0**-100), y)
        y = b.select(
            b.both(self._size_below(y, 2.0**-100), self.op("FOrdNotEqual", y, 0.0)), least, y
        )
        is_denormal = self._size_below(x, 2.0**-126)
        base = b.select(is_denormal, self._driver("sqrt", size), size)
        root = self._driver("pow", base, b.select(is_denormal, y, self.mul(y, 0.5)))
        sign = self._driver("pow", self._driver("copysign", real_constant(F32, 1), x), y)
        is_ordinary = b.both(self.op("FOrdNotEqual", x, 0.0), self._size_below(x, math.inf))
        return b.select(
            is_ordinary, self.mul(self.mul(root, root), sign), self._driver("pow", x, y)
        )

    def _scale_for(self, x: Value, y: Value) -> Value:
        """Beside a number of 1 or more, a denormal does not count."""
        are_small = self.b.both(self._size_below(x, 1.0), self._size_below(y, 1.0))
        return self.b.select(are_small, real_constant(F32, _UP), real_constant(F32, 1))

    def _hypot(self, x: Value, y: Value) -> Value:
        scale = self._scale_for(x, y)
        return self.op("FDiv", self._driver("hypot", self.mul(x, scale), self.mul(y, scale)), scale)

    def _atan2(self, y: Value, x: Value) -> Value:
        scale, slope = self._scale_for(x, y), self.op("FDiv", y, x)
        is_flat = self.b.both(self.op("FOrdGreaterThan", x, 0.0), self._size_below(slope, 2.0**-60))
        angle = self._driver("atan2", self.mul(y, scale), self.mul(x, scale))
        return self.b.select(is_flat, slope, angle)
