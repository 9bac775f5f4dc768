"""The built kernel's arguments.

Problem: until here, pointers and runtime buffers are stand-in operations.

Rewrite: each one that is still used becomes an argument, and a slot of the launch plan. Of the
argument block, thread loops take only the pieces that they read, if those are few: PoCL allocates
a copy of each argument, and one of more than 16 bytes costs as much as several small ones.

A driver may move accesses through a restrict pointer across a fence. So one that is written loses
that promise if a warp's lanes have been made to meet since the parameters pass looked.

NVIDIA's driver spends 2 µs of a launch on its first pointer, and more on each further one. So where
memory stays put, a kernel takes plain addresses. Only a pointer can be restrict: such a one is
passed as null, and its address added to that.

Limits: none.
"""

from chipstar.spirv.analyses.origins import Origins, space_of
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import remove_dead_code
from chipstar.spirv.ir.edit import rewrite, substitute
from chipstar.spirv.ir.types import I64, PTR, align_up, integer, vector
from chipstar.spirv.ir.values import Argument, Block, Function, Instruction, Value, constant_bits
from chipstar.spirv.passes.parameters import BLOCK_ALIGNMENT
from chipstar.spirv.plan import CONSTANT_WORD, Service, Slot

_PIECE = vector(I64, 2)
_MAX_PIECES = 2
_WARP_MEETINGS = ("MemoryBarrier", "ptx! bar.warp")


def _bind(stand_in: Instruction) -> tuple[Slot, Argument]:
    first, second, *_ = [constant_bits(arg) or 0 for arg in stand_in.args] + [0, 0]
    kind = stand_in.op.removeprefix("chip.")
    argument = Argument(PTR, kind, space_of(stand_in))
    match kind:
        case "pointer_parameter":
            argument.name, argument.no_alias = stand_in.name, bool(second)
            return Slot("pointer", first), argument
        case "argument_block" if second:
            return Slot("spill", 0, first), argument
        case "argument_block":
            argument.by_value, argument.alignment = first, BLOCK_ALIGNMENT
            return Slot("value", 0, first), argument
        case "constant":
            argument.by_value, argument.alignment = align_up(second, CONSTANT_WORD), CONSTANT_WORD
            return Slot("constant", first, second), argument
        case "service":
            argument.name = Service(first).name.lower()
            return Slot("service", first), argument
        case "scratch":
            return Slot("scratch", 0, first), argument
        case "frames":
            return Slot("frames", second, first), argument
        case "dynamic_shared":
            return Slot("shared"), argument
    return Slot("data"), argument


def _reads(kernel: Function) -> dict[Instruction, int] | None:
    """The offset of each load from the argument block, unless it is used in any other way."""
    users, reads = cfg.users(kernel), {}
    blocks = [i for i in kernel.instructions() if i.op == "chip.argument_block"]
    pending: list[tuple[Value, int]] = [(block, 0) for block in blocks]
    for address, offset in pending:
        for user in users.get(address, ()):
            if user.op == "Offset" and (step := constant_bits(user.args[1])) is not None:
                pending.append((user, offset + step))
            elif user.op == "Load" and not user.type.is_composite and not offset % user.type.size:
                reads[user] = offset
            else:
                return None
    return reads


def _bind_pieces(kernel: Function, block_bytes: int) -> dict[Slot, Argument]:
    reads, starts = _reads(kernel) or {}, [-_PIECE.size]
    for offset in sorted(reads.values()):
        if offset >= starts[-1] + _PIECE.size:
            starts.append(min(offset & -I64.size, block_bytes - _PIECE.size))
    if len(starts) - 1 > _MAX_PIECES or not all(0 <= at < block_bytes for at in reads.values()):
        return {}
    pieces = {Slot("value", at, _PIECE.size): Argument(_PIECE, "arguments") for at in starts[1:]}

    def read(b: Builder, load: Instruction) -> Value | None:
        if load not in reads:
            return None
        slot = next(slot for slot in pieces if reads[load] < slot.offset + slot.size)
        word, skipped = divmod(reads[load] - slot.offset, I64.size)
        bits = b.shr(b.extract(pieces[slot], word), 8 * skipped)
        return b.reinterpret(b.resize(bits, integer(8 * load.type.size)), load.type)

    rewrite(kernel, read)
    remove_dead_code(kernel)
    return pieces


def _add_to_null(kernel: Function, bound: dict[Slot, Argument]) -> dict[Slot, Argument]:
    """The arguments, with two for each that is restrict."""
    b, passed = Builder(kernel, Block()), {}
    replaced: dict[Value, Value] = {}
    for slot, argument in bound.items():
        if not argument.no_alias:
            passed[slot] = argument
            continue
        null = passed[Slot("null", slot.offset)] = Argument(PTR, argument.name, argument.space)
        address = passed[slot] = Argument(I64, "address")
        null.no_alias, replaced[argument] = True, b.offset(null, address)
    kernel.entry.instructions[:0] = b.block.instructions
    substitute(kernel, replaced)
    return passed


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    bound: dict[Slot, Argument] = {}
    if compilation.target.thread_mapping == "loops" and not compilation.arguments_spilled:
        bound = _bind_pieces(kernel, compilation.argument_bytes)
    replaced: dict[Value, Value] = {}
    for instruction in kernel.instructions():
        if instruction.op in ops.HIDDEN_ARGUMENTS:
            replaced[instruction] = bound.setdefault(*_bind(instruction))
    substitute(kernel, replaced)
    if any(i.op.startswith(_WARP_MEETINGS) for i in kernel.instructions()):
        origins = Origins(compilation.module.functions())
        for argument in filter(origins.may_be_written, bound.values()):
            argument.no_alias = False
    if compilation.target.takes_plain_addresses:
        bound = _add_to_null(kernel, bound)
    compilation.slots = tuple(bound)
    kernel.arguments += bound.values()
