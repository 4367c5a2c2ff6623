"""Renders the captured and the restored clip side by side, with the marks that their feet leave. Arguments: ZIP DIR."""

import sys
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments

_PIXELS = 960, 480
_HALF_WIDTH = 2.55
"""Metres that each side shows."""
_LOOKS_AT_HEIGHT, _LOOKS_DOWN = 0.8, 0.22
_VIEW_DEGREES = 72
_MARK_COLOURS = (0.75, 0.02, 0.01, 1.0), (0.01, 0.35, 0.07, 1.0)
_MARK_RADIUS, _MARK_CORNERS = 0.04, 12


def render_comparison(folder: Path) -> None:
    empty_scene()
    scene, characters = bpy.context.scene, []
    for name in ("captured", "restored"):
        bpy.ops.surefoot.import_motion(filepath=str(folder / f"{name}.npz"))
        characters.append(bpy.context.view_layer.objects.active)
    motions = [read_played_motion(character, scene) for character in characters]
    back, right = demo_scene.compute_view_axes(motions[1], _VIEW_DEGREES)
    demo_scene.paint_as_captured(characters[0])
    sides = zip((-0.5, 0.5), characters, motions, np.load(folder / "footfalls.npy"), _MARK_COLOURS, strict=True)
    for side, character, motion, footfalls, colour in sides:
        across = motion.in_world()[0] @ right
        character.location = (side * _HALF_WIDTH - (across.min() + across.max()) / 2) * right
        _add_marks(scene, footfalls, colour).parent = character
    demo_scene.add_floor(np.zeros(3), 8).rotation_euler.z = np.arctan2(right[1], right[0])
    demo_scene.add_daylight(scene, 0.35 * back + [0, 0, 1.7])  # from overhead, so that a shadow lies under its foot
    _add_camera(scene, back)
    render_preview(scene, folder / "frames", samples=6)


def _add_marks(scene: Scene, footfalls: np.ndarray, colour: tuple[float, ...]) -> Object:
    """A dot for each of `footfalls` (T, 2, 2), from its frame on: a planted foot leaves one, a sliding foot a smear."""
    turn = np.linspace(0, 2 * np.pi, _MARK_CORNERS, endpoint=False)
    corners = np.nan_to_num(footfalls.reshape(-1, 1, 2), nan=1e3) + _MARK_RADIUS * np.c_[np.cos(turn), np.sin(turn)]
    heights = np.linspace(1e-3, 4e-3, len(corners)).repeat(_MARK_CORNERS)  # faces in one plane would render black
    marks = demo_scene.link(scene, "Marks", bpy.data.meshes.new("Marks"))
    faces = np.arange(len(heights)).reshape(-1, _MARK_CORNERS)
    marks.data.from_pydata(np.c_[corners.reshape(-1, 2), heights].tolist(), [], faces.tolist())
    marks.data.materials.append(demo_scene.paint(bpy.data.materials.new("Marks"), colour))
    marks.visible_shadow = False
    growth = marks.modifiers.new("Build", "BUILD")
    growth.frame_start, growth.frame_duration = scene.frame_start, len(footfalls)
    return marks


def _add_camera(scene: Scene, back: np.ndarray) -> None:
    """Orthographic and still, so that both sides are seen alike and only what moves seems to."""
    camera = scene.camera = demo_scene.link(scene, "Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 2 * _HALF_WIDTH
    away = np.add(back, [0, 0, _LOOKS_DOWN]) * 20
    camera.location = np.add(away, [0, 0, _LOOKS_AT_HEIGHT])
    camera.rotation_euler = Vector(away).to_track_quat("Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y = (2 * size for size in _PIXELS)  # a preview is half size


if __name__ == "__main__":
    zip_path, out_dir = script_arguments()
    install_addon(zip_path, engine_python="")

    from blender_addon.io.exporting import read_played_motion
    from tools.in_blender import demo_scene
    from tools.in_blender.preview import render_preview

    render_comparison(Path(out_dir))
