"""What the pipeline knows of a device, and which launches can share one program."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

Dim3 = tuple[int, int, int]
# "cycles": x86's time-stamp counter, through LLVM. "khr": cl_khr_kernel_clock at device scope, and
# "khr-subgroup" at the narrowest. "amd": the GPU's counters, through clang's built-ins.
Clock = Literal["none", "ptx", "cycles", "khr", "khr-subgroup", "amd"]
Scope = Literal["group", "device", "system"]
# What a driver does that no query tells. backends/quirks.py says which has each, and why.
Quirk = Literal[
    "accurate_maths",
    "adds_barriers_to_loops",
    "caches_values",
    "compiles_at_launch",
    "computes_denormals",
    "counts_nanoseconds",
    "division_never_traps",
    "fixes_buffer_addresses",
    "folds_zero_quotients",
    "hides_device_scope",
    "hides_generic_pointers",
    "inexact_mad",
    "inlines_wide_builtins",
    "keeps_svm_on_device",
    "large_local_arrays",
    "loads_kernels_in_workers",
    "loses_copied_pointers",
    "maps_pinned_memory",
    "misplaces_generic_pointers",
    "misreports_threads",
    "overlaps_path_copies",
    "pins_buffers_in_place",
    "prefers_narrow_registers",
    "reads_cycle_counter",
    "relaxes_allocation_limit",
    "reorders_loops",
    "reserves_shared_memory",
    "rounds_division",
    "runs_like_a_gpu",
    "saturates_conversions",
    "slow_pow",
    "starts_without_flush",
    "takes_irreducible_loops",
    "takes_llvm_intrinsics",
    "understates_kernel_groups",
    "vectorises_work_items",
]

# That of NVIDIA's hardware, and of every kernel that does not ask for 64 lanes.
WARP_SIZE = 32
# Those that can serve as warps, or as parts of them.
SUBGROUP_SIZES = (16, 32, 64)
MAX_BLOCK_THREADS = 1024
MIN_VECTOR_LANES = 4
# NVIDIA's first with tensor cores for the matrix intrinsic's shape.
FIRST_MATRIX_ARCHITECTURE = 80
DEFAULT_STACK_BYTES = 8192
# Under thread loops, at least so many blocks can wait for each other.
RESIDENT_BLOCKS = 256


@dataclass(frozen=True)
class Target:
    """Every fact about a device that changes generated code. All of it goes into cache keys."""

    program_format: Literal["spirv", "source"] = "spirv"
    # "loops": one work-item runs whole blocks (CPUs). "native": one work-item per thread (GPUs).
    thread_mapping: Literal["loops", "native"] = "loops"
    # The hardware's warps: through inline PTX, Khronos's subgroups, or AMD's built-ins.
    warps: Literal["none", "ptx", "subgroups", "amd"] = "none"
    # NVIDIA's compute capability as major * 10 + minor; 0 where inline PTX is not accepted.
    ptx_architecture: int = 0
    clock: Clock = "none"
    # The driver hands calls of LLVM's intrinsics, x86's too, on to LLVM.
    llvm_intrinsics: bool = False
    # With those: the processor has AVX2, and with it gathers and conversions of halves.
    avx2: bool = False
    # A launch that writes this much gains nothing from the cache; 0 if that is not known.
    streaming_bytes: int = 0
    # Thread loops run up to this many threads in a vector, which is a few registers wide.
    vector_lanes: Literal[4, 8, 16] = 16
    register_bytes: int = 32
    doubles: bool = True
    int64_atomics: bool = True
    # Atomics and fences can have a scope that takes in the host, and need it.
    system_scope: bool = False
    # Fences can have a scope wider than a work-group, and can be sequentially consistent.
    device_scope: bool = True
    sequential_fences: bool = True
    # Arithmetic on floats keeps denormals.
    denormals: bool = True
    generic_pointers: bool = True
    correctly_rounded_divide: bool = False
    # The value for -cl-std when building source.
    language: Literal["CL1.2", "CL2.0", "CL3.0"] = "CL3.0"
    max_parameter_bytes: int = 1024
    compute_units: int = 1
    # The most work-items in a group, and along each axis. A built kernel may allow fewer.
    max_work_group: int = MAX_BLOCK_THREADS
    max_work_group_axes: Dim3 = (MAX_BLOCK_THREADS,) * 3
    # The sizes that subgroups may have, and whether a kernel can choose.
    subgroup_sizes: tuple[int, ...] = (WARP_SIZE,)
    requires_subgroup_size: bool = True
    # Whatever the mapping, there is one address space, and a work-group runs on one stack.
    is_cpu: bool = True
    # Blocks that wait for each other are left to the device, which runs one on each compute unit
    # at least. Otherwise they take turns in thread loops.
    holds_blocks: bool = True
    # CHIP_CHECK. Checking for races includes checking memory.
    check: Literal["none", "memory", "race"] = "none"
    quirks: tuple[Quirk, ...] = ()
    # 0 if it is not known.
    wall_clock_mhz: int = 0

    @property
    def has_subgroups(self) -> bool:
        return self.warps in ("subgroups", "amd")

    @property
    def takes_plain_addresses(self) -> bool:
        return "keeps_svm_on_device" in self.quirks and self.program_format == "source"

    def fits_axes(self, group: Dim3) -> bool:
        return all(size <= most for size, most in zip(group, self.max_work_group_axes, strict=True))


@dataclass(frozen=True)
class Variant:
    """What a program is specialised on. Launches with equal variants share one build."""

    # The exact block shape, or None where the program reads it from the launch header.
    block: Dim3 | None = None
    # The largest block that the program can run.
    max_threads: int = MAX_BLOCK_THREADS
    # The block's x size is a multiple of this.
    row_alignment: int = 1
    # Pass pointer parameters as plain values, for addresses that a driver would reject.
    pointers_as_values: bool = False
    # Each thread's stack, for kernels that recurse.
    stack_bytes: int = DEFAULT_STACK_BYTES
    # The block's y and z sizes are 1.
    flat: bool = False
    # The block's size is a multiple of this: 1, or the warp size that the caller named.
    size_multiple: int = 1
    # Each thread is a work-item, where that gives a GPU's answers. It needs the `block`.
    work_items: bool = False
    # The names of premises that the launch does not meet, in order.
    denied: tuple[str, ...] = ()
    # If not 0, dynamic shared memory is a static array of this size.
    shared_array: int = 0
    # The most work-items in a group, where a build has shown that the device's limit is too much.
    max_work_group: int = MAX_BLOCK_THREADS
    # The device's subgroups may serve as warps.
    subgroups: bool = True
    # Local memory has no room for what the portable mapping adds.
    boards_in_scratch: bool = False
    # The runtime knows what the `__constant__` variables hold.
    constants_by_value: bool = True

    def denying(self, premises: tuple[str, ...]) -> "Variant":
        return replace(self, denied=tuple(sorted({*self.denied, *premises})))


def warp_size_of(annotations: Collection[str]) -> int:
    return 64 if "chip.wave64" in annotations else WARP_SIZE


def blocks_per_unit(compute_units: int) -> int:
    return -(-RESIDENT_BLOCKS // compute_units)


def variant_for(
    target: Target,
    block: Dim3,
    *,
    warp_size: int = WARP_SIZE,
    pointers_as_values: bool = False,
    stack_bytes: int = DEFAULT_STACK_BYTES,
    shared_array: int = 0,
) -> Variant:
    """The variant that serves `block`. Thread loops need only a handful for all shapes."""
    threads = block[0] * block[1] * block[2]
    flat = threads == block[0]
    alignment = min(warp_size, block[0] & -block[0])
    if alignment < (target.vector_lanes if flat else MIN_VECTOR_LANES):
        alignment = 1
    exact = target.thread_mapping == "native"
    capacity = 256 if threads <= 256 else MAX_BLOCK_THREADS
    return Variant(
        block=block if exact else None,
        max_threads=threads if exact else capacity,
        row_alignment=alignment,
        work_items=exact,
        pointers_as_values=pointers_as_values,
        stack_bytes=stack_bytes,
        flat=flat,
        size_multiple=1 if threads % warp_size else warp_size,
        shared_array=shared_array,
    )
