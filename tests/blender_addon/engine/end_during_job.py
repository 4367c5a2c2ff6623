"""Ends Blender, or the add-on, in the middle of a job. Arguments: ZIP ENGINE_PYTHON CLIP ENDING FOLDER."""

import ctypes
import json
import os
import signal
import sys
import time
from pathlib import Path

import bpy

sys.path += [str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, clip, ending, folder = script_arguments()
bpy.context.preferences.filepaths.temporary_directory = str(Path(folder, "tmp"))
install_addon(zip_path, engine_python)

from blender_addon.engine.session import ensure_local_engine  # noqa: E402
from blender_addon.restore.run import restore_selected  # noqa: E402


def engine_files():
    return [str(path) for path in Path(bpy.app.tempdir).rglob("*") if path.is_file()]


bpy.ops.surefoot.import_motion(filepath=clip)
steps = restore_selected(bpy.context)
while not any(path.endswith("order") for path in engine_files()):
    time.sleep(0.01 * next(steps).waiting)
engine = ensure_local_engine(bpy.context)
Path(folder, "engine.json").write_text(json.dumps({"pid": engine.pid, "files": engine_files()}))

if ending == "killed":
    os.kill(os.getpid(), signal.SIGKILL)
elif ending == "crashes":
    ctypes.string_at(1, 1000)
elif ending == "disabled":
    bpy.ops.preferences.addon_disable(module=sys.modules["blender_addon"].__name__)
    assert not engine.is_running() and not list(Path(bpy.app.tempdir).iterdir())
