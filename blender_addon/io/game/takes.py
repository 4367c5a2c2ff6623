"""Samples every bone of a character, as it plays what is shown or another of its actions."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Action, Object, Scene

from ... import compat
from ...bake.records import RESTORED
from ...bake.results import show_source
from ...core.errors import SurefootError
from ...core.motion.limits import MOST_FRAMES
from ...rig.animation.held_pose import release_pose
from ...rig.animation.playback import find_keyed_frames, list_action_curves, list_playing_strips
from ...rig.constraints import list_cyclic_constraints
from ...rig.rig import Rig, RigBone
from ...rig.sampling import copy_temporarily, isolate_in_scene, sample_poses


@dataclass(frozen=True, eq=False)
class GameTake:
    """`world` (T, 4, 4) is the object's matrix, and `poses` has each bone's (T, 4, 4) in the world, by name."""

    name: str
    frames: range
    is_shown: bool
    world: np.ndarray
    poses: dict[str, np.ndarray]


def list_fitting_actions(armature: Object) -> list[Action]:
    """The file's actions that move any of the armature's bones."""
    actions = (action for action in bpy.data.actions if not action.name.startswith("."))
    return [action for action in actions if _find_slot(armature, action) is not None]


def sample_take(armature: Object, scene: Scene, action: Action | None) -> GameTake:
    """Without an `action`, or with the one that it plays, the take is all that is shown, with the NLA's strips."""
    playing = armature.animation_data and armature.animation_data.action
    is_shown = action in (None, playing)
    with copy_temporarily(armature) as copy:
        release_pose(copy)
        if not is_shown:
            _play_alone(copy, action)
        frames = find_keyed_frames(copy, ("pose.bones", "location", "rotation_", "delta_"))
        strips = [strip.name for strip in list_playing_strips(copy)]
        name = named.name if (named := action or playing) else strips[0] if len(strips) == 1 else armature.name
        if len(frames) < 2:
            raise SurefootError(f"{name} has no animation. Choose an action with keys on at least two frames.")
        if len(frames) > MOST_FRAMES:
            raise SurefootError(f"The keys of {name} span {len(frames)} frames. Cut it to at most {MOST_FRAMES}.")
        index = {bone.name: number for number, bone in enumerate(copy.pose.bones)}
        every_bone = Rig(tuple(RigBone.from_pose_bone(bone, index) for bone in copy.pose.bones), (), (), None, None)
        samples = sample_poses(
            copy, scene, replace(every_bone, lags=bool(list_cyclic_constraints(copy, index))), frames
        )
    poses = samples.world[:, None] @ samples.poses
    if (broken := ~np.isfinite(poses).all((1, 2, 3)) | (np.linalg.det(samples.world) == 0)).any():
        raise SurefootError(f"{name} has a NaN value or no size at frame {frames[broken.argmax()]}. Mend its keys.")
    return GameTake(name, frames, is_shown, samples.world, dict(zip(index, poses.swapaxes(0, 1), strict=True)))


def sample_shape_keys(obj: Object, scene: Scene, frames: range) -> np.ndarray:
    """(T, keys) the values of the mesh's shape keys, whether they are keyed or driven."""
    keys = obj.data.shape_keys
    values, unskinned = (
        np.empty((len(frames), len(keys.key_blocks)), np.float32),
        bpy.data.objects.new("Keys", obj.data),
    )
    try:
        with isolate_in_scene(unskinned, scene) as stage:
            for row, frame in zip(values, frames, strict=True):
                stage.frame_set(frame)
                keys.evaluated_get(stage.view_layers[0].depsgraph).key_blocks.foreach_get("value", row)
    finally:
        bpy.data.objects.remove(unskinned)
    return values


def _find_slot(armature: Object, action: Action) -> str | None:
    """The slot that moves the most of the armature's bones, or None if none moves any."""
    paths = {bone.path_from_id() for bone in armature.pose.bones}

    def count_curves(slot: str) -> int:
        return sum(curve.data_path.rpartition(".")[0] in paths for curve in compat.get_curves(action, slot))

    return max(filter(count_curves, compat.list_slots(action, armature)), key=count_curves, default=None)


def _play_alone(copy: Object, action: Action) -> None:
    if (slot := _find_slot(copy, action)) is None:
        raise SurefootError(f"{action.name} moves none of this character's bones. Leave it out.")
    animation = copy.animation_data or copy.animation_data_create()
    show_source(copy, RESTORED)
    # A bone that only the shown action keys would otherwise keep the current frame's pose.
    keyed = {curve.data_path.rpartition(".")[0] for curve in list_action_curves(copy)}
    for bone in copy.pose.bones:
        if bone.path_from_id() in keyed:
            bone.matrix_basis.identity()
    animation.use_nla = False
    compat.assign(animation, action, slot)
    animation.action_blend_type, animation.action_influence, animation.action_extrapolation = "REPLACE", 1.0, "HOLD"
