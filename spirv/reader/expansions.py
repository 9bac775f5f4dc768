"""SPIR-V instructions that the IR has no use for, as sequences of those that it has."""

from collections.abc import Callable, Sequence
from functools import reduce

from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.types import F16, F32, I32, I64, Type, integer, vector
from chipstar.spirv.ir.values import NOTHING, Value, constant, real_constant

Expansion = Callable[..., Value]


def _lanes(b: Builder, value: Value) -> list[Value]:
    return [b.extract(value, lane) for lane in range(value.type.count)]


def _bits(b: Builder, value: Value) -> Value:
    return b.reinterpret(value, value.type.with_scalar(integer(value.type.scalar.bits)))


def _magnitude_is(b: Builder, relation: str, x: Value, bound: float) -> Value:
    return b.binary(relation, b.emit("ocl.fabs", x.type, x), real_constant(x.type, bound))


def _is_nan(b: Builder, x: Value) -> Value:
    return b.binary("FUnordNotEqual", x, x)


def _is_normal(b: Builder, type: Type, x: Value) -> Value:
    smallest = 2.0 ** {16: -14, 32: -126, 64: -1022}[x.type.scalar.bits]
    finite = _magnitude_is(b, "FOrdLessThan", x, float("inf"))
    return b.both(finite, _magnitude_is(b, "FOrdGreaterThanEqual", x, smallest))


def _add_carry(b: Builder, type: Type, x: Value, y: Value) -> Value:
    total = b.add(x, y)
    return b.construct(type, [total, b.resize(b.below(total, x), x.type)])


def _multiply_extended(high: str) -> Expansion:
    return lambda b, type, x, y: b.construct(type, [b.mul(x, y), b.binary(high, x, y)])


def _floor_remainder(b: Builder, type: Type, x: Value, y: Value) -> Value:
    rest = b.binary("SRem", x, y)
    wrong_sign = b.both(b.unequal(rest, 0), b.less(b.xor(rest, y), 0))
    return b.select(wrong_sign, b.add(rest, y), rest)


def _reverse_bits(b: Builder, type: Type, x: Value) -> Value:
    bits = type.scalar.bits
    moved = (b.shl(b.and_(b.shr(x, n), 1), bits - 1 - n) for n in range(bits))
    return reduce(b.or_, moved)


def _compare_addresses(op: str) -> Expansion:
    return lambda b, type, x, y: b.binary(op, b.reinterpret(x, I64), b.reinterpret(y, I64))


def _unordered(b: Builder, type: Type, x: Value, y: Value) -> Value:
    return b.either(_is_nan(b, x), _is_nan(b, y))


CORE: dict[str, Expansion] = {
    **dict.fromkeys(
        ("CopyObject", "PtrCastToGeneric", "GenericCastToPtr", "ExpectKHR"),
        lambda b, type, x, *_: x,
    ),
    "Bitcast": lambda b, type, x: b.reinterpret(x, type),
    "ConvertPtrToU": lambda b, type, x: b.resize(b.reinterpret(x, I64), type),
    "ConvertUToPtr": lambda b, type, x: b.reinterpret(b.resize(x, I64), type),
    "PtrEqual": _compare_addresses("IEqual"),
    "PtrNotEqual": _compare_addresses("INotEqual"),
    "Not": lambda b, type, x: b.xor(x, -1),
    "SNegate": lambda b, type, x: b.sub(constant(type, 0), x),
    "SMod": _floor_remainder,
    "BitReverse": _reverse_bits,
    "FRem": lambda b, type, x, y: b.binary("ocl.fmod", x, y),
    "IAddCarry": _add_carry,
    "ISubBorrow": lambda b, type, x, y: b.construct(
        type, [b.sub(x, y), b.resize(b.below(x, y), x.type)]
    ),
    "UMulExtended": _multiply_extended("ocl.u_mul_hi"),
    "SMulExtended": _multiply_extended("ocl.s_mul_hi"),
    "IsNan": lambda b, type, x: _is_nan(b, x),
    "IsInf": lambda b, type, x: _magnitude_is(b, "FOrdEqual", x, float("inf")),
    "IsFinite": lambda b, type, x: _magnitude_is(b, "FOrdLessThan", x, float("inf")),
    "IsNormal": _is_normal,
    "SignBitSet": lambda b, type, x: b.less(_bits(b, x), 0),
    "LessOrGreater": lambda b, type, x, y: b.binary("FOrdNotEqual", x, y),
    "Unordered": _unordered,
    "Ordered": lambda b, type, x, y: b.negate(_unordered(b, type, x, y)),
    "Any": lambda b, type, x: reduce(b.either, _lanes(b, x)),
    "All": lambda b, type, x: reduce(b.both, _lanes(b, x)),
    "Dot": lambda b, type, x, y: reduce(
        lambda total, term: b.binary("FAdd", total, term), _lanes(b, b.binary("FMul", x, y))
    ),
    "VectorTimesScalar": lambda b, type, x, y: b.binary(
        "FMul", x, b.construct(type, [y] * type.count)
    ),
}

_WHOLE_VECTOR_FUNCTIONS = {
    *("cross", "distance", "length", "normalize", "fast_distance", "fast_length"),
    *("fast_normalize", "shuffle", "shuffle2", "printf"),
}


def _vector_memory(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    """The vload and vstore families."""
    data = type if name.startswith("vload") else args[0].type
    stored = data.with_scalar(F16) if "half" in name else data
    packed = stored.scalar.size * (stored.count or 1)
    address = b.element(args[-1], args[-2], stored.size if "a_half" in name else packed)
    if name.startswith("vload"):
        value = b.load(stored, address)
        return value if stored is data else b.emit("FConvert", data, value)
    b.store(address, args[0] if stored is data else b.emit("FConvert", stored, args[0]))
    return NOTHING


def opencl_function(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    if name in _WHOLE_VECTOR_FUNCTIONS or (name.startswith("vstore") and name.endswith("_r")):
        raise UnsupportedError(f"OpenCL's {name} is not supported")
    if name.startswith(("vload", "vstore")):
        return _vector_memory(b, name, type, args)
    if name == "prefetch":
        return NOTHING
    if name == "popcount":
        return b.emit("BitCount", type, *args)
    if name == "select":
        choose = b.less if type.kind == "vector" else b.unequal
        return b.select(choose(args[2], 0), args[1], args[0])
    if name.startswith("half_") and type.scalar is F32:
        name = name.replace("half_", "native_")
    return b.emit(f"ocl.{name}", type, *args)


def opencl_builtin(b: Builder, name: str, type: Type) -> Value:
    """The value of one of OpenCL's built-in variables, in HIP's terms."""

    def axis_value(axis: int) -> Value:
        def position(what: str) -> Value:
            return b.resize(b.emit(f"chip.{what}", I32, axis), type.scalar)

        match name:
            case "LocalInvocationId":
                return position("thread_idx")
            case "WorkgroupId":
                return position("block_idx")
            case "WorkgroupSize" | "EnqueuedWorkgroupSize":
                return position("block_dim")
            case "NumWorkgroups":
                return position("grid_dim")
            case "GlobalSize":
                return b.mul(position("grid_dim"), position("block_dim"))
            case "GlobalInvocationId":
                first = b.mul(position("block_idx"), position("block_dim"))
                return b.add(first, position("thread_idx"))
            case "GlobalOffset":
                return constant(type.scalar, 0)
        raise UnsupportedError(f"OpenCL's built-in variable {name} is not supported")

    if name == "LocalInvocationIndex":
        return b.resize(b.emit("chip.thread_rank", I32), type)
    return b.construct(vector(type.scalar, 3), [axis_value(axis) for axis in range(3)])
