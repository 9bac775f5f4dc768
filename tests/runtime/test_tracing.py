"""CHIP_TRACE and CHIP_LOGLEVEL=debug show all that a program does."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from configurations import DEFAULT, ON_GPU, environment

DRIVERS = ["gpu"] if ON_GPU else ["pocl-usm", "pocl-bufferdevaddr", "intel-usm"]
KERNELS = {"add<1>": 5, "add<10>": 3, "churn": 2, "add<100>": 1}


@pytest.fixture
def program(build):
    return build(Path(__file__).with_name("traced.hip"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "trace.json"


def spans(file, kind):
    return [event for event in json.loads(file.read_bytes()) if event.get("cat") == kind]


def names(file, kind):
    return Counter(event["name"] for event in spans(file, kind))


def end(event):
    return event["ts"] + event["dur"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_trace_has_every_call_and_all_work_at_its_time(program, run, file, driver):
    variables = environment(driver) | {"CHIP_TRACE": file, "CHIP_MODULE_CACHE_DIR": ""}
    result = run(program, env=variables)
    *answers, milliseconds = result.stdout.split()
    assert answers == ["35", "101", "0"], result.stderr

    calls = names(file, "api")
    assert (calls["hipLaunchKernel"], calls["hipMemcpy"], calls["hipGraphLaunch"]) == (9, 6, 3)
    assert names(file, "kernel") == KERNELS
    assert names(file, "copy") == {"copy device to host": 6}
    assert names(file, "fill") == {"fill": 1}
    built = {f"{step} {name}": 1 for step in ("lower", "build") for name in KERNELS}
    assert names(file, "build") == built | {"pipeline": 4, "driver's compiler": 4}
    kernels = sorted(spans(file, "kernel"), key=end)
    assert kernels[-1]["args"] == {"grid": [1, 1, 1], "block": [1, 1, 1], "shared_bytes": 16}

    rows = {
        e["tid"]: e["args"]["name"]
        for e in json.loads(file.read_bytes())
        if "tid" in e and e["ph"] == "M"
    }
    assert {k["name"] for k in kernels if rows[k["tid"]] == "null stream"} == {"add<1>", "add<100>"}
    assert len({call["tid"] for call in spans(file, "api")}) == 2

    # The device's times fit HIP's events, and lie between the calls that start and await the work.
    [callback] = spans(file, "host")
    assert callback["dur"] >= 20000
    assert all(
        end(a) <= b["ts"] + 0.01 for a, b in pairwise([kernels[7], callback, *kernels[8:10]])
    )
    shortest = min(kernel["dur"] for kernel in kernels)  # any one of them may lose its core
    assert 10 * shortest < kernels[9]["dur"] <= 1000 * float(milliseconds) + 1
    launches = [call for call in spans(file, "api") if call["name"] == "hipLaunchKernel"]
    [wait] = [call for call in spans(file, "api") if call["name"] == "hipStreamSynchronize"]
    slack = 20000
    assert launches[-2]["ts"] - slack < kernels[9]["ts"] < end(kernels[9]) < end(wait) + slack

    table = re.findall(r"^ *[\d.]+% +([\d.]+) +(\d+) .*  (\S+)$", result.stderr, re.MULTILINE)
    assert {name: int(count) for _, count, name in table} == KERNELS
    for total, _, name in table:
        traced = sum(kernel["dur"] for kernel in kernels if kernel["name"] == name)
        assert float(total) == pytest.approx(traced / 1000, abs=0.001)


def test_the_log_has_each_call_with_its_arguments_and_result(program, run):
    result = run(program, env=environment(DEFAULT) | {"CHIP_LOGLEVEL": "debug"})
    log = re.sub(r"0x[0-9a-f]{4,}", "P", result.stderr).replace("chipstar: ", "").splitlines()
    launch = "function_address=P <add<1>>, numBlocks=(1, 1, 1), dimBlocks=(1, 1, 1), args=P"
    expected = {
        "hipMalloc(size=8) -> hipSuccess, ptr=P": 1,
        f"hipLaunchKernel({launch}, sharedMemBytes=0, stream=0) -> hipSuccess": 5,
        "hipDeviceSynchronize() -> hipSuccess": 5,
        "hipMemcpy(dst=P, src=P, sizeBytes=8, kind=hipMemcpyDeviceToHost) -> hipSuccess": 6,
        "hipGraphLaunch(graphExec=P, stream=P) -> hipSuccess": 3,
        "hipGetDevice() -> hipErrorInvalidValue": 1,
        "hipSetDevice(deviceId=99) -> hipErrorInvalidDevice": 1,
        "hipGetLastError() -> hipErrorInvalidDevice": 1,
        "hipGetLastError() -> hipSuccess": 1,
    }
    assert {line: log.count(line) for line in expected} == expected


def test_a_crash_leaves_a_whole_file(program, run, file):
    assert run(program, "abort", env={"CHIP_TRACE": file}).returncode == -6
    assert names(file, "kernel") == {"add<1>": 5}


def test_a_second_process_gets_a_file_of_its_own(program, run, file):
    run(program, "child", env={"CHIP_TRACE": file})
    files = list(file.parent.glob("trace*.json"))
    assert [names(each, "kernel") for each in files] == [KERNELS, KERNELS]


def test_a_full_disk_ends_the_trace_but_not_the_program(program, run, shell, file):
    run(program)
    result = shell(f"trap '' XFSZ; ulimit -f 2; {program}", env={"CHIP_TRACE": file})
    assert result.stderr.count("the trace ends early") == 1
    assert names(file, "api")["hipMalloc"] == 1
    assert result.stdout.count(" ") == 3


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"CHIP_TRACE": "/dev/null/trace.json"}, "CHIP_TRACE: cannot write /dev/null/trace.json"),
        ({"CHIP_TRACE": "/dev/null", "CHIP_OCL_DISABLE_QUEUE_PROFILING": 1}, "CHIP_TRACE needs"),
    ],
)
def test_a_trace_that_cannot_be_made_is_an_error(play, variables, cause):
    result = play(**variables)
    assert result.stdout == "21 hipErrorNotInitialized\n"
    assert cause in result.stderr


SCRIPT = """
import sys
from chipstar import hip
_, block = hip.hipMalloc(64)
for _ in range(3):
    hip.hipMemsetAsync(block, 1, 64, None)
hip.hipPeekAtLastError()
print(*sys.argv[1:])
"""


@pytest.mark.parametrize("backend", ["opencl", "nogpu"])
def test_chipstar_run_traces_a_script_and_leaves_it_its_own_options(shell, file, backend):
    file.with_name("script.py").write_text(SCRIPT)
    result = shell(f"CHIP_BE={backend} chipstar run --trace trace.json script.py --trace x")
    assert (result.stdout, result.stderr) == ("--trace x\n", f"chipstar: the trace is in {file}\n")
    assert names(file, "api") == {"hipMalloc": 1, "hipMemsetAsync": 3, "hipPeekAtLastError": 1}
    assert names(file, "fill") == {"fill": 3}
    assert "would overwrite" in shell("chipstar run --trace script.py other.py").stderr
