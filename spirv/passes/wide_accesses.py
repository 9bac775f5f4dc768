"""Wide loads and stores on GPUs.

Problem: a float4 reaches us as four scalar accesses, but one of 16 bytes is much faster.

Rewrite: accesses of one size at neighbouring offsets from one pointer, the first of them aligned
to their total, become one vector access: at the first load, or at the last store. Shared arrays
are aligned so that their rows can qualify.

Limits: within a basic block, and not across any other access that could see the difference.
"""

from math import prod

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import alignment_at, vector
from chipstar.spirv.ir.values import (
    NOTHING,
    Block,
    Constant,
    Function,
    Instruction,
    SharedVariable,
    Value,
    accessed_type,
    constant_bits,
    defined_by,
)
from chipstar.spirv.passes.context import Compilation

_WIDEST = 16
# The accesses of one kind, size and base pointer, by offset.
_Runs = dict[tuple[str, int, Value], dict[int, Instruction]]


def _base_and_offset(address: Value) -> tuple[Value, int]:
    step = defined_by(address, "Offset")
    if step and isinstance(step.args[1], Constant):
        return step.args[0], step.args[1].signed
    return address, 0


def _multiple_of(value: Value, depth: int = 8) -> int:
    """A power of two that divides an address or an offset."""
    if isinstance(value, Constant):
        return alignment_at(_WIDEST, value.bits)
    if isinstance(value, SharedVariable):
        return value.alignment
    if not isinstance(value, Instruction) or not depth or not ops.is_pure(value.op):
        return 1
    known = [_multiple_of(arg, depth - 1) for arg in value.args]
    match value.op:
        case "Offset" | "IAdd" | "ISub" | "BitwiseOr" | "UConvert" | "SConvert":
            return min(known)
        case "IMul":
            return prod(known)
        case "BitwiseAnd":
            return max(known)
        case "ShiftLeftLogical":
            return known[0] << min(constant_bits(value.args[1]) or 0, _WIDEST)
    return 1


def _groups(runs: _Runs) -> list[list[Instruction]]:
    groups = []
    for (_, size, _), run in runs.items():
        for offset in sorted(run):
            if offset not in run:
                continue
            width = min(max(run[offset].alignment, _multiple_of(run[offset].args[0])), _WIDEST)
            while width > size:
                places = range(offset, offset + width, size)
                if all(place in run for place in places):
                    groups.append([run.pop(place) for place in places])
                    break
                width //= 2
    return groups


def _find_groups(block: Block) -> list[list[Instruction]]:
    groups: list[list[Instruction]] = []
    runs: _Runs = {}
    for access in block.instructions:
        if ops.is_pure(access.op):
            continue
        plain = access.op in ("Load", "Store") and not access.flags
        if not plain or accessed_type(access).kind not in ("int", "float"):
            groups += _groups(runs)
            runs = {}
            continue
        base, offset = _base_and_offset(access.args[0])
        key = (access.op, accessed_type(access).size, base)
        # Loads may pass loads. A store may only pass stores to other offsets of its own run.
        only_loads = all(op == "Load" for op, _, _ in (key, *runs))
        if not only_loads and (
            list(runs) != [key] or any(abs(offset - o) < key[1] for o in runs[key])
        ):
            groups += _groups(runs)
            runs = {}
        runs.setdefault(key, {}).setdefault(offset, access)
    return groups


def _widen(function: Function) -> None:
    group_of = {
        i: group for block in function.blocks() for group in _find_groups(block) for i in group
    }
    loaded: dict[Instruction, Value] = {}
    seen: set[Instruction] = set()

    def join(b: Builder, access: Instruction) -> Value | None:
        if access not in group_of:
            return None
        group = group_of[access]
        seen.add(access)
        first, lane = group[0], group.index(access)
        type = vector(accessed_type(first), len(group))
        address = b.offset(access.args[0], -lane * type.scalar.size)
        if access.op == "Load":
            if first not in loaded:
                loaded[first] = b.load(type, address, type.size)
            return b.reinterpret(b.extract(loaded[first], lane), access.type)
        if seen.issuperset(group):
            values = [b.reinterpret(store.args[1], type.scalar) for store in group]
            b.store(address, b.construct(type, values), type.size)
        return NOTHING

    rewrite(function, join)


def run(compilation: Compilation) -> None:
    # Thread loops make vectors across threads instead.
    if not compilation.max_work_items:
        for variable in compilation.module.shared_variables():
            variable.alignment = max(variable.alignment, alignment_at(_WIDEST, variable.size))
        for function in compilation.module.functions():
            _widen(function)
