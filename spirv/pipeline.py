"""The passes in order, from a module in an executable to one kernel that a driver can build."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NamedTuple

from chipstar.spirv.binary import Spirv
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.errors import SpirvError, StageError
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.verify import verify
from chipstar.spirv.plan import LaunchPlan, Program
from chipstar.spirv.reader.kernel import load_kernel
from chipstar.spirv.target import Target, Variant
from chipstar.spirv.writers.binary import write_binary
from chipstar.spirv.writers.opencl_c import write_source

Observer = Callable[[str, Compilation], None]


class _Pass(NamedTuple):
    """Its code is `run` in the module of that name in passes/."""

    name: str
    # It leaves no waste. After any other pass that changed something, the module is cleaned up.
    tidy: bool = False
    for_checks: bool = False


_PASSES = (
    _Pass("inline-ptx", tidy=True),
    _Pass("recursion"),
    _Pass("check-library", tidy=True, for_checks=True),
    _Pass("inlining"),
    _Pass("exits"),
    _Pass("nanoseconds"),
    _Pass("parameters"),
    _Pass("shared-window"),
    _Pass("textures"),
    _Pass("faults"),
    _Pass("check-memory", tidy=True, for_checks=True),
    _Pass("copies"),
    _Pass("denormals"),
    _Pass("half-pairs"),
    _Pass("matrices"),
    _Pass("aggregates"),
    _Pass("shifts"),
    _Pass("underflow"),
    _Pass("halves"),
    _Pass("integers"),
    _Pass("array-loops", tidy=True),
    _Pass("private-scalars", tidy=True),
    _Pass("cpu-dot-products"),
    _Pass("constants"),
    _Pass("survey", tidy=True),
    _Pass("check-races", tidy=True, for_checks=True),
    _Pass("steady-loads", tidy=True),
    _Pass("sync-calls", tidy=True),
    _Pass("exchanges", tidy=True),
    _Pass("read-only-arguments", tidy=True),
    _Pass("misaligned-arguments", tidy=True),
    _Pass("cpu-maths"),
    _Pass("accuracy"),
    _Pass("sine-pairs"),
    _Pass("indices"),
    _Pass("shared-array", tidy=True),
    _Pass("thread-mapping", tidy=True),
    _Pass("check-routines", tidy=True, for_checks=True),
    _Pass("table-loops", tidy=True),
    _Pass("striding-loops"),
    _Pass("wide-accesses"),
    _Pass("dot-products"),
    _Pass("packed-pairs"),
    _Pass("streaming-stores", tidy=True),
    _Pass("reducible-loops", tidy=True),
    _Pass("loop-order", tidy=True),
    _Pass("machine-operations", tidy=True),
    _Pass("llvm-intrinsics", tidy=True),
    _Pass("prefetches", tidy=True),
    _Pass("bind-arguments", tidy=True),
    _Pass("thin-kernel", tidy=True),
    _Pass("address-spaces", tidy=True),
    _Pass("generic-pointers", tidy=True),
    _Pass("masked-accesses", tidy=True),
    _Pass("wide-builtins", tidy=True),
    _Pass("atomics"),
    _Pass("doubles", tidy=True),
    _Pass("stored-pointers"),
    _Pass("strip", tidy=True),
)
# Reading the module is the first stage: it brings the kernel into the IR's normal form.
_READING = "preprocess"
PASS_NAMES = (_READING, *(step.name for step in _PASSES))


def _apply(step: _Pass, compilation: Compilation) -> None:
    if step.for_checks and compilation.target.check == "none":
        return
    module = compilation.module
    before = None if step.tidy else module.instructions()
    import_module(f"chipstar.spirv.passes.{step.name.replace('-', '_')}").run(compilation)
    if before is not None and before != module.instructions():
        for function in module.functions():
            clean(function)


@contextmanager
def _stage(name: str, kernel: str, stage_input: Callable[[], bytes]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, SpirvError) else SpirvError(repr(error))
        raise StageError(name, kernel, cause, stage_input()) from error


def _stages(
    binary: Spirv, kernel: str, target: Target, variant: Variant, verify_each: bool
) -> Iterator[tuple[str, Compilation]]:
    """The compilation after each stage."""
    with _stage(_READING, kernel, lambda: bytes(binary)):
        module = load_kernel(binary, kernel, red_zones=target.check != "none")
        verify(module)
    compilation = Compilation(module, target, variant)
    yield _READING, compilation
    for previous, step in zip(PASS_NAMES, _PASSES, strict=False):
        # Redoing the work after a failure spares every good run a copy for each stage.
        redo = partial(_binary_after, binary, kernel, previous, target, variant)
        with _stage(step.name, kernel, redo):
            _apply(step, compilation)
            if verify_each or step is _PASSES[-1]:
                verify(module)
        yield step.name, compilation


def _binary_after(binary: Spirv, kernel: str, name: str, target: Target, variant: Variant) -> bytes:
    stages = _stages(binary, kernel, target, variant, verify_each=False)
    return write_binary(next(compilation for stage, compilation in stages if stage == name).module)


def _plan(compilation: Compilation, entry_point: str) -> LaunchPlan:
    target = compilation.target
    options = [f"-cl-std={target.language}", "-w"] if target.program_format == "source" else []
    if target.correctly_rounded_divide:
        options.append("-cl-fp32-correctly-rounded-divide-sqrt")
    return LaunchPlan(
        entry_point=entry_point,
        slots=compilation.slots,
        work_group=compilation.module.work_group or (1, 1, 1),
        max_work_items=compilation.max_work_items,
        static_shared_bytes=compilation.static_shared_bytes,
        added_shared_bytes=compilation.added_shared_bytes,
        subgroup_size=compilation.subgroup_size,
        needs_shared_array=bool(compilation.module.dynamic_alignment),
        waits_for_blocks=compilation.waits_for_blocks,
        polled=compilation.polled,
        private_bytes=compilation.private_bytes,
        indirect_access=compilation.indirect_access,
        plain_addresses=target.takes_plain_addresses,
        build_options=tuple(options),
        fault_lines=compilation.fault_lines,
        uses_lanes=compilation.uses_lanes,
        emulates_doubles=compilation.emulates_doubles,
        checks=None if target.check == "none" else compilation.catalogue.plan(),
        wants_block=compilation.wants_block,
        premises=tuple(compilation.premises.items()),
    )


def process(
    binary: Spirv, kernel: str, target: Target, variant: Variant, observer: Observer | None = None
) -> Program:
    """Lowers one kernel. `observer` is shown the compilation after each stage."""
    for name, compilation in _stages(binary, kernel, target, variant, observer is not None):
        if observer:
            observer(name, compilation)
        if compilation.wants_block:
            return Program(b"", _plan(compilation, kernel))
    module = compilation.module
    with _stage("write", kernel, partial(write_binary, module)):
        as_source = target.program_format == "source"
        code = write_source(module, target).encode() if as_source else write_binary(module)
    return Program(code, _plan(compilation, module.kernel.name))


def static_shared_bytes(binary: Spirv, kernel: str, target: Target, variant: Variant) -> int:
    """As in the kernel's plan, for a small part of the work."""
    stages = _stages(binary, kernel, target, variant, verify_each=False)
    return next(
        compilation for stage, compilation in stages if stage == "survey"
    ).static_shared_bytes


def run_until(
    name: str, binary: Spirv, kernel: str, target: Target, variant: Variant
) -> Compilation:
    """Runs the stages up to and including `name`, which is one of PASS_NAMES."""
    stages = _stages(binary, kernel, target, variant, verify_each=True)
    return next(compilation for stage, compilation in stages if stage == name)


def run_alone(name: str, compilation: Compilation) -> None:
    """Runs one pass, on a compilation that is as the passes before it would leave it."""
    with _stage(name, compilation.module.kernel.name, bytes):
        _apply(_PASSES[PASS_NAMES.index(name) - 1], compilation)
        verify(compilation.module)
