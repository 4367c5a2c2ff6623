"""The demo's scene: three characters side by side on a chequered floor, and a camera that follows them."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Material, Object, PropertyGroup, Scene
from mathutils import Vector

from blender_addon import compat
from blender_addon.core.motion.motion import Motion
from blender_addon.rig.animation.curves import Keys, make_keys, write_keys
from blender_addon.rig.character.loft import loft

_GAP = 1.6
"""Metres between neighbours, on average."""
_VIEW_DEGREES = 55
"""How far round from the character's front the camera stands."""
_FOLLOW_SECONDS = 1.0
_BEFORE_COLOUR, _ARROW_COLOUR = (0.62, 0.24, 0.09, 1.0), (1.0, 0.7, 0.02, 1.0)
_ARROW_PROFILE = ((0.9, 0.03), (0.88, 0.03), (0.42, 0.03), (0.4, 0.03), (0.4, 0.1), (0.39, 0.1), (0.15, 0.005))
"""Metres behind the pushed joint, and the radius there."""
_ARROW_LEAD_SECONDS = 0.4
"""How long the arrow is seen before its push."""
_TILE_COLOURS = (0.43, 0.45, 0.48, 1.0), (0.52, 0.54, 0.57, 1.0)
_SKY_COLOUR = (0.72, 0.77, 0.84, 1.0)


def compute_view_axes(motion: Motion, degrees: float = _VIEW_DEGREES) -> tuple[np.ndarray, np.ndarray]:
    """The level directions toward the camera, and to the right of its picture."""
    facing = motion.rotations[0, 0] @ [0, 0, 1]
    bearing = np.arctan2(facing[1], facing[0]) - np.radians(degrees)
    return np.array([np.cos(bearing), np.sin(bearing), 0]), np.array([-np.sin(bearing), np.cos(bearing), 0])


def line_up(characters: Sequence[Object], motions: Sequence[Motion], right: np.ndarray) -> None:
    """Places the characters from left to right, with the second in the middle."""
    for place, (character, motion) in enumerate(zip(characters, motions, strict=True), start=-1):
        character.location = (motions[1].root - motion.root).mean(0) * [1, 1, 0] + place * _GAP * right


def build_demo_scene(scene: Scene, characters: Sequence[Object], motions: Sequence[Motion]) -> None:
    """Adds the camera, labels, arrows, floor and light, and gives the first character its own colour."""
    back, right = compute_view_axes(motions[1])
    paint_as_captured(characters[0])

    rows = np.arange(max(map(len, motions)))
    joints = np.concatenate([motion.in_world()[0][np.minimum(rows, len(motion) - 1)] for motion in motions], axis=1)
    camera = _add_camera(scene, joints, motions[1].fps, back, right)
    for place, character in enumerate(characters, start=-1):
        _add_label(scene, camera, character.name, 0.135 * place)
    for push in scene.surefoot.hits:
        add_arrow(scene, push, motions[1].fps)
    add_floor(joints.mean((0, 1)), 2 * np.ptp(joints[..., :2], axis=(0, 1)).max() + 100)
    add_daylight(scene, back - 0.6 * right + [0, 0, 1.7])


def paint_as_captured(character: Object) -> None:
    shell = character.children[0].material_slots[0]
    shell.material = paint(shell.material.copy(), _BEFORE_COLOUR)


def link(scene: Scene, name: str, data: bpy.types.ID) -> Object:
    obj = bpy.data.objects.new(name, data)
    scene.collection.objects.link(obj)
    return obj


def _find_shader(material: Material) -> bpy.types.Node:
    return next(node for node in compat.ensure_shader_nodes(material).nodes if node.type == "BSDF_PRINCIPLED")


def paint(material: Material, colour: tuple[float, ...]) -> Material:
    material.diffuse_color = _find_shader(material).inputs["Base Color"].default_value = colour
    return material


def _add_camera(scene: Scene, joints: np.ndarray, fps: float, back: np.ndarray, right: np.ndarray) -> Object:
    """The camera follows the group's smoothed centre, from far enough to keep every joint and the floor in view."""
    window = np.hanning(2 * round(_FOLLOW_SECONDS * fps) + 1)
    middle = np.pad(joints.mean(1), ((len(window) // 2,) * 2, (0, 0)), mode="edge")
    target = np.column_stack([np.convolve(axis, window / window.sum(), "valid") for axis in middle.T])
    low, high = min(joints[..., 2].min(), 0) - 0.25, joints[..., 2].max() + 0.55
    target[:, 2] = (low + high) / 2

    camera = scene.camera = link(scene, "Camera", bpy.data.cameras.new("Camera"))
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    camera.data.lens = 85  # long, so that all are seen from nearly the same side
    half_width = max(np.abs((joints - target[:, None]) @ right).max() + 0.3, (high - low) / 2 * 16 / 9)
    away = np.add(back, [0, 0, 0.2]) * half_width / np.tan(camera.data.angle / 2)
    camera.rotation_euler = Vector(away).to_track_quat("Z", "Y").to_euler()
    _animate(camera, scene.frame_start + np.arange(len(joints)), make_keys("location", target + away))
    return camera


def _animate(obj: Object, frames: np.ndarray, keys: Keys) -> None:
    action = bpy.data.actions.new(obj.name)
    slot = compat.add_slot(action, obj)
    write_keys(action, slot, frames, keys)
    compat.assign(obj.animation_data_create(), action, slot)


def add_arrow(scene: Scene, push: PropertyGroup, fps: float) -> None:
    """Adds a mesh arrow that follows the pushed joint, because a render shows no overlays."""
    x, y, z = np.eye(3)
    shape = loft([(-behind * z, radius, radius) for behind, radius in _ARROW_PROFILE], x, y)
    arrow = link(scene, "Arrow", bpy.data.meshes.new("Arrow"))
    arrow.data.from_pydata(shape.vertices.tolist(), [], shape.faces)
    arrow.data.materials.append(paint(bpy.data.materials.new("Arrow"), _ARROW_COLOUR))
    arrow.rotation_euler, arrow.hide_viewport = push.force.to_track_quat("Z", "Y").to_euler(), True
    follow = arrow.constraints.new("COPY_LOCATION")
    follow.target, follow.subtarget = push.character, push.joint
    first, last = (round(push.frame + fps * time) for time in (-_ARROW_LEAD_SECONDS, push.seconds))
    sizes = np.outer([0, 1, 1, 0], np.ones(3))
    _animate(arrow, np.array([first - 1, first, last, last + 1]), make_keys("scale", sizes))


def _add_label(scene: Scene, camera: Object, text: str, across: float) -> None:
    label = link(scene, f"{text} Label", bpy.data.curves.new(text, "FONT"))
    label.data.body, label.data.align_x, label.data.size = text, "CENTER", 0.02
    label.data.materials.append(paint(bpy.data.materials.new(text), (0.02, 0.025, 0.03, 1.0)))
    label.parent, label.location, label.visible_shadow = camera, (across, 0.098, -1), False


def add_floor(centre: np.ndarray, size: float) -> Object:
    """Adds a floor of half-metre tiles, against which a sliding foot shows."""
    bpy.ops.mesh.primitive_plane_add(size=size, location=(centre[0], centre[1], 0))
    floor = bpy.context.view_layer.objects.active
    floor.name, floor.hide_select = "Floor", True
    material = paint(bpy.data.materials.new("Floor"), _TILE_COLOURS[0])
    floor.data.materials.append(material)
    tree = compat.ensure_shader_nodes(material)
    output = next(node for node in tree.nodes if node.type == "OUTPUT_MATERIAL")
    place, tiles, matt = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "TexChecker", "BsdfDiffuse"))
    tiles.inputs["Color1"].default_value, tiles.inputs["Color2"].default_value = _TILE_COLOURS
    tiles.inputs["Scale"].default_value = 2
    tree.links.new(place.outputs["Object"], tiles.inputs["Vector"])
    tree.links.new(tiles.outputs["Color"], matt.inputs["Color"])
    tree.links.new(matt.outputs["BSDF"], output.inputs["Surface"])
    return floor


def add_daylight(scene: Scene, towards_sun: np.ndarray) -> None:
    sun = link(scene, "Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy = 2.6
    sun.rotation_euler = Vector(towards_sun).to_track_quat("Z", "Y").to_euler()
    scene.world = bpy.data.worlds.new("Sky")
    tree = compat.ensure_shader_nodes(scene.world)
    tree.nodes.clear()
    sky, output = tree.nodes.new("ShaderNodeBackground"), tree.nodes.new("ShaderNodeOutputWorld")
    tree.links.new(sky.outputs["Background"], output.inputs["Surface"])
    sky.inputs["Color"].default_value = _SKY_COLOUR
    scene.view_settings.view_transform = "Standard"
