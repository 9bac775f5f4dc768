"""The steps that a launch of a graph enqueues.

Each kernel node has a kernel object of its own in the driver, which keeps the node's arguments. A
launch then hands consecutive kernels, linear copies and linear fills to the driver in one loop of
the C library.
"""

import ctypes
from collections.abc import Sequence

from chipstar.abi.constants import hipStreamNonBlocking
from chipstar.abi.library import BoundNode, GraphRecord, native
from chipstar.backends.errors import PointerRefusedError
from chipstar.runtime.device import Device
from chipstar.runtime.launch import Launch
from chipstar.runtime.stream import Command, Stream
from chipstar.runtime.transfers import Copy, Fill
from chipstar.settings import settings


class KernelStep:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._own = launch.kernel.backend.duplicate()
        self.bound = BoundNode()  # has no kernel until the driver holds the arguments

    def enqueue(self, stream: Stream) -> None:
        launch = self.launch
        self.bound.kernel = None
        try:
            launch.enqueue_through(self._own, stream)
        except PointerRefusedError:
            launch.enqueue(stream)  # changes to a kernel that takes pointers as values
            self._own = launch.kernel.backend.duplicate()
            return
        if launch.kernel.repeatable and not stream.timeline:
            self.bound.global_size = launch.kernel.plan.global_size(launch.grid)
            self.bound.kernel = ctypes.pointer(self._own.record)


class TransferStep:
    def __init__(self, command: Copy | Fill, device: Device) -> None:
        self.command = command
        self.bound = BoundNode(
            driver=ctypes.pointer(device.memory.driver_calls),
            target=command.target.address,
            size=command.extent[0],
        )
        if isinstance(command, Copy):
            self.bound.source = command.source.address
        else:
            self.bound.pattern = int.from_bytes(command.pattern, "little")
            self.bound.pattern_size = len(command.pattern)

    def enqueue(self, stream: Stream) -> None:
        self.command.enqueue(stream)


def step_for(command: Command, device: Device) -> KernelStep | TransferStep | None:
    """The command as a part of a Run on the device, if it can be one."""
    if isinstance(command, KernelStep):
        return command if command.launch.device is device else None
    repeats = settings().replay and device.memory.driver_calls.copy
    if repeats and isinstance(command, Copy | Fill) and command.is_one_call(device):
        return TransferStep(command, device)
    return None


class Run:
    """Consecutive nodes that the C library can enqueue."""

    def __init__(self, steps: Sequence[KernelStep | TransferStep]) -> None:
        self._steps = steps
        addresses = (ctypes.addressof(step.bound) for step in steps)
        self._list = (ctypes.c_uint64 * len(steps))(*addresses)

    def record(self, executable: int) -> GraphRecord:
        """For the C library to repeat the run as a whole graph. It must not outlive the run."""
        return GraphRecord(executable, ctypes.addressof(self._list), len(self._list))

    def enqueue(self, stream: Stream) -> None:
        steps = self._steps
        if stream.device.coherence.blocks:  # memory has to move around each launch
            for step in steps:
                (step.launch if isinstance(step, KernelStep) else step).enqueue(stream)
            return
        done, count, queue = 0, len(steps), stream.queue.native
        while (done := native.chipstar_enqueue_bound(self._list, done, count, queue)) < count:
            steps[done].enqueue(stream)
            done += 1


class _Detour:
    """A device's stream for the nodes of graphs that are launched on other devices."""

    def __init__(self, device: Device) -> None:
        self.stream = Stream(device, hipStreamNonBlocking)

    def release(self) -> None:
        self.stream.destroy()


class _After:
    def __init__(self, other: Stream, command: Command) -> None:
        self._marker, self._device, self._command = other.mark(), other.device, command

    def enqueue(self, stream: Stream) -> None:
        stream.wait_for(self._marker, self._device)
        self._command.enqueue(stream)


class Elsewhere:
    """Runs a command on its own device, in the order of a stream of another."""

    def __init__(self, device: Device, command: Command) -> None:
        self._device = device
        self._command = command

    def enqueue(self, stream: Stream) -> None:
        detour = self._device.attachment(_Detour).stream
        detour.submit(_After(stream, self._command))
        stream.wait_for(detour.mark(), self._device)
