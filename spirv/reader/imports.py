"""Calls to functions that a module only declares: our intrinsics, and those of LLVM."""

import re
from collections.abc import Callable, Sequence

from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.operations import (
    LLVM_INTRINSICS,
    MASKED_LOAD,
    MASKED_STORE,
    PUBLIC_INTRINSICS,
    X86_SIGN_BITS,
    X86_STORE_FENCE,
)
from chipstar.spirv.ir.types import BOOL, I32, Type, integer
from chipstar.spirv.ir.values import NOTHING, Value, constant

INTRINSIC_PREFIX = "__chip_v1_"
# Dumps hold the pipeline's own operations as imports named "<prefix><number> <operation>".
INTERNAL_PREFIX = "__chip_internal_"
# The writer prints an operation's name, and its PTX in a string: neither may hold OpenCL C.
_INTERNAL_SYMBOL = re.compile(r'\w+ ([\w.]+|ptx!? [^"\\\n\r]*)', re.ASCII)
# The translator's own version of this intrinsic finds an overflow in most products.
WRONG_STAND_IN = "spirv.llvm_umul_with_overflow_"

_Expansion = Callable[[Builder, str, Type, Sequence[Value]], Value]


def _with_overflow(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    signed, narrow = name[0] == "s", args[0].type
    wide = narrow.with_scalar(integer(2 * narrow.scalar.bits))
    left, right = (b.resize(arg, wide, signed) for arg in args)
    exact = b.binary(f"I{name[1:4].title()}", left, right)
    result = b.resize(exact, narrow)
    return b.construct(type, [result, b.unequal(b.resize(result, wide, signed), exact)])


def _three_way(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    less = "SLessThan" if name == "scmp" else "ULessThan"
    above = b.resize(b.binary(less, args[1], args[0]), type)
    return b.select(b.binary(less, args[0], args[1]), constant(type, -1), above)


def _ldexp(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    exponent = b.resize(args[1], args[1].type.with_scalar(I32), signed=True)
    return b.emit("ocl.ldexp", type, args[0], exponent)


def _frexp(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    exponent = b.variable(4, 4)
    fraction = b.emit("ocl.frexp", args[0].type, args[0], exponent)
    return b.construct(type, [fraction, b.resize(b.load(I32, exponent), type.member(1), True)])


def _round_to_integer(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    rounded = b.emit(f"ocl.{name.lstrip('l')}", args[0].type, args[0])
    return b.emit("ConvertFToS", type, rounded)


def _extreme_with_nan(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    left, right = args
    bits = type.with_scalar(integer(type.scalar.bits))
    # Equal operands may be zeros of both signs.
    combine = "BitwiseOr" if name == "minimum" else "BitwiseAnd"
    tie = b.reinterpret(b.binary(combine, *(b.reinterpret(a, bits) for a in args)), type)
    result = b.emit(f"ocl.f{name[:3]}", type, left, right)
    result = b.select(b.binary("FOrdEqual", left, right), tie, result)
    for operand in args:
        result = b.select(b.binary("FUnordNotEqual", operand, operand), operand, result)
    return result


def _as(op: str) -> _Expansion:
    return lambda b, name, type, args: b.emit(op, type, *args)


def _identity(b: Builder, name: str, type: Type, args: Sequence[Value]) -> Value:
    return args[0]


_LLVM: dict[str, _Expansion] = {
    **{name: _as(op) for op, name in LLVM_INTRINSICS.items()},
    **{f"{s}{o}.with.overflow": _with_overflow for s in "su" for o in ("add", "sub", "mul")},
    **{f"{s}{o}.sat": _as(f"ocl.{s}_{o}_sat") for s in "su" for o in ("add", "sub")},
    **{name: _as(f"ocl.{name}") for name in ("tan", "asin", "acos", "atan", "exp10")},
    **{name: _as(f"ocl.{name}") for name in ("sinh", "cosh", "tanh")},
    **dict.fromkeys(("lrint", "llrint", "lround", "llround"), _round_to_integer),
    **dict.fromkeys(("minimum", "maximum"), _extreme_with_nan),
    **dict.fromkeys(("scmp", "ucmp"), _three_way),
    **dict.fromkeys(("canonicalize", "launder.invariant.group", "expect"), _identity),
    **dict.fromkeys(("prefetch", "assume", "sideeffect", X86_STORE_FENCE), lambda *_: NOTHING),
    X86_SIGN_BITS: lambda b, name, type, args: b.lane_mask(b.binary("SLessThan", args[0], 0)),
    "masked.load": lambda b, name, type, args: b.emit(MASKED_LOAD, type, args[0], args[2]),
    "masked.store": lambda b, name, type, args: b.emit(
        MASKED_STORE, type, args[1], args[3], args[0]
    ),
    "ldexp": _ldexp,
    "frexp": _frexp,
    "is.constant": lambda *_: constant(BOOL, 0),
    "readcyclecounter": lambda b, name, type, args: b.emit("chip.clock", type),
    "ptrmask": lambda b, name, type, args: b.reinterpret(
        b.and_(b.reinterpret(args[0], args[1].type), args[1]), type
    ),
}


def _llvm_name(symbol: str) -> str | None:
    """The known intrinsic that `symbol` names, without its type suffixes."""
    return next((name for name in _LLVM if f"{symbol}.".startswith(f"llvm.{name}.")), None)


def _operation(symbol: str) -> str | None:
    if symbol.startswith(INTERNAL_PREFIX):
        found = _INTERNAL_SYMBOL.fullmatch(symbol)
        return found[1] if found else None
    op = symbol.replace(INTRINSIC_PREFIX, "chip.", 1)
    return op if op in PUBLIC_INTRINSICS else None


def call_import(builder: Builder, symbol: str, type: Type, args: Sequence[Value]) -> Value:
    if op := _operation(symbol):
        return builder.emit(op, type, *args)
    if name := _llvm_name(symbol.replace(WRONG_STAND_IN, "llvm.umul.with.overflow.")):
        return _LLVM[name](builder, name, type, args)
    if symbol.startswith("__chip_v"):
        raise UnsupportedError(f"'{symbol}' needs a newer release of chipstar")
    raise UnsupportedError(f"undefined device function '{symbol}'")
