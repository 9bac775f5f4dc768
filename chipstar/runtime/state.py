"""Opens and resets the devices, and knows what device and stream numbers mean on each thread."""

import gc
import sys
import threading
from collections.abc import Sequence

from chipstar.abi.constants import hipStreamLegacy, hipStreamPerThread
from chipstar.abi.enums import hipError_t
from chipstar.backends import interface
from chipstar.base import collector, log
from chipstar.base.settings import settings
from chipstar.runtime import replay
from chipstar.runtime.core.errors import HipError, as_hip_error
from chipstar.runtime.core.exit import at_exit
from chipstar.runtime.core.threads import thread, wait
from chipstar.runtime.devices.device import Device, opened
from chipstar.runtime.memory import allocations
from chipstar.runtime.streams.events import events
from chipstar.runtime.streams.stream import Stream, streams, streams_of

_failure: HipError | None = None
_working: set[Device] = set()
_starting = threading.Lock()


def _open_backends() -> Sequence[interface.Device]:
    chosen = settings()
    if chosen.nogpu:
        from chipstar.backends.nogpu import device, profile  # lazy

        return device.open_devices(profile.read(chosen.target_profile, chosen), chosen)
    from chipstar.backends.opencl.discovery import Survey, open_devices  # lazy

    return open_devices(chosen, Survey().choose(chosen, install=True))


def _open(backends: Sequence[interface.Device]) -> list[Device]:
    if settings().check != "none":
        from chipstar.runtime.checking import ledger  # lazy

        ledger.start()
    found = [Device(index, backend) for index, backend in enumerate(backends or _open_backends())]
    if settings().trace:
        from chipstar.runtime import timeline  # lazy

        timeline.start(found)
    return found


def _start(backends: Sequence[interface.Device] = ()) -> None:
    global _failure
    collecting = gc.isenabled()
    gc.disable()  # the imports make many objects and no garbage
    try:
        opened.extend(_open(backends))
    except Exception as error:
        _failure = as_hip_error(error)
        return
    finally:
        if collecting:
            gc.enable()
    at_exit(_finish_work)
    if not settings().lazy_jit:
        from chipstar.runtime.kernels import registry  # lazy

        registry.build_all(current_device())


def _finish_work() -> None:
    """Pending work must not outlive the Python objects that it uses."""
    replay.disable_all()  # for good, as the plans will soon be freed
    # After Ctrl-C, the user does not want to wait for what may be an endless kernel.
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        return
    for siblings in map(streams_of, opened):
        for busy in list(siblings.busy):
            if not busy.known_idle():
                wait(busy.tail())
        try:
            if siblings.all or siblings.failures:
                siblings.after_wait()
        except HipError as error:
            log.error(str(error))


def start_with(backends: Sequence[interface.Device]) -> None:
    """Uses these devices in place of those that the variables choose."""
    with _starting:
        if opened or _failure:
            raise HipError(hipError_t.hipErrorIllegalState, "the devices have been opened already")
        _start(backends)
    devices()


def devices() -> list[Device]:
    if not opened:
        with _starting:
            if not (opened or _failure):
                _start()
        if _failure:
            raise HipError(_failure.code, str(_failure))
    return opened


def device(index: int) -> Device:
    if not 0 <= index < len(devices()):
        raise HipError(
            hipError_t.hipErrorInvalidDevice, f"no device {index}: there are {len(opened)}"
        )
    return opened[index]


def current_device() -> Device:
    index: int = thread.record.device
    return (opened or devices())[index]


def working_device() -> Device:
    """The current device, for a call that gives it work or takes its memory."""
    found = current_device()
    if found not in _working:
        from chipstar.runtime.kernels import preloading  # lazy

        _working.add(found)
        preloading.program_kernels(found)
    return found


def set_device(index: int) -> None:
    thread.record.device = device(index).index
    thread.record.own_stream = 0


def reset(doomed: Device) -> None:
    streams_of(doomed).reset()
    replay.kernels_changed()
    for _, event in events.items():
        if event.device is doomed:
            event.destroy()
    doomed.start_afresh()
    allocations.free_all(doomed)


class _OwnStream:
    """A thread's stream on one device. It ends with the thread."""

    def __init__(self, owner: Device) -> None:
        self.stream = Stream(owner)

    @collector.uninterrupted
    def __del__(self) -> None:
        self.stream.destroy()


class _OwnStreams(threading.local):
    def __init__(self) -> None:
        self.by_device: dict[Device, _OwnStream] = {}


_own = _OwnStreams()


def _own_stream() -> Stream:
    owner = current_device()
    own = _own.by_device.get(owner)
    if own is None or own.stream.destroyed:
        own = _own.by_device[owner] = _OwnStream(owner)
    thread.record.own_stream = own.stream.handle
    return own.stream


def stream(handle: int = 0) -> Stream:
    if handle == hipStreamPerThread or (not handle and thread.record.per_thread_default):
        return _own_stream()
    if handle in (0, hipStreamLegacy):
        return streams_of(working_device()).null
    return streams.get(handle)
