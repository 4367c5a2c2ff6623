"""Poses the characters and balls for one simulated frame, without keying them."""

from bpy.types import Scene

from ...core.motion.skeleton import JOINT
from ...rig.animation.curves import CurveChannel
from ...rig.animation.held_pose import hold_pose
from ..hits import find_hit, is_in_scene
from ..simulation import SceneSimulation

_SAME_PLACE = 1e-4
"""Metres."""


def get_shown_row(scene_sim: SceneSimulation, scene: Scene) -> int | None:
    """The current frame's row, or the latest one that has been simulated. None before the clips begin."""
    row = min(scene_sim.world.frame_to_row(scene.frame_current), scene_sim.simulation.frames_done - 1)
    return row if row >= 0 else None


def show_row(scene_sim: SceneSimulation, scene: Scene, row: int) -> None:
    for index, source in enumerate(scene_sim.sources):
        hold_pose(source.clip.armature, source.compute_channels(scene_sim.get_pose(index, row), row))
    for hit_id in scene_sim.projectile_ids:
        hit = find_hit(scene, hit_id)
        if hit and is_in_scene(scene, hit.ball):
            place = scene_sim.get_ball_path(hit_id, row, row + 1)[0]
            location = {CurveChannel("location", axis): value for axis, value in enumerate(place)}
            hold_pose(hit.ball, location | {CurveChannel("scale", axis): hit.radius for axis in range(3)})


def anchor_pushes(scene_sim: SceneSimulation, scene: Scene) -> None:
    """Moves each push's arrow to where its joint is when the push begins, once that frame is simulated."""
    for hit in (hit for hit in scene.surefoot.hits if hit.id in scene_sim.push_ids):
        row = scene_sim.world.frame_to_row(hit.frame)
        if 0 <= row < scene_sim.simulation.frames_done:
            joint = scene_sim.get_joints(scene_sim.find_index(hit.character), row)[JOINT[hit.joint]]
            if abs(joint - hit.anchor).max() * scene_sim.world.metres_per_unit > _SAME_PLACE:
                hit.anchor = joint
