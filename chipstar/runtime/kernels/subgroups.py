"""Trying a device's subgroups once, before any kernel relies on them as warps."""

import struct
from dataclasses import replace

from chipstar.backends.errors import BuildError
from chipstar.base import log
from chipstar.runtime.devices.device import Device
from chipstar.runtime.kernels import cache
from chipstar.runtime.kernels.builds import Binary
from chipstar.runtime.kernels.cache import Entry
from chipstar.runtime.kernels.constants import Constants
from chipstar.runtime.kernels.kernel import BuiltKernel
from chipstar.runtime.memory.allocator import allocate
from chipstar.spirv.plan import LAUNCH_HEADER
from chipstar.spirv.target import variant_for


def _try(device: Device, size: int) -> str:
    """What is wrong with subgroups of this size; empty if nothing is."""
    from chipstar.spirv.threads import subgroup_probe as probe  # lazy

    log.info(f"testing the subgroups of {size} of {device.capabilities.name}")
    binary, block = Binary(probe.binary()), (probe.THREADS, 1, 1)
    target = replace(device.target, subgroup_sizes=(size,), check="none")
    processed = binary.process(probe.KERNEL, target, variant_for(target, block))
    try:
        program = processed.build(device)
    except BuildError as error:
        return str(error)
    plan, info = processed.program.plan, binary.describe().kernels[probe.KERNEL]
    kernel = BuiltKernel(program, plan, info, lambda: 0, Constants(lambda _: b"")).backend
    if kernel.max_work_group < plan.work_group[0]:
        return f"the test cannot run in a work-group of {plan.work_group[0]}"
    words = struct.Struct(f"<{probe.WORDS}I")
    out, queue = allocate(device, words.size * probe.THREADS), device.backend.new_queue()
    try:
        out.clear(out.address, out.size)
        header = LAUNCH_HEADER.pack(1, 1, 1, *block, 0)
        kernel.launch(queue, out.address.to_bytes(8, "little") + header)
        queue.finish()
        results = out.read(out.address, words.size * probe.THREADS)
    finally:
        out.free()
    for rank, given in enumerate(words.iter_unpack(results)):
        if list(given) != probe.answers(rank):
            return f"thread {rank} gave {list(given)}, not {probe.answers(rank)}"
    return ""


class SubgroupTests:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._problems: dict[int, str] = {}

    def problem(self, size: int) -> str:
        """Empty if the test passes. Without a device to ask, a profile is believed."""
        device = self._device
        if size not in self._problems and device.backend.runs_kernels:
            facts = repr(device.capabilities), repr(device.target), str(size)
            key = cache.digest("subgroups", cache.pipeline_version(), *facts)
            entry = cache.get(key, lambda: Entry({"problem": _try(device, size)}))
            problem = self._problems[size] = entry.fields["problem"]
            if problem:
                log.warn(f"warps go through local memory, as subgroups of {size} fail: {problem}")
        return self._problems.get(size, "")

    def release(self) -> None:
        pass


def subgroups_work(device: Device, size: int) -> bool:
    return not device.attachment(SubgroupTests).problem(size)
