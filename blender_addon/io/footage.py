"""Stores a capture's footage on its armature, and returns it for as long as the keys still match the capture."""

import base64
import io
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..core.formats.cameras import footage_to_arrays, read_footage
from ..core.formats.containers.archive import Archive, arrays_to_npz
from ..core.motion.footage import Footage
from ..core.motion.motion import Motion
from ..core.motion.resampling import sample_linearly
from ..core.motion.rotations import rotate
from ..core.motion.skeleton import JOINT
from ..rig.reading import RigReading

_CHECKED_JOINTS = [JOINT[name] for name in ("pelvis", "head", "left_wrist", "right_wrist", "left_ankle", "right_ankle")]
_UNMOVED = 0.003
"""Metres. A joint this near its stored position counts as unedited."""
_LEAST_UNMOVED = 0.5
"""The share of frames that must be unedited. A user may fix some poses, but beyond this it is another motion."""
NO_LONGER_MATCHES = "The capture's footage was not used: the animation has been cut, retimed or replaced since."


def store_footage(armature: Object, motion: Motion, unit: float) -> None:
    """`armature` must play `motion` with its object at the origin. `unit` is the metres in one Blender unit."""
    footage, settings = motion.footage, armature.surefoot_repair
    if footage is None and motion.missing is None:
        return
    arrays = {
        "joints": motion.in_world()[0][:, _CHECKED_JOINTS].astype(np.float32),
        "fps_and_unit": np.array([motion.fps, unit]),
        "missing": np.zeros(len(motion), bool) if motion.missing is None else motion.missing,
    }
    settings.footage = base64.b64encode(arrays_to_npz(arrays | footage_to_arrays(footage))).decode()
    if footage:
        seen = [name for name in ("keypoints", "masks") if getattr(footage, name) is not None]
        settings.contents = ", ".join(["Camera", *seen])
        settings.found_video = str(footage.video or "")


def attach_footage(armature: Object, reading: RigReading) -> tuple[Motion, list[str]]:
    """The motion that was read, with the footage and the missing frames that still match it, and notes for the user."""
    motion, settings = reading.motion, armature.surefoot_repair
    if not settings.footage:
        return motion, []
    archive = Archive(io.BytesIO(base64.b64decode(settings.footage)))
    joints, (fps, unit) = archive["joints"], archive["fps_and_unit"]
    # A clip that was imported for the scene's rate has its keys between the scene's frames.
    rows = np.arange(len(motion)) * (1.0 if len(motion) == len(joints) else fps / motion.fps)
    if abs(rows[-1] - (len(joints) - 1)) > max(rows[1], 1) / 2 + 1e-3:
        return motion, [NO_LONGER_MATCHES]
    rows = np.minimum(rows, len(joints) - 1)

    to_capture = np.diag([unit, unit, unit, 1]) @ np.linalg.inv(reading.to_world)
    played = rotate(to_capture[:, None, :3, :3], motion.in_world()[0][:, _CHECKED_JOINTS]) + to_capture[:, None, :3, 3]
    leeway = (
        _UNMOVED
        + np.linalg.norm(sample_linearly(joints, np.ceil(rows)) - sample_linearly(joints, np.floor(rows)), axis=-1) / 4
    )
    unmoved = (np.linalg.norm(played - sample_linearly(joints, rows), axis=-1) < leeway).all(1)
    if unmoved.mean() < _LEAST_UNMOVED:
        return motion, [NO_LONGER_MATCHES]

    notes: list[str] = []
    missing = (sample_linearly(archive["missing"], rows) > 0) & unmoved
    if footage := read_footage(archive, len(joints), notes):
        video = bpy.path.abspath(settings.video or settings.found_video, library=armature.library)
        footage = replace(_transform_footage(footage, rows, to_capture), video=Path(video) if video else None)
    return replace(motion, footage=footage, missing=missing if missing.any() else None), notes


def _transform_footage(footage: Footage, rows: np.ndarray, to_capture: np.ndarray) -> Footage:
    """The footage at fractional `rows` (T,), in the world that `to_capture` (T, 4, 4) maps from.

    If the body has been scaled, the camera's distance is scaled with it.
    """
    nearest = footage[np.round(rows).astype(int)]
    cameras = sample_linearly(footage.world_to_camera, rows) @ to_capture
    cameras[:, :3] /= np.cbrt(np.linalg.det(cameras[:, :3, :3]))[:, None, None]
    left, _, right = np.linalg.svd(cameras[:, :3, :3])
    cameras[:, :3, :3] = left @ right
    keypoints = None
    if footage.keypoints is not None:
        keypoints = sample_linearly(footage.keypoints, rows)
        keypoints[..., 2] = np.minimum(*(footage.keypoints[to(rows).astype(int), :, 2] for to in (np.floor, np.ceil)))
    return replace(nearest, world_to_camera=cameras, keypoints=keypoints)
