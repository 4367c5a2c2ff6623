"""A newcomer's first minutes: install the zip, import, restore, push and bake. Arguments: ZIP CLIP FOLDER [PAUSE].

PAUSE is the seconds between the import and the click. It leaves figures.json in FOLDER.
"""

import json
import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[3]))

from tools.in_blender.install import install_addon, script_arguments

zip_path, clip, folder, *pause = script_arguments()
figures = {"blender": bpy.app.version_string}


def timed(name, work):
    start = time.monotonic()
    work()
    figures[f"{name}_s"] = time.monotonic() - start


timed("install", lambda: install_addon(zip_path))
timed("import", lambda: bpy.ops.surefoot.import_motion(filepath=clip))

from blender_addon.engine import local, session  # noqa: E402

assert session._engines[0].is_running(), "The engine must start before the click."
time.sleep(float(pause[0]) if pause else 0)
timed("first_restore", bpy.ops.surefoot.restore)
character = bpy.context.object
restored = character.animation_data.action
figures["report"] = json.loads(restored.surefoot.report)
figures["compiled"] = [
    path.name for path in Path(session._engines[0].setup.variables["NUMBA_CACHE_DIR"]).rglob("*.nbi")
]
bpy.ops.surefoot.add_push(frame=bpy.context.scene.frame_start + 5, force=(300, 0, 0))
timed("bake", bpy.ops.surefoot.bake)
assert character.animation_data.action != restored

local.require_mujoco()

import mujoco  # noqa: E402

model = mujoco.MjModel.from_xml_string(
    '<mujoco><worldbody><body><freejoint/><geom size="1"/></body></worldbody></mujoco>'
)
mujoco.mj_step(model, falling := mujoco.MjData(model))
figures["mujoco"], figures["mujoco_steps"] = mujoco.__file__, bool(falling.qvel[2] < 0)
Path(folder, "figures.json").write_text(json.dumps(figures))
