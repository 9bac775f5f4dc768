"""Values that a warp's lanes pass through memory without saying so.

Problem: a GPU's lanes run in step, and AMD's long had no `__syncwarp`. So HIP programs store to
shared or global memory and read another lane's word, with at most a fence in between.

Rewrite: make the lanes meet between any two accesses, one of them a write, unless they are proved
apart. A proof may rest on premises, such as two arguments lying in different allocations; a launch
that fails one gets a program that does without it. Where that is possible, the lanes meet outside
branches, and spare the scheduler.

Limits: the two sides of a branch run one after the other, in the compiler's order, as on a GPU.
CUDA promises no lockstep, so on NVIDIA its kernels are left to the hardware, as under nvcc.
A kernel that is annotated `chip.no_lockstep`, as those of BLAS are, is left alone on any device.
"""

from collections.abc import Iterator

from chipstar.spirv.analyses.aliases import Aliases, Effects
from chipstar.spirv.analyses.evolution import Evolution
from chipstar.spirv.analyses.hazards import Access, Hazards, Need, accesses_of, may_share_memory
from chipstar.spirv.analyses.steadiness import Steadiness
from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import merge_edges, rewrite
from chipstar.spirv.ir.types import I32, VOID
from chipstar.spirv.ir.values import Block, Function, Instruction, Value, constant, constant_bits
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.cuts import volatile_cuts
from chipstar.spirv.threads.gangs import has_gangs
from chipstar.spirv.threads.predication import move_lockstep_out_of_branches

# With more earlier accesses to the same memory than this, the lanes meet without further ado.
_MAX_RIVALS = 256


def _members(bits: int) -> Iterator[int]:
    """The highest first."""
    while bits:
        yield (highest := bits.bit_length() - 1)
        bits ^= 1 << highest


class _Placement:
    """Goes through the blocks in the order in which the scheduler runs them.

    Accesses are numbered in that order, and a set of them is the bits of an integer. One is
    pending where it may have come before, with no barrier since. A place where only some lanes meet
    settles just the accesses that are numbered below it, for the code that it dominates.
    """

    def __init__(
        self,
        flow: cfg.Flow,
        accesses: list[Access],
        hazards: Hazards,
        divergent: set[Block],
        cuts: set[Instruction],
    ) -> None:
        self.flow, self.accesses, self.hazards = flow, accesses, hazards
        self.divergent, self.cuts = divergent, cuts
        # The lanes must meet before these instructions, and at the end of these loops.
        self.places: set[Instruction] = set()
        self.loops: list[Block] = []
        self._numbers = {access.instruction: n for n, access in enumerate(accesses)}
        self._rivals: dict[Effects, int] = {}
        # The accesses with each kind of effects.
        self._groups: dict[Effects, list[int]] = {}
        for number, access in enumerate(accesses):
            self._groups.setdefault(access.effects, []).append(number)
        # At each block's end: what is pending, how many accesses are settled and how many seen.
        self._pending: dict[Block, int] = {}
        self._settled: dict[Block, int] = {}
        self._seen: dict[Block, int] = {}
        # The loops whose start has come before, with no meeting since; and the same for accesses.
        self._open: dict[Block, frozenset[Block]] = {}
        self._exposed: dict[Block, list[Access]] = {header: [] for header in flow.nest.loops}
        self._count = 0

    def place(self, blocks: list[Block]) -> None:
        loops: list[Block] = []
        for previous, block in zip([None, *blocks], [*blocks, None], strict=True):
            around = self.flow.loops_around[block] if block else []
            while loops and loops[-1] not in around:
                self._close(loops.pop())
            if block:
                loops = around[:]
                self._enter(block, previous)
                self._visit(block)

    def _enter(self, block: Block, previous: Block | None) -> None:
        flow = self.flow
        sources = [source for source in flow.incoming[block] if source in self._pending]
        # Lanes that leave a loop may have been round it; and so may those that are still in it.
        left = {
            h for s in sources for h in flow.loops_around[s] if h not in flow.loops_around[block]
        }
        for header in left:
            if header in self.divergent or any(header in self._open[s] for s in sources):
                sources += [latch for latch in flow.latches(header) if latch in self._pending]
        if previous in self.divergent and block in self.divergent and previous:
            sources.append(previous)
        self._pending[block] = 0
        for source in sources:
            self._pending[block] |= self._pending[source]
        opened = frozenset([block]).union(*(self._open[source] for source in sources))
        self._open[block] = opened.intersection(flow.loops_around[block])
        self._settled[block] = (
            self._settled[next(self._meeting_places(block), block)] if sources else 0
        )

    def _meeting_places(self, block: Block) -> Iterator[Block]:
        """The blocks before this one that its lanes pass with all lanes that are still to come."""
        around = self.flow.loops_around
        for above in self.flow.dominators(self.flow.parents[block]):
            if above is not block and around[above] == around[block][: len(around[above])]:
                yield above

    def _visit(self, block: Block) -> None:
        for instruction in block.instructions:
            if instruction in self.cuts:
                self._meet(block, everyone=instruction.op in ops.BARRIERS)
            if instruction in self._numbers:
                self._order(self.accesses[self._count])
                self._pending[block] |= 1 << self._count
                self._count += 1
        self._seen[block] = self._count

    def _meet(self, block: Block, everyone: bool = False) -> None:
        self._settled[block] = self._count
        self._open[block] = frozenset()
        if everyone or block not in self.divergent:
            self._pending[block] = 0

    def _unsettled(self, block: Block) -> int:
        return self._pending[block] >> self._settled[block] << self._settled[block]

    def _rivals_of(self, access: Access) -> int:
        """The accesses that may touch its memory, where either writes."""
        if access.effects not in self._rivals:
            self._rivals[access.effects] = sum(
                1 << number
                for effects, numbers in self._groups.items()
                if may_share_memory(access.effects, effects)
                for number in numbers
            )
        return self._rivals[access.effects]

    def _latest_hazard(
        self, earlier: int, access: Access, carrier: Block | None, needs: list[Need]
    ) -> int | None:
        compared = self.hazards.comparisons
        for number in _members(earlier & self._rivals_of(access)):
            found = self.hazards.needs(self.accesses[number], access, carrier)
            if found is None or self.hazards.comparisons - compared > _MAX_RIVALS:
                return number
            needs += found
        return None

    def _order(self, access: Access) -> None:
        block = access.block
        while True:
            needs: list[Need] = []
            hazard = self._latest_hazard(self._unsettled(block), access, None, needs)
            if hazard is None:
                break
            self._separate(hazard, access)
        self.hazards.rely_on(needs)
        for header in self._open[block]:
            self._exposed[header].append(access)

    def _separate(self, hazard: int, access: Access) -> None:
        """As late as will do, but outside as many loops and branches as possible."""
        home, candidates = access.block, [access.block]
        for above in self._meeting_places(home):
            if self._seen[above] <= hazard:
                break
            candidates.append(above)
        best = min(candidates, key=lambda b: (self.flow.nest.depth[b], b in self.divergent))
        if best is home:
            self.places.add(access.instruction)
            self._meet(home)
            return
        self.places.add(best.terminator)
        for block in self.flow.dominators(home):
            self._settled[block] = max(self._settled[block], self._seen[best])
            if block is best:
                break

    def _close(self, header: Block) -> None:
        """Compares each iteration of a loop with the later ones."""
        body, needs = self.flow.nest.loops[header], list[Need]()
        latches = [latch for latch in self.flow.latches(header) if latch in self._pending]
        earlier = 0
        for latch in latches:
            earlier |= self._unsettled(latch)
        earlier = sum(1 << n for n in _members(earlier) if self.accesses[n].block in body)
        for access in self._exposed[header]:
            if self._latest_hazard(earlier, access, header, needs) is not None:
                self.loops.append(header)
                return
        self.hazards.rely_on(needs)


def _is_meeting(instruction: Instruction, on_subgroups: bool) -> bool:
    """Of all lanes that run it. NVIDIA's hardware waits only for those that a mask names.

    A subgroup's shuffles and votes order no memory, and may take in only part of a warp.
    """
    if on_subgroups and instruction.op in ops.WARP_OPERATIONS - {"chip.sync_warp"}:
        return False
    if instruction.op in ops.WARP_OPERATIONS:
        named = warps.named_lanes(instruction)
        is_whole = named is None or named is constant(named.type, -1)
        return is_whole and not instruction.flags >= ops.MEETS_ELSEWHERE
    return instruction.op in ops.BARRIERS


def _find_places(compilation: Compilation) -> _Placement:
    kernel, premises = compilation.module.kernel, compilation.premises
    flow, doomed = cfg.Flow(kernel), doomed_blocks(kernel)
    blocks = [block for block in flow.nest.order if block not in doomed]
    aliases, uniformity = Aliases(compilation.module.functions()), Uniformity(kernel, doomed)
    accesses = accesses_of(kernel, flow, blocks, aliases)
    wanted: list[Value] = [access.address for access in accesses if access.address]
    wanted += [block.terminator.args[0] for block in flow.incoming if block.terminator.args]
    steadiness = Steadiness(kernel, aliases, premises)
    evolution = Evolution(flow, wanted, compilation, uniformity.varying, steadiness.holds)
    hazards = Hazards(flow, evolution, premises)
    on_subgroups = compilation.variant.work_items and compilation.target.has_subgroups
    cuts = volatile_cuts(kernel, doomed)
    cuts.update(i for i in kernel.instructions() if _is_meeting(i, on_subgroups))
    placement = _Placement(flow, accesses, hazards, uniformity.divergent, cuts)
    placement.place(blocks)
    hazards.state_premises()
    return placement


def _insert(kernel: Function, placement: _Placement) -> None:
    places = set(placement.places)
    written = {memory for access in placement.accesses for memory in access.effects.written}
    for header in placement.loops:
        latches = cfg.predecessors(kernel)[header]
        body = placement.flow.nest.loops[header]
        places.add(merge_edges([b for b in latches if b in body], header).terminator)

    def meet_before(b: Builder, instruction: Instruction) -> None:
        if instruction in places:
            b.emit(ops.LOCKSTEP, VOID)
        # A driver may move accesses through a restrict pointer past the meeting.
        is_pointer = instruction.op == "chip.pointer_parameter"
        if is_pointer and constant_bits(instruction.args[0]) in written:
            instruction.args[1] = constant(I32, 0)

    rewrite(kernel, meet_before)


def run(compilation: Compilation) -> None:
    module, variant = compilation.module, compilation.variant
    on_ptx = variant.work_items and compilation.target.warps == "ptx"
    if not module.needs_lockstep or (module.is_cuda and on_ptx):
        return
    placement = _find_places(compilation)
    if not (placement.places or placement.loops):
        return
    _insert(module.kernel, placement)
    if has_gangs(compilation):
        return
    flow = placement.flow
    is_costly = placement.loops or any(flow.nest.depth[flow.home[i]] for i in placement.places)
    if not variant.block and (is_costly or not variant.flat):
        compilation.wants_block = True  # with which more can be proved
    move_lockstep_out_of_branches(module.kernel)
    if variant.work_items:  # as in a loop that strides over the grid, and that ends the kernel
        move_lockstep_out_of_branches(module.kernel, returns_unseen=True)
