"""Builds libamdhip64.so and libhiprtc.so: `python -m chipstar.abi.build [DIRECTORY]`.

It needs a C compiler and nothing else: no Python or OpenCL headers, and no installed package.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chipstar.abi.description import Call, Parameter, abi_names, calls, entries

_SOURCES = Path(__file__).parent / "c"
_PACKAGE = Path(__file__).parent.parent

_IN_C = {"hipGetLastError", "hipExtGetLastError", "hipPeekAtLastError"}
_ERROR_TEXT = {"hipGetErrorName": "name", "hipGetErrorString": "meaning"}
_WAYS = {
    "HtoD": "hipMemcpyHostToDevice",
    "DtoH": "hipMemcpyDeviceToHost",
    "DtoD": "hipMemcpyDeviceToDevice",
}


def _copy(transfer: str, kind: str, stream: str) -> str:
    return f"replay_copy({transfer}, dst, src, sizeBytes, {kind}, {stream}, &status_)"


# The condition under which a call is done without Python.
_REPLAYS = {
    "hipDeviceSynchronize": "replay_wait(hipStreamLegacy, WAIT_DEVICE)",
    "hipStreamSynchronize": "replay_wait(stream, WAIT_STREAM)",
    "hipEventRecord": "replay_record(event, stream, &status_)",
    "hipMalloc": "replay_allocate(ptr, size)",
    "hipFree": "replay_free(ptr)",
    "hipMemcpy": _copy("COPY", "kind", "NULL"),
    "hipMemcpyWithStream": _copy("COPY", "kind", "stream"),
    "hipMemcpyAsync": _copy("ASYNC_COPY", "kind", "stream"),
    **{f"hipMemcpy{way}": _copy("COPY", kind, "NULL") for way, kind in _WAYS.items()},
    **{f"hipMemcpy{way}Async": _copy("ASYNC_COPY", kind, "stream") for way, kind in _WAYS.items()},
    "hipMemset": "replay_fill(FILL, dst, value, sizeBytes, NULL, &status_)",
    "hipMemsetAsync": "replay_fill(ASYNC_FILL, dst, value, sizeBytes, stream, &status_)",
    "hipGraphLaunch": "replay_graph(graphExec, stream, &status_)",
    "hipLaunchKernel": (
        "replay_launch(function_address, numBlocks, dimBlocks, args, sharedMemBytes, stream)"
    ),
    "hipModuleLaunchKernel": (
        "!extra && replay_launch(f, (dim3){gridDimX, gridDimY, gridDimZ},"
        " (dim3){blockDimX, blockDimY, blockDimZ}, kernelParams, sharedMemBytes, stream)"
    ),
}


def _signature(call: Call, name: str) -> str:
    parameters = ", ".join(f"{p.type} {p.name}" for p in call.parameters)
    return f"{call.result} {name}({parameters or 'void'})"


def _word(parameter: Parameter, structs: set[str]) -> str:
    by_address = parameter.type in structs or parameter.type == "float"
    return f"(uint64_t){'&' if by_address else ''}{parameter.name}"


def _forwarding(call: Call, structs: set[str], unavailable: str) -> str:
    words = ["0" if call.returns_status else "(uint64_t)&result_"]
    words += [_word(parameter, structs) for parameter in call.parameters]
    lines = [f'static struct call call_ = {{"{call.name}", {unavailable}, NULL}};']
    if call.name in _REPLAYS:
        lines += ["hipError_t status_ = hipSuccess;", f"if ({_REPLAYS[call.name]}) return status_;"]
    if not call.returns_status:
        failed = {"int": "-1"}.get(call.result, "0")
        lines.append(f"{call.result} result_ = {{{failed}}};")
    lines.append(f"uint64_t words_[] = {{{', '.join(words)}}};")
    forward = "chipstar_forward(&call_, words_);"
    lines += [f"return {forward}"] if call.returns_status else [forward, "return result_;"]
    return _signature(call, call.name) + " {\n  " + "\n  ".join(lines) + "\n}"


def _per_thread(call: Call) -> str:
    arguments = ", ".join(parameter.name for parameter in call.parameters)
    return (
        f"{_signature(call, call.name + '_spt')} {{\n"
        "  ++this_thread.per_thread_default;\n"
        f"  hipError_t status_ = {call.name}({arguments});\n"
        "  --this_thread.per_thread_default;\n"
        "  return status_;\n}"
    )


def _error_text(call: Call) -> str:
    """Programs print errors even when Python could not start, so these stay in C."""
    errors = next(entry for entry in entries("enums") if entry.words == ["hipError_t"])
    texts: dict[str, str] = {}
    for member in errors.members:
        name, value, *meaning = member.text.split()
        if meaning:
            texts[value] = name if _ERROR_TEXT[call.name] == "name" else " ".join(meaning)
    cases = "".join(f'    case {value}: return "{text}";\n' for value, text in texts.items())
    return (
        f"{_signature(call, call.name)} {{\n  switch ((int){call.parameters[0].name}) {{\n"
        f'{cases}    default: return "{texts["999"]}";\n  }}\n}}'
    )


def entry_points(file: str) -> str:
    """C source for every call of "calls" or "hiprtc"."""
    structs = {e.words[0] for e in entries("types") if e.keyword in ("struct", "union")}
    unavailable = "hipErrorNotInitialized" if file == "calls" else "HIPRTC_ERROR_INTERNAL_ERROR"
    parts = ['#include "library.h"\n#include <hip/detail/rtc_api.h>']
    renamed = abi_names()
    for call in calls(file):
        if call.name in _ERROR_TEXT:
            parts.append(_error_text(call))
        elif call.name not in _IN_C:
            parts.append(_forwarding(call, structs, unavailable))
        if call.per_thread:
            parts.append(_per_thread(call))
        if call.name in renamed:
            alias = f'__attribute__((alias("{renamed[call.name]}")))'
            parts.append(f"#undef {call.name}\nEXPORT {_signature(call, call.name)} {alias};")
    return "\n\n".join(parts) + "\n"


def _compiler() -> list[str]:
    if chosen := os.environ.get("CC"):
        return shlex.split(chosen)
    for name in ("cc", "gcc", "clang"):
        if shutil.which(name):
            return [name]
    raise RuntimeError("chipstar needs a C compiler to build its library: install gcc, or set CC")


def _link(output: Path, generated: str, *inputs: str) -> None:
    # Renamed into place, so that running programs keep the library that they loaded.
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        source, partial = Path(scratch, "entry_points.c"), Path(scratch, output.name)
        source.write_text(generated, encoding="utf-8")
        flags = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-fPIC", "-fvisibility=hidden"]
        flags += [f"-I{_SOURCES}", f"-I{_PACKAGE / 'include'}", "-shared", "-pthread"]
        flags += [f"-Wl,-soname,{output.name}", "-Wl,-z,nodelete", "-Wl,-Bsymbolic-functions"]
        flags += shlex.split(os.environ.get("CFLAGS", ""))
        subprocess.run([*_compiler(), *flags, "-o", partial, source, *inputs], check=True)
        partial.replace(output)


def build_library(directory: str | os.PathLike[str]) -> None:
    target = Path(directory)
    target.mkdir(parents=True, exist_ok=True)
    interpreter = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    _link(
        target / "libamdhip64.so",
        entry_points("calls") + f'const char building_python[] = "{interpreter}";\n',
        *sorted(map(str, _SOURCES.glob("*.c"))),
        "-ldl",
        "-lm",
    )
    _link(
        target / "libhiprtc.so",
        entry_points("hiprtc"),
        f"-L{target}",
        "-lamdhip64",
        "-Wl,-rpath,$ORIGIN",
    )


if __name__ == "__main__":
    build_library(sys.argv[1] if len(sys.argv) > 1 else _PACKAGE / "lib")
