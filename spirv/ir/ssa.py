"""Moving values between SSA form and private variables."""

from collections.abc import Iterable

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import keep_incoming, resolve, substitute
from chipstar.spirv.ir.types import VOID, Type
from chipstar.spirv.ir.values import NOTHING, Block, Function, Instruction, Value, constant


def _promotable(function: Function) -> dict[Value, Type]:
    """The variables that are only loaded and stored whole, always as one type."""
    types: dict[Value, Type] = {i: VOID for i in function.entry.instructions if i.op == "Variable"}
    for instruction in function.instructions() if types else ():
        for index, argument in enumerate(instruction.args):
            if argument not in types:
                continue
            type = instruction.args[-1].type if instruction.op == "Store" else instruction.type
            plain = instruction.op in ("Load", "Store") and index == 0 and not instruction.flags
            if plain and types[argument] in (VOID, type):
                types[argument] = type
            else:
                del types[argument]
    return types


def promote_variables(function: Function) -> None:
    """Replaces promotable variables by phis, placed on demand as in Braun et al. (2013)."""
    types = _promotable(function)
    if not types:
        return
    incoming = cfg.predecessors(function)
    replaced: dict[Value, Value] = dict.fromkeys(types, NOTHING)
    at_exit: dict[tuple[Value, Block], Value] = {}
    at_entry: dict[tuple[Value, Block], Value] = {}
    exposed = []
    for block in incoming:
        for instruction in block.instructions:
            if instruction.args and (variable := instruction.args[0]) in types:
                if instruction.op == "Store":
                    at_exit[variable, block] = instruction.args[1]
                    replaced[instruction] = NOTHING
                elif (variable, block) in at_exit:
                    replaced[instruction] = at_exit[variable, block]
                else:
                    exposed.append((instruction, block))
    unfilled: list[tuple[Instruction, Value, Block]] = []

    def entering(variable: Value, block: Block) -> Value:
        passed = []
        while (value := at_entry.get((variable, block))) is None:
            passed.append(block)
            if len(incoming[block]) > 1:
                value = Builder(function, block).phi(types[variable], {}, variable.name)
                unfilled.append((value, variable, block))
                break
            if not incoming[block]:
                value = constant(types[variable], 0)
                break
            block = incoming[block][0]
            if (value := at_exit.get((variable, block))) is not None:
                break
        at_entry.update({(variable, through): value for through in passed})
        return value

    for load, block in exposed:
        replaced[load] = entering(load.args[0], block)
    while unfilled:
        phi, variable, block = unfilled.pop()
        for source in incoming[block]:
            phi.add_incoming(at_exit.get((variable, source)) or entering(variable, source), source)
    substitute(function, replaced)
    simplify_phis(function)


def simplify_phis(function: Function) -> None:
    """Drops edges that no longer exist from phis, then the phis that merge only one value."""
    pending = []
    for block, sources in cfg.predecessors(function).items():
        for phi in block.phis:
            if len(phi.blocks) != len(sources):
                keep_incoming(phi, set(sources).__contains__)
            pending.append(phi)
    dependents: dict[Value, list[Instruction]] = {}
    for phi in pending:
        for argument in phi.args:
            dependents.setdefault(argument, []).append(phi)
    replaced: dict[Value, Value] = {}
    pending.reverse()
    while pending:
        phi = pending.pop()
        if phi in replaced:
            continue
        merged = {resolve(replaced, argument) for argument in phi.args} - {phi}
        if len(merged) <= 1:
            replaced[phi] = value = merged.pop() if merged else constant(phi.type, 0)
            affected = [user for user in dependents.pop(phi, ()) if user not in replaced]
            dependents.setdefault(value, []).extend(affected)
            pending += affected
    substitute(function, replaced)


def demote(function: Function, values: Iterable[Value]) -> dict[Value, Value]:
    """Passes each value to its uses through a new variable, so that others can define it too."""
    builder = Builder(function)
    cells: dict[Value, Value] = {
        value: builder.variable(value.type.size, value.type.alignment, value.name)
        for value in values
    }
    blocks = function.blocks() if cells else []
    for block in blocks:
        old, block.instructions = block.instructions, block.phis
        builder.block = block
        for phi in block.phis:
            if phi in cells:
                builder.store(cells[phi], phi)
        for instruction in old:
            if instruction.op == "Phi":
                continue
            instruction.args = [
                builder.load(arg.type, cells[arg]) if arg in cells else arg
                for arg in instruction.args
            ]
            block.instructions.append(instruction)
            if instruction in cells:
                builder.store(cells[instruction], instruction)
    for block in blocks:
        for phi in block.phis:
            for index, (value, source) in enumerate(zip(phi.args, phi.blocks, strict=True)):
                if value in cells:
                    builder.block, terminator = source, source.instructions.pop()
                    phi.args[index] = builder.load(value.type, cells[value])
                    source.instructions.append(terminator)
    return cells
