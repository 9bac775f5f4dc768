"""Our CUDA headers against NVIDIA's own, and against its library's error strings."""

import ctypes
import re
import subprocess
from importlib import metadata
from pathlib import Path

import pytest
from configurations import ON_GPU
from projects import output_of

from chipstar.base import paths

pytestmark = pytest.mark.skipif(ON_GPU, reason="needs gcc and the toolkit, and no device")

# What later releases of CUDA 12 added, and what is declared in a header of its own.
NEWER = re.compile(
    r"cuda(StreamGetDevice|StreamBeginCaptureToGraph|GraphAddNode|Graph(Exec)?NodeSetParams"
    r"|GraphKernelNodePort\w+|GraphDependencyType\w*|GraphEdgeData|Profiler\w+"
    r"|GridDependencySynchronize|TriggerProgrammaticLaunchCompletion"
    r"|(Graph|Memcpy|ChildGraph|EventWait|EventRecord|MemFree)NodeParams)"
)
# HIP's, which pad a struct, repeat another field or came to CUDA later.
EXTRA_FIELDS = {"reserved", "maxSize", "NvSciSyncObj", "value"}


def toolkit_file(name, package="cuda-runtime"):
    files = metadata.files(f"nvidia-{package}-cu12")
    return next(Path(file.locate()) for file in files if file.match(name))


def code_of(*files):
    text = "".join(file.read_text() for file in files)
    noise = r"/\*[\s\S]*?\*/|//.*|__device_builtin__|__CUDA_DEPRECATED|__CHIP_ENUM_TYPE"
    return re.sub(noise, "", text)


@pytest.fixture(scope="module")
def theirs():
    names = ("driver_types", "texture_types", "surface_types", "cuda_runtime_api", "cuda_runtime")
    others = ("channel_descriptor", "library_types")
    return code_of(*(toolkit_file(f"{name}.h") for name in (*names, *others)))


@pytest.fixture(scope="module")
def ours():
    files = (paths.include_dir() / "cuda" / "detail").glob("*.h")
    return code_of(*(file for file in files if not file.name.startswith("driver")))


def names_in(code):
    return set(re.findall(r"\bcuda\w+", code))


def values_in(code):
    bodies = re.findall(r"\benum\s+\w+\s*\{([^}]*)\}", code)
    pairs = [pair for body in bodies for pair in re.findall(r"(cuda\w+)\s*=\s*([^,]+)", body)]
    return dict(pairs + re.findall(r"#define\s+(cuda\w+)[ \t]+(.*\b\d\w*\)?)\s*$", code, re.M))


def fields_in(code):
    structs = {}
    for start in re.finditer(r"\b(?:struct|union)\s+(cuda\w+?)(?:_st)?\s*\{", code):
        depth, end = 1, start.end()
        while depth:
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        structs[start[1]] = re.findall(r"(\w+)\s*(?:\[[^]]*\])?;", code[start.end() : end])
    return structs


def run_c(tmp_path, code):
    """Built by gcc, strictly, as a user of the host interface alone would."""
    (tmp_path / "main.c").write_text(f"#include <cuda_runtime_api.h>\n#include <stdio.h>\n{code}")
    includes = [f"-I{paths.include_dir()}", f"-I{paths.include_dir() / 'cuda'}"]
    line = ["gcc", "-Wall", "-Wextra", "-Werror", *includes, "main.c"]
    options = {"cwd": tmp_path, "capture_output": True, "text": True}
    output_of(subprocess.run(line, **options))
    return output_of(subprocess.run(["./a.out"], **options))


def test_every_name_is_one_of_cudas(ours, theirs):
    invented = names_in(ours) - names_in(theirs) - {"cudaOccupancy"}  # that one is pasted
    assert [name for name in sorted(invented) if not NEWER.fullmatch(name)] == []


def test_every_value_is_cudas(ours, theirs, tmp_path):
    values = values_in(theirs)
    shared = sorted(set(values) & names_in(ours))
    assert len(shared) > 450
    checks = (f'if ({name} != ({values[name].strip()})) puts("{name}");\n' for name in shared)
    assert run_c(tmp_path, f"int main(void) {{{''.join(checks)}}}") == ""


def test_fields_are_in_cudas_order(ours, theirs):
    """A program may initialise a struct by position."""
    wanted = fields_in(theirs)
    found = {name: fields for name, fields in fields_in(ours).items() if name in wanted}
    assert len(found) > 25
    for name, fields in found.items():
        fields = [f for f in fields if f not in EXTRA_FIELDS or f in wanted[name]]
        assert fields == [field for field in wanted[name] if field in fields], name


def test_errors_have_cudas_names_and_strings(tmp_path):
    library = ctypes.CDLL(toolkit_file("libcudart.so.12"))
    library.cudaGetErrorName.restype = library.cudaGetErrorString.restype = ctypes.c_char_p
    loop = """int main(void) { for (int n = 0; n < 1100; ++n)
      printf("%s|%s\\n", cudaGetErrorName((cudaError_t)n), cudaGetErrorString((cudaError_t)n)); }"""
    described = 0
    for number, line in enumerate(run_c(tmp_path, loop).splitlines()):
        name, text = line.split("|")
        assert name == library.cudaGetErrorName(number).decode()
        if text != name:  # an error that only NVIDIA's runtime returns has no text of its own
            assert text == library.cudaGetErrorString(number).decode()
            described += 1
    assert described > 65


# Our header, NVIDIA's package and headers, how its names start, and the fewest calls to compare.
INTERFACES = [
    ("cuda.h", "cuda-runtime", "cuda.h", r"cu[A-Z]|CU(?!DART|DA_[RC]_)", 120),
    ("cublasLt.h", "cublas", "cublas_api.h cublas_v2.h cublasLt.h", "cublas|CUBLAS", 390),
    ("cufft.h", "cufft", "cufft.h cufftXt.h", "cufft|CUFFT", 35),
    ("curand.h", "curand", "curand.h", "curand|CURAND", 25),
    ("cusparse.h", "cusparse", "cusparse.h", "cusparse|CUSPARSE", 340),
    ("cusolverDn.h", "cusolver", "cusolver_common.h cusolverDn.h", "cusolver|CUSOLVER", 200),
    ("nvrtc.h", "cuda-nvrtc", "nvrtc.h", "nvrtc|NVRTC", 15),
    ("nvToolsExt.h", "nvtx", "nvtx3/nvToolsExt.h", "nvtx|NVTX", 28),
    ("nvml.h", "nvml-dev", "nvml.h", "nvml|NVML", 11),
]
# The other packages come to a gigabyte, so their checks are run on request: -m toolkit.
SMALL = ("cuda-runtime", "nvtx", "nvml-dev")
# Of the driver's runtime, and of a later release.
NOT_IN_THE_HEADER = {"cuProfilerStart", "cuProfilerStop", "cusparseSpMV_preprocess"}
DECORATION = (
    r"\b(CUDAAPI|CUBLASW?I?N?API|CU(FFT|RAND|SPARSE|SOLVER)API|DECLDIR|NVTX_API|NVTX_DECLSPEC)\b"
)
PROTOTYPE = re.compile(r"^\s*((?:const )?\w+[\s*]+)(\w+)\s*\(([^(){};]*)\)\s*;", re.M)


def gxx(header, code, *flags):
    includes = [f"-I{paths.include_dir()}", f"-I{paths.include_dir() / 'cuda'}"]
    line = ["g++", "-xc++", *includes, *flags, "-"]
    text = f"#include <{header}>\n{code}"
    return output_of(subprocess.run(line, input=text, capture_output=True, text=True))


def definitions_in(code):
    """The keyword, name and body of each enumeration, struct and union at the top level."""
    for found in re.finditer(
        r"\b(enum|struct|union)\s*(\w*)\s*(\{(?:[^{}]|\{[^{}]*\})*\})\s*(\w*)", code
    ):
        yield found[1], re.sub(r"_v\d$", "", found[4]) or found[2], found[3]


@pytest.mark.parametrize(
    ("header", "package", "files", "prefix", "least"),
    [
        row if row[1] in SMALL else pytest.param(*row, marks=pytest.mark.toolkit)
        for row in INTERFACES
    ],
)
def test_an_interface_is_cudas(header, package, files, prefix, least):
    """Each of our names is theirs, with their value, their parameters or their fields."""
    theirs = code_of(*(toolkit_file(name, package) for name in files.split()))
    ours = re.sub(r'"[^"\n]*"', "", gxx(header, "", "-E", "-dD", "-P"))
    named = set(re.findall(rf"\b(?!cuMask)(?:{prefix})\w*\b(?! ?##)", ours))
    elsewhere = code_of(*map(toolkit_file, ("cuComplex.h", "driver_types.h")))
    assert named - set(re.findall(r"\w+", theirs + elsewhere)) - NOT_IN_THE_HEADER == set()

    theirs = re.split(r"#undef cuMemHostRegister\b", theirs)[0]  # older releases' forms follow
    theirs = re.sub(rf"{DECORATION}|CUSPARSE_DEPRECATED\w*\(\w+\)", "", theirs)
    checks, calls = [], set()
    for result, name, parameters in PROTOTYPE.findall(theirs):
        name = name.replace("_v2", "") if package == "cublas" else name
        if name in named and result.strip() != "return":
            checks.append(f"{{ {result} (*call)({parameters}) = {name}; }}")
            calls.add(name)
    assert len(calls) >= least
    constants = re.findall(r"#define\s+(\w+)[ \t]+(-?\d\w*)\s*$", theirs, re.M)
    for name, value in constants:
        if name in named and not name.endswith(("_BUILD", "NVTX_VERSION")):
            checks.append(f'static_assert((long){name} == {value}, "{name}");')
    for keyword, name, body in definitions_in(theirs):
        if keyword == "enum" and (shared := set(re.findall(r"\w+", body)) & named):
            equal = "".join(f'static_assert((long){n} == (long)::{n}, "{n}");' for n in shared)
            checks.append(f"{{ enum {body}; {equal} }}")
        elif keyword == "struct" and name in named and "Opaque" not in name:
            top = re.sub(r"\{[^{}]*\}", "", body[1:-1])
            fields = re.findall(r"(\w+)\s*(?:\[[^]]*\])?;", top)
            same = [f"offsetof(Copy, {f}) == offsetof({name}, {f})" for f in fields]
            same.append(f"sizeof(Copy) == sizeof({name})")
            checks.append(
                f'{{ struct Copy {body}; static_assert({" && ".join(same)}, "{name}"); }}'
            )
    gxx(header, "#include <cstddef>\nvoid check() {\n" + "\n".join(checks) + "\n}", "-fsyntax-only")


def test_the_interfaces_are_clean_c(tmp_path):
    headers = "".join(f"#include <{header}>\n" for header, *_ in INTERFACES)
    assert run_c(tmp_path, f"{headers}int main(void) {{ return 0; }}") == ""
