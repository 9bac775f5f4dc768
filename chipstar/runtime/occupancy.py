"""How many blocks of a kernel one compute unit runs at once."""

import math
from typing import NamedTuple

from chipstar.runtime.device import Device
from chipstar.runtime.memory import round_up
from chipstar.runtime.modules import Function
from chipstar.spirv.target import WARP_SIZE, Dim3

_REGISTER_GRANULE = 256  # for each warp
_SCHEDULERS = 4  # each has an equal part of the registers
_SHARED_GRANULE = 256
_SHARED_RESERVED = 1024  # for each block


class Unit(NamedTuple):
    """What a compute unit holds at once."""

    blocks: int
    threads: int
    shared_bytes: int


# From the CUDA programming guide's table of compute capabilities.
_NVIDIA = {
    60: Unit(32, 2048, 64 << 10),
    61: Unit(32, 2048, 96 << 10),
    70: Unit(32, 2048, 96 << 10),
    75: Unit(16, 1024, 64 << 10),
    80: Unit(32, 2048, 164 << 10),
    86: Unit(16, 1536, 100 << 10),
    89: Unit(24, 1536, 100 << 10),
    90: Unit(32, 2048, 228 << 10),
    100: Unit(32, 2048, 228 << 10),
}


def compute_unit(device: Device) -> Unit:
    """OpenCL promises one work-group for each unit. More is claimed only for known hardware."""
    known = _NVIDIA.get(device.capabilities.ptx_architecture)
    if known and device.target.thread_mapping == "native":
        return known
    return Unit(1, device.max_block_threads, device.max_shared_bytes)


def resident_blocks(function: Function, device: Device, block: Dim3, dynamic_shared: int) -> int:
    if math.prod(block) > function.max_threads(device):
        return 0
    unit = compute_unit(device)
    kernel = function.kernel(device, block) if unit.blocks > 1 else function.usual_kernel(device)
    shared = kernel.plan.static_shared_bytes + dynamic_shared
    if shared > device.max_shared_bytes:
        return 0
    if unit.blocks == 1 or not kernel.backend.registers:
        return 1
    warps = -(-math.prod(block) // WARP_SIZE)
    warp_registers = round_up(kernel.backend.registers * WARP_SIZE, _REGISTER_GRANULE)
    scheduler_warps = device.capabilities.registers_per_block // _SCHEDULERS // warp_registers
    return min(
        unit.blocks,
        unit.threads // WARP_SIZE // warps,
        scheduler_warps * _SCHEDULERS // warps,
        unit.shared_bytes // round_up(shared + _SHARED_RESERVED, _SHARED_GRANULE),
    )


def best_block(function: Function, device: Device, shared: int, limit: int) -> tuple[int, int]:
    """The smallest grid, and the block size, that keep the most threads running."""
    largest = min(limit or device.max_block_threads, function.max_threads(device))
    unit = compute_unit(device)
    # Each size costs a build, so only the powers of two below the largest are tried.
    sizes = [largest, *(size for size in (512, 256, 128) if size < largest and unit.blocks > 1)]
    blocks = threads = 0
    for size in sizes:
        resident = resident_blocks(function, device, (size, 1, 1), shared)
        if resident * size > blocks * threads:
            blocks, threads = resident, size
        if blocks * threads == unit.threads:
            break
    return blocks * device.capabilities.compute_units, threads
