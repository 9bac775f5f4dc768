"""Changes to the PTX that NVIDIA's driver has made, which it then builds again as a binary.

- It builds source for sm_90, which lacks some of Hopper's instructions. So inline PTX holds those
  in comments, whose marks are removed here.
- Its compiler joins 16-bit values into 64 with `bfi.b64`. If they were converted from floats, the
  assemblers of CUDA 12.9 and 13.0 can then lose the upper word. Shifts and masks are safe.
"""

import re

from chipstar.backends.errors import BuildError
from chipstar.backends.interface import Built

_HIDDEN = re.compile(rb"/\*sm_90a (.*?) sm_90a\*/")
_TARGET = re.compile(rb"^\.target sm_90\b", re.MULTILINE)
# Other than one that joins two whole words.
_INSERTION = re.compile(
    rb"^\s*bfi\.b64\s+(%\w+), ([^,]+), ([^,]+), (?!32, 32;)(\d\d?), (\d\d?);", re.MULTILINE
)
_ALL_BITS = 2**64 - 1


def _by_masks(insertion: re.Match[bytes]) -> bytes:
    result, field, rest, position, length = insertion.groups()
    mask = (2 ** int(length) - 1) << int(position) & _ALL_BITS
    return (
        b"\t{ .reg .b64 field, rest; shl.b64 field, %s, %s; and.b64 field, field, %#x;"
        b" and.b64 rest, %s, %#x; or.b64 %s, field, rest; }"
    ) % (field, position, mask, rest, mask ^ _ALL_BITS, result)


def edited(source: bytes, built: Built) -> Built | None:
    """None if it needs no change."""
    ptx = _INSERTION.sub(_by_masks, built.binary)
    if _HIDDEN.search(source):
        ptx, instructions = _HIDDEN.subn(rb"\1", ptx)
        ptx, targets = _TARGET.subn(b".target sm_90a", ptx)
        if not (instructions and targets):
            cause = "the driver's binary is not PTX that can be given to sm_90a"
            raise BuildError(cause, built.log)
    return None if ptx == built.binary else Built(ptx, built.log)
