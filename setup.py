"""Finds the packages, and builds the C libraries into the package."""

import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, find_packages, setup
from setuptools.command.build_py import build_py

# These stay at the top of the repository, but install inside chipstar.
ROOTS = {"chipstar": "chipstar", "chipstar.backends": "backends", "chipstar.spirv": "spirv"}


class BuildWithLibraries(build_py):
    def run(self) -> None:
        super().run()
        root = Path() if self.editable_mode else Path(self.build_lib)
        if Path("chipstar/abi/build.py").exists():
            code = "import pathlib, chipstar.abi.build as b; "
            code += "b.build_library(pathlib.Path('chipstar/lib').absolute())"
            subprocess.run([sys.executable, "-B", "-c", code], cwd=root, check=True)


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(
    packages=[
        *ROOTS,
        *(f"{name}.{inner}" for name, root in ROOTS.items() for inner in find_packages(root)),
    ],
    package_dir=ROOTS,
    cmdclass={"build_py": BuildWithLibraries},
    distclass=BinaryDistribution,
)
