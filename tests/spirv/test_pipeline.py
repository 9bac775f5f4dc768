"""What the pipeline makes of features.hip, judged by Khronos's validator and by clang."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from pipeline_targets import CPU, NVIDIA, PLAIN_GPU, SUBGROUPS

from chipstar import toolchain
from chipstar.spirv import pipeline
from chipstar.spirv.analysis import describe
from chipstar.spirv.errors import StageError, UnsupportedError
from chipstar.spirv.plan import LaunchPlan
from chipstar.spirv.reader.kernel import load_kernel
from chipstar.spirv.target import variant_for
from chipstar.spirv.text import disassemble
from chipstar.spirv.writers.binary import write_binary


def process(module, kernel, target=CPU, block=(128, 1, 1), observer=None, **options):
    variant = variant_for(target, block, **options)
    program = pipeline.process(module, kernel, target, variant, observer)
    if program.plan.wants_block:
        return pipeline.process(module, kernel, target, replace(variant, block=block), observer)
    return program


def stages_of(module, kernel, target=CPU):
    """The program, and the SPIR-V after each stage."""
    stages = {}

    def keep(name, compilation):
        stages[name] = write_binary(compilation.module)

    return process(module, kernel, target, observer=keep), stages


def complaints(command, data):
    result = subprocess.run(command, input=data, capture_output=True)
    return result.stderr.decode() if result.returncode else ""


@pytest.mark.parametrize("target", [CPU, SUBGROUPS], ids=["loops", "subgroups"])
def test_every_stage_is_valid_and_the_last_holds_nothing_of_ours(features, target):
    for kernel in describe(features).kernels:
        program, stages = stages_of(features, kernel, target)
        assert tuple(stages) == pipeline.PASS_NAMES
        for module in {*stages.values(), program.code}:
            assert complaints([toolchain.tool("spirv-val"), "-"], module) == "", kernel
        if target is CPU:
            load_kernel(program.code, program.plan.entry_point)
        text = disassemble(program.code)
        assert not re.search(r"__chip|UserSemantic|OpVariable \S+ CrossWorkgroup|OpExtension", text)
        assert set(re.findall(r"OpTypeInt (\d+)", text)) <= {"8", "16", "32", "64"}
        assert ("OpControlBarrier" in text) <= (target is SUBGROUPS)


def test_dot_products_for_avx2_are_valid_at_every_stage(features):
    program, stages = stages_of(features, "quantised", replace(CPU, avx2=True))
    for module in {*stages.values(), program.code}:
        assert complaints([toolchain.tool("spirv-val"), "-"], module) == ""
    assert "llvm.x86.avx2.pmadd.wd" in disassemble(program.code)


def test_no_wide_conversion_is_left_for_which_pocl_would_inline_the_loops(features):
    target = replace(CPU, avx2=True)
    variant = variant_for(target, (128, 1, 1))
    code = pipeline.run_until("strip", features, "scattered", target, variant).module.instructions()
    assert any("gather" in i.op for i in code)
    assert max(v.type.size for i in code if "Convert" in i.op for v in (i, *i.args)) == 32


@pytest.mark.parametrize(
    ("target", "triple"), [(NVIDIA, "nvptx64-nvidia-nvcl"), (PLAIN_GPU, "spir64")]
)
def test_source_compiles(features, target, triple):
    for kernel in describe(features).kernels:
        program = process(features, kernel, target)
        clang = [toolchain.tool("clang-19"), "-x", "cl", "-target", triple, "-fsyntax-only"]
        assert complaints([*clang, *program.plan.build_options, "-"], program.code) == "", kernel


@pytest.mark.parametrize(
    ("kernel", "target", "meetings"),
    [("exchange", CPU, 1), ("no_exchange", CPU, 0), ("exchange", NVIDIA, 1)],
)
def test_lanes_meet_only_between_accesses_that_may_clash(features, kernel, target, meetings):
    variant = variant_for(target, (128, 1, 1))
    module = pipeline.run_until("exchanges", features, kernel, target, variant).module
    assert [i.op for i in module.instructions()].count("chip.lockstep") == meetings


@pytest.mark.parametrize(
    ("kernel", "streams"), [("direct", True), ("in_place", False), ("publishing", False)]
)
def test_only_unread_and_unordered_results_bypass_the_cache(features, kernel, streams):
    text = disassemble(process(features, kernel).code)
    assert ("Nontemporal" in text, "sfence" in text) == (streams, streams)


def test_a_block_deeper_than_nvidia_allows_becomes_one_row(features):
    assert process(features, "direct", NVIDIA, block=(2, 1, 64)).plan.work_group == (2, 1, 64)
    assert process(features, "direct", NVIDIA, block=(1, 1, 128)).plan.work_group == (128, 1, 1)


def test_source_keeps_what_makes_code_fast(features):
    source = process(features, "wide", NVIDIA, block=(32, 4, 1)).code.decode()
    assert "reqd_work_group_size(32, 4, 1)" in source
    assert re.search(r"__global uchar \* restrict in_0", source)
    assert len(re.findall(r"\*\(__global \w+4_align16 \*\)", source)) == 2
    assert "#pragma unroll 1" in source


def test_nvidia_gets_its_own_instructions(features):
    source = process(features, "hardware", NVIDIA).code.decode()
    for instruction in ("shfl.sync.bfly", "redux.sync", "atom.global.add.f32", "mul.rn.f16"):
        assert instruction in source
    assert "asm" not in process(features, "hardware", PLAIN_GPU).code.decode()


def test_a_last_loop_over_the_grid_needs_no_dispatcher(features):
    source = process(features, "striding_scan", NVIDIA).code.decode()
    assert "bar.warp.sync" in source
    assert "redux" not in source


def test_a_sum_over_the_grid_has_eight_loads_under_way(features):
    source = process(features, "striding_sum", NVIDIA).code.decode()
    assert len(re.findall(r"= \*\(\w* ?__global float", source)) == 8 + 1


def test_nvidia_gets_plain_addresses_and_null_for_what_is_restrict(features):
    program = process(features, "in_lockstep", NVIDIA)
    (signature,) = re.findall(r"__kernel .*", program.code.decode())
    assert (signature.count("*"), signature.count("* restrict")) == (1, 1)
    assert signature.count("ulong address") == 2
    assert [slot.kind for slot in program.plan.slots] == ["pointer", "null", "pointer"]


def test_only_system_atomics_have_system_scope(features):
    source = process(features, "with_the_host", NVIDIA).code.decode()
    found = ["atom.sys.global.add.u32", "atom.sys.global.cas.b32", "atom.global.add.u32"]
    assert re.findall(r"atom\.\S+", source) == found
    program = process(features, "with_the_host", replace(PLAIN_GPU, system_scope=True))
    assert program.code.count(b"memory_scope_all_svm_devices") == 3
    clang = [toolchain.tool(toolchain.CLANG), "-x", "cl", "-target", "spir64", "-fsyntax-only"]
    assert complaints([*clang, *program.plan.build_options, "-"], program.code) == ""
    assert b"all_svm_devices" not in process(features, "with_the_host", PLAIN_GPU).code


def test_what_lanes_exchange_is_not_restrict(features):
    assert disassemble(process(features, "in_lockstep", SUBGROUPS).code).count("NoAlias") == 1


def test_subgroups_of_32_serve_as_warps(features):
    program = process(features, "hardware", SUBGROUPS, block=(16, 16, 1))
    assert program.plan.work_group == (256, 1, 1)
    assert "SubgroupSize 32" in disassemble(program.code)


def test_a_gpu_without_warps_has_a_work_item_for_each_thread(features):
    plan = process(features, "hardware", PLAIN_GPU, block=(16, 16, 1)).plan
    assert (plan.work_group, plan.max_work_items) == ((16, 16, 1), 0)


@pytest.mark.parametrize(
    ("lacking", "refused", "cause"),
    [
        ({"int64_atomics": False}, "wide_integers", "64-bit atomics"),
        ({"clock": "none"}, "timed", "clock"),
    ],
)
def test_a_missing_feature_fails_only_the_kernels_that_use_it(features, lacking, refused, cause):
    failures = {}
    for kernel in describe(features).kernels:
        try:
            process(features, kernel, replace(PLAIN_GPU, **lacking))
        except StageError as error:
            failures[kernel] = error
    assert list(failures) == [refused]
    error = failures[refused]
    assert isinstance(error.cause, UnsupportedError)
    assert re.search(f"kernel {refused}: stage '{error.stage}' .*{cause}", str(error))
    assert load_kernel(error.stage_input, refused).kernel.name == refused


def test_only_stored_pointers_count_as_indirect_access(features):
    indirect = {k for k in describe(features).kernels if process(features, k).plan.indirect_access}
    assert indirect == {"through_struct", "through_variable"}
    assert process(features, "direct", pointers_as_values=True).plan.indirect_access


def test_arguments_past_the_limit_go_through_memory(features):
    def kinds(target):
        return {slot.kind for slot in process(features, "large_parameter", target).plan.slots}

    assert kinds(CPU) == {"pointer", "spill"}
    assert kinds(NVIDIA) == {"pointer", "value"}


@pytest.mark.parametrize("lanes", [8, 16])
def test_threads_become_vectors_of_the_targets_width(features, lanes):
    text = disassemble(process(features, "direct", replace(CPU, vector_lanes=lanes)).code)
    vectors = re.findall(r"(%\w+) = OpTypeVector %\w+ (\d+)", text)
    assert max(int(count) for vector, count in vectors if f"OpLoad {vector} " in text) == lanes


def test_all_block_shapes_share_a_few_programs_under_thread_loops():
    shapes = [(x, y, 1) for x in range(1, 1025) for y in range(1, 1024 // x + 1)]
    assert len({variant_for(CPU, shape) for shape in shapes}) <= 24
    assert variant_for(NVIDIA, (64, 1, 1)) != variant_for(NVIDIA, (32, 2, 1))


def test_the_result_is_reproducible_and_survives_json(features):
    first, second = (process(features, "hardware") for _ in range(2))
    assert first == second
    assert LaunchPlan.from_json(first.plan.to_json()) == first.plan


@pytest.mark.parametrize(
    "target",
    [
        replace(CPU, check="race"),
        replace(SUBGROUPS, check="memory"),
        replace(NVIDIA, check="memory"),
    ],
    ids=["loops", "subgroups", "nvidia"],
)
def test_checked_kernels_are_valid(features, target):
    judge = [toolchain.tool("spirv-val")]
    if target.program_format == "source":
        judge = [toolchain.tool("clang-19"), "-x", "cl", "-cl-std=CL2.0", "-fsyntax-only"]
        judge += ["-target", "nvptx64-nvidia-nvcl"]
    for kernel in describe(features).kernels:
        program = process(features, kernel, target)
        assert program.plan.checks.sites, kernel
        assert complaints([*judge, "-"], program.code) == "", kernel


def test_checked_threads_still_become_vectors(features):
    text = disassemble(process(features, "direct", replace(CPU, check="memory")).code)
    assert any(f"OpLoad {v} " in text for v in re.findall(r"(%\w+) = OpTypeVector %\w+ 16", text))


def test_the_check_passes_change_nothing_unless_asked(features):
    program, stages = stages_of(features, "hardware")
    modules = list(stages.values())
    checking = [number for number, name in enumerate(stages) if name.startswith("check")]
    assert len(checking) == 4
    assert all(modules[number] == modules[number - 1] for number in checking)
    assert program.plan.checks is None


def test_every_pass_is_run_explained_and_listed():
    root = Path(__file__).parents[2]
    files = {path.stem.replace("_", "-"): path for path in root.glob("spirv/passes/[a-z]*.py")}
    assert sorted(files) == sorted(pipeline.PASS_NAMES[1:])
    for path in files.values():
        parts = re.findall(r"^(Problem|Rewrite|Limits):", path.read_text(), re.MULTILINE)
        assert parts == ["Problem", "Rewrite", "Limits"], path
    listed = re.findall(r"^\| `([a-z-]+)` ", (root / "docs/Pipeline.md").read_text(), re.MULTILINE)
    assert tuple(listed) == pipeline.PASS_NAMES
