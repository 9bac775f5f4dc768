"""Kernel speed, as ratios from one run.

    python benchmarks/kernel_speed.py pocl     against the driver's own work-groups, and OpenMP
    python benchmarks/kernel_speed.py intel    against the driver's own work-groups
    python benchmarks/kernel_speed.py gpu      against the same source built by nvcc -O3

Where there is no compiler, pass --program: benchmarks/kernels/cases.hip built by hipcc -O3.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import programs
from report import Figure, Section, geometric_mean

from chipstar.compiler import hipcc

SOURCE = Path(__file__).parent / "kernels" / "cases.hip"
UNAIDED = Path(__file__).parent / "unaided.py"
GPU_KERNELS = {
    "triad": "Triad",
    "dot": "Dot product with shuffles",
    "matmul": "Tiled matrix product",
    "transpose": "Transpose",
    "stencil": "3D stencil",
    "histogram": "Histogram with atomics",
    "n-body": "N-body",
    "softmax": "Softmax",
    "scan": "Scan",
    "spmv": "Sparse matrix-vector product",
}
CPU_KERNELS = GPU_KERNELS | {"transcendental": "exp, sin and log"}
COPIES = {"pinned-upload": "256 MiB from pinned memory", "pinned-download": "256 MiB to it"}
ROUNDS = 15
# Idle threads of the server before may spin for this long.
_SPINNING_SECONDS = 0.015


class Server:
    """A running build of the cases."""

    def __init__(self, stack: ExitStack, *command: str | Path, **variables: str) -> None:
        pipe, environment = subprocess.PIPE, programs.environment(**variables)
        self.process = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True)
        )

    def time(self, case: str) -> float | None:
        """Seconds for one run, or None if the result is wrong."""
        assert self.process.stdin and self.process.stdout
        time.sleep(_SPINNING_SECONDS)
        print(case, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline().strip()
        if not answer:
            sys.exit(f"{case}: the program failed")
        return None if answer == "wrong" else float(answer)


def medians(runs: Sequence[tuple[Server, str]], rounds: int) -> list[float | None]:
    """The runs take turns. The first is ours, and must be right."""
    right = [run for run in runs if run[0].time(run[1]) is not None]
    if runs[0] not in right:
        sys.exit(f"{runs[0][1]}: wrong result")
    samples = [[server.time(case) for server, case in right] for _ in range(rounds)]
    found = dict(zip(right, map(statistics.median, zip(*samples, strict=True)), strict=True))
    return [found.get(run) for run in runs]


def _compare(
    cases: dict[str, str], ours: Server, others: Sequence[Server], rounds: int
) -> list[list[Figure]]:
    """For each of the others, a figure for each case that it gets right."""
    figures: list[list[Figure]] = [[] for _ in others]
    for case, name in cases.items():
        own, *theirs = medians([(server, case) for server in (ours, *others)], rounds)
        for found, baseline in zip(figures, theirs, strict=True):
            if own and baseline:
                found.append(Figure(name, own, baseline))
    return figures


def _aiming(figures: list[Figure], each: float | None, mean: float | None) -> list[Figure]:
    return [*(replace(f, speed_at_least=each) for f in figures), geometric_mean(figures, mean)]


def _against_driver(title: str, figures: list[Figure], each: float, mean: float | None) -> Section:
    wrong = [name for name in CPU_KERNELS.values() if name not in {f.name for f in figures}]
    note = f"The driver's result is wrong for: {', '.join(wrong)}." if wrong else ""
    return Section(title, "Driver's work-groups", _aiming(figures, each, mean), note)


def build(output: Path, *flags: str) -> Path:
    hipcc.compile_and_link(["-O3", *flags, str(SOURCE), "-o", str(output)])
    return output


def _on_cpu(stack: ExitStack, scratch: Path, **variables: str) -> tuple[Server, Server]:
    library = build(scratch / "cases.so", "-shared", "-fPIC")
    return (
        Server(stack, build(scratch / "cases"), **variables),
        Server(stack, sys.executable, "-P", UNAIDED, library, **variables),
    )


def on_pocl(scratch: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    flags = ["-O3", "-march=native", "-fopenmp", "-DPLAIN_LOOPS", "-x", "c++"]
    subprocess.run(["g++", *flags, SOURCE, "-o", scratch / "loops"], check=True)
    with ExitStack() as stack:
        ours, unaided = _on_cpu(stack, scratch, CHIP_DEVICE_TYPE="pocl")
        openmp = Server(stack, scratch / "loops", OMP_PROC_BIND="true")
        driver, loops = _compare(CPU_KERNELS, ours, [unaided, openmp], rounds)
        yield _against_driver("Kernels on PoCL", driver, 0.95, 2.5)
        triad, *rest = _aiming(loops, None, 0.8)
        yield Section("Kernels on PoCL", "OpenMP", [replace(triad, speed_at_least=0.9), *rest])
        shuffles, tree = medians([(ours, "shuffle-sum"), (ours, "tree-sum")], rounds)
        assert shuffles and tree
        figure = Figure("Block sum by shuffles", shuffles, tree, speed_at_least=1)
        yield Section("Shuffles on PoCL", "Tree in shared memory", [figure])


def on_intel(scratch: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    with ExitStack() as stack:
        ours, unaided = _on_cpu(stack, scratch, CHIP_DEVICE_TYPE="cpu", **programs.intel_runtime())
        (driver,) = _compare(CPU_KERNELS, ours, [unaided], rounds)
        yield _against_driver("Kernels on Intel's runtime", driver, 1, None)


def on_gpu(scratch: Path, rounds: int = ROUNDS, program: Path | None = None) -> Iterator[Section]:
    nvcc = ["nvcc", "-O3", "-arch=native", "-x", "cu"]
    subprocess.run([*nvcc, SOURCE, "-o", scratch / "cuda"], check=True)
    with ExitStack() as stack:
        program = program.absolute() if program else build(scratch / "cases")
        ours = Server(stack, program, "4", CHIP_DEVICE_TYPE="gpu")
        cuda = Server(stack, scratch / "cuda", "4")
        (kernels,), (copies,) = (_compare(c, ours, [cuda], rounds) for c in (GPU_KERNELS, COPIES))
        figures = _aiming(kernels, 0.8, 0.95) + [replace(f, speed_at_least=0.9) for f in copies]
        yield Section("Kernels on a GPU", "CUDA", figures)


def measure() -> Iterator[Section]:
    with tempfile.TemporaryDirectory() as directory:
        yield from on_pocl(Path(directory))
        yield from on_intel(Path(directory))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["pocl", "intel", "gpu"])
    parser.add_argument("--program", type=Path)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        if options.device == "gpu":
            sections = on_gpu(scratch, options.rounds, options.program)
        else:
            sections = (on_pocl if options.device == "pocl" else on_intel)(scratch, options.rounds)
        for section in sections:
            print(section.markdown(), flush=True)


if __name__ == "__main__":
    main()
