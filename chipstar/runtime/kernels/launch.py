"""Kernel launches."""

import ctypes
import math
from collections.abc import Sequence
from functools import partial

from chipstar.abi.constants import (
    HIP_LAUNCH_PARAM_BUFFER_POINTER,
    HIP_LAUNCH_PARAM_BUFFER_SIZE,
    HIP_LAUNCH_PARAM_END,
)
from chipstar.abi.enums import hipError_t
from chipstar.backends import interface
from chipstar.backends.errors import BackendError, PointerRefusedError
from chipstar.backends.interface import Marker
from chipstar.base.settings import settings
from chipstar.runtime.core import loader
from chipstar.runtime.core.errors import HipError, invalid_value, not_supported, require
from chipstar.runtime.core.threads import thread
from chipstar.runtime.devices import identity
from chipstar.runtime.devices.device import MAX_GRID, Device
from chipstar.runtime.kernels.constants import ConstantsUnknownError
from chipstar.runtime.kernels.kernel import BuiltKernel, GridSync, room_within, shared_array
from chipstar.runtime.kernels.modules import Function
from chipstar.runtime.memory import address_map, registered
from chipstar.runtime.memory.address_map import Allocation
from chipstar.runtime.streams.stream import Stream
from chipstar.spirv.plan import LAUNCH_HEADER
from chipstar.spirv.target import Dim3, warp_size_of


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
        is_cuda = "chip.cuda" in function.info.annotations
        code = hipError_t.hipErrorInvalidValue if is_cuda else hipError_t.hipErrorLaunchFailure
        cause = f"its __launch_bounds__ allow {function.info.launch_bounds} threads"
    if cause:
        raise HipError(code, f"kernel {function.name}, grid {grid}, block {block}: {cause}")


def _for_device(function: Function, device: Device, parameters: bytes) -> bytes:
    """The parameters, with the device's own addresses for registered memory."""
    if not registered.out_of_reach or not device.memory.unified:
        return parameters
    changed = bytearray(parameters)
    for parameter in function.info.parameters:
        if parameter.kind == "pointer":
            place = slice(parameter.offset, parameter.offset + 8)
            address = int.from_bytes(parameters[place], "little")
            # An end pointer lies just past its allocation.
            found = address_map.find(address) or address_map.find(address - 1)
            if found and found.kind == "registered":
                address = registered.device_address(device, found, address)
                changed[place] = address.to_bytes(8, "little")
    return bytes(changed)


def _check_ran(function: Function, first_launch: Marker) -> None:
    """Waiting for a queue succeeds even if the driver failed to compile a kernel in it."""
    try:
        first_launch.done()
    except BackendError as error:
        raise HipError(
            hipError_t.hipErrorLaunchFailure,
            f"kernel {function.name} did not run: {error} (PoCL needs `ld` on the PATH)",
        ) from None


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
        self._as_values = False
        # Too much shared memory is refused below, where the kernel's own is known.
        header = LAUNCH_HEADER.pack(*grid, *block, min(shared, device.shared.on_request))
        self._arguments = _for_device(function, device, parameters) + header
        self.kernel, self._condition = function.choose(device, block, self._arguments, shared)
        if self.kernel.plan.uses_lanes:
            identity.admit(function.info.name, warp_size_of(function.info.annotations))
        self._fit_shared_memory()
        if self.kernel.has_resident_blocks and math.prod(grid) > MAX_GRID[0]:
            raise HipError(
                hipError_t.hipErrorInvalidConfiguration,
                f"kernel {function.name} polls memory, so it has {MAX_GRID[0]} blocks at most",
            )
        if cooperative:
            self._check_resident()

    def _fit_shared_memory(self) -> None:
        """Takes another build if need be, and notes how much the build can be launched with."""
        function, device, plan = self.function, self.device, self.kernel.plan
        static = plan.static_shared_bytes
        room = function.shared_room(device, static)
        if self.shared > room:
            can_ask = 0 < self.shared <= function.shared_room(device, static, self.shared)
            raise invalid_value(
                f"kernel {function.name} needs {static} + {self.shared} bytes of shared memory, and"
                f" the device has {static + room}"
                + (": hipFuncAttributeMaxDynamicSharedMemorySize gives more" if can_ask else "")
            )
        self._shared_array = shared_array(device, plan, self.shared)
        if self._shared_array:
            room = min(room, self._shared_array)
            self._choose(pointers_as_values=False)
        elif plan.takes_dynamic_shared:
            room = min(room, room_within(device.shared.with_argument, plan))
        self._max_shared = room

    def _choose(self, pointers_as_values: bool) -> None:
        self._as_values = pointers_as_values
        self.kernel, self._condition = self.function.choose(
            self.device,
            self.block,
            self._arguments,
            self.shared,
            pointers_as_values,
            self._shared_array,
        )

    def _check_resident(self) -> None:
        from chipstar.runtime.kernels.occupancy import resident_blocks  # lazy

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
        if coherence.surrounds_commands:
            indirect = self.kernel.plan.indirect_access
            used = (
                list(registered.mirrors)
                if indirect
                else self._pointed_to(self.kernel.pointer_offsets)
            )
            self._refuse_polled_mirrors()
            blocks = coherence.blocks & {allocation.block for allocation in used}
            with (
                registered.reconciled(stream, used),
                coherence.on_device(stream.queue, coherence.blocks if indirect else blocks),
            ):
                self._enqueue_kernel(stream)
        else:
            self._enqueue_kernel(stream)
        if grid_sync:
            grid_sync.previous = stream.mark()

    def _refuse_polled_mirrors(self) -> None:
        if not registered.mirrors.keys().isdisjoint(self._pointed_to(self.kernel.plan.polled)):
            raise not_supported(
                f"kernel {self.function.name} may wait for a write to registered memory, of which"
                " this device sees only a copy: use hipHostMalloc"
            )

    def _pointed_to(self, offsets: Sequence[int]) -> list[Allocation]:
        places = (self._arguments[offset : offset + 8] for offset in offsets)
        addresses = [int.from_bytes(place, "little") for place in places]
        # An end pointer lies just past its allocation.
        found = (address_map.find(address - back) for address in addresses for back in (0, 1))
        return list(filter(None, found))

    def _enqueue_kernel(self, stream: Stream) -> None:
        try:
            self._enqueue_with(self.kernel, stream)
        except (PointerRefusedError, ConstantsUnknownError) as error:
            is_refused = isinstance(error, PointerRefusedError)
            if is_refused and self._as_values:
                raise
            self._choose(pointers_as_values=is_refused or self._as_values)
            self._enqueue_kernel(stream)

    def enqueue_through(self, driver_kernel: interface.Kernel, stream: Stream) -> bytes:
        """Only the kernel, or a duplicate of it. Gives the argument block."""
        arguments = self.kernel.arguments(stream, self._arguments, self.grid, self.cooperative)
        if stream.timeline:
            shown = {"grid": self.grid, "block": self.block, "shared_bytes": self.shared}
            first = stream.timeline.launch(driver_kernel, arguments, self.function.name, **shown)
        else:
            first = driver_kernel.launch(stream.queue, arguments)
        if first:
            if "loads_kernels_in_workers" in stream.device.capabilities.quirks:
                thread.holds_up_kernel |= loader.is_running()
            stream.when_idle(partial(_check_ran, self.function, first))
        return arguments

    def _enqueue_with(self, kernel: BuiltKernel, stream: Stream) -> None:
        arguments = self.enqueue_through(kernel.backend, stream)
        # The C library would not notice registered memory among pointers that it passes as values.
        as_values = self._as_values or kernel.plan.plain_addresses
        needs_python = self.cooperative or (as_values and registered.out_of_reach)
        if self.repeat_as and kernel.repeatable and not needs_python:
            stream.fast_path.plan_launch(
                self.repeat_as,
                self.function.info,
                kernel.backend,
                arguments,
                self.block,
                max_grid=kernel.grid_limit(MAX_GRID, self.grid),
                max_shared=self._max_shared,
                condition=self._condition,
            )
