"""Work is done ahead of a launch, and the program does not notice the processes that do it."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from configurations import DEFAULT, ON_GPU, environment

needs_pocl = pytest.mark.skipif(ON_GPU, reason="needs PoCL")

# For each character of its input, it launches that kernel and prints the sum so far.
PROGRAM = """
#include <hip/hip_runtime.h>
#include <sys/wait.h>
template <int n> __global__ void add(int *sum) { atomicAdd(sum, n * EDITION); }
void (*kernels[])(int *) = {add<1>, add<2>, add<3>, add<4>};
int main() {
  int *sum, value = 0;
  hipMalloc(&sum, 4), hipMemset(sum, 0, 4);
  fputs("ready\\n", stderr);
  for (int c; (c = getchar()) != EOF; fflush(stdout)) {
    if (c == 'w') printf("%d\\n", wait(nullptr));
    if (c < '1' || c > '4') continue;
    kernels[c - '1']<<<1, 64>>>(sum);
    hipMemcpy(&value, sum, 4, hipMemcpyDeviceToHost);
    printf("%d\\n", value / 64);
  }
}
"""


@pytest.fixture
def program(build):
    return build(PROGRAM, "-DEDITION=1", "-w")


@pytest.fixture
def variables(tmp_path):
    (tmp_path / "tmp").mkdir()
    own = {"CHIP_MODULE_CACHE_DIR": tmp_path / "modules", "TMPDIR": tmp_path / "tmp"}
    return environment(DEFAULT) | {name: str(path) for name, path in own.items()}


@pytest.fixture
def start(variables):
    started = []

    def start_program(program, stderr=subprocess.PIPE, **more):
        pipe, env = subprocess.PIPE, os.environ | variables | more
        started.append(
            subprocess.Popen([program], stdin=pipe, stdout=pipe, stderr=stderr, env=env, text=True)
        )
        return started[-1]

    yield start_program
    for process in started:
        with process:
            process.kill()


def ask(process, letters):
    process.stdin.write(letters)
    process.stdin.flush()
    return [int(process.stdout.readline()) for _ in letters]


def eventually(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def helpers(variables, program=None):
    """The processes that have the test's own variables."""
    found, mark = [], f"TMPDIR={variables['TMPDIR']}".encode()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    return [number for number in found if not program or number != program.pid]


def test_the_kernels_of_the_last_run_are_loaded_before_the_first_launch(program, run, variables):
    def preloaded(letters, **more):
        result = run(program, stdin=letters, env=variables | {"CHIP_LOGLEVEL": "debug"} | more)
        assert result.stdout.split()[-1] == str(sum(map(int, letters)))
        early = result.stderr.partition("ready\n")[0]
        return [n for n in "1234" if f"preloaded _Z3addILi{n}EEvPi" in early]

    assert preloaded("13") == []
    assert preloaded("3") == ["1", "3"]
    assert preloaded("3", CHIP_PRELOAD="0") == []
    assert preloaded("1") == ["3"]


def test_large_variables_are_not_allocated_for_a_launch_that_may_not_come(build, run, variables):
    table = "__device__ int table[1 << 20];\ntemplate <int n>"
    source = PROGRAM.replace("template <int n>", table)
    program = build(source, "-DEDITION=(1+table[threadIdx.x])", "-w")
    for _ in range(2):
        result = run(program, stdin="3", env=variables | {"CHIP_LOGLEVEL": "debug"})
        assert result.stdout == "3\n"
        assert "preloaded" not in result.stderr


@needs_pocl
def test_other_cores_build_what_is_likely_to_come(program, build, start, variables, tmp_path):
    def is_worker(number):
        with suppress(OSError):
            return b".ahead\0" in Path(f"/proc/{number}/cmdline").read_bytes()

    def run_after_workers(copy, first, rest):
        process = start(copy, CHIP_BUILD_AHEAD="2", CHIP_LOGLEVEL="info")
        log = "".join(iter(process.stderr.readline, "ready\n"))
        sums = ask(process, first)
        eventually(lambda: not any(map(is_worker, helpers(variables))))
        sums += ask(process, rest)
        process.stdin.close()
        return sums, (log + process.stderr.read()).count("building")

    copy = tmp_path / "program"
    shutil.copy(program, copy)
    assert run_after_workers(copy, "12", "34") == ([1, 3, 6, 10], 2)
    # After an edit, the last run tells what to build before any launch.
    copy.unlink()
    shutil.copy(build(PROGRAM, "-DEDITION=2", "-w"), copy)
    assert run_after_workers(copy, "", "1234") == ([2, 6, 12, 20], 0)


@needs_pocl
@pytest.mark.parametrize("ending", [signal.SIGKILL, None])
def test_helpers_are_no_children_and_end_with_the_program(program, start, variables, ending):
    process = start(program, CHIP_BUILD_AHEAD="1")
    assert ask(process, "12w") == [1, 3, -1]
    assert helpers(variables, process)
    if ending:
        process.send_signal(ending)
    assert process.communicate()[1] == "ready\n"
    eventually(lambda: not helpers(variables))
    assert not os.listdir(variables["TMPDIR"])


@needs_pocl
def test_a_build_outlives_a_lost_server(program, start, variables):
    process = start(program)
    assert ask(process, "1") == [1]
    for number in helpers(variables, process):
        if os.readlink(f"/proc/{number}/cwd").startswith(variables["TMPDIR"]):
            os.kill(number, signal.SIGKILL)
    eventually(lambda: not helpers(variables, process))
    assert ask(process, "2") == [3]
    assert helpers(variables, process)


@needs_pocl
def test_occupancy_on_a_cpu_builds_nothing(run_python, variables):
    script = """
import chipstar
from chipstar import hip
source = 'extern "C" __global__ void k(int *p) { __shared__ int s[999]; s[*p] = 1; *p = s[p[1]]; }'
module = hip.hipModuleLoadData(chipstar.compile(source)._compiled.code)[1]
kernel = hip.hipModuleGetFunction(module, b"k")[1]
room = hip.hipGetDeviceProperties(0)[1].sharedMemPerBlock - 4 * 999
for shared in room, room + 1:
    print(hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(kernel, 64, shared)[1] > 0)
"""
    result = run_python(script, env=variables | {"CHIP_LOGLEVEL": "info"})
    assert result.stdout == "True\nFalse\n", result.stderr
    assert "building" not in result.stderr


@needs_pocl
@pytest.mark.parametrize("driver_cache", ["0", "1"])
def test_the_same_kernel_can_be_built_again(run_python, variables, driver_cache):
    code = """if True:
        import chipstar
        x = chipstar.zeros(1, "i4")
        for _ in range(3):
            chipstar.compile("__global__ void k(int *x) { *x += 2; }").kernel("k")(1, 1, (x,))
        print(x.get()[0])
    """
    uncached = {"CHIP_MODULE_CACHE_DIR": "", "POCL_KERNEL_CACHE": driver_cache}
    result = run_python(code, env=variables | uncached)
    assert result.stdout == "6\n", result.stderr


@needs_pocl
def test_a_program_may_close_the_descriptors_that_it_did_not_open(run_python, variables, tmp_path):
    code = """if True:
        import os, pathlib, chipstar
        def add(n):
            x = chipstar.zeros(1, "i4")
            chipstar.compile("__global__ void k(int *x) { *x = %d; }" % n).kernel("k")(1, 1, (x,))
            return x.get()[0]
        add(1)
        file = os.open("own", os.O_CREAT | os.O_WRONLY)
        for number in map(int, os.listdir("/proc/self/fd")):
            if pathlib.Path(f"/proc/self/fd/{number}").is_socket():
                os.dup2(file, taken := number)
        print(add(2), os.write(taken, b"mine"))
    """
    result = run_python(code, env=variables, cwd=tmp_path)
    assert (result.stdout, (tmp_path / "own").read_bytes()) == ("2 4\n", b"mine"), result.stderr


SLOW_BUILD = """
import os, sys, time
from chipstar.runtime.kernels import progress
os.close(os.open(os.ttyname(2), os.O_RDWR))  # makes it the controlling terminal
with progress.building("_Z5quickv"):
    pass
with progress.building("_Z4slowv"):
    sys.stdin.read()
"""


def test_a_long_build_shows_on_a_terminal_and_leaves_nothing_there():
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-P", "-c", SLOW_BUILD],
        stdin=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b": slow" not in shown:
            shown += os.read(screen, 1000)
        process.stdin.close()
        with suppress(OSError):
            while True:
                shown += os.read(screen, 1000)
    os.close(screen)
    assert b"chipstar: building kernels" in shown and b"quick" not in shown
    assert shown.endswith(b"\x1b8\x1b[K") and b"\n" not in shown


@needs_pocl
def test_kernels_build_in_a_python_without_memfd_create(run_python, variables):
    script = """
import os
del os.memfd_create  # as in conda's
import chipstar
module = chipstar.compile("".join(f"__global__ void {k}(double *x) {{ ++*x; }}" for k in "abc"))
x = chipstar.ones(1)
for name in "abc":
    module.kernel(name)(1, 1, (x,))
print(x.get())
"""
    result = run_python(script, env=variables | {"CHIP_BUILD_AHEAD": 1, "CHIP_LOGLEVEL": "info"})
    assert result.stdout == "[4.]\n", result.stderr
    assert "working ahead" in result.stderr
