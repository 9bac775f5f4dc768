"""One work-item per thread, with the device's own barriers and warps."""

from math import prod

from chipstar.spirv.analyses.polling import polling_loops, polling_within_ptx
from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import I32, VOID
from chipstar.spirv.ir.values import (
    Function,
    Instruction,
    SharedVariable,
    Value,
    constant,
    constant_bits,
)
from chipstar.spirv.prologue import hoist_context
from chipstar.spirv.target import Dim3, Target
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.cuts import ending_blocks
from chipstar.spirv.threads.hardware import FIRST_INDEPENDENT_LANES_ARCHITECTURE, Ptx, Subgroups
from chipstar.spirv.threads.reconvergence import name_active_lanes
from chipstar.spirv.writers.binary import FULL_ORDERING, WORKGROUP_SCOPE

_OF_WARPS = ops.WARP_OPERATIONS | {ops.LOCKSTEP}
_APART = frozenset({"apart"})


def uses_warps(kernel: Function) -> bool:
    return any(i.op in _OF_WARPS for i in kernel.instructions())


def _waits_in_warps(kernel: Function) -> bool:
    """Whether lanes may wait for others that are elsewhere, which OpenCL does not let them."""
    return any(i.flags >= ops.MEETS_ELSEWHERE for i in kernel.instructions()) or bool(
        polling_loops(kernel, cfg.loop_nest(kernel))
    )


def is_safe(kernel: Function, target: Target, hardware: Subgroups | None = None) -> bool:
    """Whether the device itself gives this kernel a GPU's answers."""
    used = {instruction.op for instruction in kernel.instructions()}
    is_volatile = any("volatile" in i.flags for i in kernel.instructions())
    # Before Volta, a lane that spins can starve the one of its warp that it waits for.
    if 0 < target.ptx_architecture < FIRST_INDEPENDENT_LANES_ARCHITECTURE and _waits_in_warps(
        kernel
    ):
        return False
    if isinstance(hardware, Ptx) or (
        target.warps == "ptx" and not (used & _OF_WARPS or is_volatile)
    ):
        return True
    has_warps = hardware is not None and hardware.holds_warps
    # OpenCL promises no lockstep and no progress, and a barrier needs every work-item.
    if (used & ops.WARP_OPERATIONS and not has_warps) or is_volatile or _waits_in_warps(kernel):
        return False
    barriers = ops.BARRIERS if has_warps else ops.BARRIERS | {ops.LOCKSTEP}
    return not used & barriers or not any(
        instruction.op in barriers
        for block in Uniformity(kernel).divergent
        for instruction in block.instructions
    )


def lower_where_together(kernel: Function, subgroups: Subgroups) -> bool:
    """Before the portable mapping: gives subgroups the operations that they can do without it.

    Those are where no lane is held elsewhere. Tells whether there were any.
    """
    if _waits_in_warps(kernel):
        return False
    divergent = Uniformity(kernel, doomed_blocks(kernel) | ending_blocks(kernel)).divergent
    served = {
        i
        for block in kernel.blocks()
        for i in block.instructions
        if i.op in _OF_WARPS and block not in divergent and subgroups.serves(i)
    }

    def rule(b: Builder, i: Instruction) -> Value | None:
        if i not in served:
            return None
        return subgroups.lower(b, i, b.emit("chip.thread_rank", I32), together=True)

    rewrite(kernel, rule)
    hoist_context(kernel)
    clean(kernel)
    return bool(served)


class _Lowering:
    def __init__(
        self,
        compilation: Compilation,
        block: Dim3,
        group: Dim3,
        hardware: Subgroups | None,
    ) -> None:
        kernel, target = compilation.module.kernel, compilation.target
        self.block, self.ptx = block, target.ptx_architecture if target.warps == "ptx" else 0
        self.hardware, self.flattened = hardware, group != block
        on_ptx = isinstance(hardware, Ptx) and uses_warps(kernel)
        self.divergent = Uniformity(kernel, doomed_blocks(kernel)).divergent if on_ptx else set()
        self.home = cfg.home_blocks(kernel)
        self.counter = SharedVariable("barrier_count", 4, 4)

    def position(self, b: Builder, axis: int) -> Value:
        if self.flattened:
            return warps.position(b, self.rank(b), self.block, axis)
        index = b.builtin("LocalInvocationId", axis)
        # The mask tells NVIDIA's compiler how small the index is. Others lose its stride.
        return b.and_(index, (1 << (self.block[axis] - 1).bit_length()) - 1) if self.ptx else index

    def rank(self, b: Builder) -> Value:
        if self.flattened:
            return b.builtin("LocalInvocationId", 0)
        x, y, z = (self.position(b, axis) for axis in range(3))
        return b.add(b.mul(b.add(b.mul(z, self.block[1]), y), self.block[0]), x)

    def barrier(self, b: Builder, is_apart: bool = False) -> Value:
        if is_apart:
            return b.emit("ptx! barrier.sync 0;", VOID)
        return b.emit("ControlBarrier", VOID, WORKGROUP_SCOPE, WORKGROUP_SCOPE, FULL_ORDERING)

    def count(self, b: Builder, predicate: Value) -> Value:
        if self.ptx:
            # Unlike `bar`, `barrier` allows a warp's lanes to arrive apart, at copies of it.
            name = "barrier" if self.ptx >= FIRST_INDEPENDENT_LANES_ARCHITECTURE else "bar"
            text = f"{{ .reg .pred p; setp.ne.u32 p, %1, 0; {name}.red.popc.u32 %0, 0, p; }}"
            return b.emit(f"ptx! {text}", I32, predicate)
        b.store(self.counter, constant(I32, 0))
        self.barrier(b)
        b.emit("AtomicIAdd", I32, self.counter, b.resize(b.unequal(predicate, 0), I32))
        self.barrier(b)
        total = b.load(I32, self.counter)
        self.barrier(b)
        return total

    def rule(self, b: Builder, instruction: Instruction) -> Value | None:
        op = instruction.op
        axis = (constant_bits(instruction.args[0]) or 0) if instruction.args else 0
        match op:
            case "chip.thread_idx":
                return self.position(b, axis)
            case "chip.thread_rank":
                return self.rank(b)
            case "chip.block_dim":
                return constant(I32, self.block[axis])
            case "chip.block_idx":
                return b.builtin("WorkgroupId", axis)
            case "chip.grid_dim":
                return b.builtin("NumWorkgroups", axis)
            case "chip.barrier":
                return self.barrier(b, instruction.flags >= _APART)
            case "chip.barrier_count":
                return self.count(b, instruction.args[0])
        if op not in _OF_WARPS:
            return None
        if self.hardware is None:
            # For lockstep, where all threads are together.
            return self.barrier(b, instruction.flags >= _APART)
        together = self.home[instruction] not in self.divergent
        return self.hardware.lower(b, instruction, self.rank(b), together)


def _mark_late_barriers(kernel: Function, is_emulated: bool) -> None:
    """Those at which a warp's lanes may arrive apart.

    Lanes leave a spin lock one by one. Before an ordinary barrier, NVIDIA's assembler may take what
    they read under the lock to be the same in all of them. After the other kind, it guards each
    vote and shuffle, and can run out of predicates.
    """
    polling = [*polling_loops(kernel, cfg.loop_nest(kernel)), *polling_within_ptx(kernel)]
    for block in graphs.reachable([kernel.entry] if is_emulated else polling, cfg.successors):
        for instruction in block.instructions:
            if instruction.op in ("chip.barrier", ops.LOCKSTEP):
                instruction.flags |= _APART


def lower(
    compilation: Compilation,
    block: Dim3,
    items: int,
    hardware: Subgroups | None = None,
    is_emulated: bool = False,
) -> None:
    """For a work-group of so many work-items. If that is not the block's size, it is emulated."""
    module, kernel, target = compilation.module, compilation.module.kernel, compilation.target
    independent = target.ptx_architecture >= FIRST_INDEPENDENT_LANES_ARCHITECTURE
    if independent and target.program_format == "source":
        _mark_late_barriers(kernel, is_emulated)
    # CUDA promises no reconvergence, and its operations meet across branches only by the hardware.
    if independent and isinstance(hardware, Ptx) and not module.is_cuda:
        name_active_lanes(kernel, block)
    # Subgroups follow ranks for certain only in a one-dimensional work-group.
    keeps_shape = items == prod(block) and target.fits_axes(block) and not compilation.subgroup_size
    module.work_group = group = block if keeps_shape else (items, 1, 1)
    lowering = _Lowering(compilation, block, group, hardware)
    rewrite(kernel, lowering.rule)
    clean(kernel)
    if lowering.counter in module.shared_variables():
        compilation.added_shared_bytes += lowering.counter.size
    if target.requires_subgroup_size:
        module.subgroup_size = compilation.subgroup_size
