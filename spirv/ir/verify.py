"""Checks that a module is well formed, so that a faulty pass is caught before a driver sees it."""

from chipstar.spirv.errors import InvalidModuleError
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.values import Argument, Block, Function, Instruction, Module, Value

_TERMINATORS = {"Branch", "BranchConditional", "Switch", "Return", "ReturnValue", "Unreachable"}
_SAME_TYPES = ops.INTEGER_ARITHMETIC | ops.FLOAT_ARITHMETIC | ops.LOGICAL | {"Phi"}


def verify(module: Module) -> None:
    for function in module.functions():
        problem = _find_problem(function)
        if problem:
            raise InvalidModuleError(f"in function {function.name}, {problem}")


def _dominance_intervals(function: Function) -> dict[Block, range]:
    """A block dominates another if its range holds the start of the other's."""
    parents = graphs.immediate_dominators(function.entry, cfg.successors)
    children = graphs.reversed_edges(parents, lambda block: [parents[block]])
    order = graphs.reverse_postorder(function.entry, children.__getitem__)
    sizes = dict.fromkeys(order, 1)
    for block in reversed(order[1:]):
        sizes[parents[block]] += sizes[block]
    return {block: range(start, start + sizes[block]) for start, block in enumerate(order)}


def _find_problem(function: Function) -> str | None:
    incoming = cfg.predecessors(function)
    home = cfg.home_blocks(function)
    home.update(dict.fromkeys(function.arguments, function.entry))
    span = _dominance_intervals(function)
    defined: set[Value] = set(function.arguments)
    for block, sources in incoming.items():
        for instruction in block.instructions:
            op = instruction.op
            if (op in _TERMINATORS) != (instruction is block.terminator):
                return f"block '{block.name}' does not end in exactly one branch"
            if op == "Phi" and sorted(map(id, instruction.blocks)) != sorted(map(id, sources)):
                return f"a phi in block '{block.name}' does not list its predecessors"
            for index, argument in enumerate(instruction.args):
                if not isinstance(argument, Instruction | Argument):
                    continue
                place = instruction.blocks[index] if op == "Phi" else block
                in_order = argument in defined or op == "Phi"
                if not (
                    in_order and argument in home and span[place].start in span[home[argument]]
                ):
                    return f"{op} in block '{block.name}' uses a value that is not defined there"
            if not _types_agree(instruction):
                return f"the operand types of {op} in block '{block.name}' do not agree"
            defined.add(instruction)
    return None


def _types_agree(instruction: Instruction) -> bool:
    types = [argument.type for argument in instruction.args]
    if instruction.op in _SAME_TYPES:
        return all(type is instruction.type for type in types)
    if instruction.op in ops.INTEGER_COMPARISONS or instruction.op in ops.FLOAT_COMPARISONS:
        return len(types) == 2 and types[0] is types[1]
    if instruction.op == "Select":
        return types[1:] == [instruction.type] * 2
    if callee := instruction.callee:
        return types[1:] == [argument.type for argument in callee.arguments]
    return True
