"""Each way to use a feature, in processes of its own so that their memory can be told apart.

A way takes the feature, a short clip to warm up on, the clip to time and a scratch folder, and returns the seconds.
"""

import os
import re
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import surefoot
from tools.addon_modules import expose_addon_modules
from tools.blender import can_show_interface, run_in_blender
from tools.environment import ROOT, BuildError
from tools.packaging import build_zip

_POLL_SECONDS = 0.005
_SHORT_REPEATS = 5
_IN_PYTHON = """
import sys, time, surefoot
from dataclasses import replace
from tests.bench.smooth_and_pin import smooth_and_pin
for path in sys.argv[2:]:
    motion = surefoot.load(path)
    {}
    started = time.perf_counter()
    {}
print(time.perf_counter() - started)
"""
_SET_UPS = {
    "redo a contact": "earlier = surefoot.restore(motion); *kept, last = earlier.report.contact_spans",
}
_CALLS = {
    "restore": "surefoot.restore(motion)",
    "redo a contact": "surefoot.restore(motion, earlier=earlier, contacts=(*kept, replace(last, sliding=True)))",
    "hand-keyed": "surefoot.restore(motion, key_frames=tuple(range(0, len(motion), 6)))",
    "smooth and pin": "smooth_and_pin(motion)",
    "check": "surefoot.find_flaws(motion)",
    "react": "surefoot.react(motion, [surefoot.Push(10, 'spine3', (300, 0, 0))])",
    "convert": "surefoot.save(surefoot.load(path), sys.argv[1])",
}
_ARGUMENTS = {
    "restore": ["-o", "restored.npz"],
    "check": [],
    "react": ["-o", "pushed.npz", "--push", "10,spine3,300,0,0,0.2"],
    "convert": ["-o", "converted.bvh"],
}
_TASKS = {"restore": "restore", "check": "find"}


def in_python(feature, warm_up, clip, folder):
    script = _IN_PYTHON.format(_SET_UPS.get(feature, ""), _CALLS[feature])
    return float(subprocess.check_output([sys.executable, "-c", script, folder / "out.bvh", warm_up, clip], cwd=ROOT))


def on_command_line(feature, warm_up, clip, folder):
    return command_seconds(folder, feature, clip, *_ARGUMENTS[feature])


def command_seconds(folder, *arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "surefoot", *arguments], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def through_server(feature, warm_up, clip, folder):
    with _ready_engine(folder) as engine:
        from blender_addon.core.protocol import Order, Person
        from blender_addon.engine.client import EngineJob

        # The engine loads its libraries between the first jobs.
        for motion in map(surefoot.load, (warm_up, warm_up, warm_up, clip)):
            started = time.perf_counter()
            job = EngineJob(engine, Order([Person(motion)], _TASKS[feature]))
            while job.poll() is None:
                time.sleep(_POLL_SECONDS)
        return time.perf_counter() - started


def in_blender(feature, warm_up, clip, folder):
    """From the click to the keys. `blender_speed` times the add-on's other features."""
    repeats = _SHORT_REPEATS if clip == warm_up else 1
    arguments = [build_zip(folder), sys.executable, feature, warm_up, warm_up, *[clip] * repeats]
    os.environ["GALLIUM_NOOP"] = "1"  # Mesa paints nothing, since that is a graphics card's time
    script = Path(__file__).with_name("click_to_keys.py")
    output = run_in_blender(script, arguments, folder / "profile", gui=can_show_interface(), timeout=3600)
    if "Traceback" in output:
        raise BuildError(output)
    return statistics.median(map(float, re.findall(r"Keyed in (\S+) s", output)[-repeats:]))


def engine_start(folder):
    """Seconds until the engine answers a request."""
    started = time.perf_counter()
    with _ready_engine(folder):
        return time.perf_counter() - started


@contextmanager
def _ready_engine(folder):
    expose_addon_modules()
    from blender_addon.engine.process import EngineProcess, EngineSetup
    from blender_addon.engine.request import EngineRequest

    engine = EngineProcess(EngineSetup(sys.executable), folder / "engine.log")
    try:
        while engine.port() is None:
            engine.check()
            time.sleep(_POLL_SECONDS)
        health = EngineRequest(engine.port(), engine.token, "GET", "/health")
        while health.poll() is None:
            pass
        yield engine
    finally:
        engine.stop()
