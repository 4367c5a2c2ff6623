"""The bone channels that make an armature perform a motion.

Blender poses a bone as `pose = parent's pose @ parent's rest^-1 @ rest @ basis`, where the basis is what is keyed.
So bones are solved parents first, each for the basis that puts it where it is wanted.
"""

from dataclasses import replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate, transpose
from ..core.motion.transforms import extract_rotation, make_transforms
from ..core.rigs.retargeting import RetargetedPoses, retarget
from ..steps import Steps, StepStatus, map_chunks, run_to_end
from .animation.curves import CurveChannel, Keys, make_keys
from .reading import RigReading, get_body_poses
from .rig import Rig, RigBone
from .rigify import RigifyControls
from .rotation_modes import to_rotation_mode

_MAKING = StepStatus("Making keys", 0.0)


def compute_body_poses(reading: RigReading, motion: Motion) -> RetargetedPoses:
    """The poses of the bones of `Rig.tree` that perform `motion`, in armature space."""
    rig, to_binding = reading.rig, reading.to_binding[:, None]
    # Blender ignores the location of a connected bone.
    fixed = {bone for bone, index in enumerate(rig.body_bones) if rig.bones[index].connected and not rig.controls}
    old = to_binding @ get_body_poses(rig, reading.samples, reading.scales)
    new = retarget(reading.binding, old, motion, reading.metres_per_unit, fixed)
    return new._replace(poses=np.linalg.inv(to_binding) @ new.poses)


def make_pose_keys(reading: RigReading, motion: Motion) -> Steps[Keys]:
    """Keys for each joint's rotation, and for the location of the bones that must move: as a rule only the pelvis."""
    rig, old = reading.rig, reading.samples.poses
    pieces = yield from map_chunks(
        _MAKING,
        len(old),
        lambda rows: compute_body_poses(replace(reading, samples=reading.samples[rows]), motion[rows]),
    )
    wanted = dict(zip(rig.body_bones, np.concatenate([piece.poses for piece in pieces]).swapaxes(0, 1), strict=True))
    turned = {rig.body_bones[bone] for piece in pieces for bone in piece.turned}
    slid = {rig.body_bones[bone] for piece in pieces for bone in piece.slid}
    keys: Keys = {CurveChannel(path, 0): np.full(len(old), value) for path, value in rig.released}
    if controls := rig.controls:
        wanted |= (placed := (yield from _pose_controls(rig, controls, old, wanted)))
        turned, slid = set(placed), {index for index in placed if not rig.bones[index].connected}
        keys = {CurveChannel(path, 0): np.full(len(old), value) for path, value in controls.switches}
    else:
        # These bones do not get to their poses by their own keys and their parents alone.
        is_freed = bool(rig.released) or reading.scales is not None
        loose = set(wanted) if is_freed else rig.adopted
        turned, slid = turned | loose, slid | {index for index in loose if not rig.bones[index].connected}

    new = np.empty_like(old)
    for index, bone in enumerate(rig.bones):
        yield _MAKING._replace(done=index / len(rig.bones))
        parent = _get_parent_pose(bone, new)
        at_rest = parent @ rig.offset(bone)
        if index in wanted:
            new[:, index] = wanted[index]
        elif controls and bone.name in controls.released:
            new[:, index] = at_rest
        else:
            new[:, index] = parent @ np.linalg.inv(_get_parent_pose(bone, old)) @ old[:, index]

        if index in turned:
            unturned = extract_rotation(at_rest if bone.inherits_rotation else bone.rest)
            name, values = to_rotation_mode(transpose(unturned) @ extract_rotation(new[:, index]), bone.rotation_mode)
            keys |= make_keys(f"{bone.path}.{name}", values)
        if not controls and is_freed:
            scale = np.linalg.norm(new[:, index, :3, :3], axis=1) / np.linalg.norm(at_rest[:, :3, :3], axis=1)
            keys |= make_keys(f"{bone.path}.scale", scale)
        if index in slid:
            axes = (at_rest if bone.local_location else parent)[:, :3, :3]
            keys |= make_keys(f"{bone.path}.location", rotate(np.linalg.inv(axes), (new[:, index] - at_rest)[:, :3, 3]))
    return keys


def compute_pose_channels(reading: RigReading, pose: Motion, row: int) -> dict[CurveChannel, float]:
    """The channel values that a bake would key for `pose`, a motion of one frame, in this `row` of the reading."""
    keys = run_to_end(make_pose_keys(replace(reading, samples=reading.samples[row : row + 1]), pose))
    return {channel: values[0] for channel, values in keys.items()}


def _pose_controls(
    rig: Rig, controls: RigifyControls, old: np.ndarray, body: dict[int, np.ndarray]
) -> Steps[dict[int, np.ndarray]]:
    """Poses (T, 4, 4) of Rigify's controls, by index in `rig.bones`, that put the body bones at `body`."""
    poses = {}
    for control, bone in ((rig.index[control], rig.index[bone]) for control, bone in controls.following):
        yield _MAKING
        poses[control] = body[bone] @ np.linalg.inv(old[:, bone]) @ old[:, control]
    for control, bone in ((rig.index[control], rig.index[bone]) for control, bone in controls.snapped):
        yield _MAKING
        turn = (
            extract_rotation(body[bone])
            @ extract_rotation(rig.bones[bone].rest).T
            @ extract_rotation(rig.bones[control].rest)
        )
        scales = np.linalg.norm(old[:, control, :3, :3], axis=1, keepdims=True)
        poses[control] = make_transforms(turn * scales, body[bone][:, :3, 3])
    return poses


def _get_parent_pose(bone: RigBone, poses: np.ndarray) -> np.ndarray:
    return np.broadcast_to(np.eye(4), (len(poses), 4, 4)) if bone.parent is None else poses[:, bone.parent]
