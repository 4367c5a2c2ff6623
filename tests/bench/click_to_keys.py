"""Prints the seconds from a click to its keys, for each clip. Arguments: ZIP ENGINE_PYTHON FEATURE CLIP...

It runs in Blender's real interface, with the sidebar open. Without one, it times the operators as a script calls them.
"""

import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, feature, *clips = script_arguments()
install_addon(zip_path, engine_python)

from blender_addon.restore.operators import RestoreOperator  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402
from tools.in_blender import driving  # noqa: E402

EDITED_FRAME = 75
"""The left foot stands from then to the shortest clip's end."""
ops, ends = bpy.ops.surefoot, []
RestoreOperator.report_result = lambda operator, result: ends.append(time.perf_counter())


def add_character(clip):
    bpy.ops.object.select_all(action="DESELECT")
    ops.import_motion(filepath=clip)
    return bpy.context.view_layer.objects.active


def click(operator, **arguments):
    """Returns the seconds."""
    yield from driving.settle()
    ends.clear()
    started = time.perf_counter()
    if bpy.app.background:
        operator(**arguments)
    else:
        with driving.in_view():
            operator("INVOKE_DEFAULT", True, **arguments)
    yield from driving.until(lambda: ends or activity.failure, 3000)
    assert not activity.failure, activity.failure
    return ends[0] - started


def use_feature(clip):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions])
    character = add_character(clip)
    if feature == "retarget":
        add_character(clips[0])
        return (yield from click(ops.retarget, source=character.name))
    if feature == "redo a contact":
        yield from click(ops.restore)
        bpy.context.scene.frame_set(EDITED_FRAME)
        character.surefoot_contacts.left_foot = "SLIDING"
    return (yield from click(ops.restore))


def session():
    if not bpy.app.background:
        yield from driving.open_panel(clips[0])
    for clip in clips:
        print(f"Keyed in {(yield from use_feature(clip))} s", flush=True)


if bpy.app.background:
    list(session())
else:
    driving.run(session())
