"""Inverse kinematics that takes hands and feet to their pins."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...core.motion.leg_ik import ANKLES
from ...core.motion.motion import Motion
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT_NAMES
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...core.scene.pin_points import locate_parts, locate_pin_points
from ..trajopt.linearisation import TURN_JOINTS, UNKNOWNS, Linearisation
from ..trajopt.terms.goals import differentiate_pin_points
from .pinning import PlacedPin, tabulate_pins
from .stances import follow_feet

_READINESS = {"shoulder": 1.0, "elbow": 1.0, "wrist": 0.2, "spine1": 0.12, "spine2": 0.12, "spine3": 0.12}
"""How readily each joint turns, when a hand reaches."""
_REACH_STEPS, _LONGEST_REACH_STEP, _REACH_DAMPING = 12, 0.1, 0.03
"""Steps of damped least squares. The lengths are an average adult's, in metres."""


def reach_pins(
    motion: Motion, pins: Sequence[PlacedPin], down: np.ndarray, ease: float, locked: Collection[str]
) -> Motion:
    """Inverse kinematics. A limb eases to its pin in `ease` frames, before and after the contact (T, 4) it is in."""
    places, frames = locate_parts(motion), np.arange(len(motion))
    errors = tabulate_pins(pins, len(motion)) - places
    offsets = np.zeros_like(places)
    for part in np.flatnonzero((pinned := np.isfinite(errors[..., 0])).any(0)):
        known, held = frames[pinned[:, part]], pinned[:, part].copy()
        for start, stop in find_runs(down[:, part]):
            held[start:stop] |= held[start:stop].any()
        nearest = frames[held][np.interp(frames, frames[held], np.arange(held.sum())).round().astype(int)]
        share = np.minimum(np.abs(frames - nearest) / ease, 1)
        spread = np.column_stack([np.interp(nearest, known, axis) for axis in np.nan_to_num(errors[known, part]).T])
        # Between two pins that are close in time, the limb goes straight from one to the other.
        for start, stop in find_runs(~held):
            if start and stop < len(frames) and stop - start < 2 * ease:
                ramp = np.linspace(0, 1, stop - start + 2)[1:-1, None]
                spread[start:stop] = spread[start - 1] + ramp**2 * (3 - 2 * ramp) * (spread[stop] - spread[start - 1])
                share[start:stop] = 0
        offsets[:, part] = (1 - share**2 * (3 - 2 * share))[:, None] * spread
    joints, rotations = motion.in_world()
    motion = follow_feet(motion, joints[:, ANKLES] + offsets[:, 2:], rotations[:, ANKLES], np.ones((len(frames), 2)))
    if not len(rows := np.flatnonzero(offsets[:, :2].any((1, 2)))):
        return motion
    posed, rotations = Motion(motion.rotations[rows], motion.root[rows], motion.fps, motion.skeleton), motion.rotations
    rotations[rows] = _reach_with_hands(
        posed, (places + offsets)[rows, :2], np.abs(offsets[rows, :2]).sum(-1) > 0, locked
    ).rotations
    return replace(motion, rotations=rotations)


def _reach_with_hands(motion: Motion, places: np.ndarray, wanted: np.ndarray, locked: Collection[str]) -> Motion:
    """`places` (T, 2, 3) are for the palms that are `wanted` (T, 2)."""
    readiness = np.array([0, 0, 0, *(_READINESS.get(JOINT_NAMES[joint].split("_")[-1], 0.0) for joint in TURN_JOINTS)])
    readiness[3:] *= [JOINT_NAMES[joint] not in locked for joint in TURN_JOINTS]
    pose, size = Linearisation(Body(motion.skeleton), motion), motion.skeleton.size
    for _ in range(_REACH_STEPS):
        errors = (places - locate_pin_points(pose.body, pose.points)[:, :2]) * wanted[..., None] / size
        errors /= np.maximum(np.linalg.norm(errors, axis=-1, keepdims=True) / _LONGEST_REACH_STEP, 1)
        jacobian = differentiate_pin_points(pose)[:, :6] * np.repeat(wanted, 3, axis=1)[..., None] * readiness / size
        damping = (_REACH_DAMPING**2 + (errors**2).sum((1, 2)))[:, None, None] * np.eye(6)
        pulls = np.linalg.solve(jacobian @ transpose(jacobian) + damping, errors.reshape(-1, 6, 1))
        pose = pose.stepped(readiness * (transpose(jacobian) @ pulls).reshape(-1, UNKNOWNS))
    return pose.motion
