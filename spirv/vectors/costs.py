"""Estimates of how long code takes, in scalar instructions."""

from collections.abc import Collection

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.values import Block, Function, Instruction
from chipstar.spirv.target import REGISTER_BYTES

_ASSUMED_TRIPS = 8
# These may as well run in lanes that do not need them.
CHEAP = (ops.ELEMENTWISE - ops.DIVISIONS) | {
    *("Phi", "Offset", "Bitcast", "Branch", "BranchConditional", "Switch"),
    *(f"ocl.{name}" for name in ("mad", "fma", "fabs", "fmin", "fmax", "sqrt", "copysign")),
    *(f"ocl.{name}" for name in ("s_min", "s_max", "u_min", "u_max", "s_abs")),
}


def cost_of(instruction: Instruction) -> int:
    if instruction.op == "CompositeConstruct":
        return len(set(instruction.args))
    if instruction.op in ("Phi", "Offset", "Variable", "Branch", "Return"):
        return 0
    stored = instruction.args[1] if instruction.op == "Store" else instruction
    return max(1, stored.type.size // REGISTER_BYTES)


def weights(function: Function) -> dict[Block, int]:
    """How often each block runs."""
    depths = cfg.loop_nest(function).depth
    return {block: _ASSUMED_TRIPS ** min(depth, 3) for block, depth in depths.items()}


def total_cost(function: Function, cold: Collection[Block] = ()) -> int:
    return sum(
        weight * sum(map(cost_of, block.instructions))
        for block, weight in weights(function).items()
        if block not in cold
    )
