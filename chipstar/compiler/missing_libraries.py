"""Explains an error that comes from a ROCm or CUDA library, none of which chipstar has."""

import re

_LIBRARIES = re.compile(
    r"(?:hip|roc|cu)(?:blas(?:lt)?|sparse(?:lt)?|solver|fft|rand|tensor)|hipcub|rocprim|rocwmma"
    r"|(?:roc)?thrust|[rn]ccl|miopen|cudnn|roctx|roctracer|rocm_smi|nvtx|nvtoolsext|cub\b|hsa\b",
    re.I,
)
_NOT_FOUND = re.compile(r"'([^']+)' file not found|cannot find -l(\S+)")


def note(log: str) -> str:
    """A line for each such library that the diagnostics did not find."""
    missing = (_LIBRARIES.match(header or library) for header, library in _NOT_FOUND.findall(log))
    return "".join(
        f"note: {name} is a ROCm or CUDA library; chipstar has HIP itself, but not its libraries\n"
        for name in dict.fromkeys(found[0] for found in missing if found)
    )
