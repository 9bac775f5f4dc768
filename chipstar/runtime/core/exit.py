"""What is done as the process ends, whether Python or the C library is the first to notice."""

import atexit
import os
from collections.abc import Callable

from chipstar.base import collector

_actions: list[tuple[int, Callable[[], object]]] = []
finishing = False  # once it is set, nothing will wait for new work


def at_exit(action: Callable[[], object]) -> None:
    """Actions run once, the latest first, and not in a forked child."""
    _actions.append((os.getpid(), action))
    atexit.register(finish)  # again, to be ahead of the handlers of modules imported since


@collector.uninterrupted
def finish() -> None:
    global finishing
    finishing = True
    while _actions:
        process, action = _actions.pop()
        if process == os.getpid():
            action()
