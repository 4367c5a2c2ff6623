"""Works the controls and the contact keys with simulated events. Arguments: ZIP ENGINE_PYTHON CLIP SCREENSHOT_DIR."""

import sys
from pathlib import Path

import bpy

sys.path += [str(Path(__file__).parents[1] / "inside"), str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, clip, screenshots = script_arguments()
install_addon(zip_path, engine_python)

from blender_addon.bake.takes import load_report  # noqa: E402
from blender_addon.restore.contacts.edits import read_contact_edits  # noqa: E402
from blender_addon.restore.contacts.keys import get_contact_curves  # noqa: E402
from blender_addon.restore.controls import SUREFOOT_PT_controls  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402
from tools.in_blender.driving import (  # noqa: E402
    click_button,
    in_view,
    open_panel,
    press,
    run,
    screenshot,
    settle,
    shown_on_top,
    until,
    view,
)


def playing():
    return sorted(obj.animation_data.action.name for obj in bpy.data.objects if obj.type == "ARMATURE")


def add_partner():
    first = bpy.context.object
    with in_view():
        bpy.ops.surefoot.import_motion("EXEC_DEFAULT", True, filepath=clip)
        bpy.context.object.location.y = 1.5
        first.select_set(True)
        bpy.ops.ed.undo_push(message="Select both")


def restore():
    with in_view():
        bpy.ops.surefoot.restore("INVOKE_DEFAULT", True)
    yield from until(lambda: activity.status is None)
    assert not activity.failure


def both_are_restored_in_one_undo_step():
    before = playing()
    yield from restore()
    assert playing() == (after := [f"{name} Restored" for name in before])
    yield from press("Z", ctrl=True)
    assert playing() == before
    yield from press("Z", ctrl=True, shift=True)
    assert playing() == after


def a_key_is_moved_in_the_dope_sheet():
    """The one at which the left foot first lifts, to the left."""
    editor = view()
    editor.ui_type = "DOPESHEET"
    yield from settle()
    keys = get_contact_curves(bpy.context.object.animation_data.action)["left_foot"].keyframe_points
    lift = next(key for key in keys[1:] if key.co.y == 0)
    middle = editor.x + editor.width // 2, editor.y + editor.height // 2
    yield from press("A", middle, alt=True)
    lift.select_control_point, frame = True, int(lift.co.x)
    yield from press("G", middle)
    yield from press("RET", (middle[0] - 20, middle[1]))
    moved_to = int(next(key for key in keys if key.select_control_point).co.x)
    assert moved_to < frame
    yield from screenshot("11_contacts")
    editor.ui_type = "VIEW_3D"
    yield from settle()
    assert read_contact_edits(bpy.context.object)
    yield from restore()
    spans = load_report(bpy.context.object.animation_data.action).contact_spans
    assert next(span for span in spans if span.part == "left_foot").last == moved_to - 2


def session():
    yield from open_panel(clip)
    add_partner()
    bpy.context.scene.surefoot.repair = False
    controls = bpy.context.object.surefoot_controls
    with shown_on_top(SUREFOOT_PT_controls):
        yield from click_button("surefoot_controls.slide")
        yield from screenshot("10_controls")
    assert controls.slide
    controls.slide = False
    yield from both_are_restored_in_one_undo_step()
    yield from a_key_is_moved_in_the_dope_sheet()


run(session())
