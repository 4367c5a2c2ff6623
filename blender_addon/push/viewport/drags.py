"""How moving the pointer changes the hit that is being dragged."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object, PropertyGroup

from ...core.motion.skeleton import JOINT_NAMES
from ...core.scene.body import Body
from ...core.scene.description import GREATEST_FORCE, GREATEST_SPEED
from ...rig.reading import get_frame_rate
from ...ui.projection import measure_pixel_distances, pixel_to_world
from ..hits import PUSH
from ..preview.posing import get_shown_row
from ..simulation import SceneSimulation
from .arrows import HitHandle, arrow_to_vector, get_arrow_ends
from .bars import pixel_to_frame

Pixel = Sequence[float]
Drag = Callable[[Context, PropertyGroup, Pixel, bool], None]
"""Changes the hit for the pointer's new place. The flag asks to keep the arrow level."""

_GRAB_SLACK = 0.08
"""A click this many metres beside an adult's skin still counts as on it, because the body moves while the user aims.
"""
_ALONG_CAPSULE = np.linspace(0, 1, 5)[:, None, None]


class PickedJoint(NamedTuple):
    armature: Object
    joint: str


def make_arrow_drag(context: Context, handle: HitHandle, grabbed: Pixel) -> Drag:
    """Drags an arrow's tip, or a projectile's tail, parallel to the view and by as much as the pointer moves."""
    tail, tip = get_arrow_ends(handle.hit)
    end, held = handle.end, tip if handle.end == "tip" else tail
    start = pixel_to_world(context, held, grabbed)

    def drag(context: Context, hit: PropertyGroup, pixel: Pixel, level: bool) -> None:
        moved = held + pixel_to_world(context, held, pixel) - start
        if level:
            moved[2] = tail[2]
        if end == "tail":
            hit.position = moved
        elif hit.kind == PUSH:
            hit.force = _clamp_length(arrow_to_vector(hit, moved - tail), GREATEST_FORCE)
        else:
            hit.velocity = _clamp_length(arrow_to_vector(hit, moved - tail), GREATEST_SPEED / hit.metres_per_unit)

    return drag


def move_to_joint(context: Context, hit: PropertyGroup, pixel: Pixel, scene_sim: SceneSimulation | None) -> None:
    """Drags a push's tail. It snaps to the joints as they are when the push begins."""
    if (
        not scene_sim
        or hit.id not in scene_sim.push_ids
        or not 0 <= scene_sim.world.frame_to_row(hit.frame) < scene_sim.simulation.frames_done
    ):
        return
    joints = scene_sim.get_joints(scene_sim.find_index(hit.character), scene_sim.world.frame_to_row(hit.frame))
    nearest = JOINT_NAMES[measure_pixel_distances(context, joints, pixel).argmin()]
    if nearest != hit.joint:
        hit.joint = nearest


def make_bar_drag(context: Context, handle: HitHandle, grabbed: Pixel) -> Drag:
    end, frame, seconds = handle.end, handle.hit.frame, handle.hit.seconds
    start, fps = pixel_to_frame(context, grabbed[0]), get_frame_rate(context.scene)

    def drag(context: Context, hit: PropertyGroup, pixel: Pixel, level: bool) -> None:
        frames = round(pixel_to_frame(context, pixel[0]) - start)
        if end == "tip":
            hit.seconds = max(seconds + frames / fps, 1 / fps)
        else:
            hit.frame = frame + frames

    return drag


def pick_joint(context: Context, pixel: Pixel, scene_sim: SceneSimulation) -> PickedJoint | None:
    """The joint nearest to the pointer, if that is over a character as it is shown now."""
    row = get_shown_row(scene_sim, context.scene)
    if row is None:
        return None
    gaps = []
    for index in range(len(scene_sim.sources)):
        pose = scene_sim.get_pose(index, row)
        body = Body(pose.skeleton)
        points = scene_sim.world.to_blender(body.points(pose)[0])
        axes = (points[::2] + _ALONG_CAPSULE * (points[1::2] - points[::2])).reshape(-1, 3)
        nearest = measure_pixel_distances(context, axes, pixel).argmin()
        metres = np.linalg.norm(
            scene_sim.world.from_blender(pixel_to_world(context, axes[nearest], pixel) - axes[nearest])
        )
        gaps.append((metres - body.capsules[nearest % len(body.capsules)].radius) / pose.skeleton.size)
    index = int(np.argmin(gaps))
    if not gaps[index] <= _GRAB_SLACK:
        return None
    joint = measure_pixel_distances(context, scene_sim.get_joints(index, row), pixel).argmin()
    return PickedJoint(scene_sim.sources[index].clip.armature, JOINT_NAMES[joint])


def _clamp_length(vector: np.ndarray, length: float) -> np.ndarray:
    return vector * length / max(float(np.linalg.norm(vector)), length)
