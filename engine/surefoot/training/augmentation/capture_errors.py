"""Add the errors of video capture to studio motion. Each error's size is drawn anew, from none to severe.

`add_capture_errors` degrades a whole clip, for the contact network and the policy. `add_window_errors` degrades a batch
of windows at once, for the detector, and `add_slow_errors` does so for the polisher.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from ...core.runs import find_runs
from ...core.scene.body import Body

NOISELESS_SHARE = 0.25
"""The share of windows that get no pose errors."""

_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
_POORLY_OBSERVED = [JOINT[name] for name in ("left_foot", "right_foot", "left_wrist", "right_wrist", "neck", "head")]


def add_capture_errors(motion: Motion, flight: np.ndarray, random: np.random.Generator) -> Motion:
    """Add pose errors, path errors and a tilt. `flight` (T,) marks the frames in the air, where height errs most."""
    noisy = add_pose_errors(motion, random)
    noisy = replace(noisy, root=_distort_path(noisy, flight, _measure_activity(motion), random))
    tilt = random.normal(0, np.radians(random.choice([1.5, 3, 8], p=[0.4, 0.5, 0.1])), 3)
    return noisy.turned(rotvec_to_matrix(tilt))


def add_pose_errors(motion: Motion, random: np.random.Generator) -> Motion:
    """Turn each joint by a constant bias, a slow error, and jitter that grows as the body moves faster."""
    shape = (len(motion), JOINT_COUNT, 3)
    bias = random.normal(0, random.uniform(0, 2.5), shape[1:])
    bias[_POORLY_OBSERVED] += random.normal(0, 5, (len(_POORLY_OBSERVED), 3))
    bias[_ANKLES, 0] += random.normal(-2, 5)  # tools disagree on the pitch of a flat foot
    slow = draw_smooth_noise(shape, random.uniform(3, 10), random) * random.uniform(0, 2.5)
    slow[:, _ANKLES] *= random.uniform(1, 2.5)
    jitter = draw_smooth_noise(shape, random.uniform(0.3, 1.2), random) * random.uniform(0, 1.1)
    errors = np.radians(bias + slow + jitter * (0.4 + _measure_activity(motion)[:, None, None]))
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(errors))


def add_window_errors(rotations: np.ndarray, root: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """For windows (B, T, ...): noisy rotations, a drifting root, and the rotation vectors that were added.

    A poor view causes both slow errors and jitter, so one level scales both. A network then learns to leave a steady
    capture alone.
    """
    count, frames = root.shape[:2]

    def uniform(low: float, high: float) -> np.ndarray:
        return draw_per_window(low, high, count, random)

    noise = partial(_draw_window_noise, count, frames, random)
    level = uniform(0, 1.5) * (uniform(0, 1) > NOISELESS_SHARE)
    slow = noise(JOINT_COUNT, 3, 14) * uniform(1.0, 2.2) + noise(JOINT_COUNT, 40, 40) * uniform(0, 1)
    jitter = noise(JOINT_COUNT, 0.1, 0.7) * (uniform(0.1, 0.5) + measure_window_activity(rotations) * uniform(0.1, 1.1))
    errors = np.radians(level * (slow + jitter))
    steps = np.diff(root, axis=1, prepend=root[:, :1])[:, :, None] * uniform(0.8, 1.15)
    steps += noise(1, 2, 20) * uniform(0, 0.005)
    path = steps.cumsum(1) + level * noise(1, 0.2, 1) * uniform(0, 0.005)
    return rotations @ rotvec_to_matrix(errors).astype(np.float32), path[:, :, 0], errors


def add_slow_errors(
    rotations: np.ndarray, root: np.ndarray, level: np.ndarray, step: int, random: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """As `add_window_errors`, for smoothed windows of every `step` frames, at a `level` (B, 1, 1, 1) of about 1.

    The rotation vectors that are returned leave out what remains of the jitter.
    """
    count, frames = root.shape[:2]
    uniform = partial(draw_per_window, count=count, random=random)
    noise = partial(_draw_window_noise, count, frames, random)
    bias = random.standard_normal((count, 1, JOINT_COUNT, 3), np.float32) * uniform(0, 1)
    errors = np.radians(level * (noise(JOINT_COUNT, 3 / step, 14 / step) * uniform(1.0, 2.2) + bias))
    jitter = level * (uniform(0.05, 0.3) + measure_window_activity(rotations, step) * uniform(0.05, 0.6))
    jitter = np.radians(jitter) * random.standard_normal(errors.shape, np.float32)
    steps = np.diff(root, axis=1, prepend=root[:, :1])[:, :, None] * uniform(0.8, 1.15)
    steps += noise(1, 2 / step, 20 / step) * uniform(0, 0.005 * step)
    return rotations @ rotvec_to_matrix(errors + jitter), steps.cumsum(1)[:, :, 0], errors


def _draw_window_noise(
    count: int, frames: int, random: np.random.Generator, width: int, low: float, high: float
) -> np.ndarray:
    """(B, T, width, 3) of unit variance. Each window's is smooth over `low` to `high` frames."""
    distance = np.subtract.outer(np.arange(frames), np.arange(-16, frames + 16)).astype(np.float32)
    smoothing = np.exp(-((distance / draw_per_window(low, high, count, random)[..., 0]) ** 2) / 2)
    smoothing /= np.linalg.norm(smoothing, axis=-1, keepdims=True)
    white = random.standard_normal((count, frames + 32, 3 * width), np.float32)
    return (np.where(smoothing > 1e-6, smoothing, 0) @ white).reshape(count, frames, width, 3)


def draw_smooth_noise(shape: tuple[int, ...], frames: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit variance that changes over about so many `frames`, along the first axis."""
    noise = gaussian_filter1d(random.standard_normal(shape), frames, axis=0, truncate=2.5)
    return noise * np.sqrt(2 * np.sqrt(np.pi) * frames)


def draw_per_window(low: float, high: float, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, 1, 1, 1) a uniform number for each window of a batch."""
    return random.uniform(low, high, (count, 1, 1, 1)).astype(np.float32)


def measure_window_activity(rotations: np.ndarray, step: int = 1) -> np.ndarray:
    """(B, T, 1, 1) how fast the joints (B, T, 22, 3, 3) turn: about 0.7 in a walk, and at most 3."""
    speeds = np.abs(np.gradient(rotations, axis=1)).mean((3, 4)) / step
    activity = gaussian_filter1d(48 * speeds.mean(2) + 12 * speeds[..., 0], 3 / step, axis=1)
    return np.minimum(activity, 3)[..., None, None]


def _measure_activity(motion: Motion) -> np.ndarray:
    """(T,) how fast the joints turn, from 0 to 3."""
    turning = np.linalg.norm(np.gradient(motion.rotations, axis=0), axis=(2, 3)).mean(1) * motion.fps
    return np.minimum(gaussian_filter1d(turning, 3) / 2, 3)


def _distort_path(motion: Motion, flight: np.ndarray, activity: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(T, 3) the root's path with the wrong scale, wrong jump arcs, drift and jitter."""
    count = len(motion)
    steps = np.diff(motion.root, axis=0, prepend=motion.root[:1])
    steps *= random.uniform(0.8, 1.15) + draw_smooth_noise((count, 3), 10, random) * random.uniform(0, 0.25)
    for start, stop in find_runs(flight):  # flatten or raise the arc, and land at another height
        span = slice(start, stop + 1)
        slope = steps[span, 2].mean()
        steps[span, 2] = slope + (steps[span, 2] - slope) * np.clip(random.normal(0.9, 0.3), 0, 1.3)
        climb = random.normal(0.1, 0.45) * min((stop - start) / 15, 1.2) / motion.fps
        airborne = np.abs(np.arange(count) - (start + stop) / 2) < (stop - start) / 2
        steps[:, 2] += gaussian_filter1d(climb * airborne, 2)
    if random.random() < 0.3:  # some tools smooth the path
        steps = gaussian_filter1d(steps, random.uniform(0.5, 2.5), axis=0, mode="nearest")
    drift = draw_smooth_noise((count, 3), 20, random) * random.uniform(0, 0.08)
    lurch = draw_smooth_noise((count, 3), random.uniform(1.5, 6), random) * 0.3 * random.random() ** 3
    steps += (drift + lurch * (0.3 + activity[:, None])) / motion.fps

    root = np.cumsum(steps, axis=0) + random.normal(0, 0.004 * random.random() ** 3, (count, 3))
    kind = random.random()
    if kind < 0.03:  # some tools give no travel at all
        root[:, :2] = 0
    elif kind < 0.06:  # and some hold the lowest point on the floor
        body = Body(motion.skeleton)
        root[:, 2] = motion.root[:, 2] - body.heights(body.points(motion)).min(1)
    return root
