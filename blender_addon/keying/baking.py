"""Puts new motions on the armatures that they were read from."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Object

from ..blame import blaming
from ..camera import camera_keys
from ..clip import spot_rows
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.rigs.matrices import rotation_of
from ..rig.checks import BAKE_FIRST, check_keyable
from ..rig.posing import body_poses, pose_keys
from ..steps import Status, Steps
from ..takes.correctives import corrective_keys, shape_keys_of
from ..takes.curves import Keys
from ..takes.drafts import Draft, Drafts, drafting
from ..takes.records import RESTORED, Kind
from ..takes.results import WRITING, draft_result, fill, new_result, seal, show_result
from ..takes.take import Take, new_take_id
from .shaping import Performance, shaped
from .thinning import FLESH

T = TypeVar("T")

POSITION_TOLERANCE = 0.003
"""Metres, on an average adult, that a joint of the keyed armature may be from where the motion has it."""
ROTATION_TOLERANCE = 0.02
"""Radians."""


def bake(
    performances: Sequence[Performance],
    kind: Kind,
    keep: Callable[[list[Take]], T],
    last_check: Callable[[], None] = lambda: None,
) -> Steps[T]:
    """Makes a take for each and tries it on a twin. The last step hands all of them to `keep`, or none is left."""
    all_keys = []
    for each in performances:
        keys = dict(zip(each.clip.setup.blended, each.reading.samples.channels.T, strict=True))
        if kind == RESTORED:
            keys |= camera_keys(each.clip.armature, each.motion.footage, each.reading.to_world)
        keys |= yield from pose_keys(each.reading, each.motion)
        all_keys.append((yield from shaped(each, keys)))

    def write(drafts: Drafts) -> Steps[T]:
        yield from _wait_for_a_mode_with_undo()
        made = []
        for each, keys in zip(performances, all_keys, strict=True):
            with blaming(each.clip.name, len(performances) > 1):
                body = yield from _proven_draft(each, keys, kind, drafts)
                made.append((body, (yield from _corrective_drafts(each, kind, drafts))))
        yield from _wait_for_a_mode_with_undo()
        last_check()
        for draft in drafts:
            draft.get()
        with ExitStack() as stack:
            twins = []
            for each in performances:
                with blaming(each.clip.name, len(performances) > 1):
                    twins.append(stack.enter_context(each.clip.twin()))
                    _check_unchanged(each, twins[-1])
            takes = [
                Take(new_result(twin, kind, new_take_id(), body, keys), correctives)
                for twin, keys, (body, correctives) in zip(twins, all_keys, made, strict=True)
            ]
        return keep(takes)

    return (yield from drafting(write))


def _wait_for_a_mode_with_undo() -> Steps[None]:
    """Edit, sculpt and paint modes have undo steps of their own, which would not take the bake back."""
    yield WRITING._replace(long=True)
    while bpy.context.mode not in ("OBJECT", "POSE"):
        yield Status("Waiting for Object or Pose Mode", 1.0, waiting=True)


def _check_unchanged(performance: Performance, twin: Object) -> None:
    check_keyable(performance.clip.armature, performance.reading.rig)
    performance.clip.check_unchanged(twin, performance.frames, performance.reading.samples)


def _proven_draft(performance: Performance, keys: Keys, kind: Kind, drafts: Drafts) -> Steps[Draft]:
    clip = performance.clip
    with clip.twin() as twin:
        clip.check_rig_unchanged(twin)
        draft = draft_result(twin, kind, keys, drafts)
    yield from fill(draft, performance.frames, keys, performance.repeats)
    yield from seal(draft)
    yield WRITING._replace(long=True)
    with clip.twin() as twin:
        clip.check_rig_unchanged(twin)
        show_result(twin, draft.get())
        astray = _first_bone_astray(performance, twin)
    if astray:
        with clip.twin() as twin:
            _check_unchanged(performance, twin)  # which would be the likelier cause
        raise SurefootError(f"A constraint, driver or connected bone keeps {astray} from its keys. {BAKE_FIRST}")
    return draft


def _corrective_drafts(performance: Performance, kind: Kind, drafts: Drafts) -> Steps[dict[int, tuple[Draft, Keys]]]:
    yield WRITING._replace(long=True)
    drafted = {
        shape_keys.as_pointer(): (draft_result(shape_keys, kind, keys, drafts), keys)
        for shape_keys in shape_keys_of(performance.clip.armature)
        if (keys := corrective_keys(shape_keys, performance.motion))
    }
    for draft, keys in drafted.values():
        yield from fill(draft, performance.frames, keys)
        yield from seal(draft)
    return drafted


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
