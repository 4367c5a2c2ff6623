"""Bakes and renders the fight beat. Arguments: ZIP DIR."""

import sys
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments
from tools.pictures.fight_beat import BEAT, WALL_BEHIND

_PIXELS, _FPS, _SHOWN_SECONDS = (560, 340), 15, 15
_CAMERA, _LOOKS_AT = (5.6, -3.4, 1.9), (0.3, 0.7, 0.85)
_WALL_COLOUR = 0.5, 0.36, 0.27, 1.0


def add_fight_beat(scene: Scene, character: Object) -> Object:
    """Adds the pushes, and returns the wall."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, WALL_BEHIND + 0.1, 1.2), scale=(5, 0.2, 2.4))
    wall = bpy.context.view_layer.objects.active
    wall.surefoot.collides = True
    for second, preset, changes in BEAT:
        frame = scene.frame_start + round(second * scene.render.fps)
        bpy.ops.surefoot.add_push(character=character.name, frame=frame, preset=preset)
        for name, value in changes.items():
            setattr(scene.surefoot.hits[-1], name, value)
    return wall


def render_fight(folder: Path) -> None:
    from tools.in_blender import demo_scene
    from tools.in_blender.preview import render_preview

    empty_scene()
    scene = bpy.context.scene
    bpy.ops.surefoot.import_motion(filepath=str(folder / "guard.npz"))
    wall = add_fight_beat(scene, bpy.context.view_layer.objects.active)
    bpy.ops.surefoot.bake()
    wall.data.materials.append(demo_scene.paint(bpy.data.materials.new("Wall"), _WALL_COLOUR))
    for push in scene.surefoot.hits:
        demo_scene.add_arrow(scene, push, scene.render.fps)
    demo_scene.add_floor(np.zeros(3), 100)
    demo_scene.add_daylight(scene, np.array([0.5, -0.9, 1.5]))
    camera = scene.camera = demo_scene.link(scene, "Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.data.lens = _CAMERA, 58
    camera.rotation_euler = (camera.location - Vector(_LOOKS_AT)).to_track_quat("Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y = (2 * size for size in _PIXELS)  # a preview is half size
    render_preview(scene, folder / "frames", 4, _FPS, _FPS * _SHOWN_SECONDS)


if __name__ == "__main__":
    zip_path, out_dir = script_arguments()
    install_addon(zip_path, engine_python="")
    render_fight(Path(out_dir))
