"""Motions at the simulation's rate of one frame a step, with the joint positions and foot contacts that DROP reads."""

from copy import copy
from typing import NamedTuple

import numpy as np

from ..motion.motion import Motion
from ..motion.resampling import sample_motion
from ..motion.rotations import matrix_to_quaternion, quaternion_to_matrix
from ..scene.body import Body
from .character.particles import (
    CONTACT_DISTANCE,
    FEET,
    HORIZONTAL,
    MASS_SHARES,
    compute_heading,
    is_planted,
    measure_sole_heights,
    norm,
)
from .prior import LOOK_AHEAD

BLOCK_STEPS = 128
STILL_FOOT_SPEED, STILL_BODY_SPEED = 0.006, 0.008
"""Metres a step, for an adult."""
_BELT_STEPS = 18
"""To each side, over which the sliding of an in-place cycle is averaged: about a stride in all."""
_STANDING_RANGE = 0.02
"""Metres above the lowest sole within which a still foot is standing on something."""


def blend_poses(rotations: np.ndarray, roots: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums of nearby poses (T, K, 22, 3, 3) and (T, K, 3), with `weights` (T, K)."""
    quaternions = matrix_to_quaternion(np.einsum("tk,tkjab->tjab", weights, rotations))
    return quaternion_to_matrix(quaternions), np.einsum("tk,tka->ta", weights, roots)


def _measure_belt(positions: np.ndarray, down: np.ndarray, size: float) -> np.ndarray:
    """(T, 3) the velocity of planted feet that keep sliding one way under a body that goes nowhere; else zero."""
    count = len(positions)
    first, stop = np.maximum(np.arange(count) - _BELT_STEPS, 0), np.minimum(np.arange(count) + _BELT_STEPS, count - 1)
    bearing = down[1:] & down[:-1]
    slides = (np.diff(positions[:, FEET], axis=0) * bearing[..., None] * HORIZONTAL).sum(1)
    totals = np.cumsum(np.pad(np.column_stack([slides, bearing.sum(1)]), ((1, 0), (0, 0))), axis=0)
    sums = totals[stop] - totals[first]
    belt, centres = sums[:, :3] / np.maximum(sums[:, 3:], 1), MASS_SHARES @ positions * HORIZONTAL
    travel = norm(centres[stop] - centres[first]) / np.maximum(stop - first, 1)[:, None]
    return np.asarray(belt * (norm(belt) > np.maximum(STILL_BODY_SPEED * size, 3 * travel)))


class SteppedMotion(NamedTuple):
    """Its frame 0 is the simulation's step `first`."""

    first: int
    motion: Motion
    positions: np.ndarray  # (T, 22, 3)
    world: np.ndarray  # (T, 22, 3, 3) rotations
    down: np.ndarray  # (T, 4) whether each heel, then each ball, is on the ground
    planted: np.ndarray  # (T, 2) whether either end of each foot is
    ground_heights: np.ndarray  # (T,) of what it stands on, or last stood on
    headings: np.ndarray  # (T,) radians
    belt: np.ndarray  # (T, 3) metres a step at which its planted feet slide back, if it walks or runs in place

    @classmethod
    def from_motion(cls, motion: Motion, first: int, body: Body, floor_height: float) -> "SteppedMotion":
        positions, world = motion.in_world()
        soles, size = measure_sole_heights(body, body.carry(positions, world)), body.skeleton.size
        lowest = soles.min(1, keepdims=True)
        # A clip may stand on a prop, or a little off the floor.
        is_still = norm(np.gradient(positions[:, FEET], axis=0))[..., 0] < STILL_FOOT_SPEED * size
        down = (soles < floor_height + CONTACT_DISTANCE * size) | (is_still & (soles < lowest + _STANDING_RANGE * size))
        last_down = np.maximum.accumulate(np.where(down.any(1), np.arange(len(motion)), down.any(1).argmax()))
        heights = np.where(down.any(), lowest[last_down, 0], floor_height)
        belt = _measure_belt(positions, down, size)
        return cls(first, motion, positions, world, down, is_planted(down), heights, compute_heading(positions), belt)

    @property
    def last(self) -> int:
        return self.first + len(self.positions) - 1


class SteppedClip:
    """The animator's clip. It is resampled a block at a time, on demand, since it may be an hour long."""

    def __init__(self, motion: Motion, body: Body, frames_per_step: float, floor_height: float) -> None:
        self._motion, self._body, self._floor_height = motion, body, floor_height
        self._frames_per_step, self._blocks = frames_per_step, dict[int, SteppedMotion]()
        self._delay, self.last_step = 0, int((len(motion) - 1) / frames_per_step + 1e-9)
        ending = self.sample(max(self.last_step - 2, 0), self.last_step + 1)
        speed = norm(MASS_SHARES @ (ending.positions[1] - ending.positions[0]))[0]
        self.ends_at_rest = bool(speed < STILL_BODY_SPEED * body.skeleton.size and ending.planted[:3].all())

    def get_block(self, step: int) -> SteppedMotion:
        """A block that holds `step`, the step before it, and as many after it as the prior looks ahead."""
        index = (step - self._delay) // BLOCK_STEPS
        if index not in self._blocks:
            self._blocks[index] = self._sample(
                index * BLOCK_STEPS - 1, (index + 1) * BLOCK_STEPS + max(LOOK_AHEAD[-1], 2 * _BELT_STEPS)
            )
        block = self._blocks[index]
        return block._replace(first=block.first + self._delay) if self._delay else block

    def delay(self, steps: int) -> "SteppedClip":
        """The same clip, played that much later."""
        later = copy(self)
        later._delay, later.last_step = self._delay + steps, self.last_step + steps
        return later

    def sample(self, first: int, last: int) -> SteppedMotion:
        """The steps from `first`, which is at least -1, to `last`, inclusive. After the clip, its last pose is held."""
        return self._sample(first - self._delay, last - self._delay)._replace(first=first)

    def _sample(self, first: int, last: int) -> SteppedMotion:
        clip, fps = self._motion, self._motion.fps / self._frames_per_step
        frames = np.minimum(np.abs(np.arange(first, last + 1)) * self._frames_per_step, len(clip) - 1)
        if (frames % 1).any():
            motion = sample_motion(clip, frames, fps)
        else:
            motion = Motion(clip.rotations[frames.astype(int)], clip.root[frames.astype(int)], fps, clip.skeleton)
        if first < 0:  # step -1 is step 1 reflected through step 0, so that the clip starts at its own velocity
            motion.rotations[:1], motion.root[:1] = blend_poses(
                motion.rotations[None, :2], motion.root[None, :2], np.array([[-1.0, 2.0]])
            )
        return SteppedMotion.from_motion(motion, first, self._body, self._floor_height)
