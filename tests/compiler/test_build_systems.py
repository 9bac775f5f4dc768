"""CMake, hipconfig and cucc."""

import re
from pathlib import Path

import pytest
from projects import PRINTS_VALUE, error_of, output_of, write_files

from chipstar.compiler import cucc

COUNTS_DEVICES = """
#include <hip/hip_runtime_api.h>
int main() { int count = 0; return hipGetDeviceCount(&count) || count < 1; }
"""
WITH_PACKAGE = """
project(demo CXX)
find_package(hip REQUIRED)
add_executable(demo main.cpp)
target_compile_definitions(demo PRIVATE VALUE=9)
target_link_libraries(demo hip::device)
"""
# The host program is built by the system's compiler.
WITH_LANGUAGE = """
project(demo CXX)
enable_language(HIP)
find_package(hip REQUIRED)
add_executable(demo main.cpp)
set_source_files_properties(main.cpp PROPERTIES LANGUAGE HIP COMPILE_DEFINITIONS VALUE=9)
add_executable(host host.cpp)
target_link_libraries(host hip::host)
add_custom_command(TARGET host POST_BUILD COMMAND host)
"""
WITH_MODULE = """
project(demo NONE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_PREFIX_PATH}/lib/cmake/hip")
find_package(HIP MODULE REQUIRED)
set_source_files_properties(main.cpp PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_executable(demo main.cpp HIPCC_OPTIONS "-O1 -DVALUE=9" NVCC_OPTIONS --unknown)
"""
CUDA_PROGRAM = r"""
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda_fp16.h>
#include <cstdio>
__global__ void total(float *out) {
#if __CUDA_ARCH__ >= 600
  float value = __half2float(__float2half(cooperative_groups::this_thread_block().thread_rank()));
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(0xffffffff, value, step);
  if (threadIdx.x == 0) *out = cuCabsf(cuCmulf(make_cuComplex(0, value), {0, SCALE}));
#endif
}
int main() {
  cudaDeviceProp properties;
  cudaStream_t stream;
  int lanes;
  float *out, result;
  if (cudaGetDeviceProperties(&properties, 0) || cudaStreamCreate(&stream)) return 1;
  if (cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0) || cudaMalloc(&out, 4)) return 1;
  total<<<1, lanes, 0, stream>>>(out);
  cudaError_t status = cudaMemcpy(&result, out, 4, cudaMemcpyDeviceToHost);
  printf("%g\n", result);
  return status != cudaSuccess;
}
"""


@pytest.mark.parametrize(
    ("project", "options"),
    [(WITH_PACKAGE, "-DCMAKE_CXX_COMPILER=hipcc"), (WITH_LANGUAGE, ""), (WITH_MODULE, "")],
    ids=["hipcc", "language", "module"],
)
def test_cmake(shell, tmp_path, project, options):
    lists = f"cmake_minimum_required(VERSION 3.21)\n{project}"
    files = {"CMakeLists.txt": lists, "main.cpp": PRINTS_VALUE, "host.cpp": COUNTS_DEVICES}
    write_files(tmp_path, files)
    output_of(shell(f"cmake -B build {options} -DCMAKE_PREFIX_PATH=$(hipconfig --path)"))
    output_of(shell("cmake --build build"))
    assert output_of(shell("build/demo")) == "9\n"


def test_hipconfig(run, tmp_path):
    root = Path(output_of(run("hipconfig", "--path")))
    for name in ("lib/libamdhip64.so", "lib/libhiprtc.so", "include/hip/hip_runtime.h"):
        assert (root / name).exists()
    version = output_of(run("hipconfig", "--version"))
    assert re.fullmatch(r"7\.\d+\.\d+-\w+", version)
    preprocessor = root / "llvm" / "bin" / "clang-cpp"
    (tmp_path / "settings").write_text("size = SIZE")
    assert (
        output_of(run(preprocessor, "-P", "-DSIZE=3", tmp_path / "settings")).strip() == "size = 3"
    )
    assert f"HIP version: {version}" in output_of(run(root / "bin" / "hipcc", "--version"))
    assert "platform     : amd\n" in output_of(run("hipconfig"))
    assert "--nonsense" in error_of(run("hipconfig", "--nonsense"))


def test_cuda_sources(shell, tmp_path):
    write_files(tmp_path, {"total.cu": CUDA_PROGRAM})
    flags = "-arch=sm_70 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-DSCALE=2 -lcudart"
    assert output_of(shell(f"cucc {flags} --std c++17 total.cu -o total; ./total")) == "992\n"
    assert output_of(shell("chipstar run -DSCALE=1 total.cu")) == "496\n"


def test_nvcc_options():
    words = "-dc -rdc=true --use_fast_math -Xptxas -v --fmad=false -Xlinker -z,now -O3 -t 4 a.cu"
    assert " ".join(cucc.translate(words.split())) == (
        "-fgpu-rdc -c -fgpu-rdc -ffast-math -Xarch_device -ffp-contract=off -Wl,-z,now -O3 a.cu"
    )
