"""Replay: the C library repeats, without Python, calls that Python has checked and planned once.

Only this package touches C's records. The rest of the runtime tells it what has been done, which
may become a plan, and what has changed, which ends plans. docs/Architecture.md has the invariants.
"""

from chipstar.runtime.replay.events import fetch_record, list_event
from chipstar.runtime.replay.fast_path import (
    LAUNCH_REQUEST,
    FastPath,
    GraphLaunch,
    Span,
    constants_changed,
    disable_all,
    generation,
    kernels_changed,
    memory_added,
    memory_removed,
    repeat_launch,
)
from chipstar.runtime.replay.nodes import NodePlan, NodePlans

__all__ = [
    "LAUNCH_REQUEST",
    "FastPath",
    "GraphLaunch",
    "NodePlan",
    "NodePlans",
    "Span",
    "constants_changed",
    "disable_all",
    "fetch_record",
    "generation",
    "kernels_changed",
    "list_event",
    "memory_added",
    "memory_removed",
    "repeat_launch",
]
