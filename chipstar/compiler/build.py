"""Carries out a hipcc command line: each source's two halves side by side, then the link."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from chipstar import paths
from chipstar.compiler import code_object, device, host, link
from chipstar.compiler.arguments import Arguments, Source
from chipstar.compiler.code_object import Kind
from chipstar.compiler.errors import UsageError
from chipstar.compiler.tools import Argument, Tools, write_ir

_SUFFIXES = {"object": ".o", "assembly": ".s", "code-object": ".hipfb"}
_MODES = {"assembly": "-S", "preprocess": "-E", "syntax": "-fsyntax-only"}


def build(tools: Tools, arguments: Arguments) -> None:
    sources = arguments.sources
    if not sources and not arguments.link_inputs:
        raise UsageError("no input files")
    if arguments.action in ("link", "archive") and arguments.half != "device":
        _build_and_link(tools, arguments)
        return
    if not sources:
        raise UsageError("no source files")
    if arguments.output and len(sources) > 1:
        raise UsageError("-o names one output, but there are several source files")
    for source in sources:
        suffix = _SUFFIXES.get(arguments.action, ".hipfb")
        default = "-" if arguments.action == "preprocess" else Path(source.path).stem + suffix
        output = arguments.output or default
        _compile(tools, arguments, source, output, output)


def _build_and_link(tools: Tools, arguments: Arguments) -> None:
    output = arguments.output or "a.out"
    items: list[str] = []
    inputs = list(arguments.link_inputs)
    for item in arguments.link_items:
        if isinstance(item, Source):
            inputs.append(str(tools.scratch / f"{Path(item.path).stem}-{len(items)}.o"))
            _compile(tools, arguments, item, inputs[-1], output)
            item = inputs[-1]
        items.append(item)
    if arguments.action == "archive":
        link.archive(tools, inputs, output)
    else:
        link.link(tools, items, inputs, arguments.host_flags, output)


def _dependency_flags(arguments: Arguments, target: str) -> list[str]:
    """Clang would name the dependency file and its rule after our intermediate file."""
    flags = list(arguments.dependency_flags)
    if "-MD" in flags or "-MMD" in flags:
        if not any(flag.startswith("-MF") for flag in flags):
            flags += ["-MF", os.path.splitext(target)[0] + ".d"]
        if not any(flag.startswith(("-MT", "-MQ")) for flag in flags):
            flags += ["-MQ", target]
    return flags


def _compile(tools: Tools, arguments: Arguments, source: Source, output: str, target: str) -> None:
    """Compiles one file to `output`. `target` is what the user's command makes in the end."""
    dependencies = _dependency_flags(arguments, target)
    mode = _MODES.get(arguments.action, "-c")
    if source.language != "hip":
        flags = arguments.host_flags
        if not source.language.startswith("c++"):
            flags = [flag for flag in flags if not (flag.startswith("-std=") and "++" in flag)]
        include: list[Argument] = ["-isystem", paths.include_dir(), "-x", source.language]
        tools.clang(*flags, *dependencies, *include, mode, source.path, "-o", output)
        return
    path = source.path
    if path == "-":  # both halves must read it
        path = str(tools.scratch / "stdin.hip")
        Path(path).write_bytes(sys.stdin.buffer.read())
    if arguments.action in ("preprocess", "syntax"):
        _inspect(tools, arguments, [*dependencies, mode, path, "-o", output])
    elif arguments.half == "device" or arguments.action == "code-object":
        _write_device_code(tools, arguments, path, dependencies, output)
    else:
        ir = _host_ir(tools, arguments, path, dependencies, output)
        host.back_end(tools, ir, [*arguments.host_flags, mode], output)


def _inspect(tools: Tools, arguments: Arguments, command: list[str]) -> None:
    """-E shows one half, the host's unless the device's is asked for; -fsyntax-only checks both."""
    if arguments.half != "device":
        tools.clang(
            *device.language_flags(), "--offload-host-only", *arguments.host_flags, *command
        )
    if arguments.half == "device" or (arguments.half, arguments.action) == ("both", "syntax"):
        flags = arguments.device_flags
        tools.clang(*device.language_flags(), "--offload-device-only", *flags, *command)


def _unit_flags(arguments: Arguments, path: str, output: str) -> list[str]:
    """With relocatable code, both halves give this file's static symbols one unique suffix."""
    if not arguments.relocatable:
        return []
    identity = "\0".join([os.path.abspath(path), os.path.basename(output), *arguments.host_flags])
    unit = hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]
    return ["-Xclang", "-fgpu-rdc", f"-cuid={unit}", "-Xclang", f"-cuid={unit}"]


def _device_flags(arguments: Arguments) -> list[str]:
    return [*arguments.device_flags, *(device.LINE_TABLES if arguments.device_lines else ())]


def _write_device_code(
    tools: Tools, arguments: Arguments, path: str, dependencies: list[str], output: str
) -> None:
    flags = [*_device_flags(arguments), *_unit_flags(arguments, path, output), *dependencies]
    as_ir = "-emit-llvm" in flags
    if arguments.action == "assembly" or as_ir:
        ir = device.front_end(tools, path, flags)
        if arguments.action == "assembly":
            write_ir(Path(output), ir if arguments.relocatable else device.optimise(tools, ir))
        else:
            Path(output).write_bytes(device.assemble(tools, ir))
        return
    kind = Kind.BITCODE if arguments.relocatable else Kind.SPIRV
    Path(output).write_bytes(code_object.pack(device.compile_to(kind, tools, path, flags), kind))


def _host_ir(
    tools: Tools, arguments: Arguments, path: str, dependencies: list[str], output: str
) -> str:
    unit = _unit_flags(arguments, path, output)
    kind = Kind.BITCODE if arguments.relocatable else Kind.SPIRV

    verbose = ["-v"] if arguments.verbose else []

    def device_half() -> bytes:
        if arguments.half == "host":
            return b""
        return device.compile_to(kind, tools, path, [*_device_flags(arguments), *unit])

    def host_half() -> str:
        return host.front_end(tools, path, [*arguments.host_flags, *unit, *dependencies, *verbose])

    payload, ir = _side_by_side(device_half, host_half)
    if arguments.half == "host" and host.registers_device_code(ir):
        raise UsageError(f"{path} has device code, so its host half cannot be compiled alone")
    return host.embed(tools, ir, payload, kind)


def _side_by_side(first: Callable[[], bytes], second: Callable[[], str]) -> tuple[bytes, str]:
    outcome: list[str | Exception] = []

    def run_second() -> None:
        try:
            outcome.append(second())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run_second)
    thread.start()
    try:
        result = first()
    finally:
        thread.join()
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return result, outcome[0]
