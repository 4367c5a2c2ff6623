"""Puts a restored motion on the armature that it was read from."""

import bpy
import numpy as np
from bpy.types import Object

from .clip import Clip
from .core.errors import SurefootError
from .core.motion.motion import Motion
from .core.report import Restoration
from .rig.checks import BAKE_FIRST, check_keyable
from .rig.posing import pose_keys
from .rig.reading import Reading, played_joints
from .steps import Status, Steps
from .takes.results import new_result, show_result
from .takes.take import keep_take, new_take_id

POSITION_TOLERANCE = 0.003
"""Metres, on an average adult, that a joint of the keyed armature may be from where the engine put it."""
ROTATION_TOLERANCE = 0.02
"""Radians."""


def bake(clip: Clip, reading: Reading, restoration: Restoration) -> Steps[None]:
    """The scene changes in the last step alone, and only after the keys have been tried on a twin."""
    keys = dict(zip(clip.setup.blended, reading.samples.channels.T, strict=True))
    keys |= yield from pose_keys(reading, restoration.motion)
    yield Status("Writing keys", 1.0)
    # Edit, sculpt and paint modes have undo steps of their own, which would not take the bake back.
    while bpy.context.mode not in ("OBJECT", "POSE"):
        yield Status("Waiting for Object or Pose Mode", 1.0, waiting=True)

    check_keyable(clip.armature, reading.rig)
    with clip.twin() as twin:
        clip.check_unchanged(twin, reading)
        result = new_result(twin, new_take_id(), clip.setup.frames, keys)
        show_result(twin, result)
        astray = _first_bone_astray(clip, twin, reading, restoration.motion)
    if astray:
        bpy.data.actions.remove(result)
        raise SurefootError(f"A constraint, driver or connected bone keeps {astray} from its keys. {BAKE_FIRST}")
    keep_take(clip.armature, clip.scene, result, clip.setup.frames, restoration)


def _first_bone_astray(clip: Clip, twin: Object, reading: Reading, motion: Motion) -> str | None:
    positions, rotations = played_joints(reading, clip.spot_check(twin), clip.spot_rows)
    wanted_positions, wanted_rotations = (part[clip.spot_rows] for part in motion.in_world())
    moved = np.linalg.norm(positions - wanted_positions, axis=-1) > POSITION_TOLERANCE * motion.skeleton.size
    turned = np.abs(rotations - wanted_rotations).max((-1, -2)) > ROTATION_TOLERANCE
    astray = np.flatnonzero((moved | turned).any(0))
    return reading.rig.bones[reading.rig.joints[astray[0]]].name if len(astray) else None
