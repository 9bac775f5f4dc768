"""Lockstep and reconvergence on NVIDIA GPUs, whose lanes may stay apart after a branch.

In divergent code, the lanes that are "active" at a warp operation without a mask are whichever
the hardware has together, and volatile accesses are not in lockstep. So there every lane that
reaches a cut goes to one dispatcher, where the warp agrees on the earliest cut and on the mask
of the lanes that go on. It is the thread loops' scheduler, with each lane's state in a register.
"""

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import retarget
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.ssa import demote
from chipstar.spirv.ir.types import I32, VOID
from chipstar.spirv.ir.values import Block, Function, Instruction, Value, constant
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.cuts import Cut, Cuts
from chipstar.spirv.threads.regions import FINISHED, state_at

_MINIMUM = next(n for n, (op, _, _) in enumerate(warps.REDUCTIONS) if op == "ocl.u_min")


def _needs_mask(cut: Cut) -> bool:
    if cut.operation:
        return cut.op in ops.WARP_OPERATIONS and warps.named_lanes(cut.operation) is None
    return cut.lockstep


def _turn(cut: Cut) -> int:
    """Barriers come last of all: the hardware holds them until the other lanes have returned."""
    return state_at(cut) + (FINISHED if cut.scheduled and cut.op in ops.BARRIERS else 0)


def _dispatch(cuts: Cuts) -> Value:
    """Leads lanes that may be apart through the dispatcher. Returns the variable with its mask."""
    kernel, incoming = cuts.thread, cfg.predecessors(cuts.thread)
    routed: dict[Cut, None] = {}
    for cut in (cut for cut in cuts.ordered if cut.scheduled):
        # Straight after another cut, the lanes are still the same.
        if incoming[cut.block][0] not in cuts.at or cut.op in ops.BARRIERS:
            routed[cut] = None
        for block in region_blocks(cut.block, cuts.at):
            exits = (cuts.at[s] for s in block.successors if s in cuts.at)
            routed |= {exit: None for exit in exits if not exit.scheduled}
    live = cfg.live_in(kernel)
    crossing = {value: None for cut in routed for value in live[cut.block]}
    demote(kernel, [value for value in crossing if value not in kernel.entry.instructions])

    # NVIDIA's assembler takes a constant full mask as proof that the lanes arrive together, and
    # then leaves out the wait. So the dispatcher's mask is a vote, taken before any branch.
    warp = Instruction("chip.ballot", I32, [warps.ALL_LANES, constant(I32, 1)], name="warp")
    kernel.entry.instructions.insert(-1, warp)
    dispatcher = Block("dispatch")
    b = Builder(kernel, dispatcher)
    wish = b.phi(I32, {incoming[c.block][0]: constant(I32, _turn(c)) for c in routed}, "cut")
    # Hidden from the compiler, which would otherwise copy the dispatcher for each constant.
    state = b.emit("ptx! mov.u32 %0, %1;", I32, wish)
    wish.add_incoming(state, dispatcher)
    goes = b.equal(state, b.emit("chip.reduce", I32, warp, state, _MINIMUM))
    lanes = b.cell(b.emit("chip.ballot", I32, warp, b.resize(goes, I32)), "lanes")
    b.leave_if(b.negate(goes), dispatcher)
    last, *others = routed
    b.switch(state, last.block, {_turn(cut): cut.block for cut in others})
    for cut in routed:
        retarget(incoming[cut.block][0], cut.block, dispatcher)
    return lanes.address


def name_active_lanes(kernel: Function) -> None:
    """Gives every warp operation a mask. The kernel must have no polling loops."""
    cuts = Cuts(kernel, returns_unseen=True)
    wanted = list(filter(_needs_mask, cuts.ordered))
    mask = _dispatch(cuts) if any(cut.scheduled for cut in wanted) else None
    for cut in wanted:
        rest, cut.block.instructions = cut.block.instructions, []
        b = Builder(kernel, cut.block)
        lanes = b.load(I32, mask) if mask and cut.scheduled else warps.ALL_LANES
        if cut.operation is None:
            b.emit("chip.sync_warp", VOID, lanes)
        elif cut.op == "chip.active_lanes":
            cut.operation.op, cut.operation.args = "chip.ballot", [lanes, constant(I32, 1)]
        else:
            cut.operation.args[0] = lanes
        cut.block.instructions += rest
    clean(kernel)
