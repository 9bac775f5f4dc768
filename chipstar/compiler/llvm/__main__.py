"""`python -m chipstar.compiler.llvm STEP OUTPUT... -- INPUT... -- MEMBER...`

Links the inputs, which are IR or bitcode, and the library's members that define what they lack.
STEP is "link", or "optimise" to do that as well, or "provide" to take from later inputs only what
the first calls. An output's suffix is its format: .ll, .bc or .spv. Errors go to stderr.
"""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence

from chipstar.compiler.llvm import api
from chipstar.compiler.llvm.api import Handle
from chipstar.compiler.llvm.modules import annotations, translate
from chipstar.compiler.llvm.optimiser import optimise
from chipstar.compiler.llvm.types import Refusal

_TARGET = "spirv64"
# Without clang's list of native integers, for which the optimiser would widen indices to 64 bits.
_DATA_LAYOUT = b"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-G1"
_RETURN_STATUS = 2
_LARGE_IR_BYTES = 2 << 20


def _load(path: str) -> Handle:
    buffer, module, message = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_size_t()
    why = ctypes.byref(message)
    if (
        api.read_file(os.fsencode(path), ctypes.byref(buffer), why)
        or api.parse(api.context, buffer.value, ctypes.byref(module), why)
        or api.verify(module.value, _RETURN_STATUS, why)
    ):
        raise Refusal(f"invalid device IR: {api.string(message.value).strip()}")
    target = api.string(api.target(module.value))
    if target.partition("-")[0] not in (_TARGET, ""):
        raise Refusal(f"the IR is for {target}; only {_TARGET} can be linked")
    api.set_target(module.value, _TARGET.encode())
    api.set_data_layout(module.value, _DATA_LAYOUT)
    return module.value


def _offer(library: Handle, module: Handle) -> None:
    """The library's "amdgcn.x" takes the place of the intrinsic "llvm.amdgcn.x"."""
    offered = {}
    for symbol in (*api.functions(library), *api.variables(library)):
        name = api.name(symbol)
        if not (api.is_declaration(symbol) or api.is_private(symbol) or name.startswith("llvm.")):
            api.set_linkage(symbol, api.Linkage.LINK_ONCE_ODR)
            offered[name] = symbol
    for function in filter(api.is_declaration, api.functions(module)):
        name = api.name(function).replace("llvm.amdgcn.", "amdgcn.")
        if name in offered:
            api.set_name(function, name.encode(), len(name))
            for call in filter(api.is_call, map(api.user, api.uses(function))):
                api.set_call_convention(call, api.convention(offered[name]))


def _write(module: Handle, path: str) -> None:
    message = ctypes.c_size_t()
    if path.endswith(".spv"):
        spirv = translate(module)
        with open(path, "wb") as file:
            file.write(spirv)
    elif (
        api.write_bitcode(module, os.fsencode(path))
        if path.endswith(".bc")
        else api.write_text(module, os.fsencode(path), ctypes.byref(message))
    ):
        raise Refusal(f"cannot write {path}")


def _symbols(module: Handle, *, defined: bool) -> list[str]:
    symbols = (*api.functions(module), *api.variables(module))
    external = (symbol for symbol in symbols if not api.is_private(symbol))
    return [api.name(symbol) for symbol in external if bool(api.is_declaration(symbol)) != defined]


def _with_needed(inputs: Sequence[Handle], members: Sequence[Handle]) -> list[Handle]:
    """As in any static library, the first member that defines a missing symbol is taken."""
    modules = list(inputs)
    if not members:
        return modules
    provider = {name: m for m in reversed(members) for name in _symbols(m, defined=True)}
    present = {name for module in modules for name in _symbols(module, defined=True)}
    for module in modules:  # grows
        for name in _symbols(module, defined=False):
            if name in provider and name not in present:
                modules.append(provider[name])
                present.update(_symbols(provider[name], defined=True))
    return modules


def _run(step: str, outputs: Sequence[str], inputs: Sequence[str], members: Sequence[str]) -> None:
    module, *others = _with_needed(list(map(_load, inputs)), list(map(_load, members)))
    for other in others:
        if step == "provide":
            _offer(other, module)
        if api.link(module, other):
            raise Refusal("the device code cannot be linked")
    if step == "optimise":
        # Names make dumps readable, but would be nearly half of a large module.
        api.discard_new_names(api.context, sum(map(os.path.getsize, inputs)) > _LARGE_IR_BYTES)
        optimise(module, {text for _, text in annotations(module)})
    for path in outputs:
        _write(module, path)


def main(step: str, *files: str) -> int:
    first, second = (place for place, word in enumerate(files) if word == "--")
    gc.disable()  # nothing that is made here becomes garbage
    try:
        _run(step, files[:first], files[first + 1 : second], files[second + 1 :])
    except (Refusal, OSError) as error:
        place = f"{error.place}: " if isinstance(error, Refusal) and error.place else ""
        print(f"{place}error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # without taking it all apart
