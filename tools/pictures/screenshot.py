"""Saves pushing.png and review.png from the real interface. Arguments: ZIP ENGINE_PYTHON RESTORED LEDGE DIR."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import install_addon, script_arguments

_PUSH_FRAME, _SHOWN_FRAME, _NEWTONS = 4, 22, 480
_VIEW_DEGREES, _REVIEWED_ROW = 20, 94


def show_push(clip: str) -> Iterator[None]:
    yield from driving.open_panel(clip)
    yield from driving.fold_restore_settings()
    scene, space = bpy.context.scene, driving.view().spaces.active
    with driving.in_view():
        character = bpy.context.object
        character.name = "Hero"
        motion = read_played_motion(character, scene)
        back, right = demo_scene.compute_view_axes(motion, _VIEW_DEGREES)
        bpy.data.batch_remove([bpy.data.objects[name] for name in ("Camera", "Light")])
        bpy.ops.surefoot.add_push(frame=_PUSH_FRAME, force=_NEWTONS * right)
    scene.frame_set(_SHOWN_FRAME)
    yield from driving.until(lambda: (preview := live.get_preview(scene)) is not None and preview.is_idle)

    space.region_3d.view_rotation = Vector(np.add(back, [0, 0, 0.22])).to_track_quat("Z", "Y")
    space.region_3d.view_location, space.region_3d.view_distance = motion.root[0] + 0.62 * right - [0, 0, 0.14], 2.6
    space.overlay.show_overlays, space.overlay.show_bones, space.overlay.show_cursor = True, False, False
    space.overlay.show_axis_x = space.overlay.show_axis_y = space.overlay.show_relationship_lines = False
    space.overlay.show_object_origins = space.overlay.show_outline_selected = False
    system = bpy.context.preferences.system
    system.viewport_aa, system.use_overlay_smooth_wire, system.use_region_overlap = "FXAA", True, True
    with in_timeline():
        timeline = bpy.context.area
        bpy.ops.view2d.zoom_border(xmin=0, xmax=timeline.width // 4, ymin=0, ymax=timeline.height)
    yield from driving.screenshot("pushing")
    print(f"The view is {driving.view().width} pixels wide.")


def show_review(clip: str) -> Iterator[None]:
    """In the view that `show_push` has set up."""
    scene, view = bpy.context.scene, driving.view().spaces.active.region_3d
    live.stop()
    scene.surefoot.hits.clear()
    with driving.in_view():
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.ops.surefoot.import_motion(filepath=clip)
        bpy.context.object.name = "Hero"
        bpy.ops.surefoot.restore()
        motion = read_played_motion(bpy.context.object, scene)
    scene.frame_set(scene.frame_start + _REVIEWED_ROW)
    view.view_location, view.view_distance = motion.root[_REVIEWED_ROW], 3.0
    with in_timeline():
        bpy.ops.action.view_all()
    yield from driving.settle()
    yield from driving.screenshot("review")


def in_timeline() -> Any:
    timeline = next(area for area in driving.window().screen.areas if area.type == "DOPESHEET_EDITOR")
    return bpy.context.temp_override(window=driving.window(), area=timeline, region=driving.main_region(timeline))


def session(restored_clip: str, ledge_clip: str) -> Iterator[None]:
    yield from show_push(restored_clip)
    yield from show_review(ledge_clip)


if __name__ == "__main__":
    zip_path, engine_python, *clips, _ = script_arguments()
    install_addon(zip_path, engine_python)

    from blender_addon.io.exporting import read_played_motion
    from blender_addon.push.preview import live
    from tools.in_blender import demo_scene, driving

    driving.run(session(*clips))
