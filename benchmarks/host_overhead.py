"""The runtime's cost on the host, beside plain OpenCL on the same device.

    python benchmarks/host_overhead.py                  build, then measure
    python benchmarks/host_overhead.py --build PROGRAM  only build
    python benchmarks/host_overhead.py --run PROGRAM    only measure; needs no compiler

The usual variables choose the device. It must have SVM, which the OpenCL side uses.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import programs

from chipstar.backends.opencl.driver import cl, driver_library
from chipstar.runtime import state

SOURCE = Path(__file__).with_suffix(".hip")
OPEN_DEVICE = """
import sys, pyopencl as cl
platform = next(p for p in cl.get_platforms() if p.name == sys.argv[1])
cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
"""
START_ROUNDS = 9


def _wall_seconds(command: list[str], variables: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=variables, check=True)
    return time.perf_counter() - start


def _warm_starts(program: str, variables: dict[str, str]) -> tuple[float, float]:
    platform = state.device(0).capabilities.platform
    library = driver_library(cl.Platform.from_int_ptr(state.device(0).backend.native_handles()[0]))
    baseline = [sys.executable, "-P", "-c", OPEN_DEVICE, platform]
    only_this_driver = variables | {"OCL_ICD_VENDORS": library}
    rounds = [
        (_wall_seconds([program], variables), _wall_seconds(baseline, only_this_driver))
        for _ in range(START_ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return ours, theirs


def measure(program: str) -> None:
    variables = programs.environment()
    output = subprocess.check_output([program, cl._cl.__file__], env=variables, text=True)
    times = {name: (float(a), float(b)) for name, a, b in map(str.split, output.splitlines())}
    times["start"] = _warm_starts(program, variables)

    def row(label: str, name: str, target: str, speed: bool = False) -> None:
        ours, theirs = times[name]
        ratio = f"{theirs / ours:.2f} of its speed" if speed else f"{ours / theirs:.2f}x its time"
        print(f"{label:<26}{ours * 1e6:>11.1f}{theirs * 1e6:>11.1f}  {ratio:<19}{target}")

    record = state.device(0).capabilities
    print(f"{record.name} ({record.platform}), {record.compute_units} compute units")
    print(f"{'microseconds':<26}{'chipstar':>11}{'OpenCL':>11}  {'ratio':<19}target")
    row("async launch, 5 arguments", "launch", "3x at most")
    row("128 MiB to the device", "large_copy_in", "0.95 at least", speed=True)
    row("128 MiB to the host", "large_copy_out", "0.95 at least", speed=True)
    row("warm start (pyopencl)", "start", "1.3x at most")
    row("launch and wait", "launch_and_wait", "")
    row("4 bytes to the device", "small_copy_in", "")
    row("4 bytes to the host", "small_copy_out", "")
    print(f"hipGetLastError: {times['last_error'][0] * 1e9:.1f} ns (target: under 100)")
    print(f"growth over a million launches: {times['growth'][0] / 1024:.0f} KiB (target: flat)")


if __name__ == "__main__":
    programs.main(SOURCE, measure)
