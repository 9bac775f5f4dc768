"""Editing functions: replacing instructions, and splitting, copying and inlining blocks."""

from collections.abc import Callable, Iterable, Sequence

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.types import VOID
from chipstar.spirv.ir.values import NOTHING, Block, Function, Instruction, Module, Value

# Returns the instruction's replacement (NOTHING if it has no result), or None to keep it.
Rule = Callable[[Builder, Instruction], Value | None]


def rewrite(function: Function, rule: Rule) -> None:
    """Applies `rule` to each instruction, after those that it uses. It may add control flow."""
    replaced: dict[Value, Value] = {}
    is_current = replaced.keys().isdisjoint
    for block in function.blocks():
        old, block.instructions = block.instructions, []
        builder = Builder(function, block)
        for instruction in old:
            if replaced and not is_current(instruction.args):
                instruction.args = [replaced.get(arg, arg) for arg in instruction.args]
            builder.line = instruction.line
            result = rule(builder, instruction)
            if result is None:
                builder.block.instructions.append(instruction)
            elif result is not instruction:
                replaced[instruction] = result
        if builder.block is not block:
            for successor in builder.block.successors:
                rename_predecessor(successor, block, builder.block)
    substitute(function, replaced)


def rewrite_module(module: Module, rule: Rule) -> None:
    for function in module.functions():
        rewrite(function, rule)


def resolve(replaced: dict[Value, Value], value: Value) -> Value:
    """The end of a chain of replacements. The chain is shortened for the next time."""
    end = value
    while end in replaced:
        end = replaced[end]
    while value is not end:
        replaced[value], value = end, replaced[value]
    return end


def substitute(function: Function, replaced: dict[Value, Value]) -> None:
    """Replaces every use of each key, and drops the keys that are instructions."""
    if not replaced:
        return
    keys = set(replaced)
    for block in function.blocks():
        if not keys.isdisjoint(block.instructions):
            block.instructions = [i for i in block.instructions if i not in keys]
        for instruction in block.instructions:
            if not keys.isdisjoint(instruction.args):
                instruction.args = [resolve(replaced, arg) for arg in instruction.args]


def rename_predecessor(block: Block, old: Block, new: Block) -> None:
    for phi in block.phis:
        phi.blocks = [new if source is old else source for source in phi.blocks]


def retarget(block: Block, old: Block, new: Block) -> None:
    block.terminator.blocks = [new if b is old else b for b in block.terminator.blocks]


def split_block(block: Block, index: int) -> Block:
    """Moves the instructions from `index` on to a new block, which `block` then jumps to."""
    tail = Block(block.name)
    tail.instructions = block.instructions[index:]
    block.instructions[index:] = [Instruction("Branch", VOID, blocks=[tail])]
    for successor in tail.successors:
        rename_predecessor(successor, block, tail)
    return tail


def split_before(function: Function, wanted: Callable[[Instruction], bool]) -> list[Block]:
    """Makes each wanted instruction the first of a new block, and returns those blocks."""
    found = []
    for block in function.blocks():
        places = [n for n, instruction in enumerate(block.instructions) if wanted(instruction)]
        found += [split_block(block, index) for index in reversed(places)][::-1]
    return found


def copy_trip(b: Builder, loop: Block, values: dict[Value, Value]) -> dict[Value, Value]:
    """Appends the body of a loop of one block. `values` has its phis, and gets the copies.

    Gives the phis' values for the next trip.
    """
    phis = loop.phis
    for i in loop.instructions[len(phis) : -1]:
        values[i] = b.append(i.copy([values.get(arg, arg) for arg in i.args]))
    return {phi: values.get(again := phi.incoming(loop), again) for phi in phis}


def merge_edges(sources: Sequence[Block], target: Block) -> Block:
    """Leads the edges from `sources` to `target` through one new block."""
    middle = Block(target.name)
    for phi in target.phis:
        moved = [phi.incoming(source) for source in sources]
        value = moved[0]
        if len(sources) > 1:
            value = Instruction("Phi", phi.type, moved, blocks=sources, name=phi.name)
            middle.instructions.append(value)
        keep_incoming(phi, lambda source: source not in sources)
        phi.add_incoming(value, middle)
    middle.instructions.append(Instruction("Branch", VOID, blocks=[target]))
    for source in sources:
        retarget(source, target, middle)
    return middle


def keep_incoming(phi: Instruction, wanted: Callable[[Block], bool]) -> None:
    kept = [(value, b) for value, b in zip(phi.args, phi.blocks, strict=True) if wanted(b)]
    phi.args, phi.blocks = [value for value, _ in kept], [b for _, b in kept]


def copy_blocks(blocks: Iterable[Block], values: dict[Value, Value]) -> dict[Block, Block]:
    """Copies blocks, replacing the keys of `values` and adding each copied instruction to it.

    Phis lose the edges from other blocks; branches to other blocks stay as they are.
    """
    copies = {block: Block(block.name) for block in blocks}
    for block, copy in copies.items():
        copy.unroll = block.unroll
        copy.instructions = [instruction.copy() for instruction in block.instructions]
        values.update(zip(block.instructions, copy.instructions, strict=True))
    for copy in copies.values():
        for instruction in copy.instructions:
            if instruction.op == "Phi":
                keep_incoming(instruction, copies.__contains__)
            instruction.args = [*map(values.get, instruction.args, instruction.args)]
            if instruction.blocks:
                instruction.blocks = [copies.get(block, block) for block in instruction.blocks]
    return copies


def copy_function(function: Function) -> Function:
    """A copy that shares the original's Argument objects."""
    copy = Function(function.name, function.type, function.arguments)
    copy.entry = copy_blocks(function.blocks(), {})[function.entry]
    return copy


def take_variables(source: Block, function: Function) -> None:
    """Moves the private variables that `source` declares to the entry of `function`."""
    variables = [i for i in source.instructions if i.op == "Variable"]
    source.instructions = [i for i in source.instructions if i.op != "Variable"]
    function.entry.instructions[:0] = variables


def inline(builder: Builder, callee: Function, args: Sequence[Value]) -> Value:
    """Emits a copy of `callee`'s body, and returns its result."""
    copies = copy_blocks(callee.blocks(), dict(zip(callee.arguments, args, strict=True)))
    take_variables(copies[callee.entry], builder.function)
    builder.jump(copies[callee.entry])
    builder.block = Block(builder.block.name)
    results = {}
    for copy in copies.values():
        for instruction in copy.instructions if builder.line else ():
            instruction.line = instruction.line or builder.line
        if copy.terminator.op in ("Return", "ReturnValue"):
            results[copy] = (*copy.terminator.args, NOTHING)[0]
            copy.instructions[-1] = Instruction("Branch", VOID, blocks=[builder.block])
    return NOTHING if callee.type is VOID else builder.phi(callee.type, results)
