"""`chipstar spirv`: looks at device code, and at what the pipeline makes of it."""

import subprocess
import sys
from pathlib import Path
from typing import Literal

import click

from chipstar.compiler import code_object, toolchain
from chipstar.compiler.demangle import demangle, plain_name
from chipstar.spirv.errors import InvalidModuleError
from chipstar.spirv.target import MAX_BLOCK_THREADS, Dim3, Target, variant_for

_input = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
_output_path = click.Path(dir_okay=False, path_type=Path)


def _modules(file: Path) -> list[bytes]:
    data = file.read_bytes()
    if not data.startswith((b"\x7fELF", b"!<arch>")):
        return [code_object.unpack(data)]
    modules = list(code_object.find_all(data))
    if not modules:
        raise InvalidModuleError(f"{file} holds no SPIR-V")
    return modules


@click.group()
def spirv() -> None:
    """Inspect SPIR-V. FILE is SPIR-V, a code object, or anything that hipcc built."""


@spirv.command()
@_input
def dis(file: Path) -> None:
    """Print the modules as text."""
    from chipstar.spirv.text import disassemble

    for module in _modules(file):
        click.echo(disassemble(module).rstrip("\n"))


@spirv.command()
@_input
def validate(file: Path) -> None:
    """Check the modules with spirv-val. Only the pipeline's output is sure to pass."""
    validator = toolchain.tool("spirv-val")
    results = [subprocess.run([validator, "-"], input=module) for module in _modules(file)]
    sys.exit(int(any(result.returncode for result in results)))


@spirv.command()
@_input
@click.option("-o", "--output", type=_output_path, help="The default is FILE.spv, here.")
def extract(file: Path, output: Path | None) -> None:
    """Write the modules to files, numbered if there are several, and print their names."""
    modules = _modules(file)
    output = output or Path(f"{file.name}.spv")
    for number, module in enumerate(modules):
        path = output.with_stem(f"{output.stem}-{number}") if len(modules) > 1 else output
        path.write_bytes(module)
        click.echo(path)


def _parse_block(context: click.Context, parameter: click.Parameter, text: str) -> Dim3:
    sizes = [int(size) if size.isdecimal() else 0 for size in text.split(",")]
    x, y, z = [*sizes, 1, 1][:3]
    if len(sizes) > 3 or not 1 <= x * y * z <= MAX_BLOCK_THREADS:
        raise click.BadParameter(f"give X[,Y[,Z]], with 1 to {MAX_BLOCK_THREADS} threads in all")
    return x, y, z


def _find_kernel(file: Path, wanted: str | None) -> tuple[bytes, str]:
    from chipstar.spirv.analysis import describe

    kernels = {name: module for module in _modules(file) for name in describe(module).kernels}
    matches = [name for name in kernels if wanted in (None, name, plain_name(name))]
    if len(matches) != 1:
        listing = "".join(f"\n  {name}  {demangle(name)}" for name in kernels) or " none"
        raise click.UsageError(f"choose one kernel with --kernel. There are:{listing}")
    return kernels[matches[0]], matches[0]


@spirv.command()
@_input
@click.option("-k", "--kernel", help="Its name or symbol; not needed if there is only one.")
@click.option(
    "--pass", "pass_name", metavar="NAME", help="Stop after this pass, which needs those before it."
)
@click.option("--block", default="256", callback=_parse_block, help="The block shape, X[,Y[,Z]].")
@click.option("--format", "form", type=click.Choice(["spirv", "source"]), default="spirv")
@click.option("--threads", type=click.Choice(["loops", "native"]), default="loops")
@click.option("-o", "--output", type=_output_path, help="The default is to print text.")
def process(
    file: Path,
    kernel: str | None,
    pass_name: str | None,
    block: Dim3,
    form: Literal["spirv", "source"],
    threads: Literal["loops", "native"],
    output: Path | None,
) -> None:
    """Run the pipeline on a kernel. CPUs use thread loops, GPUs native threads."""
    from chipstar.spirv import pipeline
    from chipstar.spirv.text import disassemble

    if pass_name is not None and pass_name not in pipeline.PASS_NAMES:
        raise click.UsageError(f"the passes are: {', '.join(pipeline.PASS_NAMES)}")
    module, symbol = _find_kernel(file, kernel)
    target = Target(program_format=form, thread_mapping=threads)
    variant = variant_for(target, block)
    if pass_name:
        result = pipeline.run_pass(module, symbol, pass_name, target, variant)
    else:
        result = pipeline.process(module, symbol, target, variant).code
    if output:
        output.write_bytes(result)
    else:
        click.echo(result.decode() if form == "source" and not pass_name else disassemble(result))
