"""CHIP_CHECK=memory, on the kernels of errors.hip."""

import re
from pathlib import Path

import configurations
import pytest
from checking.reports import outcomes, sections

SOURCE = Path(__file__).parent / "errors.hip"
FINE, ILLEGAL = "hipSuccess", "hipErrorIllegalAddress"
ALLOCATION = "the 400-byte device allocation"
POKE = "write of 4 bytes in kernel void app::poke<int>(int*, long, int)"


def edges(allocation):
    return (
        f"0 bytes past the end of the 400-byte {allocation}\n",
        f"396 bytes into the 400-byte {allocation}, which",
    )


# What each case prints, and parts of its reports.
CASES = {
    "right": ([FINE, "sum 2"],),
    "past_the_end": (
        [ILLEGAL, FINE],
        f"chipstar: out-of-bounds {POKE}\n"
        "  by block (0, 2, 0), thread (3, 1, 0) at poke\n"
        f"  8 bytes past the end of {ALLOCATION}\n"
        "chipstar: hipDeviceSynchronize: out-of-bounds write in kernel app::poke<int>\n",
    ),
    "before_the_start": ([ILLEGAL], f"12 bytes before {ALLOCATION}"),
    "into_a_neighbour": ([ILLEGAL, "sum 0"], "out-of-bounds", ALLOCATION),
    "interior": ([FINE, ILLEGAL], f"4 bytes past the end of {ALLOCATION}"),
    "biased": ([FINE, "sum 1"],),
    "many_threads": ([ILLEGAL, f"sum {3 * 1003 + 21}"], "read of 4", "at shift", "21 times"),
    "after_free": ([ILLEGAL, "sum 0"], f"use-after-free {POKE}", "20 bytes into the 100-byte"),
    "freed_after_the_launch": (
        [],
        "hipFree: out-of-bounds",
        f"4 bytes past the end of {ALLOCATION}",
    ),
    "repeated_launch": ([FINE, ILLEGAL], "use-after-free"),
    "misaligned": ([ILLEGAL, "sum 0"], "misaligned write", f"6 bytes into {ALLOCATION}"),
    "host": ([ILLEGAL, "sum 0"], f"host-pointer {POKE}"),
    "null": ([ILLEGAL], f"null-pointer {POKE}", "address 0x8\n"),
    "wild": ([ILLEGAL], f"wild-pointer {POKE}"),
    "pool": ([FINE, FINE, ILLEGAL, ILLEGAL], *edges("stream-ordered allocation")),
    "managed": ([FINE, ILLEGAL, ILLEGAL], *edges("managed allocation")),
    "pinned": ([FINE, ILLEGAL, ILLEGAL], *edges("pinned allocation")),
    "registered": ([FINE, ILLEGAL, ILLEGAL], *edges("registered range")),
    "graph": ([FINE, ILLEGAL], "use-after-free", "400 bytes into the 404-byte"),
    "graph_memory": ([FINE, ILLEGAL], "use-after-free", "404 bytes into the 408-byte"),
    "many_allocations": ([ILLEGAL], "past the end of the 12-byte"),
    "atomic": ([ILLEGAL], "out-of-bounds atomic access of 4 bytes", "at atomic"),
    "copying": ([FINE, ILLEGAL], "read of 203 bytes", "at copying", "running 3 bytes past"),
    "setting": ([ILLEGAL, "sum 0"], "write of 401 bytes", "at setting", "running 1 byte past"),
    "indirect": ([FINE, ILLEGAL], "at indirect", f"4 bytes past the end of {ALLOCATION}"),
    "variable": (
        [FINE, ILLEGAL],
        "at variable",
        "past the end of the 40-byte device variable table",
    ),
    "variable_by_address": ([FINE, ILLEGAL], "at poke", "the 16-byte device variable after_table"),
    "local": (
        [FINE, ILLEGAL],
        "at local",
        "4 bytes past the end of the 32-byte local variable own",
    ),
    "wide": ([FINE, ILLEGAL], "needs an alignment of 16", "at wide", "24 bytes into"),
    "searching": ([ILLEGAL], "at searching", "over 65536 times"),
    "waiting": ([ILLEGAL], "at signal"),
    "shared": (
        [FINE, ILLEGAL, ILLEGAL],
        "thread (63, 0, 0) at fixed\n  0 bytes past the end of the 256-byte shared variable tile",
        "thread (63, 0, 0) at dynamic\n  0 bytes past the end of the 256-byte dynamic shared",
    ),
    "stored_shared_pointer": ([ILLEGAL], "at stored", "64 times"),
    "exchange": ([FINE, "sum 32016", ILLEGAL], "at member", "16 times"),
    "heap": (
        [FINE, ILLEGAL, FINE, ILLEGAL],
        "at heap\n  0 bytes past the end of a 40-byte block of the device heap",
        "use-after-free write",
        "20 bytes into a 40-byte block",
    ),
}
# The others need kernels of their own, so they run once for each way of building a kernel.
OF_THE_RUNTIME = list(CASES)[: list(CASES).index("atomic")]
NATIVE = [] if configurations.ON_GPU else ["native"]
COARSE = [] if configurations.ON_GPU else ["coarse"]


def environment(name=configurations.DEFAULT):
    if name == "native":
        return environment("intel-usm") | {"CHIP_THREAD_MAPPING": "native"}
    if name == "coarse":
        return environment("pocl-svm") | {"CHIP_OCL_SVM_GRAIN": "coarse"}
    return configurations.environment(name) | {"CHIP_CHECK": "memory"}


def cases_for(configuration):
    lacking = {
        "pocl-bufferdevaddr": ("managed", "pinned", "registered"),
        "gpu": ("registered", "exchange"),  # NVIDIA's lanes need __syncwarp
    }
    names = CASES if configuration in configurations.KERNELS + NATIVE else OF_THE_RUNTIME
    return [name for name in names if name not in lacking.get(configuration, ())]


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE, "-g", "-w")


@pytest.mark.parametrize("configuration", configurations.ALL + NATIVE + COARSE)
def test_each_error_is_reported_and_suppressed(program, run, configuration):
    names = cases_for(configuration)
    result = run(program, *names, env=environment(configuration), timeout=200)
    printed = sections(result.stderr, SOURCE)
    assert list(printed) == names, result.stderr
    for name, text in printed.items():
        statuses, *parts = CASES[name]
        assert outcomes(text) == statuses, f"{name}:\n{text}"
        assert all(part in text for part in parts), f"{name}:\n{text}"
        assert ("chipstar" in text) == bool(parts), f"{name}:\n{text}"
    assert result.returncode == 1


def test_an_error_counts_even_if_the_program_never_waits(program, run):
    result = run(program, "never_waiting", env=environment())
    assert "null-pointer write" in result.stderr
    assert result.returncode == 1


def test_a_kernel_is_heard_before_its_error(program, run):
    result = run("sh", "-c", '"$0" printing 2>&1', program, env=environment())
    assert re.search(r"^before\nchipstar: out-of-bounds", result.stdout, re.M)


def test_leaks_are_listed_after_the_destructors_and_are_no_failure(program, run):
    result = run(program, "right", "leaking", env=environment())
    assert sections(result.stderr, SOURCE)["leaking"] == (
        "chipstar: leaked 1024 bytes in 2 allocations:\n"
        "  a 1000-byte device allocation\n"
        "  a 24-byte pinned allocation\n"
    )
    assert result.returncode == 0


def test_nothing_is_reported_unless_asked_for(program, run):
    result = run(program, "right", "leaking", env=environment() | {"CHIP_CHECK": "off"})
    assert "chipstar" not in result.stderr
    assert result.returncode == 0


def test_a_trap_has_its_line_without_checking(program, run):
    text = sections(run(program, "trapping").stderr, SOURCE)["trapping"]
    assert re.findall(r"hipDeviceSynchronize: (\w+): block .* a trap", text) == ["early", "late"]


def test_a_wrong_setting_names_the_valid_ones(program, run):
    result = run(program, "null", env=environment() | {"CHIP_CHECK": "everything"})
    assert "CHIP_CHECK='everything' is not one of: memory, race" in result.stderr
