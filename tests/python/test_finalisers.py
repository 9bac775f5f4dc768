"""Python's collector runs a program's finalisers between HIP calls, and ours are quiet."""

import sys
from pathlib import Path

import pytest

# Later work in the stream waits until the program sets `go`.
HELD_STREAM = """
import ctypes, gc, os, threading
import chipstar
from chipstar import hip
go, finalised = threading.Event(), []
wait = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: go.wait())
stream, usual = chipstar.Stream(non_blocking=True), gc.get_threshold()
hip.hipLaunchHostFunc(stream.handle, ctypes.cast(wait, ctypes.c_void_p).value, None)
class Garbage:
    def __del__(self):
        finalised.append(threading.current_thread().name)
def litter():
    for _ in range(2 * usual[0]):
        garbage = Garbage()
        garbage.cycle = garbage
"""


@pytest.mark.parametrize(("backend", "value"), [("opencl", 2.0), ("nogpu", None)])
def test_no_finaliser_interrupts_a_call(run, backend, value):
    script = Path(__file__).with_name("finalisers.py")
    result = run(sys.executable, "-P", script, env={"CHIP_BE": backend})
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    results, thresholds, statuses, interrupted = result.stdout.splitlines()
    assert (thresholds, statuses, interrupted) == ("(1, 1, 1)", "{0}", "[]")
    assert value is None or results == str([[value] * 3] * 3)


def test_garbage_is_collected_while_a_stream_is_held(run_python):
    script = """
litter()
hip.hipGetDeviceCount()
print(set(finalised))
go.set()
stream.synchronize()
"""
    assert run_python(HELD_STREAM + script).stdout == "{'MainThread'}\n"


def test_a_forked_child_collects(run_python):
    script = """
if not os.fork():
    litter()
    print(bool(finalised), flush=True)
    os._exit(0)
os.wait()
go.set()
stream.synchronize()
"""
    assert run_python(HELD_STREAM + script).stdout == "True\n"


def test_builds_leave_no_socket_to_warn_of_at_exit(run_python, tmp_path):
    script = """
import chipstar
module = chipstar.compile("".join(f"__global__ void {k}(double *x) {{ ++*x; }}" for k in "abc"))
x = chipstar.ones(1)
for name in "abc":
    module.kernel(name)(1, 1, (x,))
print(x.get())
"""
    variables = {"CHIP_MODULE_CACHE_DIR": tmp_path, "CHIP_BUILD_AHEAD": 1}
    result = run_python(script, env=variables | {"PYTHONWARNINGS": "always::ResourceWarning"})
    assert (result.stdout, result.stderr) == ("[4.]\n", "")
