"""The record of how a device and its driver differ from others, and what follows from it."""

from typing import Literal, NamedTuple

from chipstar.backends.errors import UnavailableError
from chipstar.settings import Settings, Strategy
from chipstar.spirv.target import Target

# For each core. With less, the figure is one core's own cache, or one of several shared ones.
_LEAST_SHARED_CACHE = 5 << 18


class Capabilities(NamedTuple):
    """Read once for each device. Nothing else asks the driver, or looks at a vendor's name."""

    name: str
    platform: str
    driver_version: str
    kind: Literal["gpu", "accel", "cpu"]
    uuid: str
    pci_address: tuple[int, int, int]  # domain, bus, device
    compute_units: int
    clock_khz: int
    wall_clock_khz: int
    memory_bytes: int
    cache_bytes: int
    shared_bytes: int
    max_work_group: int
    max_parameter_bytes: int
    registers_per_block: int  # 0 if the driver does not tell
    error_correction: bool
    shares_host_memory: bool
    strategies: tuple[Strategy, ...]  # in order of preference
    fine_grain_svm: bool
    svm_atomics: bool
    # Kernels can use any host address, or only that of a mapped CL_MEM_ALLOC_HOST_PTR buffer.
    host_addresses: Literal["all", "pinned", "none"]
    starts_without_flush: bool
    # It compiles a kernel again at its first launch, and keeps both results in a cache of its own.
    compiles_at_launch: bool
    takes_spirv: bool
    language: Literal["CL1.2", "CL2.0", "CL3.0"]
    generic_pointers: bool
    doubles: bool
    int64_atomics: bool
    correctly_rounded_divide: bool
    subgroups_of_32: bool
    ptx_architecture: int
    clock: Literal["none", "ptx", "cycles"]
    # It takes calls of LLVM's intrinsics in SPIR-V, and is faster with them.
    llvm_intrinsics: bool = False
    # It runs work-items and loops in the lanes of a CPU's vectors, and has built-ins to match.
    vectorises: bool = False


def strategy_for(device: Capabilities, chosen: Settings) -> Strategy:
    for strategy in device.strategies:
        if chosen.strategy in (None, strategy):
            return strategy
    raise UnavailableError(
        f"CHIP_OCL_USE_ALLOC_STRATEGY={chosen.strategy} is not available on {device.name},"
        f" which has: {', '.join(device.strategies)}"
    )


def _streaming_bytes(device: Capabilities) -> int:
    """Half the cache, since a kernel reads about as much as it writes."""
    if device.cache_bytes < device.compute_units * _LEAST_SHARED_CACHE:
        return 0
    return device.cache_bytes // 2


def target_for(device: Capabilities, chosen: Settings) -> Target:
    if chosen.program_format == "spirv" and not device.takes_spirv:
        raise UnavailableError(f"CHIP_OCL_PROGRAM_FORMAT=spirv: {device.name} takes only source")
    spirv = device.takes_spirv and chosen.program_format != "source"
    loops = (chosen.thread_mapping or ("loops" if device.kind == "cpu" else "native")) == "loops"
    if chosen.check == "race" and not (loops and device.kind == "cpu"):
        raise UnavailableError(
            f"CHIP_CHECK=race needs a CPU device with thread loops, which {device.name} is not:"
            " set CHIP_DEVICE_TYPE=cpu, and leave CHIP_THREAD_MAPPING unset"
        )
    warps: Literal["none", "ptx", "subgroups"] = "none"
    if device.ptx_architecture and not spirv:
        warps = "ptx"
    elif device.subgroups_of_32 and spirv:
        warps = "subgroups"
    intrinsics = device.llvm_intrinsics and spirv and loops
    return Target(
        program_format="spirv" if spirv else "source",
        thread_mapping="loops" if loops else "native",
        warps=warps,
        ptx_architecture=device.ptx_architecture,
        clock=device.clock,
        llvm_intrinsics=intrinsics,
        streaming_bytes=_streaming_bytes(device) if intrinsics else 0,
        vectorises=device.vectorises,
        chooses_mapping=device.vectorises and not chosen.thread_mapping,
        doubles=device.doubles,
        int64_atomics=device.int64_atomics,
        generic_pointers=device.generic_pointers,
        correctly_rounded_divide=device.correctly_rounded_divide,
        language=device.language,
        max_parameter_bytes=device.max_parameter_bytes,
        compute_units=device.compute_units,
        check=chosen.check,
    )
