"""Reads one armature's fingers, and keys another's to match."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..bake.clip import ArmatureClip
from ..core.motion.rotations import transpose
from ..core.motion.skeleton import JOINT
from ..core.motion.transforms import extract_rotation
from ..core.rigs.incremental import Incremental
from ..core.rigs.transfer.fingers import MIRROR, Finger, FingerPose, find_fingers, pose_fingers
from ..core.scene.body import SIDES
from ..rig import rigify
from ..rig.animation.curves import CurveChannel, Keys, make_keys
from ..rig.constraints import list_release_switches
from ..rig.reading import READING, RigReading
from ..rig.rig import RigBone, read_bone_tree
from ..rig.rotation_modes import to_rotation_mode
from ..steps import Steps

HandPoses = list[dict[str, FingerPose]]
"""The left hand's fingers and the right's, by name."""


class _Hand(NamedTuple):
    """`fingers` index the armature's bone `names`. `axes` (3, 3) take armature space to a left hand's in the T-pose."""

    wrist: str
    axes: np.ndarray
    fingers: dict[str, Finger]
    names: tuple[str, ...]


def _find_hands(armature: Object, reading: RigReading) -> list[_Hand]:
    tree, rig, hands = read_bone_tree(armature), reading.rig, []
    deforms = np.array([bool(rig.controls) or armature.data.bones[name].use_deform for name in tree.names])
    for side, mirror in zip(SIDES, (np.eye(3), MIRROR), strict=True):
        joint = JOINT[f"{side}_wrist"]
        wrist, axes = rig.joint_names[joint] or "", mirror @ reading.binding.to_t_pose[joint]
        palms = [
            tree.names.index(name) for name in (wrist, *(name for name, parent in rig.body if parent == wrist)) if name
        ]
        hands.append(_Hand(wrist, axes, find_fingers(tree, palms, deforms, axes) if palms else {}, tree.names))
    return hands


def read_fingers(clip: ArmatureClip, reading: RigReading) -> Steps[HandPoses]:
    """The fingers as `clip` plays them."""
    armature, rig = clip.armature, reading.rig
    hands, bones, index = _find_hands(armature, reading), list(rig.bones), dict(rig.index)
    for name in (hand.names[bone] for hand in hands for finger in hand.fingers.values() for bone in finger.bones):
        for link in (*reversed(armature.pose.bones[name].parent_recursive), armature.pose.bones[name]):
            if index.setdefault(link.name, len(bones)) == len(bones):
                bones.append(RigBone.from_pose_bone(link, index))
    if len(bones) == len(rig.bones):
        return [{}, {}]
    poses = (yield from clip.sample(clip.setup.frames, rig=replace(rig, bones=tuple(bones)))).poses

    def measure_turn(name: str) -> np.ndarray:
        return np.asarray(extract_rotation(poses[:, index[name]]) @ extract_rotation(bones[index[name]].rest).T)

    found: HandPoses = [{}, {}]
    for hand, own in zip(hands, found, strict=True):
        wrist = transpose(measure_turn(hand.wrist)) if hand.fingers else np.eye(3)
        for name, finger in hand.fingers.items():
            yield READING
            names = [hand.names[bone] for bone in finger.bones]
            # A finger may be hidden by a scale of zero.
            if all(np.linalg.det(poses[:, index[each], :3, :3]).min() > 0 for each in names):
                turns = np.stack([wrist @ measure_turn(each) for each in names], 1)
                own[name] = FingerPose(hand.axes @ turns @ hand.axes.T, finger.directions)
    return found


def make_finger_keys(find_armature: Callable[[], Object], reading: RigReading, poses: HandPoses) -> Incremental[Keys]:
    keys: Keys = {}
    if not any(poses):
        return keys
    for hand, own in zip(_find_hands(find_armature(), reading), poses, strict=True):
        for finger in hand.fingers.items():
            yield
            for bone, turn in pose_fingers(own, dict([finger])).items():
                keys |= _key_finger_bone(find_armature(), reading, hand, bone, turn)
    return keys


def _key_finger_bone(armature: Object, reading: RigReading, hand: _Hand, bone: int, turn: np.ndarray) -> Keys:
    name = rigify.name_control(hand.names[bone]) if reading.rig.controls else hand.names[bone]
    if (keyed := armature.pose.bones.get(name)) is None:
        return {}
    axes = hand.axes @ extract_rotation(np.array(keyed.bone.matrix_local))
    path, values = to_rotation_mode(axes.T @ turn @ axes, keyed.rotation_mode)
    switches = list_release_switches(armature, [name])
    released = {CurveChannel(switch, 0): np.full(len(turn), value) for switch, value in switches}
    return make_keys(keyed.path_from_id(path), values) | released
