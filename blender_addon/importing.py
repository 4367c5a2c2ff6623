"""Puts captures in the scene as new, animated characters."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Context, Object, Scene

from . import compat
from .camera import add_camera, add_plate, camera_keys, look_through
from .character.anatomy import mannequin_parts
from .character.armature import add_armature, passing_armature, standing_on_origin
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
from .steps import Status, Steps, finish, scaled
from .takes.curves import write_keys
from .takes.drafts import Draft, Drafts, drafting
from .takes.extra_poses import store_extra_poses
from .takes.results import WRITING, blank_result, fill


def add_captures(
    captures: list[tuple[str, Capture]], model: BodyModel | None, fit_scene: bool, cameras: bool
) -> Steps[list[str]]:
    """Each by its name, playing at its true speed. They end up selected, the first one active. Returns notes.

    Only the last step changes the scene.
    """
    scene = bpy.context.scene
    rate = captures[0][1].motion.fps if fit_scene else frame_rate(scene)
    start, unit = scene.frame_start, scene_unit(scene)

    def add(drafts: Drafts) -> Steps[list[str]]:
        arrivals = []
        for index, (name, capture) in enumerate(captures):
            # Rounded, because Blender stores the rate in single precision and keys should still land on whole frames.
            step = round(rate / capture.motion.fps, 6)
            frames = start + (capture.first_frame + np.arange(len(capture.motion))) * step
            keying = _keyed(name, capture.motion, frames, unit, drafts)
            draft = yield from scaled(keying, index / len(captures), (index + 1) / len(captures))
            arrivals.append(_Arrival(name, capture.motion, frames, step == 1, draft))
        yield WRITING._replace(long=True)
        for draft in drafts:
            draft.get()
        return _add_all(bpy.context, arrivals, unit, model, rate if fit_scene else None, cameras)

    return (yield from drafting(add))


class _Arrival(NamedTuple):
    """`frames` (T,) are the scene's, and `action` keys the body on them."""

    name: str
    motion: Motion
    frames: np.ndarray
    keeps_rate: bool
    action: Draft


def _keyed(name: str, motion: Motion, frames: np.ndarray, unit: float, drafts: Drafts) -> Steps[Draft]:
    yield Status("Making keys", 0.0, long=True)
    with passing_armature(name, motion.skeleton, standing_on_origin(motion.skeleton, unit)) as armature:
        rig, draft = Rig.of(armature), blank_result(armature, drafts)
    at_rest = finish(read_motion(rig, _standing_still(rig, 1), motion.fps, unit))
    keys = yield from pose_keys(replace(at_rest, samples=_standing_still(rig, len(motion))), motion)
    yield from fill(draft, frames, keys)
    return draft


def _add_all(
    context: Context, arrivals: list[_Arrival], unit: float, model: BodyModel | None, fps: float | None, cameras: bool
) -> list[str]:
    """With `fps`, the scene is fitted to them."""
    armatures, notes = [], []
    with _all_or_nothing():
        for arrival in arrivals:
            armatures.append(_add_character(context, arrival, unit, model, cameras))
            footage = arrival.motion.footage
            if (camera := _camera_of(armatures[-1])) and footage and footage.video:
                if arrival.keeps_rate:
                    notes += add_plate(camera.data, footage.video, int(arrival.frames[0]), len(arrival.frames))
                else:
                    notes.append("The video was left out: Blender would play it at the scene's rate.")
    for armature, arrival in zip(armatures, arrivals, strict=True):
        arrival.action.keep(arrival.name)
        armature.select_set(True)
    if fps:
        _fit_scene(context.scene, fps, max(arrival.frames[-1] for arrival in arrivals))
        if (camera := _camera_of(armatures[0])) and (footage := arrivals[0].motion.footage):
            look_through(context.scene, camera, footage)
    context.view_layer.objects.active = armatures[0]
    return notes


def _add_character(context: Context, arrival: _Arrival, unit: float, model: BodyModel | None, camera: bool) -> Object:
    motion, skeleton, action = arrival.motion, arrival.motion.skeleton, arrival.action.get()
    to_armature = standing_on_origin(skeleton, unit)
    armature = add_armature(context, arrival.name, skeleton, to_armature)
    if model and (shaped := model.own(skeleton)):
        add_body_mesh(armature, model, shaped, to_armature)
    else:
        add_mannequin(armature, mannequin_parts(skeleton), to_armature)
    if motion.footage and camera:
        add_camera(armature, motion.footage, unit)
        rig = Rig.of(armature)
        to_world = finish(read_motion(rig, _standing_still(rig, 1), motion.fps, unit)).to_world
        write_keys(action, action.surefoot.slot, arrival.frames, camera_keys(armature, motion.footage, to_world))
    store_extra_poses(action, motion.extra_poses)
    compat.assign(armature.animation_data_create(), action, action.surefoot.slot)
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
    poses = np.broadcast_to([bone.rest for bone in rig.bones], (frame_count, len(rig.bones), 4, 4))
    return Samples(np.broadcast_to(np.eye(4), (frame_count, 4, 4)), poses, np.empty((frame_count, 0)))
