"""Compiles Restore's inner loops before they are needed.

numba compiles on one thread. So after an install a second process compiles the controller into the cache, while this
one compiles the optimiser.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

_optimiser_lock, _controller_lock = threading.Lock(), threading.Lock()
# It ends when its input closes, so it never outlives the engine.
_COMPILE_CONTROLLER = """
import gc, os, sys, threading
sys.path[:] = sys.argv[1:]
gc.disable()
from surefoot.restore.tracking.tracker import compile_controller
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
compile_controller()
os._exit(0)
"""


def compile_planning() -> None:
    """Returns once the optimiser is compiled, whichever thread began it."""
    start_second_process()
    with _optimiser_lock, _pause_collector():
        from ..restore.trajopt.optimiser import compile_optimiser

        compile_optimiser()


def compile_restore() -> None:
    """Returns once the controller is compiled too."""
    compile_planning()
    with _controller_lock:
        from ..restore.tracking.tracker import compile_controller

        if second := start_second_process():
            second.wait()
        with _pause_collector():
            compile_controller()


@contextmanager
def _pause_collector() -> Iterator[None]:
    """Collecting the compiler's many small objects would take a tenth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _is_cache_empty() -> bool:
    """Of the folder that the add-on names."""
    folder = os.environ.get("NUMBA_CACHE_DIR")
    return bool(folder) and not any(Path(str(folder)).glob("*/*.nbi"))


@cache
def start_second_process() -> "subprocess.Popen[bytes] | None":
    """The controller takes longest, so call this before anything slow is imported. Later calls start no other."""
    if not _is_cache_empty():
        return None
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _COMPILE_CONTROLLER, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
