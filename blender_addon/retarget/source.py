"""Reads what a retarget takes from its source: the motion as it plays now, its fingers and its contacts."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ..bake.clip import ArmatureClip
from ..bake.records import RESTORED
from ..bake.results import get_original, get_shown_result
from ..bake.takes import load_report
from ..core.motion.limits import check_limits
from ..core.motion.mirror import mirror_motion, swap_sides
from ..core.motion.motion import Motion
from ..core.review import Override
from ..core.rigs.transfer.fingers import read_smpl_fingers
from ..core.rigs.transfer.interpretation import Interpretation
from ..io.extra_poses import load_extra_poses
from ..restore.contacts.edits import ContactEdits, read_contact_edits
from ..restore.physics import get_shown_physics
from ..restore.review.overrides import read_overrides
from ..restore.run import RestoreRun
from ..steps import Steps
from .fingers import HandPoses, read_fingers


@dataclass(frozen=True, eq=False)
class Performance:
    """A clip on the scene's `frames`, with its floor at z = 0.

    name: of the user's own action.
    space: (3,) from Blender's axes to the motion's, as in `RigReading`.
    origin: (3,) where the armature object stands in Blender's world.
    """

    name: str
    frames: range
    motion: Motion
    space: np.ndarray
    origin: np.ndarray
    fingers: HandPoses
    interpretation: Interpretation
    overrides: tuple[Override, ...]

    def mirrored(self) -> "Performance":
        """The same, as a mirrored armature has to perform it to look alike."""
        found = self.interpretation
        contacts = found.contacts and tuple(replace(each, part=swap_sides(each.part)) for each in found.contacts)
        return replace(
            self,
            motion=mirror_motion(self.motion),
            space=self.space * [-1, 1, 1],
            fingers=self.fingers[::-1],
            interpretation=replace(found, contacts=contacts),
        )


def read_performance(clip: ArmatureClip) -> Steps[Performance]:
    """A result is taken as it plays. Any other clip is repaired and grounded first, on its own body."""
    frames, floor = clip.setup.frames, clip.scene.surefoot.floor_height
    if get_shown_result(clip.armature):
        reading = yield from clip.read()
        check_limits(motion := reading.motion)
        interpretation = _recall_interpretation(clip.armature, frames)
        if physics := get_shown_physics(clip.armature):  # its floor went with it, if it has been moved since
            floor = (reading.samples.world[0] @ np.linalg.inv(physics.to_world[0]) @ [0, 0, physics.floor_height, 1])[2]
    else:
        reading, motion, interpretation = yield from RestoreRun(bpy.context, [clip.armature]).interpret()
    fingers = yield from read_fingers(clip, reading)
    armature, space = clip.armature, reading.space.diagonal()[:3]
    extra_poses = load_extra_poses(armature.animation_data.action, frames)
    return Performance(
        name=(get_original(armature) or armature).name,
        frames=frames,
        motion=replace(motion.shifted(np.array([0, 0, -floor * space[2]])), extra_poses=extra_poses, footage=None),
        space=space,
        origin=reading.samples.world[0, :3, 3],
        fingers=fingers if any(fingers) else read_smpl_fingers(extra_poses),
        interpretation=interpretation,
        overrides=read_overrides(armature, frames),
    )


def _recall_interpretation(armature: Object, frames: range) -> Interpretation:
    """That of the restored result that `armature` plays, with the animator's contacts if they were edited."""
    result, physics = get_shown_result(armature), get_shown_physics(armature)
    if not (result and physics and result.surefoot.kind == RESTORED):
        return Interpretation()
    report = load_report(result)
    baked = ContactEdits(tuple(report.contact_spans), physics.frames, range(*result.surefoot.contact_rows))
    contacts = (read_contact_edits(armature) or baked).move_to_clip(frames)
    if len(contacts.covered) < len(frames):
        return Interpretation()
    # Contacts that have not been restored yet may need more than a sound clip would allow.
    is_pending = set(contacts.contacts) != set(baked.contacts)
    return Interpretation(contacts.contacts, 0.0 if is_pending else None, bool(report.supports))
