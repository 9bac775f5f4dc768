"""From a module's SPIR-V to a kernel that the driver has built, through the cache."""

from typing import TYPE_CHECKING

from chipstar import log
from chipstar.backends import interface
from chipstar.backends.errors import BuildError
from chipstar.backends.interface import Built
from chipstar.runtime import cache, trace
from chipstar.runtime.cache import Entry
from chipstar.runtime.device import Device
from chipstar.settings import settings
from chipstar.spirv.errors import StageError
from chipstar.spirv.plan import InitialData, LaunchPlan, ModuleInfo, Program
from chipstar.spirv.target import Target, Variant

if TYPE_CHECKING:
    from chipstar.runtime.dumps import Stages

_QUICKLY_COMPILED_BYTES = 8 << 10


def readable(name: str) -> str:
    from chipstar.compiler.demangle import plain_name

    return plain_name(name)


class Binary:
    """A module's SPIR-V. The pipeline is imported only when the cache lacks a result."""

    def __init__(self, spirv: bytes) -> None:
        self.spirv = spirv
        self.digest = cache.digest(spirv)
        self._checked = settings().check != "none"
        if settings().dump_spirv:
            from chipstar.runtime import dumps

            dumps.announce(self.digest, ".spv", spirv, "a module's SPIR-V")

    def _key(self, *parts: str) -> str:
        return cache.digest(cache.pipeline_version(), self.digest, str(self._checked), *parts)

    def describe(self) -> ModuleInfo:
        def analyse() -> Entry:
            from chipstar.spirv.analysis import describe

            return Entry(describe(self.spirv, self._checked).to_json())

        return ModuleInfo.from_json(cache.get(self._key("description"), analyse).fields)

    def initial_data(self) -> InitialData:
        def analyse() -> Entry:
            from chipstar.spirv.analysis import initial_data

            data = initial_data(self.spirv, self._checked)
            return Entry({"relocations": data.relocations}, data.image)

        entry = cache.get(self._key("data"), analyse)
        return InitialData(entry.data, tuple(entry.fields["relocations"]))

    def process(
        self, kernel: str, target: Target, variant: Variant
    ) -> tuple[Program, "Stages | None"]:
        key = self._key("kernel", kernel, repr(target), repr(variant))
        stages = None

        def run_pipeline() -> Entry:
            from chipstar.spirv.pipeline import process

            log.info(f"processing {kernel} for {variant}")
            try:
                with trace.on_host("build", "pipeline"):
                    program = process(self.spirv, kernel, target, variant, stages and stages.add)
            except StageError as error:
                if settings().dump_spirv:
                    from chipstar.runtime import dumps

                    dumps.failed_stage(self.digest, error)
                raise
            return Entry(program.plan.to_json(), program.code)

        if root := settings().dump_directory:
            from chipstar.runtime.dumps import Stages

            stages = Stages(root, kernel, key)
            stages.add("input", self.spirv)
        entry = run_pipeline() if stages else cache.get(key, run_pipeline)
        if target.program_format == "source":
            if stages:
                stages.add_file("kernel.cl", entry.data)
            if settings().dump_spirv:
                from chipstar.runtime import dumps

                dumps.source(self.digest, kernel, key, entry.data)
        return Program(entry.data, LaunchPlan.from_json(entry.fields)), stages

    def build(
        self, kernel: str, device: Device, variant: Variant
    ) -> tuple[interface.Program, LaunchPlan] | None:
        """None if the variant that names the exact block should be built instead."""
        program, stages = self.process(kernel, device.target, variant)
        if program.plan.left_to_driver:
            return None
        try:
            built = _build(program, device, kernel)
        except BuildError as error:
            if stages:
                stages.add_file("build.log", f"{error}\n{error.log}\n".encode())
            details = f"; its log:\n{error.log}" if error.log else ""
            message = f"the driver could not build kernel {readable(kernel)}: {error}{details}"
            raise BuildError(message, error.log) from None
        if stages:
            stages.add_file("build.log", f"{built.log}\n".encode())
        return built, program.plan


def _worth_saving(program: Program, device: Device) -> bool:
    """Saving may cost one more compilation, to spare later runs some tens of milliseconds."""
    return (
        len(program.code) <= _QUICKLY_COMPILED_BYTES or not device.capabilities.compiles_at_launch
    )


def _build(program: Program, device: Device, kernel: str) -> interface.Program:
    chosen = settings()
    defaults = chosen.jit_flags_override or " ".join(program.plan.build_options)
    options = f"{defaults} {chosen.jit_flags or ''}".strip()
    key = cache.digest("driver", repr(device.capabilities), options, program.code)

    def restored() -> interface.Program | None:
        entry = cache.load(key)
        try:
            return entry and device.backend.restore(Built(entry.data, entry.fields["log"]), options)
        except BuildError:
            return None

    if built := restored():
        return built
    with cache.making(key):
        if built := restored():
            return built
        log.info(f"building {kernel} with options '{options}'")
        with trace.on_host("build", "driver's compiler", options=options):
            spirv = device.target.program_format == "spirv"
            built = device.backend.build(program.code, spirv, options)
        if (
            chosen.module_cache
            and _worth_saving(program, device)
            and (saved := built.save()).binary
        ):
            cache.store(key, Entry({"log": saved.log}, saved.binary))
        return built
