"""Linear copies and fills."""

from chipstar.abi.enums import hipError_t, hipMemcpyKind
from chipstar.runtime import state
from chipstar.runtime.core.errors import HipError, invalid_value
from chipstar.runtime.memory import address_map
from chipstar.runtime.memory.transfers import (
    Copy,
    Fill,
    Region,
    submit_copy,
    submit_fill,
)
from chipstar.spirv.target import Dim3

_TO_DEVICE = hipMemcpyKind.hipMemcpyHostToDevice
_TO_HOST = hipMemcpyKind.hipMemcpyDeviceToHost
_ON_DEVICE = hipMemcpyKind.hipMemcpyDeviceToDevice


def copy(target: Region, source: Region, extent: Dim3, kind: int) -> Copy:
    return Copy(target, source, extent, kind, state.current_device().memory.unified)


def linear_copy(target: int, source: int, size: int, kind: int) -> Copy:
    return copy(Region(target), Region(source), (size, 1, 1), kind)


def hipMemcpy(dst: int, src: int, size: int, kind: int) -> None:
    """Copies on the null stream, and waits unless both sides are device memory."""
    submit_copy(state.stream(), linear_copy(dst, src, size, kind), wait=True)


def hipMemcpyWithStream(dst: int, src: int, size: int, kind: int, stream: int) -> None:
    """hipMemcpy on the given stream."""
    submit_copy(state.stream(stream), linear_copy(dst, src, size, kind), wait=True)


def hipMemcpyAsync(dst: int, src: int, size: int, kind: int, stream: int) -> None:
    """Copies in stream order. Pageable memory may be reused as soon as the call returns."""
    submit_copy(state.stream(stream), linear_copy(dst, src, size, kind), wait=False)


def hipMemcpyHtoD(dst: int, src: int, size: int) -> None:
    """hipMemcpy from host to device."""
    hipMemcpy(dst, src, size, _TO_DEVICE)


def hipMemcpyDtoH(dst: int, src: int, size: int) -> None:
    """hipMemcpy from device to host."""
    hipMemcpy(dst, src, size, _TO_HOST)


def hipMemcpyDtoD(dst: int, src: int, size: int) -> None:
    """hipMemcpy from device to device."""
    hipMemcpy(dst, src, size, _ON_DEVICE)


def hipMemcpyHtoDAsync(dst: int, src: int, size: int, stream: int) -> None:
    """hipMemcpyAsync from host to device."""
    hipMemcpyAsync(dst, src, size, _TO_DEVICE, stream)


def hipMemcpyDtoHAsync(dst: int, src: int, size: int, stream: int) -> None:
    """hipMemcpyAsync from device to host."""
    hipMemcpyAsync(dst, src, size, _TO_HOST, stream)


def hipMemcpyDtoDAsync(dst: int, src: int, size: int, stream: int) -> None:
    """hipMemcpyAsync from device to device."""
    hipMemcpyAsync(dst, src, size, _ON_DEVICE, stream)


def symbol_copy(
    symbol: int,
    other: int,
    size: int,
    offset: int,
    kind: int,
    to_symbol: bool,
    reported: bool = False,
) -> Copy:
    """Checks a copy between a variable of the current device and the memory at `other`.

    `reported`: the caller tells the registry when the variable has been written.
    """
    from chipstar.runtime.kernels import registry  # lazy

    address, capacity = registry.variable(symbol, state.current_device(), exposed=False)
    if offset + size > capacity:
        raise invalid_value(f"{size} bytes at offset {offset} exceed the variable's {capacity}")
    if kind in (hipMemcpyKind.hipMemcpyHostToHost, _TO_HOST if to_symbol else _TO_DEVICE):
        raise HipError(
            hipError_t.hipErrorInvalidMemcpyDirection,
            f"{hipMemcpyKind(kind).name} treats the variable as host memory",
        )
    sides = (address + offset, other) if to_symbol else (other, address + offset)
    target, source = map(Region, sides)
    return Copy(target, source, (size, 1, 1), kind, state.current_device().memory.unified, reported)


def hipMemcpyToSymbol(symbol: int, src: int, size: int, offset: int, kind: int) -> None:
    """hipMemcpy into a device variable."""
    from chipstar.runtime.kernels import registry  # lazy

    # A copy from device memory may return early, and only the null stream waits for the others.
    stream = state.stream()
    finishes = stream.is_null and address_map.find(src) is None
    command = symbol_copy(symbol, src, size, offset, kind, True, reported=finishes)
    try:
        submit_copy(stream, command, wait=True)
    finally:  # the wait may report an earlier kernel's fault
        registry.variable_written(symbol, state.current_device())


def hipMemcpyFromSymbol(dst: int, symbol: int, size: int, offset: int, kind: int) -> None:
    """hipMemcpy out of a device variable."""
    submit_copy(state.stream(), symbol_copy(symbol, dst, size, offset, kind, False), wait=True)


def hipMemcpyToSymbolAsync(
    symbol: int, src: int, size: int, offset: int, kind: int, stream: int
) -> None:
    """hipMemcpyAsync into a device variable."""
    command = symbol_copy(symbol, src, size, offset, kind, True)
    submit_copy(state.stream(stream), command, wait=False)


def hipMemcpyFromSymbolAsync(
    dst: int, symbol: int, size: int, offset: int, kind: int, stream: int
) -> None:
    """hipMemcpyAsync out of a device variable."""
    command = symbol_copy(symbol, dst, size, offset, kind, False)
    submit_copy(state.stream(stream), command, wait=False)


def pattern(value: int, size: int) -> bytes:
    return (value % (1 << 8 * size)).to_bytes(size, "little")


def _fill(dst: int, value: int, element: int, count: int, stream: int | None = None) -> None:
    target = state.stream(stream or 0)
    command = Fill(Region(dst), pattern(value, element), (count * element, 1, 1))
    submit_fill(target, command, wait=stream is None)


def hipMemset(dst: int, value: int, size: int) -> None:
    """Sets bytes on the null stream, and waits unless they are device memory."""
    _fill(dst, value, 1, size)


def hipMemsetAsync(dst: int, value: int, size: int, stream: int) -> None:
    """Sets bytes in stream order."""
    _fill(dst, value, 1, size, stream)


def hipMemsetD8(dst: int, value: int, count: int) -> None:
    """hipMemset of 8-bit values."""
    _fill(dst, value, 1, count)


def hipMemsetD8Async(dst: int, value: int, count: int, stream: int) -> None:
    """hipMemsetAsync of 8-bit values."""
    _fill(dst, value, 1, count, stream)


def hipMemsetD16(dst: int, value: int, count: int) -> None:
    """hipMemset of 16-bit values."""
    _fill(dst, value, 2, count)


def hipMemsetD16Async(dst: int, value: int, count: int, stream: int) -> None:
    """hipMemsetAsync of 16-bit values."""
    _fill(dst, value, 2, count, stream)


def hipMemsetD32(dst: int, value: int, count: int) -> None:
    """hipMemset of 32-bit values."""
    _fill(dst, value, 4, count)


def hipMemsetD32Async(dst: int, value: int, count: int, stream: int) -> None:
    """hipMemsetAsync of 32-bit values."""
    _fill(dst, value, 4, count, stream)
