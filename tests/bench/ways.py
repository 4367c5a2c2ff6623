"""Each way to restore a clip, in processes of its own so that their memory can be told apart.

A way takes a short clip to warm up on, the clip to time and a scratch folder, and returns the seconds.
"""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import surefoot
from tools.addon_modules import expose_addon_modules
from tools.blender import run_in_blender
from tools.packaging import build_zip

_POLL_SECONDS = 0.02
_IN_PYTHON = """
import sys, time, surefoot
for path in sys.argv[1:]:
    motion, started = surefoot.load(path), time.perf_counter()
    surefoot.restore(motion)
print(time.perf_counter() - started)
"""


def in_python(warm_up, clip, folder):
    return float(subprocess.check_output([sys.executable, "-c", _IN_PYTHON, warm_up, clip]))


def on_command_line(warm_up, clip, folder):
    started = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "surefoot", "restore", clip, "-o", folder / "restored.npz"])
    return time.perf_counter() - started


def through_server(warm_up, clip, folder):
    with _ready_engine(folder) as engine:
        from blender_addon.connection.client import EngineJob
        from blender_addon.core.protocol import Order, Person

        for motion in map(surefoot.load, (warm_up, clip)):
            started = time.perf_counter()
            job = EngineJob(engine, Order([Person(motion)]))
            while job.poll() is None:
                time.sleep(_POLL_SECONDS)
        return time.perf_counter() - started


def in_blender(warm_up, clip, folder):
    arguments = [build_zip(folder), sys.executable, warm_up, clip]
    output = run_in_blender(Path(__file__).with_name("click_to_keys.py"), arguments, folder / "profile", timeout=3600)
    return float(output.rpartition("Restored in ")[2].split()[0])


def engine_start(folder):
    """Seconds until the engine answers a request."""
    started = time.perf_counter()
    with _ready_engine(folder):
        return time.perf_counter() - started


@contextmanager
def _ready_engine(folder):
    expose_addon_modules()
    from blender_addon.connection.process import EngineProcess
    from blender_addon.connection.request import EngineRequest

    engine = EngineProcess(sys.executable, folder / "engine.log")
    try:
        while engine.port() is None:
            if not engine.is_running():
                raise RuntimeError(engine.cause_of_end())
            time.sleep(_POLL_SECONDS)
        health = EngineRequest(engine.port(), engine.token, "GET", "/health")
        while health.poll() is None:
            pass
        yield engine
    finally:
        engine.stop()
