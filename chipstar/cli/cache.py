"""`chipstar cache`: shows and clears what is kept between runs."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import click

from chipstar import paths
from chipstar.settings import SettingError, settings

# CHIP_MODULE_CACHE_DIR may be a directory that holds the user's own files too.
_ENTRY = re.compile(r"[0-9a-f]{32}([0-9a-f]{32})?(\..*part)?")


def _bytes(entry: Path) -> int:
    with suppress(FileNotFoundError):  # a running program may have dropped it
        return sum(path.stat().st_size for path in [entry, *entry.rglob("*")] if path.is_file())
    return 0


@click.command()
@click.option("--clear", is_flag=True, help="Delete the entries first. The toolchain stays.")
def cache(clear: bool) -> None:
    """Show the caches of kernels, programs and run-time compilations."""
    try:
        sections = {"kernels": settings().module_cache}
    except SettingError as error:
        raise click.ClickException(str(error)) from None
    sections |= {name: paths.cache_dir() / name for name in ("programs", "hiprtc")}
    for name, directory in sections.items():
        found = directory.glob("*") if directory else []
        entries = [entry for entry in found if _ENTRY.fullmatch(entry.name)]
        while clear and entries:
            entry = entries.pop()
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
        megabytes = sum(map(_bytes, entries)) / 1e6
        click.echo(f"{name:<9}{len(entries):6} entries{megabytes:9.1f} MB  {directory or 'off'}")
