"""What the pipeline knows of a device, and which launches can share one program."""

from dataclasses import dataclass
from typing import Literal

Dim3 = tuple[int, int, int]

WARP_SIZE = 32
MAX_BLOCK_THREADS = 1024
MIN_VECTOR_LANES, MAX_VECTOR_LANES = 4, 16
REGISTER_BYTES = 32
DEFAULT_STACK_BYTES = 8192


@dataclass(frozen=True)
class Target:
    """Every fact about a device that changes generated code. All of it goes into cache keys."""

    program_format: Literal["spirv", "source"] = "spirv"
    # "loops": one work-item runs whole blocks (CPUs). "native": one work-item per thread (GPUs).
    thread_mapping: Literal["loops", "native"] = "loops"
    # The hardware's 32-wide warps: through inline PTX, or subgroups of a required size of 32.
    warps: Literal["none", "ptx", "subgroups"] = "none"
    # NVIDIA's compute capability as major * 10 + minor; 0 where inline PTX is not accepted.
    ptx_architecture: int = 0
    # "cycles": an LLVM-based x86 driver, which can read the time-stamp counter.
    clock: Literal["none", "ptx", "cycles"] = "none"
    # The driver hands calls of LLVM's intrinsics, x86's too, on to LLVM.
    llvm_intrinsics: bool = False
    # The driver vectorises work-items and loops itself, and has fast built-ins on whole vectors.
    vectorises: bool = False
    # `thread_mapping` is only a default, from which a kernel may depart.
    chooses_mapping: bool = False
    # A launch that writes this much gains nothing from the cache; 0 if that is not known.
    streaming_bytes: int = 0
    doubles: bool = True
    int64_atomics: bool = True
    generic_pointers: bool = True
    correctly_rounded_divide: bool = False
    # The value for -cl-std when building source.
    language: Literal["CL1.2", "CL2.0", "CL3.0"] = "CL3.0"
    max_parameter_bytes: int = 1024
    compute_units: int = 1
    # CHIP_CHECK. Checking for races includes checking memory.
    check: Literal["none", "memory", "race"] = "none"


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
    # The block's size is a multiple of the warp size.
    whole_warps: bool = False
    # No allocation is as large as 2 to this power, so smaller steps cannot wrap inside one.
    address_bits: int = 32


def variant_for(
    target: Target,
    block: Dim3,
    *,
    pointers_as_values: bool = False,
    stack_bytes: int = DEFAULT_STACK_BYTES,
    largest_allocation: int = 0,
) -> Variant:
    """The variant that serves `block`. Thread loops need only a handful for all shapes."""
    threads = block[0] * block[1] * block[2]
    flat = threads == block[0]
    alignment = min(MAX_VECTOR_LANES, block[0] & -block[0])
    if alignment < (MAX_VECTOR_LANES if flat else MIN_VECTOR_LANES):
        alignment = 1
    exact = target.thread_mapping == "native"
    capacity = 256 if threads <= 256 else MAX_BLOCK_THREADS
    return Variant(
        block=block if exact else None,
        max_threads=threads if exact else capacity,
        row_alignment=alignment,
        pointers_as_values=pointers_as_values,
        stack_bytes=stack_bytes,
        flat=flat,
        whole_warps=threads % WARP_SIZE == 0,
        address_bits=max(32, largest_allocation.bit_length()),
    )
