"""Bakes new motions onto the armatures that they were read from."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.motion.transforms import extract_rotation
from ..error_prefix import prefix_errors
from ..rig.animation.curves import Keys
from ..rig.animation.drafts import DraftBlock, DraftBlocks, run_with_drafts
from ..rig.camera import make_camera_keys
from ..rig.checks import BAKE_FIRST, check_keyable
from ..rig.correctives import list_shape_keys, make_corrective_keys
from ..rig.posing import compute_body_poses, make_pose_keys
from ..steps import Steps, StepStatus
from .clip import pick_spot_rows
from .key_selection import BakeRequest, select_keys
from .records import RESTORED, ResultKind
from .results import WRITING, draft_result, draft_to_result, fill_draft, fingerprint_draft, show_result
from .retiming import retime_attached_keys
from .takes import BakedTake, make_take_id
from .thinning import BONE_RADIUS

T = TypeVar("T")

POSITION_TOLERANCE = 0.003
"""Metres, on an average adult, that a joint of the keyed armature may be from where the motion has it."""
ROTATION_TOLERANCE = 0.02
"""Radians."""


def bake(
    requests: Sequence[BakeRequest],
    kind: ResultKind,
    keep: Callable[[list[BakedTake]], T],
    last_check: Callable[[], None] = lambda: None,
) -> Steps[T]:
    """Keys each request, and verifies the keys on a temporary copy of its armature.

    The last step calls `last_check`, and then passes all the takes to `keep`. If anything fails, no take is left
    behind.
    """
    all_keys = []
    for each in requests:
        keys = dict(zip(each.clip.setup.blended, each.reading.samples.channels.T, strict=True))
        if kind == RESTORED:
            keys |= make_camera_keys(each.clip.armature, each.motion.footage, each.reading.to_world)
        keys |= yield from make_pose_keys(each.reading, each.motion)
        all_keys.append(
            retime_attached_keys(each.clip, each.key_rows or each.attached_rows) | (yield from select_keys(each, keys))
        )

    def write(drafts: DraftBlocks) -> Steps[T]:
        yield from _wait_for_undoable_mode()
        made = []
        for each, keys in zip(requests, all_keys, strict=True):
            with prefix_errors(each.clip.name, len(requests) > 1):
                body = yield from _draft_and_verify(each, keys, kind, drafts)
                made.append((body, (yield from _draft_correctives(each, kind, drafts))))
        yield from _wait_for_undoable_mode()
        last_check()
        for draft in drafts:
            draft.get()
        with ExitStack() as stack:
            copies = []
            for each in requests:
                with prefix_errors(each.clip.name, len(requests) > 1):
                    copies.append(stack.enter_context(each.clip.make_copy()))
                    _check_unchanged(each, copies[-1])
            takes = [
                BakedTake(draft_to_result(copy, kind, make_take_id(), body, keys), correctives)
                for copy, keys, (body, correctives) in zip(copies, all_keys, made, strict=True)
            ]
        return keep(takes)

    return (yield from run_with_drafts(write))


def _wait_for_undoable_mode() -> Steps[None]:
    """Edit, sculpt and paint modes have undo steps of their own, which would not take the bake back."""
    yield WRITING._replace(long=True)
    while bpy.context.mode not in ("OBJECT", "POSE"):
        yield StepStatus("Waiting for Object or Pose Mode", 1.0, waiting=True)


def _check_unchanged(request: BakeRequest, copy: Object) -> None:
    check_keyable(request.clip.armature, request.reading.rig)
    request.clip.check_unchanged(copy, request.frames, request.reading.samples)


def _draft_and_verify(request: BakeRequest, keys: Keys, kind: ResultKind, drafts: DraftBlocks) -> Steps[DraftBlock]:
    clip = request.clip
    with clip.make_copy() as copy:
        clip.check_rig_unchanged(copy)
        draft = draft_result(copy, kind, keys, drafts)
    yield from fill_draft(draft, request.frames, keys, request.repeats)
    yield from fingerprint_draft(draft)
    yield WRITING._replace(long=True)
    with clip.make_copy() as copy:
        clip.check_rig_unchanged(copy)
        show_result(copy, draft.get())
        misplaced = _find_misplaced_bone(request, copy)
    if misplaced:
        with clip.make_copy() as copy:
            _check_unchanged(request, copy)  # an edit is the likelier cause
        raise SurefootError(f"A constraint, driver or connected bone keeps {misplaced} from its keys. {BAKE_FIRST}")
    return draft


def _draft_correctives(
    request: BakeRequest, kind: ResultKind, drafts: DraftBlocks
) -> Steps[dict[int, tuple[DraftBlock, Keys]]]:
    yield WRITING._replace(long=True)
    drafted = {
        shape_keys.as_pointer(): (draft_result(shape_keys, kind, keys, drafts), keys)
        for shape_keys in list_shape_keys(request.clip.armature)
        if (keys := make_corrective_keys(shape_keys, request.motion))
    }
    for draft, keys in drafted.values():
        yield from fill_draft(draft, request.frames, keys)
        yield from fingerprint_draft(draft)
    return drafted


def _find_misplaced_bone(request: BakeRequest, copy: Object) -> str | None:
    """The first joint's bone that Blender does not play where the motion has it, on a few frames."""
    reading, motion, exact = request.reading, request.motion, request.exact_rows
    if not exact:
        return None
    rows = exact.start + pick_spot_rows(exact)
    reading = replace(reading, samples=reading.samples[rows])
    spots = Motion(motion.rotations[rows], motion.root[rows], motion.fps, motion.skeleton)
    played = request.clip.spot_check(copy, request.frames[exact.start : exact.stop]).poses[:, reading.rig.body_bones]
    played, wanted = (reading.to_world[:, None] @ poses for poses in (played, compute_body_poses(reading, spots).poses))
    slack = request.tolerance or 0.0
    moved = np.linalg.norm((played - wanted)[..., :3, 3], axis=-1) > POSITION_TOLERANCE * motion.skeleton.size + slack
    turned = (
        np.abs(extract_rotation(played) - extract_rotation(wanted)).max((-1, -2))
        > ROTATION_TOLERANCE + slack / BONE_RADIUS
    )
    misplaced = (reading.rig.tree.names[bone] for bone in np.flatnonzero((moved | turned).any(0)))
    return next((name for name in misplaced if name in reading.rig.joint_names), None)
