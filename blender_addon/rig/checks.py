"""Refuses armatures that cannot be read or keyed, and says what to do about each."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..core.errors import SurefootError
from ..core.rigs.incremental import Incremental
from ..core.rigs.stretch import SCALE_TOLERANCE, measure_stretch
from .correctives import list_shape_keys
from .rig import Rig
from .sampling import PoseSamples

_MOST_STRETCH = 0.5
"""The share by which a bone may be squashed or stretched. The result has neither."""
BAKE_FIRST = "Run Pose > Animation > Bake Action with Visual Keying and Clear Constraints first."


def check_readable(armature: Object) -> None:
    if armature.mode == "EDIT":
        raise SurefootError(f"{armature.name} is in Edit Mode. Switch to Object Mode or Pose Mode.")
    if armature.data.pose_position == "REST":
        raise SurefootError(f"{armature.name} is shown in Rest Position. Switch it to Pose Position.")
    check_not_tweaking(armature)


def check_keyable(armature: Object, rig: Rig) -> None:
    if armature.library:
        raise SurefootError(f"{armature.name} is linked from another file. Make it local, or a library override.")
    if armature.animation_data and any(track.is_solo for track in armature.animation_data.nla_tracks):
        raise SurefootError(f"An NLA track of {armature.name} plays solo, which would hide the result. Clear its star.")
    keyed = dict(rig.controls.following + rig.controls.snapped) if rig.controls else {}
    for bone in map(armature.pose.bones.get, keyed):
        for constraint in bone.constraints:
            if constraint.enabled and constraint.is_valid and constraint.influence:
                raise SurefootError(f"The constraint {constraint.name} controls {bone.name}. {BAKE_FIRST}")


def check_samples(rig: Rig, samples: PoseSamples, frames: Sequence[int]) -> Incremental[None]:
    """Checks the object before its bones, and parents before children, so that the error names the fault's origin."""
    _check_transform("The armature object", samples.world, frames, SCALE_TOLERANCE)
    for index, bone in enumerate(rig.bones):
        yield
        # A control rig stretches its body bones by itself.
        _check_transform(
            f"The bone {bone.name}", samples.poses[:, index], frames, np.inf if rig.controls else _MOST_STRETCH
        )
        if np.linalg.det(samples.poses[:, index, :3, :3]).min() < 0:
            raise SurefootError(f"The bone {bone.name} has a negative scale. Clear its scale.")


def _check_transform(what: str, matrices: np.ndarray, frames: Sequence[int], most_stretch: float) -> None:
    broken = np.flatnonzero(~np.isfinite(matrices).all((1, 2)))
    if len(broken):
        raise SurefootError(f"{what} has a NaN or infinite value at frame {frames[broken[0]]}. Mend its keys there.")
    if not np.linalg.det(matrices[:, :3, :3]).all() or measure_stretch(matrices)[1] >= most_stretch:
        raise SurefootError(f"{what} has a scale that is uneven, zero or animated. Give it one scale on all axes.")


def check_not_tweaking(armature: Object) -> None:
    """Blender refuses to change an object's action while one of its NLA strips is being edited."""
    owners = (armature, *list_shape_keys(armature))
    if any(owner.animation_data and owner.animation_data.use_tweak_mode for owner in owners):
        raise SurefootError(f"An NLA strip of {armature.name} is being edited. Press Tab in the NLA editor.")
