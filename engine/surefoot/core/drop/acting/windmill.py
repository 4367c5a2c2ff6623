"""Windmill: an arm is thrown out, and circles to keep the balance."""

import math
from dataclasses import dataclass

import numpy as np

from ..character.particles import HORIZONTAL, MASS_SHARES, norm, normalise
from ..planning.goals import measure_clip_velocity
from .arms import blend_arms, measure_reach, reach_for
from .gesture import ARMS, CHEST, OUTWARD, BentPose, Cue, Gesture

_TURNS_A_SECOND = 1.35
_LEAST_SECONDS, _STEADY_SPEED = 0.45, 0.55
"""After that time, it ends once the body is within this many m/s of its clip's speed."""


@dataclass(frozen=True)
class Windmill(Gesture):
    side: int
    spread: float  # radians from straight ahead, outward
    height: float  # radians above the shoulder
    radius: float  # radians of the circle; negative to go the other way round
    share: float  # of the way from the arm's own pose

    def update(self, cue: Cue) -> "Windmill | None":
        body, state = cue.body, cue.state
        if cue.now > self.start + _LEAST_SECONDS:
            speed = norm((MASS_SHARES @ state.velocities - state.ground_velocity) * HORIZONTAL)[0]
            own = norm(measure_clip_velocity(body, cue.step))[0]
            if abs(speed * body.count_steps(1) / body.size - own) < _STEADY_SPEED:
                return None
        return self if super().update(cue) else None

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        if side != self.side or cue.now < self.start:
            return None
        phase = 2 * math.pi * _TURNS_A_SECOND * (cue.now - self.start)
        spread = self.spread - self.radius * math.sin(phase + 0.6)
        height = self.height - abs(self.radius) * math.cos(phase + 0.6)
        way = normalise(np.array([OUTWARD[side] * math.sin(spread), math.tan(height), math.cos(spread)]))
        length, chest = measure_reach(cue.body, side) * (1.03 + 0.06 * math.cos(phase)), pose.world[CHEST]
        elbow = chest @ (0.6 * OUTWARD[side], -0.7, -0.6)
        arm = reach_for(cue.body, pose, side, pose.positions[ARMS[side, 0]] + length * chest @ way, elbow)
        return arm if self.share >= 1 else blend_arms(side, cue.state.local[ARMS[side]], arm, self.share)
