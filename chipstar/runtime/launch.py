"""Kernel launches."""

import ctypes
import math

from chipstar.abi.constants import (
    HIP_LAUNCH_PARAM_BUFFER_POINTER,
    HIP_LAUNCH_PARAM_BUFFER_SIZE,
    HIP_LAUNCH_PARAM_END,
)
from chipstar.abi.enums import hipError_t
from chipstar.abi.library import Field, LaunchRecord
from chipstar.backends import interface
from chipstar.backends.errors import BackendError, PointerRefusedError
from chipstar.backends.interface import Block, Marker
from chipstar.runtime import memory
from chipstar.runtime.device import MAX_GRID, Device
from chipstar.runtime.errors import HipError, invalid_value, require
from chipstar.runtime.kernel import BuiltKernel, GridSync
from chipstar.runtime.modules import Function
from chipstar.runtime.stream import Stream
from chipstar.settings import settings
from chipstar.spirv.plan import LAUNCH_HEADER
from chipstar.spirv.target import Dim3


def _word(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def gather_parameters(function: Function, pointers: int, extra: int = 0) -> bytes:
    """The parameters, from an array of their addresses or else from HIP's `extra` list."""
    require(not (pointers and extra), "both kernelParams and extra are given")
    parameters = function.info.parameters
    packed = bytearray(function.parameter_bytes)
    if not parameters:
        return bytes(packed)
    if extra:
        needed = max(p.offset + p.size for p in parameters)
        packed[:needed] = _packed_parameters(function, extra, needed)
        return bytes(packed)
    if not pointers:
        raise invalid_value(f"kernel {function.name} has parameters, but no arguments are given")
    addresses = (ctypes.c_uint64 * len(parameters)).from_address(pointers)
    for parameter, address in zip(parameters, addresses, strict=True):
        if not address:
            raise invalid_value(f"the address of argument {parameter.name} is null")
        end = parameter.offset + parameter.size
        packed[parameter.offset : end] = ctypes.string_at(address, parameter.size)
    return bytes(packed)


def _packed_parameters(function: Function, extra: int, needed: int) -> bytes:
    entries: dict[int, int] = {}
    while (key := _word(extra)) not in (HIP_LAUNCH_PARAM_END, 0):
        known = key in (HIP_LAUNCH_PARAM_BUFFER_POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE)
        require(known and key not in entries, f"extra has an unknown or repeated entry {key:#x}")
        entries[key] = _word(extra + 8)
        extra += 16
    require(len(entries) == 2 and all(entries.values()), "extra needs a buffer and its size")
    size = _word(entries[HIP_LAUNCH_PARAM_BUFFER_SIZE])
    if size < needed:
        raise invalid_value(f"kernel {function.name} takes {needed} bytes, but extra holds {size}")
    return ctypes.string_at(entries[HIP_LAUNCH_PARAM_BUFFER_POINTER], needed)


def _check_shape(function: Function, device: Device, grid: Dim3, block: Dim3) -> None:
    code, cause = hipError_t.hipErrorInvalidConfiguration, ""
    threads = math.prod(block)
    if not threads or 0 in grid:
        cause = "no dimension may be zero"
    elif threads > device.max_block_threads:
        cause = f"a block has at most {device.max_block_threads} threads"
    elif grid[0] > MAX_GRID[0] or grid[1] > MAX_GRID[1] or grid[2] > MAX_GRID[2]:
        cause = f"the largest grid is {MAX_GRID}"
    elif threads > function.max_threads(device):
        code = hipError_t.hipErrorLaunchFailure
        cause = f"its __launch_bounds__ allow {function.info.launch_bounds} threads"
    if cause:
        raise HipError(code, f"kernel {function.name}, grid {grid}, block {block}: {cause}")


class _FirstLaunches(list[tuple[Function, Marker]]):
    """Waiting for a queue succeeds even if the driver failed to compile a kernel in it."""

    watches_launches = False

    def __init__(self, stream: Stream) -> None:
        super().__init__()

    def collect(self) -> None:
        while self:
            function, marker = self.pop()
            try:
                marker.done()
            except BackendError as error:
                self.clear()
                raise HipError(
                    hipError_t.hipErrorLaunchFailure,
                    f"kernel {function.name} did not run: {error} (PoCL needs `ld` on the PATH)",
                ) from None

    def release(self) -> None:
        self.clear()


class Launch:
    """Checks the launch and builds its kernel. `parameters` has Function.parameter_bytes bytes."""

    def __init__(
        self,
        function: Function,
        device: Device,
        grid: Dim3,
        block: Dim3,
        shared: int,
        parameters: bytes,
        *,
        cooperative: bool = False,
    ) -> None:
        _check_shape(function, device, grid, block)
        self.function = function
        self.device = device
        self.grid = grid
        self.block = block
        self.shared = shared
        self.parameters = parameters
        self.cooperative = cooperative
        # What the program calls the kernel, if the C library may repeat such launches by itself.
        self.repeat_as = 0
        self.kernel = function.kernel(device, block)
        static = self.kernel.plan.static_shared_bytes
        if static + shared > device.max_shared_bytes:
            raise invalid_value(
                f"kernel {function.name} needs {static} + {shared} bytes of shared memory, and the"
                f" device has {device.max_shared_bytes}"
            )
        if cooperative:
            self._check_resident()

    def _check_resident(self) -> None:
        from chipstar.runtime.occupancy import resident_blocks

        each = resident_blocks(self.function, self.device, self.block, self.shared)
        limit = each * self.device.capabilities.compute_units
        if math.prod(self.grid) > limit:
            raise HipError(
                hipError_t.hipErrorCooperativeLaunchTooLarge,
                f"kernel {self.function.name}: {math.prod(self.grid)} blocks cannot run at once;"
                f" the device holds {limit}",
            )

    def again(self, cooperative: bool) -> "Launch":
        """The same launch, checked and built for the device's present state."""
        shape = self.grid, self.block, self.shared
        return Launch(self.function, self.device, *shape, self.parameters, cooperative=cooperative)

    def submit(self, stream: Stream) -> None:
        stream.submit(self)
        if settings().launch_blocking and not stream.capture:
            stream.synchronize()

    def enqueue(self, stream: Stream) -> None:
        """The stream must be on the launch's device."""
        grid_sync = stream.device.attachment(GridSync) if self.cooperative else None
        if grid_sync:
            grid_sync.prepare(stream)
        coherence = stream.device.coherence
        if coherence.blocks:
            with coherence.on_device(stream.queue, self._migrating_blocks()):
                self._enqueue_kernel(stream)
        else:
            self._enqueue_kernel(stream)
        if grid_sync:
            grid_sync.previous = stream.mark()

    def _migrating_blocks(self) -> set[Block]:
        if self.kernel.plan.indirect_access:
            return self.device.coherence.blocks
        reached = set()
        for offset in self.kernel.pointer_offsets:
            address = int.from_bytes(self.parameters[offset : offset + 8], "little")
            # An end pointer lies just past its allocation.
            for allocation in (memory.find(address), memory.find(address - 1)):
                if allocation and allocation.block in self.device.coherence.blocks:
                    reached.add(allocation.block)
        return {block for block in reached if block}

    def _enqueue_kernel(self, stream: Stream) -> None:
        try:
            self._enqueue_with(self.kernel, stream)
        except PointerRefusedError:
            self.kernel = self.function.kernel(self.device, self.block, pointers_as_values=True)
            self._enqueue_with(self.kernel, stream)

    def enqueue_through(self, driver_kernel: interface.Kernel, stream: Stream) -> bytes:
        """Only the kernel, or a duplicate of it. Gives the argument block."""
        block = self.parameters + LAUNCH_HEADER.pack(*self.grid, *self.block, self.shared)
        work_items = math.prod(self.kernel.plan.global_size(self.grid))
        arguments = self.kernel.arguments(stream, block, work_items, self.cooperative)
        if stream.timeline:
            first = stream.timeline.launch(self, driver_kernel, arguments)
        else:
            first = driver_kernel.launch(stream.queue, arguments)
        if first:
            stream.attachment(_FirstLaunches).append((self.function, first))
        return arguments

    def _enqueue_with(self, kernel: BuiltKernel, stream: Stream) -> None:
        arguments = self.enqueue_through(kernel.backend, stream)
        if self.repeat_as and kernel.repeatable and not self.cooperative:
            stream.gate.remember(self._record(kernel, arguments), kernel)

    def _record(self, kernel: BuiltKernel, arguments: bytes) -> LaunchRecord:
        fields = [Field(0, p.offset, p.size) for p in self.function.info.parameters]
        return LaunchRecord(
            function=self.repeat_as,
            block=self.block,
            max_grid=kernel.grid_limit(MAX_GRID, self.grid),
            kernel=ctypes.pointer(kernel.backend.record),
            parameters=(Field * len(fields))(*fields),
            parameter_count=len(fields),
            max_shared=self.device.max_shared_bytes - kernel.plan.static_shared_bytes,
            arguments=ctypes.create_string_buffer(arguments, len(arguments)),
        )
