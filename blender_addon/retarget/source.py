"""Reads what a retarget takes from its source: the motion as it plays now, its fingers and its contacts."""

from dataclasses import dataclass, replace

import numpy as np

from ..bake.clip import ArmatureClip
from ..bake.records import RESTORED
from ..bake.results import get_original, get_shown_result
from ..bake.takes import load_report
from ..core.motion.limits import check_limits
from ..core.motion.mirror import mirror_motion, swap_sides
from ..core.motion.motion import Motion
from ..core.review import Override
from ..core.rigs.transfer.fingers import read_smpl_fingers
from ..io.extra_poses import load_extra_poses
from ..restore.contacts.edits import ContactEdits, read_contact_edits
from ..restore.physics import get_shown_physics
from ..restore.review.overrides import read_overrides
from ..steps import Steps
from .fingers import HandPoses, read_fingers


@dataclass(frozen=True, eq=False)
class Performance:
    """A clip on the scene's `frames`, with its floor at z = 0.

    name: of the user's own action.
    space: (3,) from Blender's axes to the motion's, as in `RigReading`.
    origin: (3,) where the armature object stands in Blender's world.
    contacts: those of its restored result, if it plays one. `is_edited` if they are the animator's.
    is_restored: it plays a result, so it needs no repair.
    """

    name: str
    frames: range
    motion: Motion
    space: np.ndarray
    origin: np.ndarray
    fingers: HandPoses
    contacts: ContactEdits | None
    is_edited: bool
    is_restored: bool
    overrides: tuple[Override, ...]

    def mirrored(self) -> "Performance":
        """The same, as a mirrored armature has to perform it to look alike."""
        contacts = self.contacts and replace(
            self.contacts, contacts=tuple(replace(each, part=swap_sides(each.part)) for each in self.contacts.contacts)
        )
        space = self.space * [-1, 1, 1]
        return replace(
            self, motion=mirror_motion(self.motion), space=space, fingers=self.fingers[::-1], contacts=contacts
        )


def read_performance(clip: ArmatureClip) -> Steps[Performance]:
    reading, frames = (yield from clip.read()), clip.setup.frames
    check_limits(reading.motion)
    fingers = yield from read_fingers(clip, reading)
    armature, space = clip.armature, reading.space.diagonal()[:3]
    extra_poses = load_extra_poses(armature.animation_data.action, frames)
    floor, contacts, edits = clip.scene.surefoot.floor_height, None, None
    result = get_shown_result(armature)
    if result and result.surefoot.kind == RESTORED:
        edits = read_contact_edits(armature)
        if physics := get_shown_physics(armature):  # its floor went with it, if it has been moved since
            floor = (reading.samples.world[0] @ np.linalg.inv(physics.to_world[0]) @ [0, 0, physics.floor_height, 1])[2]
            contacts = ContactEdits(
                tuple(load_report(result).contact_spans), physics.frames, range(*result.surefoot.contact_rows)
            )
    contacts = edits or contacts
    return Performance(
        name=(get_original(armature) or armature).name,
        frames=frames,
        motion=replace(reading.motion.shifted(np.array([0, 0, -floor * space[2]])), extra_poses=extra_poses),
        space=space,
        origin=reading.samples.world[0, :3, 3],
        fingers=fingers if any(fingers) else read_smpl_fingers(extra_poses),
        contacts=contacts and contacts.move_to_clip(frames),
        is_edited=edits is not None,
        is_restored=result is not None,
        overrides=read_overrides(armature, frames),
    )
