"""What the arms keep of the clip: they stop its gestures after a hit, and keep its guard on the way back."""

import math
from dataclasses import dataclass

import numpy as np

from ...motion.rotations import matrix_to_rotvec, transpose
from ..behaviours.balancing import Balancing
from ..character.particles import COLLARS, SHOULDERS, WRISTS, norm
from ..planning.goals import measure_clip_velocity
from ..planning.postures import is_clip_off_feet
from .arms import blend_arms
from .gesture import ARMS, TRUNK, Bend, BentPose, Cue, Gesture


@dataclass(frozen=True)
class Pause(Gesture):
    """An arm that the clip moves relaxes, and keeps only what physics adds to it."""

    side: int
    held: np.ndarray  # (3, 3, 3)

    rank = 0
    reaching_seconds = 0.4

    def update(self, cue: Cue) -> "Pause | None":
        return self if super().update(cue) and not _is_walking_freely(cue) else None

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        if side != self.side:
            return None
        swung = self.held @ transpose(_get_clip_pose(cue)[ARMS[side]]) @ cue.state.local[ARMS[side]]
        return blend_arms(side, self.held, swung, 0.5)


@dataclass(frozen=True)
class Carriage(Gesture):
    """A character that has left its clip for the gait model still carries its trunk and arms as the clip does."""

    sides: tuple[bool, ...]  # whether the clip carries each arm, rather than let it hang
    turns: np.ndarray  # (22, 3) from the gait model's trunk to the clip's

    rank = 0
    reaching_seconds = 0.6

    def update(self, cue: Cue) -> "Carriage | None":
        return self if _is_walking_freely(cue) and not is_clip_off_feet(cue.body, cue.step) else None

    def bend(self, cue: Cue) -> Bend:
        return Bend(self.swell(cue, 0.6, 1) * self.turns)

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        return _get_clip_pose(cue)[ARMS[side]] if self.sides[side] else None


def pause_arms(cue: Cue, seconds: float) -> list[Pause]:
    """An arm that is steady, as in a guard, or that swings with a walk, is left alone."""
    body, clip = cue.body, cue.body.clip.get_block(cue.step)
    now, pauses = cue.step - clip.first, []
    is_moving = norm(measure_clip_velocity(body, cue.step))[0] > body.settings.goal.moving_speed
    for side, arm in enumerate(ARMS):
        ahead = clip.motion.rotations[now : now + 30, arm[:2]]
        widest = norm(matrix_to_rotvec(transpose(ahead[0]) @ ahead)).max()
        is_raised = (clip.positions[now : now + 30, WRISTS[side], 2] > clip.positions[now, SHOULDERS[side], 2]).any()
        if widest > body.settings.acting.least_gesture and (is_raised or not is_moving):
            steady = _find_steadiest(clip.motion.rotations[max(now - 30, 0) : now + 30, arm])
            relaxed = blend_arms(side, steady, body.gait_model.stance.rotations[0, arm], 0.35)
            pauses.append(Pause(cue.now, seconds, side, relaxed))
    return pauses


def start_carriage(cue: Cue) -> Carriage | None:
    body, character = cue.body, cue.body.character
    if not _is_walking_freely(cue) or character.free or is_clip_off_feet(body, cue.step):
        return None
    if norm(measure_clip_velocity(body, cue.step))[0] > body.settings.goal.moving_speed:
        return None  # its arms swing with other footsteps than the body now takes
    pose, stance = _get_clip_pose(cue), body.gait_model.stance.rotations[0]
    apart = matrix_to_rotvec(transpose(stance) @ pose)
    sides = tuple(bool(norm(apart[arm[:2]]).max() > body.settings.acting.least_carriage) for arm in ARMS)
    if not any(sides):
        return None
    turns = np.zeros_like(apart)
    turns[TRUNK, 0] = 0.7 * apart[TRUNK, 0]
    turns[COLLARS] = apart[COLLARS] * np.array(sides)[:, None]
    return Carriage(cue.now, math.inf, sides, turns)


def _find_steadiest(arms: np.ndarray) -> np.ndarray:
    """Of the poses (T, 3, 3, 3), the one nearest to all the others."""
    flat = arms.reshape(len(arms), -1)
    return np.asarray(arms[norm(flat[:, None] - flat).sum((1, 2)).argmin()])


def _is_walking_freely(cue: Cue) -> bool:
    return isinstance(cue.state.behaviour, Balancing) and cue.state.behaviour.intent.gait is not None


def _get_clip_pose(cue: Cue) -> np.ndarray:
    clip = cue.body.clip.get_block(cue.step)
    return np.asarray(clip.motion.rotations[cue.step - clip.first])
