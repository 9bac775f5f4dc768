"""Half precision.

Problem: many drivers have no half arithmetic.

Rewrite: a half is kept as its 16 bits. NVIDIA's instructions work on those directly. Elsewhere
an operation is done in float and rounded back, which is exact for +, -, *, / and sqrt. A fused
multiply-add or a double first rounds to odd, so that rounding twice cannot go wrong.

Limits: conversions to half round to nearest only.
"""

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.splitting import Parts, Splitter
from chipstar.spirv.ir.types import F16, F32, F64, I16, I32, Type
from chipstar.spirv.ir.values import Constant, Instruction, Value, constant, real_constant
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.passes.half_pairs import FIRST_HALF_ARCHITECTURE, HALF_INSTRUCTIONS

_SIGN, _MAGNITUDE, _INFINITY, _QUIET_NAN, _SMALLEST_NORMAL = 0x8000, 0x7FFF, 0x7C00, 0x7FFF, 0x400
_DROPPED_BITS = 13
_BIAS_DIFFERENCE = (127 - 15) << 23
_FLOAT_INFINITY = 0x7F800000


def _widen_bits(b: Builder, half: Value) -> Value:
    bits = b.resize(half, I32)
    magnitude = b.and_(bits, _MAGNITUDE)
    moved = b.shl(magnitude, _DROPPED_BITS)
    tiny = b.binary("FMul", b.emit("ConvertSToF", F32, magnitude), real_constant(F32, 2.0**-24))
    finite = b.below(magnitude, _INFINITY)
    result = b.select(finite, b.add(moved, _BIAS_DIFFERENCE), b.or_(moved, _FLOAT_INFINITY))
    result = b.select(b.below(magnitude, _SMALLEST_NORMAL), b.reinterpret(tiny, I32), result)
    return b.reinterpret(b.or_(result, b.shl(b.and_(bits, _SIGN), 16)), F32)


def _narrow_bits(b: Builder, value: Value) -> Value:
    bits = b.reinterpret(value, I32)
    magnitude = b.and_(bits, 0x7FFFFFFF)
    odd = b.and_(b.shr(magnitude, _DROPPED_BITS), 1)
    rounded = b.add(b.add(magnitude, (1 << _DROPPED_BITS - 1) - 1 - _BIAS_DIFFERENCE), odd)
    result = b.minimum(b.shr(rounded, _DROPPED_BITS), _INFINITY)
    # Floats near 0.5 are spaced like subnormal halves, so this addition does their rounding.
    anchor = real_constant(F32, 0.5)
    tiny = b.reinterpret(b.binary("FAdd", b.reinterpret(magnitude, F32), anchor), I32)
    subnormal = b.below(magnitude, real_constant(F32, 2.0**-14).bits)
    result = b.select(subnormal, b.sub(tiny, anchor.bits), result)
    result = b.or_(result, b.and_(b.shr(bits, 16), _SIGN))
    return b.resize(b.select(b.below(magnitude, _FLOAT_INFINITY + 1), result, _QUIET_NAN), I16)


def _round_to_odd(b: Builder, rounded: Value, inexact: Value, too_large: Value) -> Value:
    bits = b.reinterpret(rounded, I32)
    odd = b.or_(b.sub(bits, b.resize(too_large, I32)), 1)
    return b.reinterpret(b.select(inexact, odd, bits), F32)


def _odd_fma(b: Builder, x: Value, y: Value, z: Value) -> Value:
    """The product of two halves is exact in float; Knuth's two-sum gives the sum's error."""
    product = b.binary("FMul", x, y)
    total = b.binary("FAdd", product, z)
    taken = b.binary("FSub", total, product)
    lost = b.binary("FSub", product, b.binary("FSub", total, taken)), b.binary("FSub", z, taken)
    error = b.binary("FAdd", *lost)
    opposite = b.less(b.xor(b.reinterpret(error, I32), b.reinterpret(total, I32)), 0)
    return _round_to_odd(b, total, b.binary("FOrdNotEqual", error, 0), opposite)


def _odd_float(b: Builder, value: Value) -> Value:
    rounded = b.emit("FConvert", F32, value)
    back = b.emit("FConvert", F64, rounded)
    larger = b.binary("FOrdGreaterThan", *(b.emit("ocl.fabs", F64, v) for v in (back, value)))
    return _round_to_odd(b, rounded, b.binary("FOrdNotEqual", back, value), larger)


class _Halves(Splitter):
    def __init__(self, hardware: bool) -> None:
        super().__init__()
        self.hardware = hardware

    def splits(self, type: Type) -> bool:
        return type is F16

    def part_types(self, type: Type) -> list[Type]:
        return [I16]

    def constant_parts(self, value: Constant) -> Parts:
        return [constant(I16, value.bits)]

    def widen(self, b: Builder, value: Value) -> Value:
        if value.type is not F16:
            return value
        if isinstance(value, Constant):
            return real_constant(F32, value.real)
        bits = self.parts(value)[0]
        return (
            b.emit("ptx cvt.f32.f16 %0, %1;", F32, bits) if self.hardware else _widen_bits(b, bits)
        )

    def narrow(self, b: Builder, value: Value) -> Value:
        if self.hardware:
            return b.emit(f"ptx cvt.rn.f16.{value.type} %0, %1;", I16, value)
        return _narrow_bits(b, _odd_float(b, value) if value.type is F64 else value)

    def lower(self, b: Builder, instruction: Instruction) -> Parts | None:
        op, halved = instruction.op, instruction.type is F16
        bits = [self.parts(arg)[0] for arg in instruction.args]
        if op in ("Load", "Store", "Bitcast", "AtomicLoad", "AtomicStore", "AtomicExchange"):
            return [b.append(instruction.copy(bits, I16 if halved else None))]
        if op == "AtomicFAddEXT":
            return [self._atomic_add(b, instruction)]
        if op == "FNegate":
            return [b.xor(bits[0], _SIGN)]
        if op == "ocl.fabs":
            return [b.and_(bits[0], _MAGNITUDE)]
        if self.hardware and op in HALF_INSTRUCTIONS:
            return [b.emit(HALF_INSTRUCTIONS[op].format("f16"), I16, *bits)]
        if not ops.is_elementwise(op) or op == "ocl.nextafter":
            return None
        if halved and instruction.flags - {"rte"}:
            return None
        args = [self.widen(b, arg) for arg in instruction.args]
        if op == "FConvert" and (halved or instruction.type is F32):
            result = args[0]
        elif op in ("ocl.fma", "ocl.mad"):
            result = _odd_fma(b, *args)
        else:
            result = b.append(instruction.copy(args, F32 if halved else None))
        return [self.narrow(b, result) if halved else result]

    def _atomic_add(self, b: Builder, atomic: Instruction) -> Value:
        """The atomics pass knows half addition by its integer type."""
        return b.append(atomic.copy([atomic.args[0], *self.parts(atomic.args[1])], I16))


def add_halves(b: Builder, left: Value, right: Value) -> Value:
    return _narrow_bits(b, b.binary("FAdd", _widen_bits(b, left), _widen_bits(b, right)))


def run(compilation: Compilation) -> None:
    _Halves(compilation.target.ptx_architecture >= FIRST_HALF_ARCHITECTURE).run(compilation.module)
