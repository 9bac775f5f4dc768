"""The runtime's cost on the host, beside plain OpenCL on the same device.

    python benchmarks/host_overhead.py                  build, then measure
    python benchmarks/host_overhead.py --build PROGRAM  only build
    python benchmarks/host_overhead.py --run PROGRAM    only measure; needs no compiler

The usual variables choose the device. It must have SVM, which the OpenCL side uses.
"""

import statistics
import subprocess
import sys
from pathlib import Path

import programs
from report import Figure, Section, duration

from chipstar.backends.opencl.binding import cl
from chipstar.backends.opencl.driver import driver_library
from chipstar.runtime import state

SOURCE = Path(__file__).with_suffix(".hip")
OPEN_DEVICE = """
import sys, pyopencl as cl
platform = next(p for p in cl.get_platforms() if p.name == sys.argv[1])
cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
"""
START_ROUNDS = 11

# The program's name for a measure, ours, and the most that it may take of the baseline's time.
CALLS = (
    ("launch", "Asynchronous launch, five changing arguments", 1.2),
    ("crowded_launch", "The same, among 10,000 allocations", 1.2),
    ("graph_node", "A graph's kernel node, against that launch", 1),
    ("launch_and_wait", "Launch and wait", 1.1),
    ("small_copy_in", "4 bytes to the device", 1.1),
    ("small_copy_out", "4 bytes to the host", 1.1),
    ("async_copy", "Asynchronous copy of 4 bytes on the device", None),
    ("async_fill", "Asynchronous fill of 4 bytes", None),
    ("event_record", "Event record", 1.7),
    ("timed_launch", "The launch, on a stream that has had a timed record", 1.2),
    ("timed_copy_in", "4 bytes to the device, on that stream", 1.1),
    ("timed_copy_out", "4 bytes to the host, on that stream", 1.1),
    ("allocate_and_free", "Allocate and free, 4 KiB to 1 MiB", 2.5),
    ("allocate_all_then_free", "The same, with 200 allocated before any is freed", None),
)
LARGE_COPIES = (
    ("large_copy_in", "128 MiB to the device"),
    ("large_copy_out", "128 MiB to the host"),
)


def _warm_start(program: str, variables: dict[str, str]) -> Section:
    platform = state.device(0).capabilities.platform
    library = driver_library(cl.Platform.from_int_ptr(state.device(0).backend.native_handles()[0]))
    python = [sys.executable, "-P", "-c"]
    only_this_driver = variables | {"OCL_ICD_VENDORS": library}
    commands = (
        ([program], variables),
        ([*python, "import pyopencl"], variables),
        ([*python, OPEN_DEVICE, platform], only_this_driver),
    )
    rounds = [[programs.wall_seconds(*each) for each in commands] for _ in range(START_ROUNDS)]
    ours, imported, opened = map(statistics.median, zip(*rounds, strict=True))
    figures = [
        Figure("Against importing pyopencl", ours, imported, time_at_most=1.25),
        Figure("Against also opening the device", ours, opened, time_at_most=1.25),
    ]
    return Section("Warm start of a vector add", "Python", figures)


def measure(program: str | None = None) -> list[Section]:
    variables = programs.environment()
    with programs.built(SOURCE, program) as executable:
        output = subprocess.check_output([executable, cl.__file__], env=variables, text=True)
        start = _warm_start(executable, variables)
    times = {name: (float(a), float(b)) for name, a, b in map(str.split, output.splitlines())}
    calls = [Figure(label, *times[name], time_at_most=most) for name, label, most in CALLS]
    calls += [Figure(label, *times[name], speed_at_least=0.95) for name, label in LARGE_COPIES]
    note = (
        f"`hipGetLastError` takes {duration(times['last_error'][0])}. Resident memory grows by"
        f" {times['growth'][0] / 1024:.0f} KiB over a million launches."
    )
    threads = Figure("A launch, shared out among eight", *times["threads"], time_at_most=1)
    together, alone = times["opencl_threads"]
    plain = f"In plain OpenCL, eight threads take {together / alone:.2f} of the time of one."
    return [
        Section("Host calls", "OpenCL from C", calls, note),
        Section("Host threads", "One thread", [threads], plain),
        start,
    ]


if __name__ == "__main__":
    programs.main(SOURCE, measure)
