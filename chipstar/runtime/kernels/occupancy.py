"""How many blocks of a kernel one compute unit runs at once."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

from chipstar.runtime import replay
from chipstar.runtime.devices.device import Device
from chipstar.runtime.kernels.kernel import shared_array
from chipstar.runtime.kernels.modules import Function
from chipstar.runtime.memory.address_map import round_up
from chipstar.spirv.target import WARP_SIZE, Dim3, blocks_per_unit

_REGISTER_GRANULE = 256  # for each warp
_SCHEDULERS = 4  # each has an equal part of the registers
_SHARED_GRANULE = 256
_SHARED_RESERVED = 1024  # for each block
# For GPUs whose drivers do not tell.
_USUAL_BLOCKS, _USUAL_THREADS = 16, 2048
# Each kernel's latest question and answer. Libraries ask before every launch.
_answers: WeakKeyDictionary[Function, tuple[object, int]] = WeakKeyDictionary()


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


def _has_hardware_blocks(device: Device) -> bool:
    """Elsewhere, blocks that may wait for each other take turns in thread loops."""
    return device.target.holds_blocks and device.target.thread_mapping == "native"


def compute_unit(device: Device) -> Unit:
    if _has_hardware_blocks(device):
        if architecture := device.capabilities.ptx_architecture:
            least = Unit(1, device.max_block_threads, device.shared.on_request)
            return _NVIDIA.get(architecture, least)
        return Unit(_USUAL_BLOCKS, _USUAL_THREADS, device.shared.in_all)
    blocks = blocks_per_unit(device.capabilities.compute_units)
    return Unit(blocks, blocks * device.max_block_threads, blocks * device.shared.on_request)


def resident_blocks(function: Function, device: Device, block: Dim3, dynamic_shared: int) -> int:
    question = device, block, dynamic_shared, function.max_dynamic_shared, replay.generation()
    latest = _answers.get(function)
    if latest is None or latest[0] != question:
        latest = _answers[function] = question, _resident(function, device, block, dynamic_shared)
    return latest[1]


def _resident(function: Function, device: Device, block: Dim3, dynamic_shared: int) -> int:
    if math.prod(block) > function.max_threads(device):
        return 0
    unit = compute_unit(device)
    if not _has_hardware_blocks(device):
        room = function.shared_room(device, function.static_shared_bytes(device))
        return unit.blocks if dynamic_shared <= room else 0
    kernel = function.kernel(device, block, dynamic_shared)
    if dynamic_shared > function.shared_room(device, kernel.plan.static_shared_bytes):
        return 0
    shared = kernel.plan.static_shared_bytes + kernel.plan.added_shared_bytes
    shared += shared_array(device, kernel.plan, dynamic_shared) or dynamic_shared
    warps = -(-math.prod(kernel.plan.work_group) // WARP_SIZE)
    if not device.capabilities.ptx_architecture and not kernel.plan.waits_for_blocks:
        # An estimate does no harm, since no block needs another to be running.
        most = unit.threads // math.prod(block), unit.shared_bytes // max(shared, 1)
        return max(1, min(unit.blocks, *most))
    if unit.blocks == 1 or not kernel.backend.registers:
        return 1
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
