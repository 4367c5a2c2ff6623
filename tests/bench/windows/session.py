"""Runs with the `bpy` wheel on Windows. Arguments: ZIP CLIP FOLDER.

After a newcomer's first minutes it cancels a restore, and then dies in the middle of another. It adds to figures.json.
"""

import ctypes
import json
import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

ctypes.CDLL(os.environ["OLD_RUNTIME"])  # the wheel brings none, where Blender's program has its own

import bpy  # noqa: E402

first = runpy.run_path(str(Path(__file__).parents[2] / "blender_addon" / "engine" / "first_click.py"))

from blender_addon.engine.session import ensure_local_engine  # noqa: E402
from blender_addon.restore.run import restore_selected  # noqa: E402


def start_a_restore():
    """Returns once the engine is working on it."""
    bpy.ops.surefoot.import_motion(filepath=first["clip"])
    steps = restore_selected(bpy.context)
    while not any(Path(bpy.app.tempdir).rglob("*order")):
        time.sleep(0.01 * next(steps).waiting)
    return steps


engine, figures = ensure_local_engine(bpy.context), first["figures"]
steps = start_a_restore()
action = bpy.context.object.animation_data.action
steps.close()
figures["cancel_kept_the_action"] = bpy.context.object.animation_data.action == action
figures["restored_after_cancel"] = bpy.ops.surefoot.restore() == {"FINISHED"}
figures["kept_its_engine"] = ensure_local_engine(bpy.context) is engine
figures["libraries"], figures["pid"] = engine.setup.paths[0], engine.pid
figures["processes"] = subprocess.check_output(["tasklist"], text=True)
steps = start_a_restore()
Path(first["folder"], "figures.json").write_text(json.dumps(figures))
sys.stdout.flush()
os.kill(os.getpid(), signal.SIGTERM)  # on Windows this ends a process at once, as a crash does
