"""A capture-point stepper that is pushed off a clip and finds its way back to it, in many episodes at once.

Everything is a departure from the clip, in the floor's plane. The centre of mass is an inverted pendulum. A walker
hurries its gait and moves its next footprint; a stander takes steps of its own. SI units.
"""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import clamp_norm, norm, normalise
from ...core.motion.resampling import NATIVE_FPS, sample_linearly
from ...core.scene.body import GRAVITY

STEP = 1 / NATIVE_FPS
PENDULUM = 1.05
"""Metres: the height of the centre of mass, and a little for the legs' inertia."""
OMEGA = (GRAVITY / PENDULUM) ** 0.5
CALM_SUPPORT, URGENT_SUPPORT = 0.08, 0.24
"""Metres that the pressure may stray from the middle of a foot. Past the sole, soft correction has to allow it."""
CALM_SWING, URGENT_SWING = 11, 7
"""Frames that a stander's step takes."""
REACH = 0.5
"""Metres from the centre of mass to a new footprint."""
FOOT_ACCELERATION = 58.0
FOOT_INERTIA, TRUNK_INERTIA = 0.045, 0.05
"""Angular momentum over the body's mass, for 1 m/s of a foot and for 1 rad/s of the trunk."""
_OUTWARD = np.array([1.0, -1.0])[:, None]


class ReferenceGait(NamedTuple):
    """The clips, end to end."""

    centre: np.ndarray  # (T, 2)
    velocity: np.ndarray  # (T, 2)
    acceleration: np.ndarray  # (T, 3)
    feet: np.ndarray  # (T, 2, 2) the middle of each
    left: np.ndarray  # (T, 2) the body's own
    until_down: np.ndarray  # (T, 2) frames; 0 while planted
    until_up: np.ndarray  # (T, 2) frames


class Stepper:
    """`phase` is each episode's frame of the gait, and `offsets` (E, 2, 2) are how far its feet are from the gait's."""

    def __init__(self, gait: ReferenceGait, starts: np.ndarray, lasts: np.ndarray, random: np.random.Generator) -> None:
        count = len(starts)
        self._gait, self._clock, self._lasts = gait, starts.astype(float), lasts
        speed = norm(gait.velocity[starts])[:, 0]
        self._may_hurry = np.clip((speed - 0.2) / 0.3, 0, 1) * np.clip((2.4 - speed) / 0.5, 0, 1)
        astray = random.random(count) < 0.35
        lead = np.round(random.normal(0, 5, count) * astray * self._may_hurry)
        firsts = np.concatenate([[0], np.unique(lasts) + 1])
        self.phase = np.clip(starts + lead, np.maximum(firsts[np.searchsorted(firsts, starts) - 1], starts - 12), lasts)
        self.centre, self.velocity = gait.centre[self.phase.astype(int)], gait.velocity[self.phase.astype(int)]
        self.offsets = random.normal(0, 0.05, (count, 2, 2)) * astray[:, None, None]
        self.yaws = (random.normal(0, 0.15, (count, 1)) + random.normal(0, 0.15, (count, 2))) * astray[:, None]
        self.urgency, self.shortfall, self.departure = np.zeros(count), np.zeros((count, 2)), np.zeros((count, 2))
        self.swing_share, self._swing_left, self._swing_frames = np.zeros((3, count, 2))
        self._rate, self._rested = np.ones(count), np.full(count, 9)
        self._foot_velocities, self._foot_accelerations = np.zeros((2, count, 2, 2))
        self.lost = np.zeros(count, bool)

    def step(self, push: np.ndarray, trunk_acceleration: np.ndarray, hesitating: np.ndarray) -> None:
        """`push` (E, 2) is in m/s^2 of the whole body, and the trunk leans by rad/s^2 (E, 2).

        Those that are `hesitating` (E,) are late with their next step, so that there are examples of catching up.
        """
        now = ReferenceGait(*(sample_linearly(signal, self.phase) for signal in self._gait))
        frame = self.phase.astype(int)
        until_down = np.maximum(self._gait.until_down[frame] - (self.phase - frame)[:, None], 0)
        lifted = (until_down > 0) | ((self._gait.until_up[frame] <= 1) & (self.phase > frame)[:, None])
        error = self.centre - now.centre + (self.velocity - now.velocity) / OMEGA
        self._start_steps(now, error, lifted, hesitating)
        planted = ~lifted & (self._swing_left == 0)

        feet = now.feet + self.offsets
        home = (self.offsets * (planted + 1e-6)[..., None]).sum(1) / (planted + 1e-6).sum(1, keepdims=True)
        usual = _nearest_support(now.centre - now.acceleration[:, :2] / OMEGA**2, now.feet, ~lifted, CALM_SUPPORT)
        wanted = usual + error + 0.8 * (error - home)
        support = CALM_SUPPORT + (URGENT_SUPPORT - CALM_SUPPORT) * self.urgency[:, None]
        pressure = _nearest_support(wanted, feet, planted, support)
        self.shortfall = clamp_norm(wanted - _nearest_support(wanted, feet, planted, CALM_SUPPORT), 0.8)
        self.urgency += 0.5 * (np.clip((norm(self.shortfall)[:, 0] - 0.08) / 0.35, 0, 1) - self.urgency)

        left = np.where(self._swing_left > 0, self._swing_left, until_down / self._rate[:, None])
        self._swing(now, self._footprints(now, error, pressure - usual, left * STEP), left)
        load = np.clip(1 + now.acceleration[:, 2:] / GRAVITY, 0, 2.5) * planted.any(1, keepdims=True)
        spin = TRUNK_INERTIA * trunk_acceleration - FOOT_INERTIA * self._foot_accelerations.sum(1)
        tipping = OMEGA**2 * load * (self.centre - now.centre - pressure + usual)
        self.departure = clamp_norm(tipping - spin * np.minimum(load, 1) / PENDULUM, 0.8 * GRAVITY * load) + push
        self.velocity = self.velocity + STEP * (now.acceleration[:, :2] + self.departure)
        self.centre = self.centre + STEP * self.velocity
        self.lost |= norm(self.centre[:, None] - feet).min(1)[:, 0] > 0.62

        hurry = self._may_hurry * 0.6 * self.urgency - np.clip(0.11 * (self.phase - self._clock), -0.5, 0.75)
        dawdling = hesitating & planted.all(1) & (self._may_hurry > 0)
        self._rate = np.where(dawdling, 0.3, self._rate + 0.5 * (np.maximum(1 + hurry, 0.65) - self._rate))
        self.phase, self._clock = np.minimum(self.phase + self._rate, self._lasts), self._clock + 1
        self.lost |= self.phase >= self._lasts

    def _start_steps(self, now: ReferenceGait, error: np.ndarray, lifted: np.ndarray, hesitating: np.ndarray) -> None:
        """A stander steps when it is falling, or when its stance is not the clip's."""
        stepping = self._swing_left.any(1)
        self._rested = np.where(stepping | lifted.any(1), 0, self._rested + 1)
        tipped = error - self.offsets.mean(1)
        outward = _OUTWARD[:, 0] * (tipped * now.left).sum(1, keepdims=True)
        falling = (norm(self.shortfall)[:, 0] > 0.07) & (norm(tipped)[:, 0] > 0.1)
        untidy = (norm(self.offsets[:, 0] - self.offsets[:, 1])[:, 0] > 0.09) | (abs(self.yaws).max(1) > 0.3)
        due = (now.until_up.min(1) > 9) & ((falling & (self._rested > 0)) | (untidy & (self._rested > 2)))
        behind = -((now.feet - now.centre[:, None]) * normalise(tipped)[:, None]).sum(2) * (
            1 - abs(outward) / norm(tipped)
        )
        need = norm(self.offsets - error[:, None])[..., 0] + 0.15 * outward + 0.1 * behind + 0.2 * abs(self.yaws)
        chosen = (due & ~hesitating)[:, None] & (np.arange(2) == need.argmax(1)[:, None])
        haste = np.clip(norm(self.shortfall) / 0.25, 0, 1)
        frames = np.round(CALM_SWING + (URGENT_SWING - CALM_SWING) * haste)
        self._swing_frames = np.where(chosen, frames, self._swing_frames)
        self._swing_left = np.where(chosen, frames, self._swing_left)

    def _footprints(
        self, now: ReferenceGait, error: np.ndarray, pressure: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        """(E, 2, 2) the offset at which each foot should land: where the capture point will be by then."""
        seconds, other = np.minimum(seconds, 0.45)[..., None], self.offsets[:, ::-1]
        carried = np.minimum(seconds + STEP, STEP * now.until_up[:, ::-1, None] + 2 * STEP)
        capture = pressure[:, None] + (error - pressure)[:, None] * np.exp(OMEGA * carried)
        capture += (seconds + STEP - carried) * (self.velocity - now.velocity)[:, None]
        capture -= seconds * ((self._rate - 1)[:, None] * now.velocity)[:, None]
        offsets = other + 1.1 * (
            capture - other - clamp_norm(capture - other, np.where(self._swing_left > 0, 0.09, 0.05)[..., None])
        )

        landing = np.minimum(self.phase[:, None] + now.until_down, self._lasts[:, None])
        usual = np.stack([sample_linearly(self._gait.feet[:, side], landing[:, side]) for side in range(2)], axis=1)
        centre = self.centre[:, None] + seconds * self.velocity[:, None]
        usual_reach = norm(usual - now.centre[:, None] - seconds * now.velocity[:, None])
        place = centre + clamp_norm(usual + offsets - centre, np.maximum(REACH, usual_reach))

        # A foot that lands across the other does so in front of it or behind it, and not far across.
        outward, ahead = _OUTWARD * now.left[:, None], (now.left[:, ::-1] * [1, -1])[:, None]
        apart = place - now.feet[:, ::-1] - other
        width, length = (apart * outward).sum(2, keepdims=True), (apart * ahead).sum(2, keepdims=True)
        usual_width = ((usual - now.feet[:, ::-1]) * outward).sum(2, keepdims=True)
        crossing = np.clip((np.minimum(usual_width, 0.13) - width) / 0.08, 0, 1)
        place += crossing * np.where(length > -0.06, 1, -1) * np.maximum(0.24 - abs(length), 0) * ahead
        return place + np.maximum(np.minimum(usual_width, -0.35) - width, 0) * outward - usual

    def _swing(self, now: ReferenceGait, footprints: np.ndarray, frames_left: np.ndarray) -> None:
        """One frame along the cubic that comes to rest on the footprint."""
        swinging, left = (frames_left > 0)[..., None], np.maximum(frames_left, 1.5)[..., None]
        pull = (6 * (footprints - self.offsets) / STEP - (4 * left + 2) * self._foot_velocities) / (left * (left + 1))
        pull = np.where(frames_left[..., None] < 1.5, -0.6 * self._foot_velocities, pull)
        velocities = (self._foot_velocities + clamp_norm(pull, FOOT_ACCELERATION * STEP)) * swinging
        self._foot_accelerations, self._foot_velocities = (velocities - self._foot_velocities) / STEP, velocities
        self.offsets = self.offsets + STEP * velocities
        self.yaws = self.yaws * np.where(swinging[..., 0], 0.85, 1)
        self._swing_left = np.maximum(self._swing_left - 1, 0)
        self.swing_share = np.where(self._swing_left > 0, 1 - self._swing_left / np.maximum(self._swing_frames, 1), 0)


def _nearest_support(point: np.ndarray, feet: np.ndarray, planted: np.ndarray, slack: np.ndarray | float) -> np.ndarray:
    """The nearest place to `point` (E, 2) within `slack` of the line between the planted feet."""
    first, second = (np.where(planted[:, side, None], feet[:, side], feet[:, 1 - side]) for side in range(2))
    along = ((point - first) * (second - first)).sum(1, keepdims=True) / norm(second - first) ** 2
    nearest = first + np.clip(along, 0, 1) * (second - first)
    return nearest + clamp_norm(point - nearest, slack)
