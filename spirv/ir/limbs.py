"""Arithmetic on integers held as lists of 64-bit limbs, least significant first."""

from functools import reduce

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.types import I32, I64, Type
from chipstar.spirv.ir.values import FALSE, Value, constant

Limbs = list[Value]
ZERO = constant(I64, 0)


def select(b: Builder, condition: Value, x: Limbs, y: Limbs) -> Limbs:
    return [b.select(condition, *pair) for pair in zip(x, y, strict=True)]


def add(b: Builder, x: Limbs, y: Limbs, carry: Value = ZERO) -> Limbs:
    total = []
    for left, right in zip(x, y, strict=True):
        partial = b.add(left, right)
        total.append(b.add(partial, carry))
        carry = b.resize(b.either(b.below(partial, left), b.below(total[-1], partial)), I64)
    return total


def subtract(b: Builder, x: Limbs, y: Limbs) -> Limbs:
    return add(b, x, [b.xor(limb, -1) for limb in y], constant(I64, 1))


def negate_if(b: Builder, condition: Value, x: Limbs) -> Limbs:
    return select(b, condition, subtract(b, [ZERO] * len(x), x), x)


def multiply(b: Builder, x: Limbs, y: Limbs) -> Limbs:
    total: Limbs = [ZERO] * len(x)
    for place, factor in enumerate(y):
        if factor is not ZERO:
            low = [b.mul(limb, factor) for limb in x]
            high = [ZERO if limb is ZERO else b.binary("ocl.u_mul_hi", limb, factor) for limb in x]
            for row, start in ((low, place), (high, place + 1)):
                total[start:] = add(b, total[start:], row[: len(x) - start])
    return total


def unequal(b: Builder, x: Limbs, y: Limbs) -> Value:
    return reduce(b.either, map(b.unequal, x, y))


def less(b: Builder, x: Limbs, y: Limbs, signed: bool = False) -> Value:
    result: Value = FALSE
    for place, (left, right) in enumerate(zip(x, y, strict=True), 1):
        smaller = b.less(left, right) if signed and place == len(x) else b.below(left, right)
        result = b.either(smaller, b.both(b.equal(left, right), result))
    return result


def shift(b: Builder, x: Limbs, amount: Value, left: bool, fill: Value = ZERO) -> Limbs:
    """`fill` is the limb that enters: zeros, or copies of the sign."""
    away, toward = (b.shl, b.shr) if left else (b.shr, b.shl)
    limbs = x[::-1] if left else list(x)
    for step in (1 << power for power in range((len(x) - 1).bit_length())):
        moves = b.unequal(b.and_(amount, 64 * step), 0)
        limbs = select(b, moves, limbs[step:] + [fill] * step, limbs)
    bits = b.and_(amount, 63)
    limbs = [
        b.or_(away(limb, bits), toward(toward(neighbour, 1), b.xor(bits, 63)))
        for limb, neighbour in zip(limbs, [*limbs[1:], fill], strict=True)
    ]
    return limbs[::-1] if left else limbs


def divide(b: Builder, x: Limbs, y: Limbs) -> tuple[Limbs, Limbs]:
    """The unsigned quotient and remainder, one bit at a time."""
    if len(x) == 1:
        return [b.udiv(x[0], y[0])], [b.umod(x[0], y[0])]
    count = len(x)
    cells = [b.cell(limb) for limb in (*x, *[ZERO] * count)]
    with b.count(0, constant(I32, 64 * count)):
        moved = shift(b, [cell.get() for cell in cells] + [ZERO], constant(I64, 1), left=True)
        quotient, rest = moved[:count], moved[count:]
        short = less(b, rest, [*y, ZERO])
        rest = select(b, short, rest, subtract(b, rest, [*y, ZERO]))
        quotient[0] = b.or_(quotient[0], b.resize(b.negate(short), I64))
        for cell, limb in zip(cells, quotient + rest[:count], strict=True):
            cell.set(limb)
    result = [cell.get() for cell in cells]
    return result[:count], result[count:]


def count_zeros(b: Builder, x: Limbs, leading: bool) -> Value:
    total: Value = ZERO
    for limb in x if leading else x[::-1]:
        own = b.emit("ocl.clz" if leading else "ocl.ctz", I64, limb)
        total = b.select(b.equal(limb, 0), b.add(total, 64), own)
    return total


def to_float(b: Builder, x: Limbs, type: Type) -> Value:
    """Unsigned, and correctly rounded: bits below the top 64 only say whether any was set."""
    if len(x) == 1:
        return b.emit("ConvertUToF", type, x[0])
    zeros = b.minimum(count_zeros(b, x, leading=True), 64 * len(x) - 64)
    *rest, top = shift(b, x, zeros, left=True)
    sticky = b.resize(unequal(b, rest, [ZERO] * len(rest)), I64)
    exponent = b.resize(b.sub(constant(I64, 64 * len(rest)), zeros), I32)
    return b.emit("ocl.ldexp", type, b.emit("ConvertUToF", type, b.or_(top, sticky)), exponent)


def from_float(b: Builder, magnitude: Value, count: int) -> Limbs:
    exponent = b.emit("ocl.s_max", I32, b.emit("ocl.ilogb", I32, magnitude), 63)
    excess = b.sub(exponent, 63)
    scaled = b.emit("ocl.ldexp", magnitude.type, magnitude, b.sub(constant(I32, 0), excess))
    top = b.emit("ConvertFToU", I64, scaled)
    return shift(b, [top, *[ZERO] * (count - 1)], b.resize(excess, I64), left=True)
