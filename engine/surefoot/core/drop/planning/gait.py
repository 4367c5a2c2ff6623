"""A model of standing, walking and running, fitted to the corpus. It is the prior's goal when the clip is not."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...motion.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from ...motion.skeleton import JOINT
from ...nn import load_weights
from ...scene.body import Body
from ..character.particles import ANKLES, HORIZONTAL, MASS_SHARES, UP, heading_to_axes, measure_sole_heights
from ..prior import CONTACT_LOOK_AHEAD, LANDMARKS, LOOK_AHEAD, Goal

SPEEDS = np.array([0.5, 0.8, 1.2, 1.7, 2.3, 3.0, 3.8])
"""An adult's speeds, in m/s, at which the model has a cycle."""
FULL_STRIDE = 0.75
"""m/s. At lower speeds the stride shortens toward the standing pose, and its rate stays."""
PHASES = 32
HARMONICS = np.arange(8)
UPRIGHT = heading_to_axes(np.pi / 2) @ Y_UP_TO_Z_UP
"""The rest pose, standing and facing +X."""
_NECK_AND_HEAD = [JOINT["neck"], JOINT["head"]]
_TIMES = np.array([-1, 0, 1, *LOOK_AHEAD])


class GaitStyle(NamedTuple):
    """How a walk's legs differ from the model's, in an adult's metres."""

    width: float = 0.0  # more between the feet
    lead: float = 0.0  # of the left foot over the right
    turn: float = 0.0  # radians by which the body faces to the left of its way
    crouch: float = 0.0
    bounce: float = 0.0  # from trough to crest, in each footstep


PLAIN = GaitStyle()


class GaitState(NamedTuple):
    speed: float  # m/s, of an adult; 0 to stand
    phase: float  # strides since a landing of the left foot
    heading: float  # radians
    cruise_speed: float  # m/s that it keeps when it has no target
    style: GaitStyle = PLAIN


def weigh_style(speed: float) -> float:
    """How much of its style a gait has at `speed`. Nobody runs in a guard's stance."""
    return min(max((2.3 - speed) / 1.1, 0), 1)


def _interpolate_speed(table: np.ndarray, speed: float) -> np.ndarray:
    row, share = divmod(
        min(float(np.interp(max(speed, FULL_STRIDE), SPEEDS, range(len(SPEEDS)))), len(SPEEDS) - 1.001), 1
    )
    return np.asarray((1 - share) * table[int(row)] + share * table[int(row) + 1])


class GaitModel:
    """The model on one body. Its results are in the prior's units."""

    def __init__(self, body: Body, style: GaitStyle = PLAIN) -> None:
        model, size = load_weights("gait"), body.skeleton.size
        self._body = body
        self._planted, self._seconds = model["planted"], model["seconds"]
        rotations = _turns_to_rotations(model["turns"])
        cycles = [
            _put_on_floor(Motion(local, sway * size, NATIVE_FPS, body.skeleton), body, planted > 0.5)
            for local, sway, planted in zip(rotations, model["sway"].astype(float), self._planted, strict=True)
        ]
        cycles = [
            _apply_style(cycle, style, share) for cycle, share in zip(cycles, map(weigh_style, SPEEDS), strict=True)
        ]
        self._local = np.array([cycle.rotations for cycle in cycles])
        self._cycles = np.array([cycle.in_world()[0] for cycle in cycles]) / size
        self._waves = np.fft.rfft(self._cycles.reshape(len(SPEEDS), PHASES, -1), axis=1)[:, HARMONICS] / PHASES
        self._waves[:, 1:] *= 2

        stance = Motion(_turns_to_rotations(model["stance"][None]), np.zeros((1, 3)), NATIVE_FPS, body.skeleton)
        self.stance = _apply_style(_flatten_feet(stance, body), style._replace(bounce=0), 1)
        standing = self.stance.in_world()[0][0] / size
        standing = standing - MASS_SHARES @ standing * HORIZONTAL
        self._standing = Goal(
            standing, 0 * standing, 0 * standing, np.tile(standing[LANDMARKS], (len(LOOK_AHEAD), 1)),
            np.ones(2 * len(CONTACT_LOOK_AHEAD)),
        )  # fmt: skip

    def restyle(self, style: GaitStyle) -> "GaitModel":
        """The plain model, in `style`."""
        return self if style == PLAIN else _fit_style(self._body, style)

    def compute_mean_pose(self, speed: float) -> np.ndarray:
        """(22, 3) particles, heading along +X."""
        return np.asarray(_interpolate_speed(self._cycles, speed).mean(0)) if speed else self._standing.positions

    def compute_stride_rate(self, speed: float) -> float:
        """Strides a step."""
        return float(1 / (NATIVE_FPS * _interpolate_speed(self._seconds, speed)))

    def is_planted(self, gait: GaitState) -> np.ndarray:
        """(2,) whether each foot is on the ground."""
        return np.asarray(_interpolate_speed(self._planted, gait.speed)[round(gait.phase * PHASES) % PHASES] > 0.5)

    def compute_goal(self, gait: GaitState) -> tuple[Goal, np.ndarray]:
        """The goal, heading along +X, and its local rotations (22, 3, 3)."""
        if not gait.speed:
            return self._standing, self.stance.rotations[0]
        rate = self.compute_stride_rate(gait.speed)
        waves = np.exp(2j * np.pi * np.outer(gait.phase + rate * _TIMES, HARMONICS))
        poses = (waves @ _interpolate_speed(self._waves, gait.speed)).real.reshape(len(_TIMES), -1, 3)
        poses = self._standing.positions + min(gait.speed / FULL_STRIDE, 1) * (poses - self._standing.positions)
        poses[..., 0] += _TIMES[:, None] * gait.speed / NATIVE_FPS
        poses -= MASS_SHARES @ poses[1] * HORIZONTAL
        before, now, after = poses[:3]
        soon = np.round((gait.phase + rate * CONTACT_LOOK_AHEAD) * PHASES).astype(int) % PHASES
        planted = (_interpolate_speed(self._planted, gait.speed)[soon] > 0.5).ravel()
        goal = Goal(now, now - before, after - 2 * now + before, poses[3:, LANDMARKS].reshape(-1, 3), planted)
        return goal, self._local[abs(SPEEDS - max(gait.speed, FULL_STRIDE)).argmin(), soon[0]]

    def match_phase(self, positions: np.ndarray, velocities: np.ndarray, speed: float) -> float:
        """The phase at which the model's ankles move most like those of particles (22, 3) that head along +X."""
        apart = (
            _interpolate_speed(self._cycles, speed)[:, ANKLES[0]]
            - _interpolate_speed(self._cycles, speed)[:, ANKLES[1]]
        )
        parting = (apart - np.roll(apart, 1, axis=0)) * PHASES * self.compute_stride_rate(speed)
        left, right = ANKLES
        misses = apart - positions[left] + positions[right], 5 * (parting - velocities[left] + velocities[right])
        return float((np.array(misses) ** 2).sum((0, 2)).argmin() / PHASES)


_fit_style = lru_cache(32)(GaitModel)


def _apply_style(cycle: Motion, style: GaitStyle, share: float) -> Motion:
    if style == PLAIN or not share:
        return cycle
    width, lead, _, crouch, bounce = np.array(style) * share * cycle.skeleton.size
    (positions, world), rotations, turn = cycle.in_world(), cycle.rotations.copy(), share * style.turn
    rotations[:, 0] = heading_to_axes(turn) @ rotations[:, 0]
    rotations[:, _NECK_AND_HEAD] = rotations[:, _NECK_AND_HEAD] @ rotvec_to_matrix(np.array([0, -turn / 2, 0]))
    ankles = positions[:, ANKLES] + np.outer([0.5, -0.5], [lead, width, 0])
    # The dips come just after each foot lands, as a walk's own do.
    dips = bounce / 2 * np.cos(4 * np.pi * (np.arange(len(cycle)) / len(cycle) - 0.08))
    cycle = replace(cycle, rotations=rotations).shifted(-(crouch + dips)[:, None] * UP)
    return _reach_feet(cycle, ankles, heading_to_axes(turn / 2) @ world[:, ANKLES])


def _reach_feet(cycle: Motion, ankles: np.ndarray, feet: np.ndarray) -> Motion:
    drop = smooth_peaks(measure_pelvis_drop(cycle, ankles), 3)
    return solve_leg_ik(cycle.shifted(-drop[:, None] * UP), ankles, feet)


def _turns_to_rotations(turns: np.ndarray) -> np.ndarray:
    local = rotvec_to_matrix(turns.astype(float))
    local[..., 0, :, :] = UPRIGHT @ local[..., 0, :, :]
    return local


def _put_on_floor(cycle: Motion, body: Body, planted: np.ndarray) -> Motion:
    """Puts the planted soles exactly on the floor. A mean of other people's strides only comes near it."""
    positions, world = cycle.in_world()
    soles = measure_sole_heights(body, body.carry(positions, world)).reshape(-1, 2, 2).min(1)
    floor = soles[planted].mean()
    ankles = (
        positions[:, ANKLES]
        - np.where(planted, soles, np.minimum(soles - 0.01 * body.skeleton.size, floor))[..., None] * UP
    )
    return _reach_feet(cycle.shifted(-floor * UP), ankles, world[:, ANKLES])


def _flatten_feet(stance: Motion, body: Body) -> Motion:
    positions, world = stance.in_world()
    feet = heading_to_axes(np.arctan2(world[:, ANKLES, 1, 2], world[:, ANKLES, 0, 2])) @ UPRIGHT
    return _put_on_floor(solve_leg_ik(stance, positions[:, ANKLES], feet), body, np.ones((1, 2), bool))
