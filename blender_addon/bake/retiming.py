"""When a jump is retimed or a clip waits, the keys of fingers and face go with the body's."""

from collections.abc import Mapping

import numpy as np

from ..core.motion.skeleton import JOINT
from ..rig.animation.curves import Keys
from ..rig.animation.keyframes import copy_keyframes
from .clip import ArmatureClip
from .splicing import list_plain_curves

_ENDS = [JOINT[name] for name in ("head", "left_wrist", "right_wrist")]


def retime_attached_keys(clip: ArmatureClip, moves: Mapping[int, int]) -> Keys:
    """The keyframes of the bones beyond the head and the wrists. `moves` has the new row of each keyed row."""
    if all(old == new for old, new in moves.items()):
        return {}
    old, shifts = clip.setup.frames.start + np.array(list(moves)), np.subtract(list(moves.values()), list(moves))
    with clip.make_copy() as copy:
        ends = (copy.pose.bones[name] for joint in _ENDS if (name := clip.setup.rig.joint_names[joint]))
        paths = tuple(bone.path_from_id() for end in ends for bone in end.children_recursive)
        curves = list_plain_curves(copy).items()
        keys = {channel: copy_keyframes(curve) for channel, curve in curves if channel.path.startswith(paths)}
    for keyframes in keys.values():
        for name in ("co", "handle_left", "handle_right"):
            keyframes[name][:, 0] += np.interp(keyframes[name][:, 0], old, shifts)
    return keys
