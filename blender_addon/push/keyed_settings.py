"""The keys on a character's strength and stiffness. They are in the action that it shows, beside its motion."""

import numpy as np
from bpy.types import FCurve, Object

from .. import compat
from ..core.motion.skeleton import JOINT_NAMES
from ..core.scene import keys as scene_keys
from ..rig.animation.curves import CurveChannel, Keys, remove_curves, write_keys
from ..rig.animation.keyframes import copy_keyframes
from ..rig.animation.playback import list_action_curves

_NAMES = {"surefoot.strength": scene_keys.STRENGTH} | {f"surefoot.stiffness.{name}": name for name in JOINT_NAMES[1:]}


def read_setting_keys(armature: Object, frames: range) -> dict[str, scene_keys.Keys]:
    """As `Character.keys`, with a key on each of `frames` at which a curve bends."""
    keyed: dict[str, scene_keys.Keys] = {}
    for curve in _list_curves(armature):
        if not curve.mute and len(curve.keyframe_points):
            name, span = _NAMES[curve.data_path], frames if curve.modifiers else np.round(curve.range()).astype(int)
            first, last = np.clip([span[0], span[-1]], frames[0], frames[-1])
            rows = np.arange(first, last + 1) - frames.start
            values = np.clip([curve.evaluate(frames[row]) for row in rows], -(name != scene_keys.STRENGTH), 1)
            bends = np.flatnonzero(abs(np.diff(values, 2, prepend=np.inf, append=np.inf)) > 1e-4)
            keyed[name] = tuple(zip(rows[bends].tolist(), values[bends].tolist(), strict=True))
    return keyed


def copy_setting_curves(armature: Object) -> Keys:
    curves = (curve for curve in _list_curves(armature) if not curve.mute)
    return {CurveChannel.from_curve(curve): copy_keyframes(curve) for curve in curves}


def restore_setting_curves(armature: Object, keys: Keys) -> None:
    """Gives a new bake the keys that it was made with. They may have been set on the bake before it."""
    present = copy_setting_curves(armature)
    if present.keys() != keys.keys() or any(
        (present[each]["co"].tolist() != keys[each]["co"].tolist()) for each in keys
    ):
        action, slot = armature.animation_data.action, compat.get_slot(armature.animation_data)
        remove_curves(action, slot, lambda curve: curve.data_path in _NAMES)
        write_keys(action, slot, range(0), keys)


def _list_curves(armature: Object) -> list[FCurve]:
    return [curve for curve in list_action_curves(armature) if curve.data_path in _NAMES]
