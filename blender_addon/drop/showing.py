"""Puts one simulated frame on the characters and balls, without a key."""

from bpy.types import Scene

from ..core.motion.skeleton import JOINT
from ..takes.curves import Channel
from ..takes.held_pose import hold_pose
from .cast import hit_by_id, is_in
from .rehearsal import Staged

_SAME_PLACE = 1e-4
"""Metres."""


def shown_row(staged: Staged, scene: Scene) -> int | None:
    """The current frame's, or the latest that has been simulated. None before the clips begin."""
    row = min(staged.world.row(scene.frame_current), staged.reactor.frames_done - 1)
    return row if row >= 0 else None


def show_row(staged: Staged, scene: Scene, row: int) -> None:
    for index, actor in enumerate(staged.actors):
        hold_pose(actor.clip.armature, actor.channels_for(staged.reactor.motion(index, row, row + 1), row))
    for hit_id in staged.projectile_ids:
        hit = hit_by_id(scene, hit_id)
        if hit and is_in(scene, hit.ball):
            place = staged.ball_path(hit_id, row, row + 1)[0]
            location = {Channel("location", axis): value for axis, value in enumerate(place)}
            hold_pose(hit.ball, location | {Channel("scale", axis): hit.radius for axis in range(3)})


def anchor_pushes(staged: Staged, scene: Scene) -> None:
    """Moves each arrow to where its joint is when it begins, once that frame is simulated."""
    for hit in (hit for hit in scene.surefoot.hits if hit.id in staged.push_ids):
        row = staged.world.row(hit.frame)
        if 0 <= row < staged.reactor.frames_done:
            joint = staged.joints(staged.index_of(hit.character), row)[JOINT[hit.joint]]
            if abs(joint - hit.anchor).max() * staged.world.metres_per_unit > _SAME_PLACE:
                hit.anchor = joint
