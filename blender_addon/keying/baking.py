"""Puts new motions on the armatures that they were read from."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ..blame import blaming
from ..camera import camera_keys
from ..clip import Clip, spot_rows
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.report import Restoration
from ..core.rigs.matrices import rotation_of
from ..rig.checks import BAKE_FIRST, check_keyable
from ..rig.posing import body_poses, pose_keys
from ..steps import Status, Steps
from ..takes.curves import Keys
from ..takes.records import RESTORED, Kind
from ..takes.results import new_result, show_result
from ..takes.take import keep_report, keep_take, new_take_id
from .shaping import Performance, shaped
from .thinning import FLESH

POSITION_TOLERANCE = 0.003
"""Metres, on an average adult, that a joint of the keyed armature may be from where the motion has it."""
ROTATION_TOLERANCE = 0.02
"""Radians."""


def keep_restoration(clip: Clip, result: Action, restoration: Restoration) -> None:
    keep_report(clip.armature, clip.scene, result, clip.setup.frames, restoration.report)
    keep_take(clip.armature, result, clip.setup.frames, restoration.motion)


def proven_results(
    performances: Sequence[Performance], kind: Kind, last_check: Callable[[], None] = lambda: None
) -> Steps[list[Action]]:
    """An action for each, tried on a twin and not yet shown. All are made in the last step, or none is."""
    all_keys = []
    for each in performances:
        keys = dict(zip(each.clip.setup.blended, each.reading.samples.channels.T, strict=True))
        if kind == RESTORED:
            keys |= camera_keys(each.clip.armature, each.motion.footage, each.reading.to_world)
        keys |= yield from pose_keys(each.reading, each.motion)
        all_keys.append((yield from shaped(each, keys)))
    yield Status("Writing keys", 1.0)
    # Edit, sculpt and paint modes have undo steps of their own, which would not take the bake back.
    while bpy.context.mode not in ("OBJECT", "POSE"):
        yield Status("Waiting for Object or Pose Mode", 1.0, waiting=True)

    last_check()
    results = []
    try:
        for performance, keys in zip(performances, all_keys, strict=True):
            with blaming(performance.clip.name, len(performances) > 1):
                results.append(_proven_result(performance, keys, kind))
    except SurefootError:
        bpy.data.batch_remove(results)
        raise
    return results


def _proven_result(performance: Performance, keys: Keys, kind: Kind) -> Action:
    clip, reading, frames = performance.clip, performance.reading, performance.frames
    check_keyable(clip.armature, reading.rig)
    with clip.twin() as twin:
        clip.check_unchanged(twin, frames, reading.samples)
        result = new_result(twin, kind, new_take_id(), frames, keys, performance.repeats)
        show_result(twin, result)
        astray = _first_bone_astray(performance, twin)
    if astray:
        bpy.data.actions.remove(result)
        raise SurefootError(f"A constraint, driver or connected bone keeps {astray} from its keys. {BAKE_FIRST}")
    return result


def _first_bone_astray(performance: Performance, twin: Object) -> str | None:
    reading, motion, exact = performance.reading, performance.motion, performance.exact_rows
    if not exact:
        return None
    rows = exact.start + spot_rows(exact)
    reading = replace(reading, samples=reading.samples[rows])
    spots = Motion(motion.rotations[rows], motion.root[rows], motion.fps, motion.skeleton)
    played = performance.clip.spot_check(twin, performance.frames[exact.start : exact.stop]).poses[
        :, reading.rig.body_bones
    ]
    played, wanted = (reading.to_world[:, None] @ poses for poses in (played, body_poses(reading, spots).poses))
    slack = performance.tolerance or 0.0
    moved = np.linalg.norm((played - wanted)[..., :3, 3], axis=-1) > POSITION_TOLERANCE * motion.skeleton.size + slack
    turned = np.abs(rotation_of(played) - rotation_of(wanted)).max((-1, -2)) > ROTATION_TOLERANCE + slack / FLESH
    astray = (reading.rig.tree.names[bone] for bone in np.flatnonzero((moved | turned).any(0)))
    return next((name for name in astray if name in reading.rig.joint_names), None)
