"""The passes in order, from a module in an executable to one kernel that a driver can build."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from chipstar.spirv.errors import SpirvError, StageError
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.verify import verify
from chipstar.spirv.passes import (
    address_spaces,
    aggregates,
    atomics,
    bind_arguments,
    check_library,
    check_memory,
    check_races,
    check_routines,
    copies,
    cpu_maths,
    exchanges,
    faults,
    half_pairs,
    halves,
    indices,
    inlining,
    integers,
    machine_operations,
    parameters,
    recursion,
    reducible_loops,
    strip,
    survey,
    thin_kernel,
    thread_mapping,
    wide_accesses,
)
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.plan import LaunchPlan, Program
from chipstar.spirv.reader.kernel import load_kernel
from chipstar.spirv.target import Target, Variant
from chipstar.spirv.writers.binary import write_binary
from chipstar.spirv.writers.opencl_c import write_source

Observer = Callable[[str, bytes], None]

# Reading the module is the first stage: it brings the kernel into the IR's normal form.
_READING = "preprocess"
_PASSES: dict[str, Callable[[Compilation], None]] = {
    "recursion": recursion.run,
    "check-library": check_library.run,
    "inlining": inlining.run,
    "parameters": parameters.run,
    "faults": faults.run,
    "check-memory": check_memory.run,
    "copies": copies.run,
    "half-pairs": half_pairs.run,
    "aggregates": aggregates.run,
    "halves": halves.run,
    "integers": integers.run,
    "survey": survey.run,
    "check-races": check_races.run,
    "exchanges": exchanges.run,
    "cpu-maths": cpu_maths.run,
    "indices": indices.run,
    "thread-mapping": thread_mapping.run,
    "check-routines": check_routines.run,
    "wide-accesses": wide_accesses.run,
    "reducible-loops": reducible_loops.run,
    "machine-operations": machine_operations.run,
    "bind-arguments": bind_arguments.run,
    "thin-kernel": thin_kernel.run,
    "address-spaces": address_spaces.run,
    "atomics": atomics.run,
    "strip": strip.run,
}
PASS_NAMES = (_READING, *_PASSES)
# After any other pass that changed something, the module is cleaned up.
_LEAVE_NO_WASTE = {
    *("check-library", "check-memory", "check-races", "check-routines"),
    *("survey", "exchanges", "thread-mapping", "reducible-loops", "machine-operations"),
    *("bind-arguments", "thin-kernel", "address-spaces", "strip"),
}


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
        for name in self.done[1:]:
            again.apply(name)
        return write_binary(again.compilation.module)

    def apply(self, name: str, check: bool = False) -> None:
        module = self.compilation.module
        with self.stage(name):
            before = None if name in _LEAVE_NO_WASTE else module.instructions()
            _PASSES[name](self.compilation)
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
    )


def process(
    binary: bytes, kernel: str, target: Target, variant: Variant, observer: Observer | None = None
) -> Program:
    """Lowers one kernel. `observer` is shown the module after each stage."""
    run = _Run(binary, kernel, target, variant)
    module = run.compilation.module
    for name in PASS_NAMES:
        if name != _READING:
            run.apply(name, check=observer is not None or name == PASS_NAMES[-1])
        if observer:
            observer(name, write_binary(module))
    with run.stage("write"):
        as_source = target.program_format == "source"
        code = write_source(module, target).encode() if as_source else write_binary(module)
    return Program(code, _plan(run.compilation, module.kernel.name))


def run_pass(binary: bytes, kernel: str, name: str, target: Target, variant: Variant) -> bytes:
    """The module after the pass `name`. Each pass relies on those before it, so they run too."""
    if name not in PASS_NAMES:
        raise SpirvError(f"there is no pass '{name}'; the passes are {', '.join(PASS_NAMES)}")
    run = _Run(binary, kernel, target, variant)
    for step in PASS_NAMES[1 : PASS_NAMES.index(name) + 1]:
        run.apply(step, check=True)
    return write_binary(run.compilation.module)
