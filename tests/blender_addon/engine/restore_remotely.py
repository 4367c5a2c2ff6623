"""Restores on an engine elsewhere, and saves all that Blender can. Arguments: ZIP CLIP PORT FOLDER."""

import os
import sys
from pathlib import Path

import bpy

sys.path += [str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, clip, port, folder = script_arguments()
install_addon(zip_path, "")

from blender_addon.preferences import get_preferences  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402

chosen = get_preferences(bpy.context)
chosen.engine_address = f"localhost:{port}"
bpy.ops.surefoot.import_motion(filepath=clip)
for token, told in (("", "token is missing"), ("stale", "refused the token")):
    chosen.engine_token = token
    try:
        bpy.ops.surefoot.restore()
    except RuntimeError:
        assert told in activity.failure, activity.failure
    else:
        raise AssertionError("It restored without the token.")

chosen.engine_token = f" {os.environ['PASTED_TOKEN']}\n"
bpy.ops.surefoot.restore()
assert bpy.context.object.animation_data.action.name == "walk Restored"
bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder, "shot.blend")), compress=False)
bpy.ops.wm.save_userpref()
