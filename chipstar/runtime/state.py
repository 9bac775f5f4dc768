"""The process's devices, and what stream and device numbers mean on the calling thread."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable, Sequence

from chipstar import log
from chipstar.abi.constants import hipStreamLegacy, hipStreamPerThread
from chipstar.abi.enums import hipError_t
from chipstar.backends import interface
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError, as_hip_error
from chipstar.runtime.stream import Stream, streams
from chipstar.runtime.threads import thread, wait
from chipstar.settings import settings

_devices: list[Device] = []
_failure: HipError | None = None
_starting = threading.Lock()
_process = os.getpid()
_last_actions: list[Callable[[], None]] = []


def _open_backends() -> Sequence[interface.Device]:
    chosen = settings()
    if chosen.nogpu:
        from chipstar.backends.nogpu import device, profile

        return device.open_devices(profile.read(chosen.target_profile, chosen), chosen)
    from chipstar.backends.opencl.discovery import Survey, open_devices

    return open_devices(chosen, Survey().choose(chosen, install=True))


def _start(backends: Sequence[interface.Device] = ()) -> None:
    global _failure, _process
    _process = os.getpid()
    collecting = gc.isenabled()
    gc.disable()  # the imports make many objects and no garbage
    try:
        if settings().check != "none":
            from chipstar.runtime.checking import ledger

            ledger.start()
        opened: list[Device] = []
        for index, backend in enumerate(backends or _open_backends()):
            opened.append(Device(index, backend, opened))
        _devices.extend(opened)
    except Exception as error:
        _failure = as_hip_error(error)
        return
    finally:
        if collecting:
            gc.enable()
    atexit.register(finish)  # ahead of the exit handlers of the modules just imported
    if not settings().lazy_jit:
        from chipstar.runtime import registry

        registry.build_all(current_device())


def at_exit(action: Callable[[], None]) -> None:
    """Runs the action as the process ends, once pending work is done."""
    _last_actions.append(action)
    atexit.register(finish)


def finish() -> None:
    """Pending work must not outlive the Python objects that it uses."""
    if _process == os.getpid():
        # After Ctrl-C, the user does not want to wait for what may be an endless kernel.
        interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
        for device in [] if interrupted else _devices:
            for stream in list(device.streams):
                if not stream.known_idle():
                    wait(stream.tail())
            try:
                if device.streams:
                    device.after_wait()
            except HipError as error:
                log.error(str(error))
        while _last_actions:
            _last_actions.pop()()


def start_with(backends: Sequence[interface.Device]) -> None:
    """Uses these devices in place of those that the variables choose."""
    with _starting:
        if _devices or _failure:
            raise HipError(hipError_t.hipErrorIllegalState, "the devices have been opened already")
        _start(backends)
    devices()


def started_devices() -> list[Device]:
    """The devices, or none if no call has needed them yet."""
    return _devices


def check_no_capture(action: str) -> None:
    """For actions that a capture cannot record, and whose absence could break its graph."""
    for owner in _devices:
        for capturing in list(owner.capturing):
            if capture := capturing.capture:
                capture.check_unsafe(action)


def devices() -> list[Device]:
    if not _devices:
        with _starting:
            if not (_devices or _failure):
                _start()
        if _failure:
            raise HipError(_failure.code, str(_failure))
    return _devices


def device(index: int) -> Device:
    if not 0 <= index < len(devices()):
        raise HipError(
            hipError_t.hipErrorInvalidDevice, f"no device {index}: there are {len(_devices)}"
        )
    return _devices[index]


def current_device() -> Device:
    index: int = thread.record.device
    return (_devices or devices())[index]


def set_device(index: int) -> None:
    thread.record.device = device(index).index
    thread.record.own_stream = 0


class OwnStream:
    """A thread's stream on one device. It ends with the thread."""

    def __init__(self, owner: Device) -> None:
        self.stream = Stream(owner)

    def __del__(self) -> None:
        self.stream.destroy()


def _own_stream() -> Stream:
    owner = current_device()
    own = thread.own_streams.get(owner.index)
    if own is None or own.stream.destroyed:
        own = thread.own_streams[owner.index] = OwnStream(owner)
    thread.record.own_stream = own.stream.handle
    return own.stream


def stream(handle: int = 0) -> Stream:
    if handle == hipStreamPerThread or (not handle and thread.record.per_thread_default):
        return _own_stream()
    if handle in (0, hipStreamLegacy):
        return current_device().null_stream
    return streams.get(handle)
