"""Measures how far a clip can be trusted.

Studio capture and finished animation are *sound*: their pose is steady, and whatever carries the body stands still, at
a height that stays the same. A video capture jitters and drifts. The allowances for changing a clip follow from that.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_opening, minimum_filter1d

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, NATIVE_FPS_RANGE, sample_motion
from ...core.runs import find_runs
from ...core.scene.body import Body
from ..contacts.supports.stances import measure_extent


@dataclass(frozen=True)
class TrustSettings:
    """Lengths are an average adult's."""

    sound_jitter: float = 2e-4  # m of jitter at the joints in studio capture that stands still
    sound_jitter_share: float = 0.03  # and more, as a share of how far the joints move in a frame
    least_jitter: float = 0.6  # times that; a clip can be perfectly smooth and still drift
    least_drift: float = 0.008  # m; and it can stay in place and still jitter
    still_seconds: float = 0.3  # for which the stillest point of the body is watched
    stride_seconds: float = 0.8  # within which something always comes to rest
    stance_speed: float = 0.25  # m/s under which the lowest foot stands
    lowest_step: float = 0.1  # m; a smaller change of height between two stances is drift
    lowest_box: float = 0.3  # m; so is a smaller one across a flight, unless the clip comes back down
    sound_error: float = 0.018  # m of drift times jitter under which a clip is wholly sound
    capture_error: float = 0.026  # and over which it is not sound at all


TRUST_SETTINGS = TrustSettings()


class Trust(NamedTuple):
    """
    jitter: the pose's noise, as a multiple of studio capture's.
    drift: metres in about a second by which the body's supports move.
    soundness: from 0 for a capture, which is mended freely, to 1 for a clip that should hardly move.
    """

    jitter: float
    drift: float
    soundness: float

    @property
    def is_sound(self) -> bool:
        """Whether heights can be taken as they are."""
        return self.soundness >= 0.5


def measure_trust(motion: Motion, settings: TrustSettings = TRUST_SETTINGS) -> Trust:
    body, size = Body(motion.skeleton), motion.skeleton.size
    fps, (joints, rotations) = motion.fps * size**0.5, motion.in_world()
    points = gaussian_filter1d(body.carry(joints, rotations), fps / NATIVE_FPS, axis=0, mode="nearest")
    points, heights = points / size, body.heights(points) / size
    native = np.arange(0, len(motion) - 1, fps / NATIVE_FPS if fps > NATIVE_FPS_RANGE[1] else 1)
    pose = sample_motion(motion, native, NATIVE_FPS).in_world()[0]
    jitter = _measure_jitter((pose - pose[:, :1]) / size, settings)
    feet = body.foot_points.ravel()
    drift = max(
        _measure_creep(points, heights.min(1), fps, settings),
        _measure_stance_drift(points[:, feet], heights[:, feet].min(1), heights.min(1), fps, settings),
    )
    error = max(jitter, settings.least_jitter) * max(drift, settings.least_drift)
    return Trust(jitter, drift, float(np.interp(error, (settings.sound_error, settings.capture_error), (1, 0))))


def _measure_jitter(pose: np.ndarray, settings: TrustSettings) -> float:
    """The fourth difference of real motion is small, and that of white noise is sqrt(70) times the noise."""
    if len(pose) < 5:
        return 0.0
    noise = np.quantile(np.linalg.norm(np.diff(pose, 4, axis=0), axis=-1).mean(1), 0.25) / np.sqrt(70)
    movement = np.median(np.linalg.norm(np.diff(pose, axis=0), axis=-1).mean(1))
    return float(noise / (settings.sound_jitter + settings.sound_jitter_share * movement))


def _measure_creep(points: np.ndarray, lowest: np.ndarray, fps: float, settings: TrustSettings) -> float:
    """The smaller of two drifts, since a sound clip need keep only one of them at zero.

    A climber's height changes, but some point is always still. No point of a skater is still, but the height is steady.
    """
    stride = round(settings.stride_seconds * fps)
    edge = min(round(settings.still_seconds * fps / 2), len(points) // 3)  # where the window is cut short
    extents = measure_extent(points, settings.still_seconds * fps).min(1)[edge : len(points) - edge]
    stillest = np.median(minimum_filter1d(extents, stride))
    ground, gap = grey_opening(lowest, stride), min(round(fps), len(lowest) // 2)
    return float(min(2 * stillest, np.quantile(np.abs(ground[gap:] - ground[:-gap]), 0.8) * fps / gap))


def _measure_stance_drift(
    feet: np.ndarray, soles: np.ndarray, lowest: np.ndarray, fps: float, settings: TrustSettings
) -> float:
    """How much the height changes from one stance to the next, steps and boxes aside."""
    speeds = np.linalg.norm(np.gradient(feet, axis=0), axis=-1).min(1) * fps
    standing = (speeds < settings.stance_speed) & (soles < lowest + 0.02)
    stances = [
        piece
        for start, stop in find_runs(standing)
        if stop - start >= 0.1 * fps
        for piece in np.array_split(np.arange(start, stop), -(-(stop - start) // round(fps)))
    ]
    if len(stances) < 2:
        return 0.0
    levels = np.array([np.median(soles[stance]) for stance in stances])
    rises = np.diff(levels)
    small = np.abs(rises[np.abs(rises) < settings.lowest_step])
    # A capture that lands a little higher after each jump never comes back to a level that it has been on.
    ends_high = levels[-1] - levels.min() > settings.lowest_step and rises.min() > -settings.lowest_step
    gaps = np.array([later[0] - earlier[-1] for earlier, later in pairwise(stances)])
    landings = rises[(gaps > 0.25 * fps) & (rises < settings.lowest_box)] * ends_high
    return float(max(2 * np.median(small) if len(small) else 0, landings.max(initial=0)))
