"""The ways in which warps are lowered, as environments. CPU drivers stand in for other GPUs."""

import os

import configurations


def forced(driver, mapping, **capabilities):
    name = "gpu" if configurations.ON_GPU else driver
    return configurations.pretending(name, **capabilities) | {"CHIP_THREAD_MAPPING": mapping}


_FORCED = {
    "portable": lambda: forced("intel-usm", "portable"),
    "small-groups": lambda: forced("intel-usm", "portable", max_work_group=24),
    "without-doubles": lambda: forced("intel-usm", "portable", doubles=False),
    "subgroups": lambda: forced("intel-usm", "native"),
    "subgroups-16": lambda: forced("intel-usm", "native", subgroup_sizes=[16], max_work_group=64),
    "subgroups-64": lambda: forced("intel-source", "native", subgroup_sizes=[64]),
    "pocl-portable": lambda: forced("pocl-usm", "portable"),
    "rusticl-portable": lambda: forced("rusticl-svm", "portable"),
}
_ON_GPU = ["portable", "small-groups", "without-doubles"]

# Every test of warps runs under the usual ones. CHIPSTAR_TEST_MAPPINGS=all adds the others.
_WITH_ALL = configurations.ON_GPU or os.environ.get("CHIPSTAR_TEST_MAPPINGS") == "all"
_AVAILABLE = _ON_GPU if configurations.ON_GPU else list(_FORCED)
USUAL = [*configurations.KERNELS, *(_AVAILABLE if _WITH_ALL else ["portable", "subgroups"])]
OTHERS = [name for name in _AVAILABLE if name not in USUAL]


def environment(name):
    return _FORCED[name]() if name in _FORCED else configurations.environment(name)
