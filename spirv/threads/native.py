"""One work-item per thread, with the device's own barriers and 32-wide warps."""

from math import prod

from chipstar.spirv.analyses.polling import polling_loops
from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import I32, I64, VOID, vector
from chipstar.spirv.ir.values import (
    NOTHING,
    Function,
    Instruction,
    SharedVariable,
    Value,
    constant,
    constant_bits,
)
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.target import WARP_SIZE, Dim3, Target
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.reconvergence import name_active_lanes
from chipstar.spirv.writers.binary import FULL_ORDERING

_WORKGROUP, _SUBGROUP = 2, 3
_FIRST_INDEPENDENT_LANES_ARCHITECTURE = _FIRST_MATCH_ARCHITECTURE = 70
_FIRST_REDUCE_ARCHITECTURE = 80
# NVIDIA's limit in z. HIP's blocks may be deeper.
_DEEPEST_WORK_GROUP = 64


def uses_warps(kernel: Function) -> bool:
    return any(i.op in ops.WARP_OPERATIONS or ops.is_block_fence(i) for i in kernel.instructions())


def is_safe(kernel: Function, target: Target) -> bool:
    """Whether the device itself gives this kernel a GPU's answers."""
    if target.warps == "ptx":
        return True
    used = {instruction.op for instruction in kernel.instructions()}
    if target.warps == "none" and uses_warps(kernel):
        return False
    # OpenCL promises no lockstep and no progress, and a barrier needs every work-item.
    if any("volatile" in i.flags for i in kernel.instructions()):
        return False
    if polling_loops(kernel, cfg.loop_nest(kernel)):
        return False
    return not used & ops.BARRIERS or not any(
        instruction.op in ops.BARRIERS
        for block in Uniformity(kernel).divergent
        for instruction in block.instructions
    )


class _Subgroups:
    """Warp operations on subgroups of a required size of 32."""

    def active(self, b: Builder) -> Value:
        return self.ballot(b, warps.ALL_LANES, constant(I32, 1))

    def ballot(self, b: Builder, lanes: Value, predicate: Value) -> Value:
        votes = b.emit("GroupNonUniformBallot", vector(I32, 4), _SUBGROUP, b.unequal(predicate, 0))
        return b.and_(b.extract(votes, 0), lanes)

    def read(self, b: Builder, lanes: Value, value: Value, lane: Value) -> Value:
        return b.emit("GroupNonUniformShuffle", value.type, _SUBGROUP, value, lane)

    def sync(self, b: Builder, lanes: Value) -> Value:
        return b.emit("MemoryBarrier", VOID, _WORKGROUP, FULL_ORDERING)

    def shuffle(self, b: Builder, lanes: Value, shuffle: Instruction, rank: Value) -> Value:
        source, valid = warps.shuffle_source(b, shuffle, rank)
        lane = b.and_(b.select(valid, source, rank), warps.LANE_MASK)
        value = self.read(b, lanes, shuffle.args[1], lane)
        return b.select(b.bit(self.active(b), lane), value, 0)

    def combine(self, b: Builder, lanes: Value, operation: Instruction) -> Value:
        present = self.ballot(b, lanes, constant(I32, 1))
        return warps.combine_lanes(
            b, operation, present, lambda lane: self.read(b, lanes, operation.args[1], lane)
        )


class _Ptx(_Subgroups):
    def __init__(self, architecture: int) -> None:
        self.architecture = architecture

    def active(self, b: Builder) -> Value:
        return b.emit("ptx! activemask.b32 %0;", I32)

    def ballot(self, b: Builder, lanes: Value, predicate: Value) -> Value:
        text = "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
        return b.emit(f"ptx! {text}", I32, predicate, lanes)

    def _move(self, b: Builder, mode: str, value: Value, *operands: Value | int) -> Value:
        if value.type is I32:
            return b.emit(f"ptx! shfl.sync.{mode}.b32 %0, %1, %2, %3, %4;", I32, value, *operands)
        low, high = (
            b.resize(self._move(b, mode, b.resize(b.shr(value, shift), I32), *operands), I64)
            for shift in (0, 32)
        )
        return b.or_(low, b.shl(high, 32))

    def read(self, b: Builder, lanes: Value, value: Value, lane: Value) -> Value:
        return self._move(b, "idx", value, lane, warps.LANE_MASK, lanes)

    def sync(self, b: Builder, lanes: Value) -> Value:
        return b.emit("ptx! bar.warp.sync %0;", VOID, lanes)

    def shuffle(self, b: Builder, lanes: Value, shuffle: Instruction, rank: Value) -> Value:
        mode, (_, value, _, operand, width) = warps.SHUFFLE_MODES[warps.kind(shuffle)], shuffle.args
        segment = b.shl(b.sub(constant(I32, WARP_SIZE), width), 8)
        limit = b.or_(segment, 0 if mode == "up" else warps.LANE_MASK)
        return self._move(b, mode, value, operand, limit, lanes)

    def combine(self, b: Builder, lanes: Value, operation: Instruction) -> Value:
        value = operation.args[1]
        if operation.op == "chip.match_any" and self.architecture >= _FIRST_MATCH_ARCHITECTURE:
            return b.emit("ptx! match.any.sync.b64 %0, %1, %2;", I32, value, lanes)
        if operation.op == "chip.reduce" and self.architecture >= _FIRST_REDUCE_ARCHITECTURE:
            name = warps.REDUCTIONS[warps.kind(operation)][2]
            return b.emit(f"ptx! redux.sync.{name} %0, %1, %2;", I32, value, lanes)
        return super().combine(b, lanes, operation)


class _Lowering:
    def __init__(self, compilation: Compilation, block: Dim3, arrive_apart: bool) -> None:
        kernel, target = compilation.module.kernel, compilation.target
        self.block, self.ptx = block, target.ptx_architecture if target.warps == "ptx" else 0
        self.warp = _Ptx(target.ptx_architecture) if self.ptx else _Subgroups()
        with_warps = uses_warps(kernel)
        # Subgroups follow ranks for certain only in a one-dimensional work-group.
        self.on_subgroups = with_warps and not self.ptx
        self.flattened = self.on_subgroups or block[2] > _DEEPEST_WORK_GROUP
        self.divergent = (
            Uniformity(kernel, doomed_blocks(kernel)).divergent if with_warps else set()
        )
        self.home = cfg.home_blocks(kernel)
        self.arrive_apart = arrive_apart and bool(self.ptx)
        self.counter = SharedVariable("barrier_count", 4, 4)

    def position(self, b: Builder, axis: int) -> Value:
        size = self.block[axis]
        if self.flattened:
            return b.umod(b.udiv(self.rank(b), prod(self.block[:axis])), size)
        index = b.builtin("LocalInvocationId", axis)
        # The mask tells NVIDIA's compiler how small the index is. Others lose its stride.
        return b.and_(index, (1 << (size - 1).bit_length()) - 1) if self.ptx else index

    def rank(self, b: Builder) -> Value:
        if self.flattened:
            return b.builtin("LocalInvocationId", 0)
        x, y, z = (self.position(b, axis) for axis in range(3))
        return b.add(b.mul(b.add(b.mul(z, self.block[1]), y), self.block[0]), x)

    def barrier(self, b: Builder) -> Value:
        if self.arrive_apart:
            return b.emit("ptx! barrier.sync 0;", VOID)
        return b.emit("ControlBarrier", VOID, _WORKGROUP, _WORKGROUP, FULL_ORDERING)

    def count(self, b: Builder, predicate: Value) -> Value:
        if self.ptx:
            # Unlike `bar`, `barrier` allows a warp's lanes to arrive apart, at copies of it.
            name = "barrier" if self.ptx >= _FIRST_INDEPENDENT_LANES_ARCHITECTURE else "bar"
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
                return self.barrier(b)
            case "chip.barrier_count":
                return self.count(b, instruction.args[0])
        return self.warp_operation(b, instruction) if op in ops.WARP_OPERATIONS else None

    def warp_operation(self, b: Builder, operation: Instruction) -> Value:
        lanes = warps.named_lanes(operation)
        if lanes is None:
            together = self.home[operation] not in self.divergent
            lanes = warps.ALL_LANES if together or not self.ptx else self.warp.active(b)
        match operation.op:
            case "chip.active_lanes":
                return self.warp.ballot(b, lanes, constant(I32, 1))
            case "chip.sync_warp":
                self.warp.sync(b, lanes)
                return NOTHING
            case "chip.ballot":
                return self.warp.ballot(b, lanes, operation.args[1])
            case "chip.shuffle32" | "chip.shuffle64":
                return self.warp.shuffle(b, lanes, operation, self.rank(b))
        return self.warp.combine(b, lanes, operation)


def lower(compilation: Compilation, block: Dim3) -> None:
    module, kernel = compilation.module, compilation.module.kernel
    independent = compilation.target.ptx_architecture >= _FIRST_INDEPENDENT_LANES_ARCHITECTURE
    polls = independent and bool(polling_loops(kernel, cfg.loop_nest(kernel)))
    # A lane in a polling loop relies on the hardware to let others run, so it cannot be dispatched.
    if independent and not polls:
        name_active_lanes(kernel)
    # Lanes leave a spin lock one by one. Before an ordinary barrier, NVIDIA's assembler may take
    # what they read under the lock to be the same in all of them.
    lowering = _Lowering(compilation, block, arrive_apart=polls)
    rewrite(module.kernel, lowering.rule)
    clean(module.kernel)
    module.work_group = (prod(block), 1, 1) if lowering.flattened else block
    module.subgroup_size = WARP_SIZE if lowering.on_subgroups else 0
