"""Finds the packages, and adds the C libraries and the generated files to them."""

import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, find_packages, setup
from setuptools.command.build_py import build_py

# These stay at the top of the repository, but install inside chipstar.
ROOTS = {"chipstar": "chipstar", "chipstar.backends": "backends", "chipstar.spirv": "spirv"}


class BuildAndGenerate(build_py):
    def run(self) -> None:
        super().run()
        root = Path() if self.editable_mode else Path(self.build_lib)
        subprocess.run([sys.executable, "-B", "-m", "chipstar._build"], cwd=root, check=True)


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(
    packages=[
        *ROOTS,
        *(f"{name}.{inner}" for name, root in ROOTS.items() for inner in find_packages(root)),
    ],
    package_dir=ROOTS,
    cmdclass={"build_py": BuildAndGenerate},
    distclass=BinaryDistribution,
)
