"""Small private variables that are only accessed at constant offsets.

Problem: a struct that an inlined call returns, or an array whose indices have become constants,
stays in memory. Thread loops then keep a copy for each thread, and see nothing of its values.

Rewrite: it becomes one variable for each of its smallest accessed parts, and those become values.

Limits: up to _MAX_PARTS parts, each accessed at a multiple of its size.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import integer
from chipstar.spirv.ir.values import NOTHING, Constant, Function, Instruction, Value, accessed_type

_MAX_PARTS = 64
# One array may hold the indices of another.
_ROUNDS = 2


def _accesses(
    variable: Instruction, users: Mapping[Value, list[Instruction]]
) -> dict[Instruction, int] | None:
    """Each with its offset, if the variable has no other use."""
    found: dict[Instruction, int] = {}
    pending = [(variable, 0)]
    for pointer, offset in pending:
        for use in users.get(pointer, ()):
            if use.op == "Offset" and isinstance(use.args[1], Constant):
                pending.append((use, offset + use.args[1].signed))
                continue
            if use.op not in ("Load", "Store") or use.flags or pointer in use.args[1:]:
                return None
            type = accessed_type(use)
            is_number = type.kind in ("int", "float") and type.bits == 8 * type.size
            if not (is_number and 0 <= offset <= variable.literals[0] - type.size):
                return None
            found[use] = offset
    return found


def _in_parts(
    parts_of: Mapping[Instruction, Sequence[Value]], b: Builder, access: Instruction
) -> Value | None:
    if access not in parts_of:
        return None
    type, parts = accessed_type(access), parts_of[access]
    part = integer(type.bits // len(parts))
    if access.op == "Load":
        return b.pack([b.load(part, place) for place in parts], type)
    for n, place in enumerate(parts):
        b.store(place, b.unpack(access.args[1], n, part))
    return NOTHING


def _split(function: Function) -> bool:
    variables = [i for i in function.entry.instructions if i.op == "Variable"]
    users, b = cfg.users(function) if variables else {}, Builder(function)
    parts_of: dict[Instruction, list[Value]] = {}
    for variable in variables:
        accesses = _accesses(variable, users) or {}
        sizes = {access: accessed_type(access).size for access in accesses}
        size = min(sizes.values(), default=0)
        fits = variable.literals[0] <= size * _MAX_PARTS
        if fits and all(accesses[a] % size == 0 == sizes[a] % size for a in accesses):
            parts: list[Value] = [
                b.variable(size, size & -size) for _ in range(variable.literals[0] // size)
            ]
            for access, offset in accesses.items():
                parts_of[access] = parts[offset // size : (offset + sizes[access]) // size]
    if parts_of:
        rewrite(function, partial(_in_parts, parts_of))
    return bool(parts_of)


def run(compilation: Compilation) -> None:
    for function in compilation.module.functions():
        for _ in range(_ROUNDS):
            if not _split(function):
                break
            clean(function)
