"""Everyday operations on large arrays: CuPy's wheel for ROCm on chipstar, against CuPy on CUDA.

python benchmarks/cupy_speed.py OTHER    OTHER is a Python that has CuPy for CUDA
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
import timing
from report import Section, geometric_mean

_SIDE = 8192
_RUNS = 3
# Each takes NumPy or CuPy, and two square matrices of floats.
OPERATIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "a*b+a": lambda xp, a, b: a * b + a,
    "exp(a)": lambda xp, a, b: xp.exp(a),
    "where(a>b,a,b)": lambda xp, a, b: xp.where(a > b, a, b),
    "a.T.copy()": lambda xp, a, b: a.T.copy(),
    "a.sum()": lambda xp, a, b: a.sum(),
    "a.mean(axis=0)": lambda xp, a, b: a.mean(axis=0),
    "a.cumsum()": lambda xp, a, b: a.cumsum(dtype="float64"),
    "a[a>0.5]": lambda xp, a, b: a[a > 0.5],
    "a@b": lambda xp, a, b: a @ b,
    "fft.fft(a)": lambda xp, a, b: xp.fft.fft(a),
}


def serve() -> None:
    """Answers as the programs in kernels/ do. Results are checked on a corner of the data."""
    import cupy

    if os.environ.get("WITH_CUB"):
        cupy._core.set_reduction_accelerators(["cub"])
    host = np.random.default_rng(1).random((2, _SIDE, _SIDE), np.float32)
    device, checked = cupy.asarray(host), {}

    def run(operation: Callable[[Any, Any, Any], Any]) -> None:
        for _ in range(_RUNS):
            operation(cupy, device[0], device[1])
        cupy.cuda.Device().synchronize()

    for name in map(str.strip, sys.stdin):
        operation = OPERATIONS[name]
        if name not in checked:
            corner = host[:, :1024, :1024].copy()
            got, wanted = operation(cupy, *cupy.asarray(corner)).get(), operation(np, *corner)
            checked[name] = np.allclose(got, wanted, rtol=1e-3, atol=1e-3)
        seconds = timing.seconds(lambda: run(operation)) / _RUNS  # noqa: B023
        print(seconds if checked[name] else "wrong", flush=True)


def measure(other: str) -> Iterator[Section]:
    from kernel_speed import ROUNDS, Server, compare  # the other Python need not have chipstar

    with ExitStack() as stack:
        command = (sys.executable, "-P", "-m", "chipstar", "run", __file__)
        cuda, names = Server(stack, other, __file__), {name: f"`{name}`" for name in OPERATIONS}
        for title, with_cub in (("CuPy on a GPU", ""), ("With CUB's reductions", "1")):
            ours = Server(stack, *command, CHIP_DEVICE_TYPE="gpu", WITH_CUB=with_cub)
            (figures,) = compare(names, ours, [cuda], ROUNDS)
            yield Section(title, "CuPy on CUDA", [*figures, geometric_mean(figures)])


if __name__ == "__main__":
    if sys.argv[1:]:
        for section in measure(sys.argv[1]):
            print(section.markdown(), flush=True)
    else:
        serve()
