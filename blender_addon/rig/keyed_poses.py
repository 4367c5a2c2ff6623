"""Computes poses straight from the curves, for an armature that only its action moves.

That is far quicker than playing it.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, PoseBone

from ..core.motion.kinematics import local_to_world
from ..core.motion.transforms import make_transforms
from .animation.curves import CurveChannel, read_channel
from .animation.playback import list_action_curves, list_blended_channels, list_playing_strips
from .rig import Rig
from .rotation_modes import from_rotation_mode, get_rotation_property
from .sampling import PoseSamples


def is_only_keyed(armature: Object, rig: Rig) -> bool:
    """Whether each bone's pose depends on nothing but its own keys and its parent."""
    animation = armature.animation_data
    if not animation or animation.drivers or armature.data.animation_data or armature.parent or armature.constraints:
        return False
    if (
        list_playing_strips(armature)
        or list_blended_channels(armature)
        or any(bone.constraints for bone in armature.pose.bones)
    ):
        return False
    deltas = armature.delta_location, armature.delta_rotation_euler, armature.delta_rotation_quaternion[1:]
    if np.any(deltas) or armature.delta_scale[:] != (1, 1, 1):
        return False
    # Blender's versions differ on what a muted group does.
    if any(
        each.data_path.startswith("delta_") or (each.group and each.group.mute) for each in list_action_curves(armature)
    ):
        return False
    bones = (armature.data.bones[bone.name] for bone in rig.bones)
    return all(bone.use_inherit_rotation and bone.use_local_location and bone.inherit_scale == "FULL" for bone in bones)


def compute_keyed_poses(
    armature: Object, rig: Rig, frames: Sequence[int], channels: Sequence[CurveChannel] = ()
) -> PoseSamples:
    """The samples that playing `frames` would give, provided that `is_only_keyed` holds."""
    curves = {
        CurveChannel.from_curve(curve): curve
        for curve in list_action_curves(armature)
        if not (curve.mute or curve.is_empty)
    }

    def evaluate(wanted: Sequence[CurveChannel]) -> np.ndarray:
        table = np.empty((len(wanted), len(frames)))
        for row, channel in zip(table, wanted, strict=True):
            row[:] = (
                list(map(curves[channel].evaluate, frames)) if channel in curves else read_channel(armature, channel)
            )
        return table.T

    def read(owner: Object | PoseBone, prefix: str, name: str) -> np.ndarray:
        return evaluate([CurveChannel(prefix + name, component) for component in range(len(getattr(owner, name)))])

    # The object comes last. All that share a rotation mode are converted at once, which matters on a few frames.
    owners = [*((armature.pose.bones[bone.name], f"{bone.path}.") for bone in rig.bones), (armature, "")]
    locations, scales = (np.stack([read(*each, name) for each in owners]) for name in ("location", "scale"))
    locations *= np.array([*(not bone.connected for bone in rig.bones), True])[:, None, None]
    rotations, modes = np.empty((*scales.shape, 3)), [owner.rotation_mode for owner, _ in owners]
    with np.errstate(invalid="ignore"):  # a NaN key is refused later, by name
        for mode in set(modes):
            rows = [row for row, own in enumerate(modes) if own == mode]
            values = np.concatenate([read(*owners[row], get_rotation_property(mode)) for row in rows])
            rotations[rows] = from_rotation_mode(values, mode).reshape(len(rows), -1, 3, 3)
        bases = make_transforms(rotations * scales[:, :, None], locations)
        local = np.array([rig.offset(bone) for bone in rig.bones]) @ bases[:-1].swapaxes(0, 1)
        return PoseSamples(
            bases[-1].copy(), local_to_world(local, [bone.parent for bone in rig.bones]), evaluate(channels)
        )
