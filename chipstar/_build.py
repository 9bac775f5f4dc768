"""Adds to the package what is made from the API description. setup.py runs this."""

from chipstar import paths
from chipstar.compiler import generated_headers
from chipstar.python import stubs

if __name__ == "__main__":
    for name, text in (generated_headers.generated_files() | stubs.generated_files()).items():
        (paths.package_dir() / name).write_text(text, "utf-8")
    if (paths.package_dir() / "abi" / "build.py").exists():
        from chipstar.abi.build import build_library

        build_library(paths.library_dir())
