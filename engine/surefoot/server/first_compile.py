"""Compiles Restore's inner loops before they are needed.

numba compiles on one thread. So after an install a second process compiles the controller into the cache, while this
one compiles the optimiser.
"""

import gc
import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path

_lock = threading.Lock()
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


def compile_restore() -> None:
    """Returns once all is compiled, whichever thread began it."""
    with _lock:
        _compile()


@cache
def _compile() -> None:
    with ExitStack() as stack:
        second = stack.enter_context(_start_second_process()) if _is_cache_empty() else None
        gc.disable()  # collecting the compiler's many small objects would take a tenth of its time
        stack.callback(gc.enable)
        from ..restore.tracking.tracker import compile_controller
        from ..restore.trajopt.optimiser import compile_optimiser

        compile_optimiser()
        if second:
            second.wait()
        compile_controller()


def _is_cache_empty() -> bool:
    """Of the folder that the add-on names."""
    folder = os.environ.get("NUMBA_CACHE_DIR")
    return bool(folder) and not any(Path(str(folder)).glob("*/*.nbi"))


def _start_second_process() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _COMPILE_CONTROLLER, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
