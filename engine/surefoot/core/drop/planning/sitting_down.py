"""The way back to a clip that sits: footsteps to the front of the seat, and a blend down onto it."""

from dataclasses import replace

import numpy as np

from ...motion.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...motion.motion import Motion
from ...motion.resampling import slerp
from ...motion.rotations import rotvec_to_matrix, yaw_matrix
from ...motion.skeleton import JOINT
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, FEET, HORIZONTAL, UP, compute_heading, heading_to_axes, norm
from ..state import CharacterState, Direction
from ..stepped_motion import SteppedClip, SteppedMotion
from .postures import Posture, find_posture
from .return_planner import plan_return

_BOW = {"pelvis": 0.45, "spine1": 0.2, "spine2": 0.1, "neck": -0.15, "left_shoulder": -0.85, "right_shoulder": -0.85}
"""Radians by which each joint bends forward halfway down, to keep the weight over the feet."""
_ROOM_TRIED = np.arange(0, 0.5, 0.06)
"""Metres ahead of the clip's feet at which it may stand."""


def find_stance(body: ParticleBody, state: CharacterState, step: int, clip_step: int) -> Motion | None:
    """One frame that stands before the seat which the clip is on at `clip_step`, or None if there is no room."""
    clip, stance, shape = body.clip.get_block(clip_step), body.gait_model.stance, body.capsule_body
    heading, frame = clip.headings[clip_step - clip.first], step * body.frames_per_step
    stance = stance.turned(yaw_matrix(heading - compute_heading(stance.in_world()[0][0])))
    shift = (clip.positions[clip_step - clip.first, FEET] - stance.in_world()[0][0, FEET]).mean(0) * HORIZONTAL
    points, margin = shape.points(stance)[0], 0.02 * body.size
    for ahead in _ROOM_TRIED * body.size:
        place = shift + ahead * heading_to_axes(heading)[:, 0] + state.ground_height * UP
        grounds = body.terrain.find_heights_below(points[shape.foot_points.ravel()] + place + margin * UP, frame)
        near = body.terrain.find_contacts(points + place + 2 * margin * UP, shape.point_radii, margin, frame)
        if not len(near.spheres) and np.ptp(grounds) < margin and abs(grounds[0] - state.ground_height) < 2 * margin:
            return stance.shifted(place * HORIZONTAL + grounds[0] * UP)
    return None


def plan_sitting_down(body: ParticleBody, state: CharacterState, step: int) -> tuple[SteppedMotion, int] | None:
    """The plan, and the step at which it starts to sit. None if the seat is far, or the clip leaves it meanwhile."""
    tuning, stance = body.settings.way, find_stance(body, state, step, step)
    if stance is None or norm((stance.root[0] - state.root) * HORIZONTAL)[0] > tuning.farthest_seat * body.size:
        return None
    standing, held = body.copy(), replace(stance, rotations=stance.rotations[[0, 0, 0]], root=stance.root[[0, 0, 0]])
    standing.clip = SteppedClip(held, body.capsule_body, 1, body.floor_height)
    walk = plan_return(standing, state._replace(direction=Direction(deadline=step + 1)), step)  # as soon as it can
    last = walk.last + round(body.count_steps(tuning.sitting_seconds))
    if find_posture(body, walk.last) != Posture.SEATED or find_posture(body, last) != Posture.SEATED:
        return None
    sitting = _blend_down(body, stance, body.clip.sample(walk.last + 1, last))
    rotations = np.concatenate([walk.motion.rotations, sitting.rotations])
    motion = replace(sitting, rotations=rotations, root=np.concatenate([walk.motion.root, sitting.root]))
    return SteppedMotion.from_motion(motion, step, body.capsule_body, body.floor_height), walk.last


def _blend_down(body: ParticleBody, stance: Motion, clip: SteppedMotion) -> Motion:
    """The hips go back and then down. Once they are on the seat, each foot in turn steps to the clip's."""
    progress = np.linspace(0, 1, len(clip.positions) + 1)[1:, None]

    def ease(start: float | np.ndarray, end: float | np.ndarray) -> np.ndarray:
        return (1 - np.cos(np.pi * np.clip((progress - start) / (end - start), 0, 1))) / 2

    joints, world = stance.in_world()
    rotations = slerp(stance.rotations, clip.motion.rotations, ease(0, 0.8)[:, None])
    for name, bow in _BOW.items():
        axis = world[0, 0, :, 0] if name == "pelvis" else np.array([1, 0, 0])  # in its parent's axes
        turns = bow * np.sin(np.pi * ease(0, 0.72 if name == "pelvis" else 0.9)) * axis
        rotations[:, JOINT[name]] = rotvec_to_matrix(turns) @ rotations[:, JOINT[name]]
    root = stance.root + ease(np.array([0, 0, 0.05]), np.array([0.6, 0.6, 0.76])) * (clip.motion.root - stance.root)
    steps, way = (
        ease(np.array([0.55, 0.75]), np.array([0.8, 1]))[..., None],
        clip.positions[:, ANKLES] - joints[:, ANKLES],
    )
    lifts = np.minimum(norm(way), body.settings.returning.step_height * body.size) * np.sin(np.pi * steps)
    motion, ankles = replace(clip.motion, rotations=rotations, root=root), joints[:, ANKLES] + steps * way + lifts * UP
    motion = motion.shifted(-smooth_peaks(measure_pelvis_drop(motion, ankles), 3)[:, None] * (1 - ease(0.7, 1)) * UP)
    return solve_leg_ik(motion, ankles, slerp(world[:, ANKLES], clip.world[:, ANKLES], steps))
