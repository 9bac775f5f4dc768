"""Keeps Python's collector from running a program's finalisers in the middle of our work.

A finaliser may call HIP, as CuPy's do. Inside another call it would find a stream half updated or
a lock held, and on a stream's thread it would wait for itself.

The collector has no switch for one thread, so it is held off for all. That is done through its
threshold, since programs use `gc.disable` for their own ends.
"""

import functools
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

# A C++ program's interpreter has only our own objects.
_HAS_FOREIGN_OBJECTS = not getattr(sys, "chipstar_embedded", False)
_NEVER = 2**31 - 1

_lock = threading.RLock()
_holds = 0
_inside: list[int] = []  # a thread, once for each piece of our work on its stack
_threshold = gc.get_threshold()[0]


def _hold() -> None:
    global _holds, _threshold
    with _lock:
        if (current := gc.get_threshold()[0]) != _NEVER:
            _threshold = current
            gc.set_threshold(_NEVER)
        _holds += 1


def _release() -> None:
    global _holds
    with _lock:
        _holds = max(_holds - 1, 0)
        if not _holds and gc.get_threshold()[0] == _NEVER:
            gc.set_threshold(_threshold)


def _enter() -> None:
    _hold()
    _inside.append(threading.get_ident())


def _leave() -> None:
    _inside.remove(thread := threading.get_ident())
    _release()
    if _holds and thread not in _inside:
        _collect_if_due()


def _collect_if_due() -> None:
    """Other threads' work may overlap for ever, and garbage must not pile up meanwhile."""
    young, *older = gc.get_count()
    if gc.isenabled() and young > _threshold > 0:
        limits = enumerate(zip(older, gc.get_threshold()[1:], strict=True), 1)
        gc.collect(max((age for age, (count, limit) in limits if count > limit), default=0))


@contextmanager
def paused() -> Iterator[None]:
    _enter()
    try:
        yield
    finally:
        _leave()


def uninterrupted(function: Callable[P, R]) -> Callable[P, R]:
    """Like `paused`, at less cost for each call."""

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        _enter()
        try:
            return function(*arguments, **keywords)
        finally:
            _leave()

    return call if _HAS_FOREIGN_OBJECTS else function


def paused_until_done(job: Callable[[], object]) -> Callable[[], object]:
    """For a job that a stream's thread will run once. The stream waits for it from now on."""

    def run() -> None:
        _inside.append(thread := threading.get_ident())
        try:
            job()
        finally:
            _inside.remove(thread)
            _release()

    if not _HAS_FOREIGN_OBJECTS:
        return job
    _hold()
    return run


def _forget_other_threads() -> None:
    global _lock, _holds
    _lock, _holds = threading.RLock(), 0
    _release()


os.register_at_fork(after_in_child=_forget_other_threads)
