"""Works the folded panels with simulated clicks. Arguments: ZIP ENGINE_PYTHON CLIP SCREENSHOT_DIR."""

import os
import signal
import sys
from pathlib import Path

import bpy

sys.path += [str(Path(__file__).parents[1] / "inside"), str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, clip, screenshots = script_arguments()
install_addon(zip_path, engine_python)

from blender_addon.bake.takes import load_report  # noqa: E402
from blender_addon.engine.session import ensure_local_engine  # noqa: E402
from blender_addon.restore.controls import SUREFOOT_PT_quality  # noqa: E402
from blender_addon.restore.flaws import panels  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402
from tools.in_blender.driving import (  # noqa: E402
    click_button,
    in_view,
    open_panel,
    press,
    run,
    screenshot,
    shown_on_top,
    until,
    view,
)


def spans():
    return [(span.first, span.last) for span in bpy.context.object.surefoot_repair.spans]


def a_span_is_added_in_one_undo_step():
    bpy.context.scene.frame_current = 30
    yield from click_button("surefoot.add_flaw(", from_right=54)
    assert spans() == [(30, 35)]
    yield from screenshot("7_span")
    yield from press("Z", ctrl=True)
    assert spans() == []
    yield from press("Z", ctrl=True, shift=True)
    assert spans() == [(30, 35)]


def stop_keeps_the_best_so_far():
    settings, pid = bpy.context.scene.surefoot, ensure_local_engine(bpy.context).pid
    settings.quality, settings.budget_seconds = "BEST", 3600
    os.kill(pid, signal.SIGSTOP)
    with in_view():
        bpy.ops.surefoot.restore("INVOKE_DEFAULT", True)
    yield from until(lambda: activity.status.stoppable)
    with shown_on_top(SUREFOOT_PT_quality):
        yield from screenshot("8_best")
    yield from click_button("surefoot.stop(")
    assert activity.has_enough
    os.kill(pid, signal.SIGCONT)
    yield from until(lambda: activity.status is None)
    report = load_report(bpy.context.object.animation_data.action)
    assert report.physics and [(flaw.first, flaw.last) for flaw in report.flaws] == [(29, 34)]
    assert not activity.has_enough


def session():
    yield from open_panel(clip)
    timeline = next(area for area in bpy.context.screen.areas if area.type == "DOPESHEET_EDITOR")
    with bpy.context.temp_override(area=timeline, region=timeline.regions[-1]):
        bpy.ops.action.view_all()
    yield from screenshot("6_folded")
    with shown_on_top(panels.SUREFOOT_PT_flaws, panels.SUREFOOT_PT_footage, SUREFOOT_PT_quality):
        yield from a_span_is_added_in_one_undo_step()
    yield from stop_keeps_the_best_so_far()
    bpy.context.scene.surefoot.show_physics = True
    view().spaces.active.region_3d.view_location = bpy.context.object.pose.bones["pelvis"].head
    yield from screenshot("9_physics")


run(session())
