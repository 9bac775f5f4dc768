"""What cucc rewrites in a source: nvcc's dialect, and inline PTX."""

import random
import re
from pathlib import Path

import configurations
import pytest
from projects import output_of, write_files
from ptx_program import recorded

from chipstar.compiler.cuda import cpp_text, inline_ptx
from chipstar.compiler.cuda.ptx import lowering
from chipstar.compiler.cuda.ptx.lowering import Lowering, Statement

pytestmark = pytest.mark.skipif(configurations.ON_GPU, reason="needs the compiler")

DIALECT = r"""
#include <cstdio>
#include "guarded.h"
static const int warpSize = 32;
struct __device_builtin__ __align__(16) Pair { int a, b; };
template <class T> struct Counter {
  static const int warpSize = 32;
  __device__ T *next(T *at) const;
  __host__ __device__ int both();
};
template <class T> T *Counter<T>::next(T *at) const { return at + Counter<T>::warpSize; }
template <class T> int Counter<T>::both() { return 5; }
template <class T, int N> struct Cell { T value = N; };
__global__ void k(const __grid_constant__ Pair p, int *out);
void k(const Pair p, int *out) {
  __shared__ alignas(32) int own[1];
#pragma nv_diag_suppress static_var_with_dynamic_init
  static __shared__ __align__(64) Cell<int, 7> cells[2];
  cells[threadIdx.y].value = threadIdx.y + size_t(cells) % 64;
  __syncthreads();
  *own = one() + Counter<int>().both() + p.b + warpSize;
  atomicAdd(Counter<int>().next(out), *own + cells[1].value);
}
int main() {
  int *out, rows = 3;
  cudaMallocManaged(&out, 256);
  out[32] = 0;
  k<<<{2, rows}, {1,
                  2}>>>({1, 2}, out);
  cudaDeviceSynchronize();
  printf("%d %d %s\n", out[32], __LINE__, "k<<<{1}, 1>>>");
}
"""
GUARDED = "#ifdef __CUDA_ARCH__\n__host__ __device__\n#endif\ninline int one() { return 1; }\n"


def test_nvccs_dialect(shell, tmp_path):
    write_files(tmp_path, {"a.cu": DIALECT, "guarded.h": GUARDED})
    line = DIALECT[: DIALECT.index("__LINE__")].count("\n") + 1
    assert (
        output_of(shell("cucc -MMD a.cu -c; cucc a.o; ./a.out")) == f"492 {line} k<<<{{1}}, 1>>>\n"
    )
    assert (tmp_path / "a.d").read_text().replace("\\", "").split() == ["a.o:", "a.cu", "guarded.h"]


def test_dependent_member_templates_need_no_keyword(shell, tmp_path):
    source = """#include <cstdio>
    namespace tools {
    template <class T> struct Scale {
      template <int N> __host__ __device__ static T by(T x) { return x * N; }
      template <int N> __host__ __device__ void add(T &x, T y) { x += y * N; }
    };
    }
    template <class T> struct Late;
    template <class T, int N> __host__ __device__ T mix(T x) {
      tools::Scale<T> all[2], *one = all;
      all[1].add<N>(x, 1), one->add<N + 1>(x, 10);
      Late<T>::twice<N>(x);
      return tools::Scale<T>:: by<N>(x);
    }
    template <class T> struct Late {
      template <int N> __host__ __device__ static void twice(T &x) { x *= 2; }
    };
    __global__ void k() { printf("%d ", mix<int, 2>(100)); }
    int main() {
      k<<<1, 1>>>();
      cudaDeviceSynchronize();
      printf("%d", mix<int, 3>(100));
    }"""
    write_files(tmp_path, {"a.cu": source})
    assert output_of(shell("cucc a.cu && ./a.out")) == "528 858"


def test_errors_keep_their_lines_in_a_rewritten_source(shell, tmp_path):
    source = """int on_host();
    __global__ void k(float *x) {
      asm("add.f32 %0, %0,"
          " %0;" : "+f"(*x));
      *x += on_host();
    }"""
    write_files(tmp_path, {"a.cu": source})
    result = shell("cucc -c a.cu")
    assert result.returncode and set(re.findall(r"(\S+:\d+):\d+: error", result.stderr)) == {
        "a.cu:5"
    }


def test_unknown_ptx_refuses_only_the_kernels_that_reach_it(shell, tmp_path):
    source = r"""#include <cstdio>
    __device__ void unusual(float *x) {
      asm volatile("mov.f32 %0, 1.0;\n\t"
                   "wgmma.fence.sync.aligned; // \"quoted\"" : "=f"(*x));
    }
    __global__ void plain(float *x) { asm("mov.f32 %0, 0f40400000;" : "=f"(*x)); }
    __global__ void refused(float *x) { unusual(x); }
    int named() asm("a.symbol");
    asm(".text; a.symbol: movl $4, %eax; ret");
    int main() {
      float *x;
      int y = 1;
      asm volatile("addl %1, %0; pause" : "+d"(y) : "r"(named()));
      cudaMallocManaged(&x, 4);
      plain<<<1, 1>>>(x);
      printf("%d ", cudaDeviceSynchronize());
      refused<<<1, 1>>>(x);
      printf("%s %g %d %s", cudaGetErrorName(cudaGetLastError()), *x, y, R"(asm("trap;");)");
    }"""
    write_files(tmp_path, {'é "a".cu': source})
    result = shell("cucc -fsyntax-only *.cu; cucc -arch=sm_90 *.cu; ./a.out")
    assert result.stdout == '0 cudaErrorNoKernelImageForDevice 3 5 asm("trap;");', result.stderr
    assert "é \"a\".cu:3: the PTX 'wgmma.fence.sync.aligned' is not supported" in result.stderr


def refusal_of(text, constraints):
    """The message for a device that does not take PTX; empty if the statement runs there."""
    lowered = Lowering()
    lowered.function(Statement(text, constraints, False, False), lambda: "here")
    found = re.search(r'_refusal\(\) asm\("(.*)"', lowered.definitions[0])
    return cpp_text.unescape(found[1]) if found else ""


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("add.u32 %0, %0, %1;", "'add.u32 %0, %0, %1' is not supported"),
        ("add.u32.sat.sat %0, %0, %0;", "is not supported"),
        ("ld.global.u32 %0, [%0];", "is not supported"),
        ("mov.u32 %0, %%smid;", "'mov.u32 %0, %smid' is not supported"),
        ("mov.u32 %0, 1) + abort(;", "is not supported"),
        ("{ .reg .u32 x; } mov.u32 %0, x;", "is not supported"),
        ("bra elsewhere;", "is not supported"),
        ("{ L: } { L: }", "is one of two such labels"),
        ("mov.u32 %0, 1", "does not end with a semicolon"),
        (".reg .u32 x<9999>;", "declares more than 4096 registers"),
    ],
)
def test_refusals(text, complaint):
    assert complaint in refusal_of(text, ("+r",))


def written_programs(shell):
    folder = Path(__file__).parent
    flags = f"-E --cuda-device-only -I{folder.parent}"
    return [output_of(shell(f"cucc {flags} {folder / name}")) for name in ("ptx.cu", "matrices.cu")]


def test_every_row_of_the_table_is_run(shell, monkeypatch):
    unused = [form for forms in lowering.table().values() for form in forms]
    rows = {(form.result, form.code, str(form.slots)) for form in unused}
    lines = lowering._Use.lines

    def recording(use, given):
        yield from lines(use, given)
        rows.discard((use.form.result, use.form.code, str(use.form.slots)))

    monkeypatch.setattr(lowering._Use, "lines", recording)
    for text in written_programs(shell):
        assert "_refusal" not in inline_ptx.translate(text)
    for sample in recorded():
        assert not refusal_of(sample.text, tuple("+" + c for c in sample.constraints))
    assert [code for _, code, _ in rows] == ["goto"]  # it has no operands to read


def test_damaged_ptx_compiles_or_is_refused(shell, tmp_path):
    chance = random.Random(23)
    written = re.findall(r'"([^"\n]*;[^"\n]*)"', (Path(__file__).parent / "ptx.cu").read_text())
    texts = [
        re.findall(r"%\d|\.?\w+|.", t)
        for t in (*written * 5, *(s.text for s in list(recorded())[::3]))
    ]
    words = [word for text in texts for word in text] + [*"{}[]()|!@:<>-\\'\"#?", "1e999", "1.e9"]
    constraints = ("+r", "+l", "+h", "f", "n")
    accepted, refused = [], []
    for _ in range(20000):
        text = list(chance.choice(texts))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text[at : at + chance.randrange(2)] = chance.choices(words, k=chance.randrange(2))
        escaped = "".join(f"\\{ord(c):03o}" for c in "{" + "".join(text) + "}")
        (refused if refusal_of("".join(text), constraints) else accepted).append(escaped)
    assert 1000 < len(accepted) < 10000
    operands = ': "+r"(*r), "+l"(*l), "+h"(*h) : "f"(1.f), "n"(3)'
    sample = chance.sample(accepted, 400) + chance.sample([t for t in refused if "\\073" in t], 200)
    body = "\n".join(f'asm("{text}" {operands});' for text in sample)
    write_files(tmp_path, {"a.cu": f"__device__ void f(int *r, long *l, short *h) {{\n{body}\n}}"})
    assert output_of(shell("cucc --cuda-device-only -c a.cu && echo built")) == "built\n"
