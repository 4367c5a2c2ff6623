"""Puts captures in the scene as new, animated characters."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Context, Object, Scene

from .. import compat
from ..bake.results import WRITING, draft_blank_result, fill_draft
from ..core.formats import Capture
from ..core.formats.body_model import BodyModel
from ..core.motion.motion import Motion
from ..rig.animation.curves import write_keys
from ..rig.animation.drafts import DraftBlock, DraftBlocks, run_with_drafts
from ..rig.camera import add_background_video, add_camera, make_camera_keys, set_scene_camera
from ..rig.character.armature import add_armature, add_temporary_armature, compute_rest_to_armature
from ..rig.character.body_mesh import add_body_mesh, store_shape
from ..rig.character.mannequin import add_mannequin
from ..rig.character.mannequin_parts import build_mannequin_parts
from ..rig.posing import make_pose_keys
from ..rig.reading import get_frame_rate, get_scene_unit, read_motion
from ..rig.rig import Rig
from ..rig.sampling import PoseSamples
from ..steps import Steps, StepStatus, run_to_end, scale_progress
from .carried_supports import store_supports
from .extra_poses import store_extra_poses
from .footage import store_footage


def add_captures(
    captures: list[tuple[str, Capture]], model: BodyModel | None, fit_scene: bool, cameras: bool
) -> Steps[list[str]]:
    """Adds a character for each (name, capture), playing at its true speed, and returns notes for the user.

    The characters end up selected, with the first one active. Only the last step changes the scene.
    """
    scene = bpy.context.scene
    rate = captures[0][1].motion.fps if fit_scene else get_frame_rate(scene)
    start, unit = scene.frame_start, get_scene_unit(scene)

    def add(drafts: DraftBlocks) -> Steps[list[str]]:
        keyed_captures = []
        for index, (name, capture) in enumerate(captures):
            # Rounded, because Blender stores the rate in single precision and keys should still land on whole frames.
            step = round(rate / capture.motion.fps, 6)
            frames = start + (capture.first_frame + np.arange(len(capture.motion))) * step
            keying = _key_capture(name, capture.motion, frames, unit, drafts)
            draft = yield from scale_progress(keying, index / len(captures), (index + 1) / len(captures))
            keyed_captures.append(_KeyedCapture(name, capture.motion, frames, step == 1, draft))
        yield WRITING._replace(long=True)
        for draft in drafts:
            draft.get()
        return _add_all(bpy.context, keyed_captures, unit, model, rate if fit_scene else None, cameras)

    return (yield from run_with_drafts(add))


class _KeyedCapture(NamedTuple):
    """A capture whose draft `action` keys the body on the scene's `frames` (T,)."""

    name: str
    motion: Motion
    frames: np.ndarray
    keeps_rate: bool
    action: DraftBlock


def _key_capture(name: str, motion: Motion, frames: np.ndarray, unit: float, drafts: DraftBlocks) -> Steps[DraftBlock]:
    yield StepStatus("Making keys", 0.0, long=True)
    with add_temporary_armature(name, motion.skeleton, compute_rest_to_armature(motion.skeleton, unit)) as armature:
        rig, draft = Rig.from_armature(armature), draft_blank_result(armature, drafts)
    at_rest = run_to_end(read_motion(rig, _make_rest_samples(rig, 1), motion.fps, unit))
    keys = yield from make_pose_keys(replace(at_rest, samples=_make_rest_samples(rig, len(motion))), motion)
    yield from fill_draft(draft, frames, keys)
    return draft


def _add_all(
    context: Context,
    keyed_captures: list[_KeyedCapture],
    unit: float,
    model: BodyModel | None,
    fps: float | None,
    cameras: bool,
) -> list[str]:
    """Adds the characters. With `fps`, the scene takes that rate, their length and the first one's camera."""
    armatures, notes = [], []
    with _roll_back_on_error():
        for keyed in keyed_captures:
            armatures.append(_add_character(context, keyed, unit, model, cameras))
            footage = keyed.motion.footage
            if (camera := _find_camera(armatures[-1])) and footage and footage.video:
                if keyed.keeps_rate:
                    notes += add_background_video(camera.data, footage.video, int(keyed.frames[0]), len(keyed.frames))
                else:
                    notes.append("The video was left out: Blender would play it at the scene's rate.")
    for armature, keyed in zip(armatures, keyed_captures, strict=True):
        keyed.action.keep(keyed.name)
        armature.select_set(True)
    if fps:
        _fit_scene(context.scene, fps, max(keyed.frames[-1] for keyed in keyed_captures))
        if (camera := _find_camera(armatures[0])) and (footage := keyed_captures[0].motion.footage):
            set_scene_camera(context.scene, camera, footage)
    context.view_layer.objects.active = armatures[0]
    return notes


def _add_character(
    context: Context, keyed: _KeyedCapture, unit: float, model: BodyModel | None, camera: bool
) -> Object:
    motion, skeleton, action = keyed.motion, keyed.motion.skeleton, keyed.action.get()
    to_armature = compute_rest_to_armature(skeleton, unit)
    armature = add_armature(context, keyed.name, skeleton, to_armature)
    if model and (shaped := model.match_skeleton(skeleton)):
        add_body_mesh(armature, model, shaped, to_armature)
    else:
        add_mannequin(armature, build_mannequin_parts(skeleton), to_armature)
    if motion.supports is not None:
        store_supports(action, motion.supports, _read_to_world(armature, motion.fps, unit)[0])
    if motion.footage and camera:
        add_camera(armature, motion.footage, unit)
        to_world = _read_to_world(armature, motion.fps, unit)
        write_keys(action, action.surefoot.slot, keyed.frames, make_camera_keys(armature, motion.footage, to_world))
    store_extra_poses(action, motion.extra_poses)
    compat.assign(armature.animation_data_create(), action, action.surefoot.slot)
    store_footage(armature, motion, unit)
    store_shape(armature, skeleton)
    return armature


def _read_to_world(armature: Object, fps: float, unit: float) -> np.ndarray:
    rig = Rig.from_armature(armature)
    return run_to_end(read_motion(rig, _make_rest_samples(rig, 1), fps, unit)).to_world


def _find_camera(armature: Object) -> Object | None:
    return next((child for child in armature.children if child.type == "CAMERA"), None)


def _fit_scene(scene: Scene, fps: float, last_frame: float) -> None:
    scene.render.fps = max(round(fps), 1)
    scene.render.fps_base = scene.render.fps / fps
    scene.frame_end = math.ceil(last_frame)
    scene.frame_current = scene.frame_start


@contextmanager
def _roll_back_on_error() -> Iterator[None]:
    def list_blocks() -> set[ID]:
        data = bpy.data
        return {*data.objects, *data.armatures, *data.meshes, *data.cameras, *data.actions, *data.movieclips}

    before = list_blocks()
    try:
        yield
    except Exception:
        bpy.data.batch_remove(list_blocks() - before)
        raise


def _make_rest_samples(rig: Rig, frame_count: int) -> PoseSamples:
    poses = np.broadcast_to([bone.rest for bone in rig.bones], (frame_count, len(rig.bones), 4, 4))
    return PoseSamples(np.broadcast_to(np.eye(4), (frame_count, 4, 4)), poses, np.empty((frame_count, 0)))
