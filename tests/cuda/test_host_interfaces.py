"""CUDA's host interfaces over HIP's: the runtime's own calls, the driver's, and the libraries'."""

import json
import re
from pathlib import Path

import pytest
from configurations import DEFAULT, ON_GPU
from projects import output_of


def test_launch_attributes(run_cases):
    result = run_cases("launch_attributes.cu", env=DEFAULT)
    assert "a cluster of more than one block is not supported" in result.stderr
    assert "a launch attribute is unknown" in result.stderr


def test_the_headers_own_calls(run_python):
    code = """
from chipstar import hip
assert hip.hipExtCudaReport(b"cuCall: why") == (0,) and hip.hipPeekAtLastError() == (0,)
assert hip.hipExtCudaSetLastError(400) == (0,) and hip.hipGetLastError() == (400,)
assert hip.hipExtCudaRefuseLaunch(0, b"too odd") == hip.hipDeviceSynchronize() == (801,)
_, context = hip.hipCtxCreate(0, 0)
_, memory = hip.hipMalloc(64)
assert hip.hipExtCudaDestroyContext(context) == (0,) and hip.hipFree(memory) != (0,)
hip.hipGetLastError()
_, number = hip.hipExtCudaNumberHandle(1 << 60)
found = [int(hip.hipExtCudaNumberedHandle(number, forget)[1] or 0) for forget in (0, 1, 0)]
assert found == [1 << 60, 1 << 60, 0]
assert hip.hipExtCudaPointerGetAttribute(0, 2, 0) == (1,)
assert hip.hipExtCudaPointerGetAttributes(0, 0, 0, 0) == (1,)
"""
    result = run_python(code, env=DEFAULT)
    output_of(result)
    assert result.stderr.startswith("chipstar: cuCall: why\n")
    assert "a launch did not run: too odd" in result.stderr


def test_the_driver_and_nvrtc(run_cases):
    result = run_cases("driver.cu", env=DEFAULT, flags=["-lcuda", "-lnvrtc"])
    refusals = re.findall(r"the image is (.*) from NVIDIA's tools", result.stderr)
    assert refusals == ["PTX", "a cubin", "a fat binary"]


def test_the_libraries(run_cases):
    flags = ["-lcublas", "-lcublasLt", "-lcufft", "-lcurand", "-lcusparse_static", "-lcusolver"]
    result = run_cases("libraries.cu", env=DEFAULT, flags=flags)
    assert "cublasLtMatmul: epilogues" in result.stderr
    if not ON_GPU:  # without unified addresses, its copy must name a direction
        run_cases(
            "libraries.cu", "lt_products_in_every_order", env="pocl-bufferdevaddr", flags=flags
        )


@pytest.mark.skipif(ON_GPU, reason="needs the compiler")
def test_nvtx_ranges_are_in_the_trace(shell, tmp_path):
    built = f"cucc {Path(__file__).with_name('ranges.c')} -lnvToolsExt"
    printed = output_of(shell(f"{built}; ./a.out; CHIP_TRACE=trace.json ./a.out"))
    assert printed == "-2 -2 -2 -2 -2 -2\n0 0 1 0 1 0\n"
    spans = [
        e for e in json.loads((tmp_path / "trace.json").read_text()) if e.get("cat") == "roctx"
    ]
    by_end = sorted(spans, key=lambda span: span["ts"] + span["dur"])
    assert [span["name"] for span in by_end] == ["solver: step", "mark", "é€😀", "outer", "whole"]
