"""A capture-point stepper, which is pushed off a clip and steps back to it. It runs E episodes at once.

The body is a linear inverted pendulum in the floor's plane, simulated as a departure from the clip, in SI
units. With the centre of mass at x and the centre of pressure at p, x'' = omega^2 (x - p). The capture point
x + x' / omega is where the pressure would have to be to stop the body, and it runs away from p as exp(omega t).

The stepper first moves the pressure within its feet. If that is not enough, a walking body hurries its gait and moves
its next footprint, and a standing body takes a recovery step. One that tips forward does as recorded people do: it lets
itself tip a little before it steps, and runs a hard shove out over several steps.
"""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import clamp_norm, norm, normalise
from ...core.motion.resampling import NATIVE_FPS, sample_linearly
from ...core.scene.body import GRAVITY
from .config import PriorTrainingConfig
from .episodes import Episodes
from .reflexes import Reflexes

FRAME_SECONDS = 1 / NATIVE_FPS
PENDULUM_HEIGHT = 1.05
"""Metres: the height of the centre of mass, and a little more for the legs' inertia."""
OMEGA = (GRAVITY / PENDULUM_HEIGHT) ** 0.5
FOOT_INERTIA, TRUNK_INERTIA = 0.045, 0.05
"""Angular momentum over the body's mass, for 1 m/s of a foot and for 1 rad/s of the trunk."""
OUTWARD = np.array([1.0, -1.0])[:, None]
"""The sign of the outward direction, along the body's left, for the left limb and for the right one."""


class ReferenceGait(NamedTuple):
    """The undisturbed clips, end to end."""

    centre: np.ndarray  # (T, 2)
    velocity: np.ndarray  # (T, 2)
    acceleration: np.ndarray  # (T, 3)
    feet: np.ndarray  # (T, 2, 2) the middle of each
    left: np.ndarray  # (T, 2) a unit vector to the body's left
    until_down: np.ndarray  # (T, 2) frames until each foot lands; 0 while it is planted
    until_up: np.ndarray  # (T, 2) frames until each foot lifts


class Stepper:
    """The public arrays have a row for each episode.

    phase: the fractional frame of the gait that the body has reached.
    centre, velocity: (E, 2) of the centre of mass.
    offsets, yaws: (E, 2, 2) and (E, 2) how far each foot is moved and turned from the gait's.
    swing_share: (E, 2) how far each foot is through a recovery step.
    shortfall: (E, 2) how far the wanted pressure lies outside the feet. `urgency`, from 0 to 1, follows its length.
    departure: (E, 2) the acceleration beyond the gait's.
    lost: whether the episode has fallen, or run out of clip.
    """

    def __init__(
        self,
        gait: ReferenceGait,
        spans: np.ndarray,
        episodes: Episodes,
        config: PriorTrainingConfig,
        reflexes: Reflexes,
    ) -> None:
        """`spans` (2, E) are the rows of `gait` at which each episode's clip begins and ends."""
        (firsts, lasts), count, self._reflexes = spans, len(episodes.clips), reflexes
        starts = firsts + episodes.starts
        self._gait, self._clock, self._lasts, self._config = gait, starts.astype(float), lasts, config
        speed = norm(gait.velocity[starts])[:, 0]
        self._may_hurry = np.clip((speed - 0.2) / 0.3, 0, 1) * np.clip((2.4 - speed) / 0.5, 0, 1)
        lead = np.round(episodes.leads * self._may_hurry)
        self.phase = np.clip(starts + lead, np.maximum(firsts, starts - 12), lasts)
        self.centre, self.velocity = gait.centre[self.phase.astype(int)], gait.velocity[self.phase.astype(int)]
        self.offsets, self.yaws = episodes.offsets, episodes.yaws
        self.urgency, self.shortfall, self.departure = np.zeros(count), np.zeros((count, 2)), np.zeros((count, 2))
        self.swing_share, self._swing_left, self._swing_frames = np.zeros((3, count, 2))
        self._rate, self._rested = np.ones(count), np.full(count, 9)
        self._foot_velocities, self._foot_accelerations = np.zeros((2, count, 2, 2))
        self.lost = np.zeros(count, bool)

    def step(self, push: np.ndarray, trunk_acceleration: np.ndarray, hesitating: np.ndarray) -> None:
        """Advance one frame. `push` (E, 2) is in m/s^2 of the whole body, and `trunk_acceleration` (E, 2) in rad/s^2.

        Episodes that are `hesitating` (E,) delay their next step.
        """
        now = ReferenceGait(*(sample_linearly(signal, self.phase) for signal in self._gait))
        frame = self.phase.astype(int)
        until_down = np.maximum(self._gait.until_down[frame] - (self.phase - frame)[:, None], 0)
        lifted = (until_down > 0) | ((self._gait.until_up[frame] <= 1) & (self.phase > frame)[:, None])
        # The capture point's offset from the gait's.
        error = self.centre - now.centre + (self.velocity - now.velocity) / OMEGA
        running = self._measure_running(now) / OMEGA
        self._start_steps(now, error, running, lifted, hesitating)
        planted = ~lifted & (self._swing_left == 0)

        # Put the pressure beyond the capture point, which drives that point back over the planted feet.
        feet, calm, urgent = now.feet + self.offsets, self._config.calm_support, self._config.urgent_support
        stance_offset = (self.offsets * (planted + 1e-6)[..., None]).sum(1) / (planted + 1e-6).sum(1, keepdims=True)
        usual = _project_to_support(now.centre - now.acceleration[:, :2] / OMEGA**2, now.feet, ~lifted, calm)
        wanted = usual + stance_offset + 1.8 * (error - running - stance_offset)
        support = calm + (urgent - calm) * self.urgency[:, None]
        pressure = _project_to_support(wanted, feet, planted, support)
        self.shortfall = clamp_norm(wanted - _project_to_support(wanted, feet, planted, calm), 0.8)
        self.urgency += 0.5 * (np.clip((norm(self.shortfall)[:, 0] - 0.08) / 0.35, 0, 1) - self.urgency)

        frames_left = np.where(self._swing_left > 0, self._swing_left, until_down / self._rate[:, None])
        footprints = self._plan_footprints(now, error, pressure - usual, running, frames_left * FRAME_SECONDS)
        self._swing_feet(footprints, frames_left)

        # The pendulum tips about the pressure, and reacts to the trunk's and the feet's angular acceleration.
        load = np.clip(1 + now.acceleration[:, 2:] / GRAVITY, 0, 2.5) * planted.any(1, keepdims=True)
        spin = TRUNK_INERTIA * trunk_acceleration - FOOT_INERTIA * self._foot_accelerations.sum(1)
        tipping = OMEGA**2 * load * (self.centre - now.centre - pressure + usual)
        self.departure = clamp_norm(tipping - spin * np.minimum(load, 1) / PENDULUM_HEIGHT, 0.8 * GRAVITY * load) + push
        self.departure += self._compute_braking(self.velocity - now.velocity, running)
        self.velocity = self.velocity + FRAME_SECONDS * (now.acceleration[:, :2] + self.departure)
        self.centre = self.centre + FRAME_SECONDS * self.velocity
        self.lost |= norm(self.centre[:, None] - feet).min(1)[:, 0] > 0.62

        # Hurry the gait while the need is urgent, and drift back to the clip's own timing afterwards.
        hurry = self._may_hurry * self._config.most_hurry * self.urgency - np.clip(
            0.11 * (self.phase - self._clock), -0.5, 0.75
        )
        dawdling = hesitating & planted.all(1) & (self._may_hurry > 0)
        self._rate = np.where(dawdling, 0.3, self._rate + 0.5 * (np.maximum(1 + hurry, 0.65) - self._rate))
        self.phase, self._clock = np.minimum(self.phase + self._rate, self._lasts), self._clock + 1
        self.lost |= self.phase >= self._lasts

    def _measure_running(self, now: ReferenceGait) -> np.ndarray:
        """(E, 2) the part of a forward stagger's velocity that the present step leaves for later ones."""
        reflexes, excess = self._reflexes, self.velocity - now.velocity
        speed = np.clip(reflexes.running_share * (norm(excess) - reflexes.running_from), 0, self._config.most_running)
        is_standing = np.clip(2 - norm(now.velocity) / 0.3, 0, 1)
        return np.asarray(is_standing * weigh_forward(excess, now.left) * speed * normalise(excess))

    def _compute_braking(self, excess: np.ndarray, running: np.ndarray) -> np.ndarray:
        """(E, 2) m/s^2 against a fast stagger. It stands for what a pendulum lacks, such as legs that push back."""
        unplanned = norm(excess) - 1.5 * OMEGA * norm(running)
        return np.asarray(-self._config.braking * np.clip(unplanned / 0.6 - 1.5, 0, 1) * normalise(excess))

    def _start_steps(
        self, now: ReferenceGait, error: np.ndarray, running: np.ndarray, lifted: np.ndarray, hesitating: np.ndarray
    ) -> None:
        """A standing body steps when it is falling, or when its stance differs from the clip's."""
        stepping = self._swing_left.any(1)
        self._rested = np.where(stepping | lifted.any(1), 0, self._rested + 1)
        tipped = error - self.offsets.mean(1)
        outward = OUTWARD[:, 0] * (tipped * now.left).sum(1, keepdims=True)
        falling = (norm(self.shortfall)[:, 0] > 0.07) & (norm(tipped)[:, 0] > 0.1)
        misplaced = (norm(self.offsets[:, 0] - self.offsets[:, 1])[:, 0] > 0.09) | (abs(self.yaws).max(1) > 0.3)
        forward, reflexes = weigh_forward(tipped, now.left), self._reflexes
        soon = self.centre - now.centre - self.offsets.mean(1) + reflexes.foresight * (self.velocity - now.velocity)
        falling &= misplaced | (norm(soon) > reflexes.patience * forward)[:, 0]
        due = (now.until_up.min(1) > 9) & ((falling & (self._rested > 0)) | (misplaced & (self._rested > 2)))
        lengthwise = 1 - abs(outward) / norm(tipped)
        behind = -((now.feet - now.centre[:, None]) * normalise(tipped)[:, None]).sum(2) * lengthwise
        need = norm(self.offsets - error[:, None])[..., 0] + 0.15 * outward + 0.1 * behind + 0.2 * abs(self.yaws)
        # Were the choice of foot a toss-up, the prior would learn to half lift both. So the right one is preferred.
        need[:, 1] += self._config.footedness
        chosen = (due & ~hesitating)[:, None] & (np.arange(2) == need.argmax(1)[:, None])
        haste = np.clip(norm(self.shortfall) / 0.25, 0, 1)
        desperate = norm(self.shortfall) > 0.5
        calm, urgent = self._config.calm_swing_frames, self._config.urgent_swing_frames
        is_in_stride = misplaced[:, None] & (norm(self.velocity - now.velocity) < 1.75)
        striding = self._config.running_swing_frames * np.minimum(norm(running) / 0.1, 1) * is_in_stride
        frames = np.round(np.where(desperate, urgent - 1, np.maximum(calm + (urgent - calm) * haste, striding)))
        self._swing_frames = np.where(chosen, frames, self._swing_frames)
        self._swing_left = np.where(chosen, frames, self._swing_left)

    def _plan_footprints(
        self, now: ReferenceGait, error: np.ndarray, pressure: np.ndarray, running: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        """(E, 2, 2) the offset at which each foot should land: `running` short of the capture point in `seconds`."""
        seconds, other = np.minimum(seconds, 0.45)[..., None], self.offsets[:, ::-1]
        supported = np.minimum(seconds + FRAME_SECONDS, FRAME_SECONDS * now.until_up[:, ::-1, None] + 2 * FRAME_SECONDS)
        capture = pressure[:, None] + (error - pressure)[:, None] * np.exp(OMEGA * supported)
        capture += (seconds + FRAME_SECONDS - supported) * (self.velocity - now.velocity)[:, None]
        capture -= seconds * ((self._rate - 1)[:, None] * now.velocity)[:, None] + running[:, None]
        # Step a little past the capture point, but ignore a small error, which the pressure alone can correct.
        dead_zone = np.where(self._swing_left > 0, 0.09, 0.05)[..., None]
        offsets = other + 1.1 * (capture - other - clamp_norm(capture - other, dead_zone))

        landing = np.minimum(self.phase[:, None] + now.until_down, self._lasts[:, None])
        usual = np.stack([sample_linearly(self._gait.feet[:, side], landing[:, side]) for side in range(2)], axis=1)
        centre = self.centre[:, None] + seconds * self.velocity[:, None]
        usual_reach = norm(usual - now.centre[:, None] - seconds * now.velocity[:, None])
        place = centre + clamp_norm(usual + offsets - centre, np.maximum(self._config.max_step_reach, usual_reach))

        # A foot that crosses the other must land in front of it or behind it, and not far across.
        outward, ahead = OUTWARD * now.left[:, None], (now.left[:, ::-1] * [1, -1])[:, None]
        apart = place - now.feet[:, ::-1] - other
        width, length = (apart * outward).sum(2, keepdims=True), (apart * ahead).sum(2, keepdims=True)
        usual_width = ((usual - now.feet[:, ::-1]) * outward).sum(2, keepdims=True)
        crossing = np.clip((np.minimum(usual_width, 0.13) - width) / 0.08, 0, 1)
        place += crossing * np.where(length > -0.06, 1, -1) * np.maximum(0.24 - abs(length), 0) * ahead
        return place + np.maximum(np.minimum(usual_width, -0.35) - width, 0) * outward - usual

    def _swing_feet(self, footprints: np.ndarray, frames_left: np.ndarray) -> None:
        """Move each swinging foot one frame along the cubic that comes to rest on its footprint."""
        swinging, left = (frames_left > 0)[..., None], np.maximum(frames_left, 1.5)[..., None]
        pull = 6 * (footprints - self.offsets) / FRAME_SECONDS - (4 * left + 2) * self._foot_velocities
        pull /= left * (left + 1)  # this frame's change of velocity
        pull = np.where(frames_left[..., None] < 1.5, -0.6 * self._foot_velocities, pull)
        # A step's first frame only frees the foot. The prior is unsure of that frame, and is sure of the next.
        freeing = ((self._swing_left > 0) & (self._swing_left == self._swing_frames))[..., None]
        effort = np.where(freeing, np.clip(norm(self.shortfall) - 0.15, 0.2, 0.6)[:, None], 1)
        pull = clamp_norm(pull, effort * self._config.max_foot_acceleration * FRAME_SECONDS)
        velocities = (self._foot_velocities + pull) * swinging
        self._foot_accelerations = (velocities - self._foot_velocities) / FRAME_SECONDS
        self._foot_velocities = velocities
        self.offsets = self.offsets + FRAME_SECONDS * velocities
        self.yaws = self.yaws * np.where(swinging[..., 0], 0.85, 1)
        self._swing_left = np.maximum(self._swing_left - 1, 0)
        self.swing_share = np.where(self._swing_left > 0, 1 - self._swing_left / np.maximum(self._swing_frames, 1), 0)


def weigh_forward(vectors: np.ndarray, left: np.ndarray) -> np.ndarray:
    """(E, 1) 1 for `vectors` (E, 2) within about 30 degrees of straight ahead, and 0 from about 65."""
    cosines = (normalise(vectors) * left[:, ::-1] * [1, -1]).sum(1, keepdims=True)
    return np.asarray(np.clip((cosines - 0.4) / 0.45, 0, 1))


def _project_to_support(
    point: np.ndarray, feet: np.ndarray, planted: np.ndarray, slack: np.ndarray | float
) -> np.ndarray:
    """The nearest place to `point` (E, 2) within `slack` of the line between the planted feet."""
    first, second = (np.where(planted[:, side, None], feet[:, side], feet[:, 1 - side]) for side in range(2))
    along = ((point - first) * (second - first)).sum(1, keepdims=True) / norm(second - first) ** 2
    nearest = first + np.clip(along, 0, 1) * (second - first)
    return nearest + clamp_norm(point - nearest, slack)
