"""Builds kernels on idle cores, into the cache, before the program asks for them.

The workers end with the program, and by default have the lowest priority. They take no lock on
an entry, so the program never waits for one. They start from the end of the list: the program
usually starts at its beginning, and at worst one kernel for each worker is built twice.
"""

import fcntl
import os
import pickle
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chipstar.backends.capabilities import Capabilities
from chipstar.backends.interface import Compiler
from chipstar.base import detached, log, memory_file
from chipstar.base.settings import settings
from chipstar.runtime.devices.device import Device
from chipstar.runtime.kernels import builds, cache
from chipstar.spirv.plan import KernelInfo
from chipstar.spirv.target import Dim3, Target, Variant, variant_for, warp_size_of

_MAX_WORKERS = 8
_USUAL_ROW = 16
_MAX_MODULE_BYTES = 8 << 20
Wanted = Sequence[tuple[str, Variant | None]]


class _Job(NamedTuple):
    spirv: bytes
    target: Target
    capabilities: Capabilities
    compiler: Compiler
    wanted: Wanted


def _cores() -> int:
    """A container's quota counts the time of idle work too."""
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, quota // period)
    return cores


def _workers() -> int:
    chosen = settings().build_ahead
    return min(_cores() - 1, _MAX_WORKERS) if chosen is None else chosen


def start(binary: builds.Binary, device: Device, compiler: Compiler, wanted: Wanted) -> None:
    if len(binary.spirv) > _MAX_MODULE_BYTES or not cache.is_on() or _workers() < 1:
        return
    log.info(f"working ahead on {len(wanted)} kernels")
    job = bytes(binary.spirv), device.target, device.capabilities, compiler, wanted
    python = (sys.executable, "-PE" if sys.flags.ignore_environment else "-P")
    with suppress(OSError), open(memory_file.create("chipstar-job"), "wb") as file:
        pickle.dump(job, file)
        file.flush()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(ours, [b"."], [file.fileno()])
            detached.start([*python, "-m", __name__], theirs.fileno())
        ours.detach()  # it stays open until the program ends


def _likely_block(spirv: bytes, info: KernelInfo) -> Dim3:
    from chipstar.spirv.ir.values import constant_bits  # lazy
    from chipstar.spirv.reader.kernel import load_kernel  # lazy

    threads = min(info.launch_bounds or builds.USUAL_BLOCK, builds.USUAL_BLOCK)
    positions = (
        i for i in load_kernel(spirv, info.name).instructions() if i.op == "chip.thread_idx"
    )
    has_rows = any(constant_bits(position.args[0]) == 1 for position in positions)
    width = min(_USUAL_ROW, threads) if has_rows else threads
    return width, threads // width, 1


def _build(job: _Job, binary: builds.Binary, kernel: str, variant: Variant | None) -> None:
    info, is_guess = binary.describe_kernel(kernel), variant is None
    block = _likely_block(job.spirv, info)
    variant = variant or variant_for(job.target, block, warp_size=warp_size_of(info.annotations))
    while (program := binary.lowered(kernel, job.target, variant)).plan.wants_block:
        if not is_guess:  # what the launch granted is in the list too
            return
        variant = replace(variant, block=block)
    builds.fill_cache(program, job.capabilities, job.compiler)


def _end_with(connection: socket.socket) -> None:
    connection.recv(1)
    os._exit(0)


def _work() -> None:
    if settings().build_ahead is None:
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    connection = socket.socket(fileno=0)
    with open(socket.recv_fds(connection, 1, 1)[1][0], "rb") as file:
        file.seek(0)
        job = _Job(*pickle.load(file))
    binary = builds.Binary(job.spirv)
    # Of the processes that run a program together, one is enough.
    with cache.making(cache.digest("ahead", binary.digest), fcntl.LOCK_NB) as is_first:
        if not is_first:
            return
        count = min(_workers(), len(job.wanted))
        number = next((number for number in range(1, count) if not os.fork()), 0)
        threading.Thread(target=_end_with, args=(connection,), daemon=True).start()
        for kernel, variant in job.wanted[::-1][number::count]:
            with suppress(Exception):  # the launch will report it, if there is one
                _build(job, binary, kernel, variant)
        if number:
            os._exit(0)


if __name__ == "__main__":
    _work()
