"""The steps that a launch of a graph enqueues.

Each kernel node has a kernel object of its own in the driver, which keeps the node's arguments. A
launch then hands consecutive kernels, linear copies and linear fills to the driver in one loop of
the C library.
"""

from collections.abc import Sequence

from chipstar.abi.constants import hipStreamNonBlocking
from chipstar.backends.errors import PointerRefusedError
from chipstar.base.settings import settings
from chipstar.runtime import replay
from chipstar.runtime.devices.device import Device
from chipstar.runtime.kernels.constants import ConstantsUnknownError
from chipstar.runtime.kernels.launch import Launch
from chipstar.runtime.memory.transfers import Copy, Fill
from chipstar.runtime.streams.stream import Command, Stream


class KernelStep:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._own = launch.kernel.backend.duplicate()
        self.plan = replay.NodePlan()

    def enqueue(self, stream: Stream) -> None:
        launch = self.launch
        self.plan.set_kernel(None)
        try:
            launch.enqueue_through(self._own, stream)
        except (PointerRefusedError, ConstantsUnknownError):
            launch.enqueue(stream)  # changes to another build
            self._own = launch.kernel.backend.duplicate()
            return
        if launch.kernel.repeatable and settings().replay:
            self.plan.set_kernel(self._own, launch.kernel.plan.global_size(launch.grid))


class TransferStep:
    def __init__(self, command: Copy | Fill, device: Device) -> None:
        self.command = command
        self.plan = replay.NodePlan()
        target, size = command.target.address, command.extent[0]
        if isinstance(command, Copy):
            self.plan.set_copy(device.memory, target, command.source.address, size)
        else:
            self.plan.set_fill(device.memory, target, command.pattern, size)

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
        self.plans = replay.NodePlans([step.plan for step in steps])

    def enqueue(self, stream: Stream) -> None:
        steps = self._steps
        if stream.device.coherence.surrounds_commands:
            for step in steps:
                (step.launch if isinstance(step, KernelStep) else step).enqueue(stream)
            return
        done = 0
        while (done := self.plans.enqueue_from(done, stream.queue)) < len(steps):
            steps[done].enqueue(stream)
            done += 1


class _HelperStream:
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
        helper = self._device.attachment(_HelperStream).stream
        helper.submit(_After(stream, self._command))
        stream.wait_for(helper.mark(), self._device)
