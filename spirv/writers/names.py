"""Turning the program's names into identifiers that no driver can mistake for its own."""

import re

_MAX_LENGTH = 48
_LENGTH_PREFIX = re.compile(r"(?:^_Z[A-Z]*|(?<![0-9]))([1-9][0-9]*)")


def readable(name: str) -> str:
    """The identifiers in a mangled name, joined; any other name as it is."""
    if not name.startswith("_Z"):
        return name
    parts, rest = [], name
    while found := _LENGTH_PREFIX.search(rest):
        end = found.end() + int(found[1])
        parts.append(rest[found.end() : end])
        rest = rest[end:]
    return "_".join(part for part in parts if not part.startswith("_GLOBAL__N"))


class Namer:
    """Every name ends in _<number>, as none of OpenCL C's keywords or built-ins does.

    A few of its macros do (M_PI_2, CL_VERSION_1_0), so those prefixes are set apart.
    """

    def __init__(self, taken: frozenset[str] = frozenset()) -> None:
        self._taken = set(taken)
        self._counts: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")[:_MAX_LENGTH] or "v"
        if stem[0].isdigit() or re.match(r"[A-Z]+(_|$)", stem):
            stem = f"v_{stem}"
        while True:
            self._counts[stem] = self._counts.get(stem, -1) + 1
            name = f"{stem}_{self._counts[stem]}"
            if name not in self._taken:
                self._taken.add(name)
                return name
