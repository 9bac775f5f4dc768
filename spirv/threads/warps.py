"""What warp operations mean, in terms of reading other lanes. Both thread mappings use this."""

from collections.abc import Callable

from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.types import I32
from chipstar.spirv.ir.values import TRUE, Instruction, Value, constant, constant_bits
from chipstar.spirv.target import WARP_SIZE

ALL_LANES = constant(I32, -1)
LANE_MASK = WARP_SIZE - 1

# In the order of their numbers in hip/detail/intrinsics.h.
SHUFFLE_MODES = ("idx", "up", "down", "bfly")
# Each reduction's operation, identity and PTX name.
REDUCTIONS = (
    ("IAdd", 0, "add.u32"),
    ("ocl.s_min", 0x7FFFFFFF, "min.s32"),
    ("ocl.s_max", 0x80000000, "max.s32"),
    ("ocl.u_min", -1, "min.u32"),
    ("ocl.u_max", 0, "max.u32"),
    ("BitwiseAnd", -1, "and.b32"),
    ("BitwiseOr", 0, "or.b32"),
    ("BitwiseXor", 0, "xor.b32"),
)


def kind(operation: Instruction) -> int:
    """A shuffle's mode or a reduction's operation."""
    number = constant_bits(operation.args[2])
    if number is None:
        raise UnsupportedError(f"{operation.op} needs a constant mode")
    return number


def named_lanes(operation: Instruction) -> Value | None:
    """The mask of a _sync form, or None where the operation takes the active lanes."""
    return operation.args[0] if operation.args and constant_bits(operation.args[0]) != 0 else None


def shuffle_source(b: Builder, shuffle: Instruction, rank: Value) -> tuple[Value, Value]:
    """The rank that a thread reads from, and whether it may; if not, it keeps its own value."""
    operand, last = b.and_(shuffle.args[3], LANE_MASK), b.sub(shuffle.args[4], 1)
    place = b.and_(rank, last)
    match SHUFFLE_MODES[kind(shuffle)]:
        case "up":
            return b.sub(rank, operand), b.binary("UGreaterThanEqual", place, operand)
        case "down":
            return b.add(rank, operand), b.binary("ULessThanEqual", b.add(place, operand), last)
        case "bfly":
            source = b.xor(rank, operand)
            if constant_bits(last) == LANE_MASK:
                return source, TRUE
            return source, b.binary("ULessThanEqual", source, b.or_(rank, last))
    return b.add(b.and_(rank, b.xor(last, -1)), b.and_(operand, last)), TRUE


def combine_lanes(
    b: Builder, operation: Instruction, lanes: Value, read: Callable[[Value], Value]
) -> Value:
    """A reduction or a match over `lanes`, given a way to read each lane's value."""
    matches = operation.op == "chip.match_any"
    op, identity, _ = ("BitwiseOr", 0, "") if matches else REDUCTIONS[kind(operation)]
    result = b.cell(constant(I32, identity))
    with b.each_bit(lanes) as lane:
        term = read(lane)
        if matches:
            term = b.shl(b.resize(b.equal(term, operation.args[1]), I32), lane)
        result.set(b.binary(op, result.get(), term))
    return result.get()
