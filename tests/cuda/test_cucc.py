"""cucc: nvcc's command line, macros and behaviour."""

import re

import pytest
from configurations import DEFAULT, ON_GPU
from projects import error_of, output_of, write_files

from chipstar.compiler import cucc

compiles = pytest.mark.skipif(ON_GPU, reason="needs the compiler")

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
# Plain C++ may define what CUDA would, and shares CUDA's vector types with the kernels' file.
HOST_FILE = r"""
#ifdef __CUDACC__
#error a .cpp file is not CUDA
#endif
#include <cuda_runtime.h>
#include <cstdio>
float first(float2 pair);
int main() {
  cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, 0)) return 1;
  printf("%g %d.%d\n", first({5, 6}), properties.major, properties.minor);
}
"""


@pytest.mark.parametrize(
    "flags",
    [
        "-DARCHITECTURE=70",
        "-DARCHITECTURE=86 -gencode arch=compute_90a,code=sm_90a -arch sm_86"
        " --default-stream per-thread",
    ],
)
def test_the_dialect(run_cases, flags):
    run_cases("dialect.cu", env=DEFAULT, flags=flags.split())


@compiles
def test_cuda_sources(shell, tmp_path):
    write_files(tmp_path, {"total.cu": CUDA_PROGRAM})
    flags = "-arch=sm_70 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-DSCALE=2 -lcudart"
    assert output_of(shell(f"cucc {flags} --std c++17 total.cu -o total; ./total")) == "992\n"
    assert output_of(shell("chipstar run -DSCALE=1 total.cu")) == "496\n"


@compiles
def test_host_files_are_told_the_capability_of_the_kernels(shell, tmp_path):
    kernels = "float first(float2 pair) { return pair.x; }"
    write_files(tmp_path, {"main.cpp": HOST_FILE, "kernels.cu": kernels})
    line = """cucc -arch=sm_75 -c kernels.cu; cucc main.cpp kernels.o; ./a.out
    g++ -Wall -Werror $(hipconfig -C) -I$(hipconfig -p)/include/cuda -c main.cpp
    cucc main.o kernels.o; ./a.out"""
    assert output_of(shell(line)) == "5 7.5\n" * 2


@compiles
def test_macros_are_nvccs(shell, tmp_path):
    write_files(tmp_path, {"a.cu": "#include <cuda_fp16.h>\n#include <cooperative_groups.h>\n"})
    listing = output_of(shell("cucc -E -dM -rdc=true --expt-relaxed-constexpr -arch=sm_80 a.cu"))
    host, device = (
        dict(re.findall(r"#define (\w+) ?(.*)", half)) for half in listing.split("// The device")
    )
    foreign = re.compile(r"__(HIP|AMD|amdg|gfx).*|HIP_VERSION.*")
    assert [name for name in {*host, *device} if foreign.fullmatch(name)] == []
    for macros in (host, device):
        assert {"__NVCC__", "__CUDACC__", "__CUDACC_RDC__"} <= set(macros)
        assert "__CUDACC_RELAXED_CONSTEXPR__" in macros
        assert macros["__CUDA_ARCH_LIST__"] == "800"
    assert (host.get("__CUDA_ARCH__"), device["__CUDA_ARCH__"]) == (None, "800")


@pytest.mark.parametrize(
    ("words", "architecture"),
    [
        ("-arch=compute_60 -code=sm_86", 600),
        ("-gencode=arch=compute_52,code=sm_52 -gencode=arch=compute_61,code=sm_61", 610),
        ("-arch sm_50 --generate-code arch=compute_80,code=[sm_80,compute_80] -arch=sm_120", 800),
        ("-arch=native", 700),
    ],
)
def test_the_chosen_architecture(words, architecture):
    assert f"-D__CUDA_ARCH__={architecture}" in cucc.parse(words.split()).device_flags


@pytest.mark.parametrize("words", ["--x cu", "--x=cu", "-x=cu", "-x cu --nvlink-options -w"])
def test_nvccs_spellings_of_the_language(tmp_path, words):
    (source := tmp_path / "a.c").touch()
    parsed = cucc.parse([*words.split(), str(source)])
    assert [each.language for each in parsed.sources] == ["hip"]
    assert "-w" not in parsed.host_flags


@pytest.mark.parametrize(
    ("words", "flag", "halves"),
    [
        ("--fmad=false", "-ffp-contract=off", "device"),
        ("-Xptxas --fmad=false,-v", "-ffp-contract=off", "device"),
        ("-Xcompiler -Wall,-ffast-math", "-ffast-math", "host"),
        ("--use_fast_math", "-ffast-math", ""),
        ("--use_fast_math", "-D__CHIP_FLUSH_DENORMALS", "device"),
        ("--use_fast_math -ftz false", "-D__CHIP_FLUSH_DENORMALS", ""),
        ("-Xcompiler=-funsigned-char", "-funsigned-char", "host device"),
        ("-DA=1,B=2", "B=2", "host device"),
        ("-DT=pair<int,int>", "T=pair<int,int>", "host device"),
        ("-I one,two -t 4", "two", "host device"),
    ],
)
def test_an_option_reaches_the_right_halves(words, flag, halves):
    parsed = cucc.parse(words.split())
    flags = {"host": parsed.host_flags, "device": parsed.device_flags}
    assert [half for half in flags if flag in flags[half]] == halves.split()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-ftz=maybe", "--ftz is true or false"),
        ("-arch=gfx90a", "names no architecture"),
        ("--default-stream mine", "legacy, null or per-thread"),
        ("-dlink", "no input files"),
        ("-gencode", "-gencode needs a value"),
    ],
)
def test_bad_options(shell, words, message):
    assert message in error_of(shell(f"cucc {words}"))


def test_the_version_is_that_of_the_headers(shell):
    assert "release 12.0, V12.0." in output_of(shell("cucc --version"))


def test_libcudacxx_compiles_for_hopper(shell, tmp_path):
    write_files(
        tmp_path,
        {"a.cu": "#include <cub/cub.cuh>\n#include <cuda/barrier>\n#include <cuda/pipeline>"},
    )
    assert output_of(shell("cucc -arch=sm_90 -fsyntax-only a.cu && echo read")) == "read\n"


def test_a_loop_that_stays_rolled_is_no_warning(shell, tmp_path):
    source = """__global__ void k(int *x, int n) {
    #pragma unroll
      for (int i = 0; i < n && x[i] != 3; i++) x[i] += __shfl_sync(~0u, x[i], 1);
    }"""
    write_files(tmp_path, {"a.cu": source})
    result = shell("cucc -c a.cu")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_large_function_is_inlined_in_an_inner_loop(shell, tmp_path):
    source = """__device__ void blend(float *x, int step) {
    #pragma unroll
      for (int i = 0; i < 48; i++) x[i * step] += x[i + 1];
    }
    __global__ void k(float *x, int n) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) blend(x + i, 2), blend(x + j, 3);
    }"""
    write_files(tmp_path, {"a.cu": source})
    text = output_of(shell("cucc -O3 -c a.cu && chipstar spirv dis a.o"))
    assert "OpFAdd" in text and "OpFunctionCall" not in text


def test_a_function_is_inlined_before_its_loops_are_unrolled(shell, tmp_path):
    source = """template <class F> __device__ void thrice(F f) { f(1), f(2), f(4); }
    __device__ __forceinline__ void blend(float *x, int rows) {
      thrice([&](int step) {
    #pragma unroll
        for (int i = 0; i < 512; i++)
          if (i < rows) x[i * rows] += x[i + rows] + x[i + step * rows];
      });
    }
    __global__ void k(float *x, float *y) { blend(x, 2), blend(y, 3); }"""
    write_files(tmp_path, {"a.cu": source})
    text = output_of(shell("cucc -O3 -c a.cu && chipstar spirv dis a.o"))
    assert "OpFAdd" in text and "OpFunctionCall" not in text
