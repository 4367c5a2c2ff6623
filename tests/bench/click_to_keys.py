"""Prints the seconds that Restore Physics takes in Blender, for each clip. Arguments: ZIP ENGINE_PYTHON CLIP..."""

import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments

zip_path, engine_python, *clips = script_arguments()
install_addon(zip_path, engine_python)
for clip in clips:
    empty_scene()
    bpy.ops.surefoot.import_motion(filepath=clip)
    started = time.perf_counter()
    bpy.ops.surefoot.restore()
    print(f"Restored in {time.perf_counter() - started} s", flush=True)
