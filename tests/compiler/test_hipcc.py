"""hipcc's command line, and the programs and libraries that it makes."""

import pytest
from projects import PRINTS_VALUE, error_of, output_of, write_files

SCALE = r"""
#include <hip/hip_runtime.h>
static __global__ void kernel(int *value) { *value *= FACTOR; }
extern "C" int NAME(int value) {
  int *slot;
  if (hipMalloc(&slot, 4) || hipMemcpy(slot, &value, 4, hipMemcpyHostToDevice)) return -1;
  kernel<<<1, 1>>>(slot);
  return hipMemcpy(&value, slot, 4, hipMemcpyDeviceToHost) || hipFree(slot) ? -1 : value;
}
"""
CALLS_LIBRARIES = r"""
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
int twice(int), thrice(int);
int main(void) {
  int class = 0; /* not C++ */
  if (hipGetDeviceCount(&class) || class < 1) return 1;
  printf("%d %d", twice(1), thrice(1));
  for (int round = 1; round <= 2; round++) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    printf(" %d", ((int (*)(int))dlsym(plugin, "tenfold"))(round));
    if (dlclose(plugin)) return 1;
  }
  printf(" %d\n", twice(4));
}
"""
LIBRARIES_MAKEFILE = """\
by_hipcc: main.c libtwice.a libthrice.so plugin.so
\thipcc -std=c++17 main.c -L. -ltwice -l thrice -ldl -lamdhip64 -Wl,-rpath,$(CURDIR) -o $@
libtwice.a: twice.o
\tar rcs $@ $^
twice.o: scale.cu
\thipcc -c -g -DNAME=twice -D FACTOR=2 --offload-arch=gfx90a -munsafe-fp-atomics $< -o $@
libthrice.so: scale.cu
\thipcc -shared -fPIC -DNAME=thrice -DFACTOR=3 -O3 -ffast-math $< -o $@
plugin.so: scale.cu
\thipcc -shared -fPIC -DNAME=tenfold -DFACTOR=10 $< -o$@
by_gcc: main.c libtwice.a libthrice.so
\tgcc $$(hipconfig -C) $^ -ldl -L$$(hipconfig -p)/lib -lamdhip64 -o $@ \\
\t  -Wl,-rpath,$$(hipconfig -p)/lib -Wl,-rpath,$(CURDIR)
"""
THREADS_AND_MACROS = r"""
#include <hip/hip_runtime.h>
#include <immintrin.h>
#include <omp.h>
__attribute__((used)) static __m256i add(__m256i a) { return _mm256_add_epi32(a, a); }
#if !defined(__AVX2__) || !defined(__HIPCC__)
#error a macro is missing
#elif !defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_NVIDIA__)
#error no working branch
#endif
__host__ __device__ int side() {
#ifdef __HIP_DEVICE_COMPILE__
  return 2;
#else
  return 1;
#endif
}
struct Packet { char count; double values[]; };
__global__ void ask(Packet *packet, int index) {
  asm volatile("" ::: "memory");
  packet->values[index] = side();
}
int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads++;
  double *packet, answer = 0;
  if (hipMalloc(&packet, 32)) return 1;
  ask<<<1, 1>>>((Packet *)packet, 2);
  if (hipMemcpy(&answer, packet + 3, 8, hipMemcpyDeviceToHost)) return 1;
  printf("%d threads, host %d, device %g\n", threads, side(), answer);
}
"""


def test_awkward_paths_and_sources(shell, tmp_path):
    source = '\ufeff#include "valeur é.h"\n' + PRINTS_VALUE
    write_files(
        tmp_path,
        {
            "mon été/main.txt": source.replace("\n", "\r\n"),
            'en "têtes"/valeur é.h': "#define VALUE 7\n",
            "flags": "-I 'en \"têtes\"' -x hip\n'mon été/main.txt' -Wall -Wextra -Werror",
        },
    )
    (tmp_path / 'tmp "é"').mkdir()
    line = "hipcc -c @flags -MD -o 'le but.o'; hipcc 'le but.o'; ./a.out"
    result = shell(line, env={"TMPDIR": tmp_path / 'tmp "é"'})
    assert (output_of(result), result.stderr) == ("7\n", "")
    rule = (tmp_path / "le but.d").read_text()
    assert rule.startswith("le\\ but.o:")
    assert "valeur\\ é.h" in rule


def test_libraries_with_kernels_and_a_c_program(shell, tmp_path):
    files = {"scale.cu": SCALE, "main.c": CALLS_LIBRARIES, "Makefile": LIBRARIES_MAKEFILE}
    write_files(tmp_path, files)
    assert (
        output_of(shell("make -sj3 by_hipcc by_gcc; ./by_hipcc; ./by_gcc")) == "2 3 10 20 8\n" * 2
    )


def test_openmp_and_platform_macros(shell, tmp_path):
    write_files(tmp_path, {"main.cpp": THREADS_AND_MACROS})
    flags = "-O2 -fopenmp -pthread -flto=auto -ffat-lto-objects -mavx2 -mtune=generic"
    result = shell(f"hipcc {flags} main.cpp; ./a.out")
    assert output_of(result) == "3 threads, host 1, device 2\n"


def test_preprocessing_and_dependencies(shell, tmp_path):
    source = '#include "a.h"\n#ifdef __HIP_DEVICE_COMPILE__\nint on = A;\n#endif\nint both = A;\n'
    write_files(tmp_path, {"a.hip": source, "a.h": "#define A 41\n"})
    assert output_of(shell("hipcc -E a.hip")).count("int both = 41;") == 2
    host = output_of(shell("hipcc -E --cuda-host-only a.hip"))
    assert "int both = 41;" in host
    assert "int on = 41;" not in host
    assert "int on = 41;" in output_of(shell("hipcc -E --cuda-device-only -x hip - <a.hip -I."))
    assert output_of(shell("hipcc -MM a.hip")) == "a.o: a.hip a.h\n"
    assert (
        output_of(shell("hipcc -c a.hip -MMD -MT goal -MF rule; cat rule")) == "goal: a.hip a.h\n"
    )


def test_long_spellings_of_options(shell, tmp_path):
    write_files(tmp_path, {"a.txt": '#include "a.h"\nint both = A + B;\n'})
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "a.h").write_text("#define A 41\n")
    hipcc = "hipcc --language hip a.txt --include-directory more --define-macro=B=1"
    assert output_of(shell(f"{hipcc} --preprocess")).count("int both = 41 + 1;") == 2
    rule = shell(f"{hipcc} --compile --write-user-dependencies --output=b.o && cat b.d")
    assert output_of(rule) == "b.o: a.txt more/a.h\n"


@pytest.mark.parametrize(
    ("flags", "fused"),
    [
        ("", True),
        ("-frounding-math", True),
        ("-ffp-contract=off", False),
        ("-ffp-model=strict", False),
    ],
)
def test_contraction(shell, tmp_path, flags, fused):
    source = (
        "#include <hip/hip_runtime.h>\n__global__ void k(float *p) { *p = p[1] * p[2] + p[3]; }"
    )
    write_files(tmp_path, {"a.hip": source})
    ir = output_of(shell(f"hipcc {flags} --cuda-device-only -S a.hip -o -"))
    assert ("@llvm.fmuladd.f32" in ir) == fused
    assert "constrained" not in ir


def test_each_diagnostic_appears_once(shell, tmp_path):
    source = """void f() { int idle; }
    #ifdef __HIP_DEVICE_COMPILE__
    #warning only on the device
    #else
    #warning only on the host
    #endif
    int g() { return MISSING; }
    """
    write_files(tmp_path, {"a.hip": source})
    log = error_of(shell("hipcc -Wall -c a.hip"))
    for message in ("unused variable", "warning: only on the device", "warning: only on the host"):
        assert log.count(message) == 1, log
    assert log.count("a.hip:7:22: error") == 1
    assert not (tmp_path / "a.o").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "__device__ int lost(float);\n__global__ void k(int *p) { *p = lost(1); }",
            "undefined device symbol: lost(float)",
        ),
        (
            "extern __device__ int lost;\n__global__ void k(int *p) { *p = lost; }",
            "undefined device symbol: lost",
        ),
        (
            '__device__ void f() {\n  asm("s_endpgm");\n}\n__global__ void k() { f(); }',
            "a.hip:2:3: error: inline assembly is not supported",
        ),
        (
            '__global__ void k(int *p) {\n  asm("mov.u32 %0, %laneid;" : "=r"(*p));\n}',
            "a.hip:2:",
        ),
        (
            "__global__ void k(int *p) {\n  *p = __builtin_amdgcn_s_getreg(1);\n}",
            "a.hip:2:8: error: the builtin llvm.amdgcn.s.getreg is not supported",
        ),
        (
            '__global__ void k(__int128 *p) { asm("flat_load_b128 %0, %1" : "=v"(*p) : "v"(p)); }',
            "inline assembly is not supported in device code: flat_load_b128",
        ),
        (
            '__global__ void k(long *p, int *c) { asm("v_mad_u64_u32 %0, %1, 2, 3, %0"'
            ' : "+v"(*p), "=s"(*c)); }',
            "inline assembly is not supported in device code: v_mad_u64_u32",
        ),
        ("#include <hipblaslt/hipblaslt.h>", "hipblaslt is a ROCm or CUDA library"),
    ],
)
def test_what_cannot_run_does_not_compile(shell, tmp_path, source, message):
    write_files(tmp_path, {"a.hip": source})
    assert message in error_of(shell("hipcc --genco a.hip"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no input files"),
        ("absent.hip", "no such file: absent.hip"),
        ("a.c -o", "-o needs a value"),
        ("-c a.c a.c -o a.o", "several source files"),
        ("@absent", "cannot read response file absent"),
        ("a.c --offload-arch=gfx1030,sm_80", "'sm_80' is not an AMD architecture"),
        ("a.c --offload-arch=gfx90a:xnack", "'xnack' in gfx90a:xnack is not"),
        ("a.c -Xarch_host -mwavefrontsize64", "both halves must have the same"),
        ("a.c --no-such-option", "--no-such-option"),
        ("a.c -lhipsparselt", "hipsparselt is a ROCm or CUDA library"),
    ],
)
def test_bad_command_lines(shell, tmp_path, line, message):
    write_files(tmp_path, {"a.c": "int main(void) {}"})
    assert message in error_of(shell(f"hipcc {line}"))


def test_a_missing_system_compiler_is_named(shell, tmp_path):
    write_files(tmp_path, {"a.hip": ""})
    assert "g++ is not installed" in error_of(shell("PATH=/none $(command -v hipcc) a.hip"))
