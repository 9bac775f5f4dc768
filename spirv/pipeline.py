"""The passes in order, from a module in an executable to one kernel that a driver can build."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple

from chipstar.spirv.errors import SpirvError, StageError
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.verify import verify
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.plan import LaunchPlan, Program
from chipstar.spirv.reader.kernel import load_kernel
from chipstar.spirv.target import Target, Variant
from chipstar.spirv.writers.binary import write_binary
from chipstar.spirv.writers.opencl_c import write_source

Observer = Callable[[str, bytes], None]


class _Pass(NamedTuple):
    """Its code is `run` in the module of that name in passes/."""

    name: str
    # It leaves no waste. After any other pass that changed something, the module is cleaned up.
    tidy: bool = False
    for_checks: bool = False


_PASSES = (
    _Pass("recursion"),
    _Pass("check-library", tidy=True, for_checks=True),
    _Pass("inlining"),
    _Pass("parameters"),
    _Pass("faults"),
    _Pass("check-memory", tidy=True, for_checks=True),
    _Pass("copies"),
    _Pass("half-pairs"),
    _Pass("aggregates"),
    _Pass("halves"),
    _Pass("integers"),
    _Pass("survey", tidy=True),
    _Pass("check-races", tidy=True, for_checks=True),
    _Pass("exchanges", tidy=True),
    _Pass("cpu-maths"),
    _Pass("indices"),
    _Pass("thread-mapping", tidy=True),
    _Pass("check-routines", tidy=True, for_checks=True),
    _Pass("wide-accesses"),
    _Pass("streaming-stores", tidy=True),
    _Pass("reducible-loops", tidy=True),
    _Pass("loop-order", tidy=True),
    _Pass("machine-operations", tidy=True),
    _Pass("llvm-intrinsics", tidy=True),
    _Pass("bind-arguments", tidy=True),
    _Pass("thin-kernel", tidy=True),
    _Pass("address-spaces", tidy=True),
    _Pass("masked-accesses", tidy=True),
    _Pass("atomics"),
    _Pass("strip", tidy=True),
)
# Reading the module is the first stage: it brings the kernel into the IR's normal form.
_READING = "preprocess"
PASS_NAMES = (_READING, *(step.name for step in _PASSES))


class _Run:
    def __init__(self, binary: bytes, kernel: str, target: Target, variant: Variant) -> None:
        self.binary, self.kernel, self.target, self.variant = binary, kernel, target, variant
        self.done: list[str] = []
        with self.stage(_READING):
            module = load_kernel(binary, kernel, red_zones=target.check != "none")
            self.compilation = Compilation(module, target, variant)
            verify(self.compilation.module)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error if isinstance(error, SpirvError) else SpirvError(repr(error))
            raise StageError(name, self.kernel, cause, self._replay()) from error
        self.done.append(name)

    def _replay(self) -> bytes:
        """The failed stage's input. Redoing the work spares every good run a copy per stage."""
        if not self.done:
            return self.binary
        again = _Run(self.binary, self.kernel, self.target, self.variant)
        for step in _PASSES[: len(self.done) - 1]:
            again.apply(step)
        return write_binary(again.compilation.module)

    def apply(self, step: _Pass, check: bool = False) -> None:
        module = self.compilation.module
        with self.stage(step.name):
            if step.for_checks and self.target.check == "none":
                return
            before = None if step.tidy else module.instructions()
            code = import_module(f"chipstar.spirv.passes.{step.name.replace('-', '_')}")
            code.run(self.compilation)
            if before is not None and before != module.instructions():
                for function in module.functions():
                    clean(function)
            if check:
                verify(module)


def _plan(compilation: Compilation, entry_point: str) -> LaunchPlan:
    target = compilation.target
    options = [f"-cl-std={target.language}", "-w"] if target.program_format == "source" else []
    if target.correctly_rounded_divide:
        options.append("-cl-fp32-correctly-rounded-divide-sqrt")
    return LaunchPlan(
        entry_point=entry_point,
        slots=tuple(compilation.slots),
        work_group=compilation.module.work_group or (1, 1, 1),
        max_work_items=compilation.max_work_items,
        static_shared_bytes=compilation.static_shared_bytes,
        private_bytes=compilation.private_bytes,
        indirect_access=compilation.indirect_access,
        build_options=tuple(options),
        fault_lines=compilation.fault_lines,
        checks=None if target.check == "none" else compilation.catalogue.plan(),
        left_to_driver=compilation.left_to_driver,
    )


def process(
    binary: bytes, kernel: str, target: Target, variant: Variant, observer: Observer | None = None
) -> Program:
    """Lowers one kernel. `observer` is shown the module after each stage."""
    run = _Run(binary, kernel, target, variant)
    module = run.compilation.module
    if observer:
        observer(_READING, write_binary(module))
    for step in _PASSES:
        run.apply(step, check=observer is not None or step is _PASSES[-1])
        if observer:
            observer(step.name, write_binary(module))
    with run.stage("write"):
        as_source = target.program_format == "source"
        code = write_source(module, target).encode() if as_source else write_binary(module)
    return Program(code, _plan(run.compilation, module.kernel.name))


def run_pass(binary: bytes, kernel: str, name: str, target: Target, variant: Variant) -> bytes:
    """The module after the pass `name`. Each pass relies on those before it, so they run too."""
    if name not in PASS_NAMES:
        raise SpirvError(f"there is no pass '{name}'; the passes are {', '.join(PASS_NAMES)}")
    run = _Run(binary, kernel, target, variant)
    for step in _PASSES[: PASS_NAMES.index(name)]:
        run.apply(step, check=True)
    return write_binary(run.compilation.module)
