"""Works the panel with simulated clicks and keys. Arguments: ZIP ENGINE_PYTHON CLIP SCREENSHOT_DIR."""

import os
import signal
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path += [str(Path(__file__).parents[1] / "inside"), str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, clip, screenshots = script_arguments()
install_addon(zip_path, engine_python)

from observing import inventory  # noqa: E402

from blender_addon.bake.takes import load_report  # noqa: E402
from blender_addon.engine.session import ensure_local_engine  # noqa: E402
from blender_addon.rig.animation.held_pose import is_pose_held  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402
from tools.in_blender.driving import click_button, in_view, open_panel, press, run, screenshot, settle, until  # noqa: E402


def playing():
    return bpy.data.objects["walk"].animation_data.action.name


def hold_engine():
    """Frozen, it keeps a job waiting for as long as the test needs."""
    pid = ensure_local_engine(bpy.context).pid
    os.kill(pid, signal.SIGSTOP)
    return pid


def esc_cancels():
    before, pid = inventory(), hold_engine()
    button = yield from click_button("surefoot.restore(")
    yield from until(lambda: activity.status.waiting)
    yield from press("RIGHT_ARROW")
    assert bpy.context.scene.frame_current == 2, "The interface must work while a job runs."
    yield from press("LEFT_ARROW")
    yield from screenshot("2_working")
    yield from press("ESC")
    os.kill(pid, signal.SIGCONT)
    assert activity.status is None and not activity.failure and inventory() == before
    return button


def engine_dies(button):
    before, pid = inventory(), hold_engine()
    yield from press("LEFTMOUSE", button)
    yield from until(lambda: activity.status.waiting)
    os.kill(pid, signal.SIGKILL)
    yield from until(lambda: activity.failure)
    assert "engine" in activity.failure and activity.status is None and inventory() == before
    yield from screenshot("3_engine_died")
    yield from press("ESC")  # the error's pop-up


def next_click_restores_in_one_undo_step(button):
    before = inventory()
    yield from press("LEFTMOUSE", button)
    yield from until(lambda: activity.status is None)
    assert not activity.failure and playing() == "walk Restored"
    yield from screenshot("4_restored")
    after = inventory()
    yield from press("Z", ctrl=True)
    assert inventory() == before
    yield from press("Z", ctrl=True, shift=True)
    assert inventory() == after


def switch_shows_the_original():
    yield from click_button("surefoot.show(", from_right=200)
    assert playing() == "walk"
    yield from screenshot("5_original")


def the_other_reading_is_one_undo_step():
    def state():
        glider = bpy.data.objects["glide"]
        report = load_report(glider.animation_data.action)
        return len(glider.surefoot_overrides.spans), report.overrides, report.review, inventory()

    with in_view():
        bpy.ops.surefoot.import_motion("EXEC_DEFAULT", True, filepath=str(Path(clip).with_name("glide.npz")))
        bpy.ops.surefoot.restore("EXEC_DEFAULT", True)
    flagged = state()
    yield from screenshot("6_flagged")
    with in_view():
        bpy.ops.surefoot.other_reading("INVOKE_DEFAULT", True)
    yield from until(lambda: activity.status is None)
    overridden = state()
    assert (flagged[0], overridden[0]) == (0, 1) and overridden[1] == [flagged[2][0].alternative]
    yield from press("Z", ctrl=True)
    assert state() == flagged
    yield from press("Z", ctrl=True, shift=True)
    assert state() == overridden


def undo_meanwhile_does_no_harm(button):
    pid = hold_engine()
    yield from press("LEFTMOUSE", button)
    yield from until(lambda: activity.status.waiting)
    yield from press("Z", ctrl=True)
    os.kill(pid, signal.SIGCONT)
    yield from until(lambda: activity.status is None)
    assert not activity.failure and sorted(bpy.data.actions.keys()) == ["walk", "walk Restored"]


def loading_a_file_ends_the_job(button):
    with in_view():
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(screenshots, "shot.blend")))
    pid = hold_engine()
    yield from press("LEFTMOUSE", button)
    yield from until(lambda: activity.status.waiting)
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=False)
    os.kill(pid, signal.SIGCONT)
    yield from settle()
    assert activity.status is None and bpy.ops.surefoot.restore.poll()


def a_long_clip_is_previewed_until_its_keys_come():
    def pose():
        return np.array([bone.matrix for bone in bpy.data.objects["long"].pose.bones])

    def restore_up_to_the_preview():
        with in_view():
            bpy.ops.surefoot.restore("INVOKE_DEFAULT", True)
        while not activity.is_previewing:
            assert activity.status, "It ended without a preview."
            yield
        return hold_engine()

    with in_view():
        bpy.ops.surefoot.import_motion("EXEC_DEFAULT", True, filepath=str(Path(clip).with_name("long.npz")))
        bpy.context.scene.surefoot.quality = "BEST"
        bpy.ops.ed.undo_push()
    yield from settle()
    before, captured = inventory(), pose()
    pid = yield from restore_up_to_the_preview()
    yield from screenshot("7_preview")
    previewed = pose()
    assert abs(previewed - captured).max() > 0.02 and inventory() == before
    bpy.ops.ed.undo_push()
    yield from press("Z", ctrl=True)
    np.testing.assert_allclose(pose(), previewed, atol=1e-5)
    yield from press("ESC")
    yield from press("Z", ctrl=True, shift=True)  # to the step that was recorded during the preview
    os.kill(pid, signal.SIGCONT)
    np.testing.assert_allclose(pose(), captured, atol=1e-5)
    assert inventory() == before and not activity.is_previewing

    os.kill((yield from restore_up_to_the_preview()), signal.SIGCONT)
    activity.has_enough = True
    yield from until(lambda: activity.status is None)
    assert not activity.failure and not is_pose_held(bpy.data.objects["long"])
    assert abs(pose() - previewed).mean() < abs(captured - previewed).mean() / 2


def disabling_the_addon_ends_job_and_engine():
    hold_engine()
    engine = ensure_local_engine(bpy.context)
    with in_view():
        bpy.ops.surefoot.restore("INVOKE_DEFAULT")
    yield from until(lambda: activity.status.waiting)
    with in_view():
        bpy.ops.preferences.addon_disable(module=sys.modules["blender_addon"].__name__)
    yield from press("ESC")
    assert not engine.is_running() and not hasattr(bpy.types.Scene, "surefoot")


def session():
    yield from open_panel(clip)
    yield from screenshot("1_imported")
    button = yield from esc_cancels()
    yield from engine_dies(button)
    yield from next_click_restores_in_one_undo_step(button)
    yield from switch_shows_the_original()
    yield from undo_meanwhile_does_no_harm(button)
    yield from loading_a_file_ends_the_job(button)
    yield from the_other_reading_is_one_undo_step()
    yield from a_long_clip_is_previewed_until_its_keys_come()
    yield from disabling_the_addon_ends_job_and_engine()


run(session())
