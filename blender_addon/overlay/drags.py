"""What moving the pointer does to the hit that it holds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object, PropertyGroup

from ..core.drop.scene import GREATEST_FORCE, GREATEST_SPEED
from ..core.motion.body import Body
from ..core.motion.skeleton import JOINT_NAMES
from ..drop.cast import PUSH
from ..drop.rehearsal import Staged
from ..drop.showing import shown_row
from ..rig.reading import frame_rate
from .arrows import Handle, ends_of, vector_of
from .bars import frame_under
from .view import beside, distances

Pixel = Sequence[float]
Drag = Callable[[Context, PropertyGroup, Pixel, bool], None]
"""Changes the hit for the pointer's new place. The flag asks to keep the arrow level."""

_GRAB_SLACK = 0.08
"""Metres beside an adult's skin that still count as on it: the body moves while the animator aims."""
_ALONG_CAPSULE = np.linspace(0, 1, 5)[:, None, None]


class Spot(NamedTuple):
    armature: Object
    joint: str


def arrow_drag(context: Context, handle: Handle, grabbed: Pixel) -> Drag:
    """For a tip, or a projectile's tail. It moves across the view, by as much as the pointer does."""
    tail, tip = ends_of(handle.hit)
    end, held = handle.end, tip if handle.end == "tip" else tail
    start = beside(context, held, grabbed)

    def drag(context: Context, hit: PropertyGroup, pixel: Pixel, level: bool) -> None:
        moved = held + beside(context, held, pixel) - start
        if level:
            moved[2] = tail[2]
        if end == "tail":
            hit.position = moved
        elif hit.kind == PUSH:
            hit.force = _at_most(vector_of(hit, moved - tail), GREATEST_FORCE)
        else:
            hit.velocity = _at_most(vector_of(hit, moved - tail), GREATEST_SPEED / hit.metres_per_unit)

    return drag


def move_to_joint(context: Context, hit: PropertyGroup, pixel: Pixel, staged: Staged | None) -> None:
    """For a push's tail. It snaps to the joints as they are when the push begins."""
    if not staged or hit.id not in staged.push_ids or not 0 <= staged.world.row(hit.frame) < staged.reactor.frames_done:
        return
    joints = staged.joints(staged.index_of(hit.character), staged.world.row(hit.frame))
    nearest = JOINT_NAMES[distances(context, joints, pixel).argmin()]
    if nearest != hit.joint:
        hit.joint = nearest


def bar_drag(context: Context, handle: Handle, grabbed: Pixel) -> Drag:
    end, frame, seconds = handle.end, handle.hit.frame, handle.hit.seconds
    start, fps = frame_under(context, grabbed[0]), frame_rate(context.scene)

    def drag(context: Context, hit: PropertyGroup, pixel: Pixel, level: bool) -> None:
        frames = round(frame_under(context, pixel[0]) - start)
        if end == "tip":
            hit.seconds = max(seconds + frames / fps, 1 / fps)
        else:
            hit.frame = frame + frames

    return drag


def spot_under(context: Context, pixel: Pixel, staged: Staged) -> Spot | None:
    """The joint nearest to the pointer, if that is over a character as it is shown now."""
    row = shown_row(staged, context.scene)
    if row is None:
        return None
    gaps = []
    for index in range(len(staged.actors)):
        pose = staged.reactor.motion(index, row, row + 1)
        body = Body(pose.skeleton)
        points = staged.world.to_blender(body.points(pose)[0])
        axes = (points[::2] + _ALONG_CAPSULE * (points[1::2] - points[::2])).reshape(-1, 3)
        nearest = distances(context, axes, pixel).argmin()
        metres = np.linalg.norm(staged.world.from_blender(beside(context, axes[nearest], pixel) - axes[nearest]))
        gaps.append((metres - body.capsules[nearest % len(body.capsules)].radius) / pose.skeleton.size)
    index = int(np.argmin(gaps))
    if not gaps[index] <= _GRAB_SLACK:
        return None
    joint = distances(context, staged.joints(index, row), pixel).argmin()
    return Spot(staged.actors[index].clip.armature, JOINT_NAMES[joint])


def _at_most(vector: np.ndarray, length: float) -> np.ndarray:
    return vector * length / max(float(np.linalg.norm(vector)), length)
