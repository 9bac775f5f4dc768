"""The API description, what is generated from it, and the Python functions agree."""

import ctypes
import inspect
import re
import subprocess
from pathlib import Path

import pytest

from chipstar import paths
from chipstar.abi import description, generate, structs
from chipstar.abi.library import native
from chipstar.hip import dispatch, support

REPOSITORY = Path(__file__).parents[2]


def test_generated_files_are_current():
    for path, text in generate.generated_files().items():
        assert path.read_text() == text, "run `python -m chipstar.abi.generate`"


def test_the_table_of_calls_is_current():
    page = REPOSITORY / "docs" / support.PAGE.name
    assert page.read_text() == support.page(), "run `python -m chipstar.hip.support`"


def test_the_library_exports_every_call():
    renamed = description.abi_names()
    for call in description.calls():
        names = {call.name, renamed.get(call.name, call.name), call.name + "_spt" * call.per_thread}
        assert all(hasattr(native, name) for name in names), call.name


def test_each_function_takes_its_calls_inputs():
    for call in support.implemented():
        inspect.signature(dispatch.implementation(call)).bind(*call.inputs)
        assert dispatch.implementation(call).__doc__, call.name


def test_each_function_named_like_a_call_is_reachable():
    reachable = {
        (call.family, call.name) for call in description.calls() + description.calls("hiprtc")
    }
    for file in Path(support.__file__).parent.glob("*.py"):
        for name in re.findall(r"^def (hip\w+)", file.read_text(), re.MULTILINE):
            assert (file.stem, name) in reachable


def test_every_implemented_call_is_made_by_a_test():
    files = [
        f for f in (REPOSITORY / "tests").rglob("*") if f.suffix in (".py", ".hip", ".h", ".c")
    ]
    made = set(re.findall(r"\b(hip\w+)[(,]", "".join(file.read_text() for file in files)))
    assert {call.name for call in support.implemented()} - made == set()


@pytest.mark.parametrize("compiler", [["gcc", "-xc", "-std=c11"], ["g++", "-xc++", "-std=c++11"]])
def test_the_header_is_clean_and_lays_structures_out_as_python_does(compiler):
    lines = ["#include <assert.h>", "#include <hip/hip_runtime_api.h>"]
    for name, ctype in structs.C_TYPES.items():
        if not name.startswith("hiprtc"):
            lines.append(f'static_assert(sizeof({name}) == {ctypes.sizeof(ctype)}, "");')
        for field, _, *bits in getattr(ctype, "_fields_", ()):
            if not bits and field != "anonymous":
                offset = getattr(ctype, field).offset
                lines.append(f'static_assert(offsetof({name}, {field}) == {offset}, "");')
    flags = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{paths.include_dir()}", "-"]
    result = subprocess.run(
        [*compiler, *flags], input="\n".join(lines), text=True, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, "")
