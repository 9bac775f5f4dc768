"""Kernel speed, as ratios from one run.

    python benchmarks/kernel_speed.py pocl          against OpenMP, and the driver's own work-groups
    python benchmarks/kernel_speed.py applications  only the application kernels, against OpenMP
    python benchmarks/kernel_speed.py intel         against the driver's own work-groups
    python benchmarks/kernel_speed.py gpu           against the same source built by nvcc -O3

For a GPU's machine without compilers, `gpu --programs DIR --build-only` builds everything
elsewhere, and `gpu --programs DIR` then only measures.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import programs
from report import Figure, Section, geometric_mean
from timing import column_medians

from chipstar.compiler import cucc, hipcc

SOURCE = Path(__file__).parent / "kernels" / "cases.hip"
APPLICATIONS = SOURCE.with_name("applications.hip")
CUB = SOURCE.with_name("cub.cu")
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
APPLICATION_KERNELS = {
    "attention": "Attention, a warp for each row",
    "volatile-sum": "Block sum that ends in a volatile warp",
    "radix-rank": "Radix ranking by ballots",
    "half-chains": "Chains of `__hfma2`",
    "texture": "Bilinear `tex2D`",
    "sgemm": "SGEMM with 8 x 8 tiles in registers",
    "rms-norm": "RMS norm, a warp for each row",
    "filter": "9 x 9 filter from `__constant__` memory",
    "quantised": "Quantised matrix-vector product",
    "neighbours": "Neighbour lists in double",
    "monte-carlo": "Monte Carlo paths",
    "virtual-calls": "Virtual calls",
    "nearest": "Top 8 in a private array",
    "bitonic": "Bitonic sort in shared memory",
    "warp-spmv": "Sparse product, a warp for each row",
    "compact": "Compaction by ballots",
}
CUB_ALGORITHMS = {"reduce": "Sum", "scan": "Inclusive sum", "sort": "Radix sort of keys"}
COPIES = {"pinned-upload": "256 MiB from pinned memory", "pinned-download": "256 MiB to it"}
ROUNDS = 15
# Idle threads of the server before may spin for this long.
_SPINNING_SECONDS = 0.015


class Server:
    """A running build of the cases."""

    def __init__(self, stack: ExitStack, *command: str | Path, **variables: str) -> None:
        pipe, environment = subprocess.PIPE, programs.environment(**variables)
        stack.callback(self._check_status)  # after the process has ended
        self.process = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True)
        )

    def _check_status(self) -> None:
        if self.process.returncode:
            sys.exit(f"{self.process.args} failed, so its figures do not count")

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
    times = column_medians(lambda: [server.time(case) or 0 for server, case in right], rounds)
    found = dict(zip(right, times, strict=True))
    return [found.get(run) for run in runs]


def compare(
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


def _with_mean(figures: list[Figure]) -> list[Figure]:
    return [*figures, geometric_mean(figures)]


def _against_driver(title: str, figures: list[Figure]) -> Section:
    wrong = [name for name in CPU_KERNELS.values() if name not in {f.name for f in figures}]
    note = f"The driver's result is wrong for: {', '.join(wrong)}." if wrong else ""
    return Section(title, "Driver's work-groups", _with_mean(figures), note)


def build(output: Path, *flags: str, source: Path = SOURCE) -> Path:
    hipcc.compile_and_link(["-O3", *flags, str(source), "-o", str(output)])
    return output


def _on_cpu(stack: ExitStack, scratch: Path, **variables: str) -> tuple[Server, Server]:
    library = build(scratch / "cases.so", "-shared", "-fPIC")
    return (
        Server(stack, build(scratch / "cases"), **variables),
        Server(stack, sys.executable, "-P", UNAIDED, library, **variables),
    )


def _openmp(stack: ExitStack, scratch: Path, source: Path) -> list[Server]:
    """Without -ffast-math, g++ vectorises neither sqrt nor exp. With it, some loops are slower."""
    flags = ["-O3", "-march=native", "-fopenmp", "-DPLAIN_LOOPS", "-x", "c++"]
    servers = []
    for maths in ("-fno-fast-math", "-ffast-math"):
        program = scratch / f"{source.stem}{maths}"
        subprocess.run(["g++", *flags, maths, source, "-o", program], check=True)
        servers.append(Server(stack, program, OMP_PROC_BIND="true"))
    return servers


def _against_loops(title: str, cases: dict[str, str], builds: list[list[Figure]]) -> Section:
    """For each case, the figure whose baseline was best."""
    figures = [figure for build in builds for figure in build]
    by_case = ([f for f in figures if f.name == name] for name in cases.values())
    best = [min(found, key=lambda figure: figure.baseline) for found in by_case]
    return Section(title, "OpenMP", _with_mean(best))


def applications_on_pocl(scratch: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    with ExitStack() as stack:
        program = build(scratch / "applications", source=APPLICATIONS)
        ours = Server(stack, program, CHIP_DEVICE_TYPE="pocl")
        loops = compare(APPLICATION_KERNELS, ours, _openmp(stack, scratch, APPLICATIONS), rounds)
        yield _against_loops("Application kernels on PoCL", APPLICATION_KERNELS, loops)


def on_pocl(scratch: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    yield from applications_on_pocl(scratch, rounds)
    with ExitStack() as stack:
        ours, unaided = _on_cpu(stack, scratch, CHIP_DEVICE_TYPE="pocl")
        openmp = _openmp(stack, scratch, SOURCE)
        driver, *loops = compare(CPU_KERNELS, ours, [unaided, *openmp], rounds)
        yield _against_loops("Kernels on PoCL", CPU_KERNELS, loops)
        yield _against_driver("Kernels on PoCL", driver)
        shuffles, tree = medians([(ours, "shuffle-sum"), (ours, "tree-sum")], rounds)
        assert shuffles and tree
        figure = Figure("Block sum by shuffles", shuffles, tree)
        yield Section("Shuffles on PoCL", "Tree in shared memory", [figure])


def on_intel(scratch: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    with ExitStack() as stack:
        ours, unaided = _on_cpu(stack, scratch, CHIP_DEVICE_TYPE="cpu", **programs.intel_runtime())
        (driver,) = compare(CPU_KERNELS, ours, [unaided], rounds)
        yield _against_driver("Kernels on Intel's runtime", driver)


def build_for_gpu(directory: Path, architecture: str) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for source in (APPLICATIONS, SOURCE):
        build(directory / source.stem, source=source)
    words = ["-O3", f"-arch={architecture}", str(CUB), "-o", str(directory / CUB.stem)]
    hipcc.compile_and_link(words, cucc.parse)
    for source in (APPLICATIONS, SOURCE, CUB):
        nvcc = ["nvcc", "-O3", "-std=c++17", f"-arch={architecture}", "-x", "cu"]
        subprocess.run([*nvcc, source, "-o", directory / f"{source.stem}-cuda"], check=True)


def on_gpu(directory: Path, rounds: int = ROUNDS) -> Iterator[Section]:
    """`directory` holds what `build_for_gpu` made."""
    for title, source, cases, extras in (
        ("Application kernels on a GPU", APPLICATIONS, APPLICATION_KERNELS, {}),
        ("Kernels on a GPU", SOURCE, GPU_KERNELS, COPIES),
        ("CUB, built by cucc", CUB, CUB_ALGORITHMS, {}),
    ):
        with ExitStack() as stack:
            program = directory.absolute() / source.stem
            ours = Server(stack, program, "4", CHIP_DEVICE_TYPE="gpu")
            cuda = Server(stack, f"{program}-cuda", "4")
            (kernels,), (more,) = (compare(c, ours, [cuda], rounds) for c in (cases, extras))
            yield Section(title, "CUDA", _with_mean(kernels) + more)


def measure() -> Iterator[Section]:
    with tempfile.TemporaryDirectory() as directory:
        yield from on_pocl(Path(directory))
        yield from on_intel(Path(directory))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    on_cpus = {"pocl": on_pocl, "applications": applications_on_pocl, "intel": on_intel}
    parser.add_argument("device", choices=[*on_cpus, "gpu"])
    parser.add_argument("--programs", type=Path, metavar="DIR")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--architecture", default="native", help="nvcc's, such as sm_90")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        directory = options.programs or Path(scratch)
        if options.device == "gpu" and (options.build_only or not options.programs):
            build_for_gpu(directory, options.architecture)
        if not options.build_only:
            for section in on_cpus.get(options.device, on_gpu)(directory, options.rounds):
                print(section.markdown(), flush=True)


if __name__ == "__main__":
    main()
