"""Kernel speed, as ratios from one run.

    python benchmarks/kernel_speed.py cpu    thread loops against the driver's own work-groups
    python benchmarks/kernel_speed.py gpu    against the same source built by nvcc -O3

Where there is no compiler, pass --program: benchmarks/kernels/cases.hip built by hipcc -O3.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from chipstar import paths

SOURCE = Path(__file__).parent / "kernels" / "cases.hip"
GPU_KERNELS = (
    *("triad", "dot", "matmul", "transpose", "stencil"),
    *("histogram", "n-body", "softmax", "scan", "spmv"),
)
COPIES = ("pinned-upload", "pinned-download")
# The driver's own work-groups give no right answer for kernels with shuffles.
CPU_KERNELS = (
    *("matmul", "tree-sum", "stencil", "triad", "transpose"),
    *("histogram", "n-body", "scan", "spmv", "transcendental"),
)


class Server:
    """A running build of the cases."""

    def __init__(self, stack: ExitStack, program: Path, scale: int, **variables: str) -> None:
        search = filter(None, [str(paths.library_dir()), os.environ.get("LD_LIBRARY_PATH")])
        environment = os.environ | variables | {"LD_LIBRARY_PATH": os.pathsep.join(search)}
        pipe = subprocess.PIPE
        self.process = stack.enter_context(
            subprocess.Popen(
                [program, str(scale)], stdin=pipe, stdout=pipe, env=environment, text=True
            )
        )

    def time(self, case: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(case, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline().strip()
        if answer in ("", "wrong"):
            sys.exit(f"{case}: {'wrong result' if answer else 'the program failed'}")
        return float(answer)


def compare(label: str, ours: tuple[Server, str], other: tuple[Server, str], rounds: int) -> float:
    """Prints and returns our speed over the other's: the ratio of interleaved medians."""
    samples = [[server.time(case) for server, case in (ours, other)] for _ in range(rounds)]
    own, theirs = (statistics.median(column) for column in zip(*samples, strict=True))
    print(f"| {label} | {own * 1e3:.3f} | {theirs * 1e3:.3f} | {theirs / own:.2f} |", flush=True)
    return theirs / own


def compare_all(
    cases: tuple[str, ...], ours: Server, other: Server, name: str, rounds: int
) -> None:
    print(f"\n| Case | chipstar, ms | {name}, ms | Speed ratio |\n|---|---|---|---|")
    ratios = [compare(case, (ours, case), (other, case), rounds) for case in cases]
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--program", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = (options.program or scratch / "chipstar").absolute()
        if not options.program:
            from chipstar.compiler import hipcc

            hipcc.compile_and_link(["-O3", str(SOURCE), "-o", str(program)])
        if options.device == "gpu":
            nvcc = [
                "nvcc",
                "-O3",
                "-arch=native",
                "-x",
                "cu",
                str(SOURCE),
                "-o",
                str(scratch / "cuda"),
            ]
            subprocess.run(nvcc, check=True)
            ours = Server(stack, program, 4, CHIP_DEVICE_TYPE="gpu")
            cuda = Server(stack, scratch / "cuda", 4)
            for cases in (GPU_KERNELS, COPIES):
                compare_all(cases, ours, cuda, "CUDA", options.rounds)
            return
        ours, driver = (
            Server(stack, program, 1, CHIP_DEVICE_TYPE="cpu", CHIP_THREAD_MAPPING=mapping)
            for mapping in ("loops", "native")
        )
        compare_all(CPU_KERNELS, ours, driver, "Driver's work-groups", options.rounds)
        print("\n| Case | Shuffles, ms | Tree, ms | Speed ratio |\n|---|---|---|---|")
        compare("block sum", (ours, "shuffle-sum"), (ours, "tree-sum"), options.rounds)


if __name__ == "__main__":
    main()
