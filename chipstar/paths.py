"""Where the installation and the user's cache are. Cheap to import; creates nothing."""

import os
from pathlib import Path


def package_dir() -> Path:
    return Path(__file__).parent


def include_dir() -> Path:
    return package_dir() / "include"


def library_dir() -> Path:
    return package_dir() / "lib"


def user_cache_dir() -> Path:
    """The per-user cache, whatever CHIP_CACHE_DIR says."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    return Path(base, "chipstar")


def cache_dir() -> Path:
    """The root of everything that chipstar keeps between runs. It may not exist or be writable."""
    chosen = os.environ.get("CHIP_CACHE_DIR", "").strip()
    return Path(chosen).absolute() if chosen else user_cache_dir()
