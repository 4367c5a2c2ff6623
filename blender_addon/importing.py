"""Puts captures in the scene as new, animated characters."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import ID, Context, Object, Scene

from . import compat
from .camera import add_camera, add_plate, camera_keys, look_through
from .character.anatomy import mannequin_parts
from .character.armature import add_armature, standing_on_origin
from .character.body_mesh import add_body_mesh, remember_shape
from .character.mannequin import add_mannequin
from .core.formats import Capture
from .core.formats.body_model import BodyModel
from .core.motion.motion import Motion
from .repair.footage import remember_footage
from .rig.posing import pose_keys
from .rig.reading import frame_rate, read_motion, scene_unit
from .rig.rig import Rig
from .rig.sampling import Samples
from .steps import finish
from .takes.curves import write_keys
from .takes.extra_poses import store_extra_poses


def add_captures(
    context: Context, captures: list[tuple[str, Capture]], model: BodyModel | None, fit_scene: bool, cameras: bool
) -> list[str]:
    """Each by its name, playing at its true speed. They end up selected, the first one active. Returns notes."""
    scene, first = context.scene, captures[0][1].motion
    rate = first.fps if fit_scene else frame_rate(scene)
    armatures, notes, end = [], [], 0.0
    with _all_or_nothing():
        for name, capture in captures:
            motion = capture.motion
            # Rounded, because Blender stores the rate in single precision and keys should still land on whole frames.
            step = round(rate / motion.fps, 6)
            frames = scene.frame_start + (capture.first_frame + np.arange(len(motion))) * step
            armatures.append(_add_character(context, name, motion, frames, model, cameras))
            end = max(end, frames[-1])
            if (camera := _camera_of(armatures[-1])) and motion.footage and motion.footage.video:
                if step == 1:
                    notes += add_plate(camera.data, motion.footage.video, int(frames[0]), len(motion))
                else:
                    notes.append("The video was left out: Blender would play it at the scene's rate.")
    if fit_scene:
        _fit_scene(scene, rate, end)
        if (camera := _camera_of(armatures[0])) and first.footage:
            look_through(scene, camera, first.footage)
    for armature in armatures:
        armature.select_set(True)
    context.view_layer.objects.active = armatures[0]
    return notes


def _add_character(
    context: Context, name: str, motion: Motion, frames: np.ndarray, model: BodyModel | None, with_camera: bool
) -> Object:
    unit, skeleton = scene_unit(context.scene), motion.skeleton
    to_armature = standing_on_origin(skeleton, unit)
    armature = add_armature(context, name, skeleton, to_armature)
    if model and (shaped := model.own(skeleton)):
        add_body_mesh(armature, model, shaped, to_armature)
    else:
        add_mannequin(armature, mannequin_parts(skeleton), to_armature)
    if motion.footage and with_camera:
        add_camera(armature, motion.footage, unit)

    rig = Rig.of(armature)
    at_rest = read_motion(rig, _standing_still(rig, len(motion)), motion.fps, unit)
    keys = finish(pose_keys(at_rest, motion)) | camera_keys(armature, motion.footage, at_rest.to_world)
    action = bpy.data.actions.new(name)
    slot = compat.add_slot(action, armature)
    write_keys(action, slot, frames, keys)
    store_extra_poses(action, motion.extra_poses)
    compat.assign(armature.animation_data_create(), action, slot)
    remember_footage(armature, motion, unit)
    remember_shape(armature, skeleton)
    return armature


def _camera_of(armature: Object) -> Object | None:
    return next((child for child in armature.children if child.type == "CAMERA"), None)


def _fit_scene(scene: Scene, fps: float, last_frame: float) -> None:
    scene.render.fps = max(round(fps), 1)
    scene.render.fps_base = scene.render.fps / fps
    scene.frame_end = math.ceil(last_frame)
    scene.frame_current = scene.frame_start


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    def blocks() -> set[ID]:
        data = bpy.data
        return {*data.objects, *data.armatures, *data.meshes, *data.cameras, *data.actions, *data.movieclips}

    before = blocks()
    try:
        yield
    except Exception:
        bpy.data.batch_remove(blocks() - before)
        raise


def _standing_still(rig: Rig, frame_count: int) -> Samples:
    poses = np.tile([bone.rest for bone in rig.bones], (frame_count, 1, 1, 1))
    return Samples(np.tile(np.eye(4), (frame_count, 1, 1)), poses, np.empty((frame_count, 0)))
