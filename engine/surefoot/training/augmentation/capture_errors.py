"""Video capture's errors, put on studio motion. Every size is drawn anew for each clip, from none to severe."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from ...core.runs import find_runs
from ...core.scene.body import Body

_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
_LOOSELY_SEEN = [JOINT[name] for name in ("left_foot", "right_foot", "left_wrist", "right_wrist", "neck", "head")]


def add_capture_errors(motion: Motion, flight: np.ndarray, random: np.random.Generator) -> Motion:
    """`flight` (T,) marks the frames in the air, where height goes most wrong."""
    noisy = add_pose_errors(motion, random)
    noisy = replace(noisy, root=_wrong_path(noisy, flight, _activity(motion), random))
    tilt = random.normal(0, np.radians(random.choice([1.5, 3, 8], p=[0.4, 0.5, 0.1])), 3)
    return noisy.turned(rotvec_to_matrix(tilt))


def add_pose_errors(motion: Motion, random: np.random.Generator) -> Motion:
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(_pose_errors(_activity(motion), random)))


def _activity(motion: Motion) -> np.ndarray:
    turning = np.linalg.norm(np.gradient(motion.rotations, axis=0), axis=(2, 3)).mean(1) * motion.fps
    return np.minimum(gaussian_filter1d(turning, 3) / 2, 3)


def draw_smooth_noise(shape: tuple[int, ...], frames: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit spread that changes over about so many frames."""
    noise = gaussian_filter1d(random.standard_normal(shape), frames, axis=0, truncate=2.5)
    return noise * np.sqrt(2 * np.sqrt(np.pi) * frames)


def _pose_errors(activity: np.ndarray, random: np.random.Generator) -> np.ndarray:
    shape = (len(activity), JOINT_COUNT, 3)
    bias = random.normal(0, random.uniform(0, 2.5), shape[1:])
    bias[_LOOSELY_SEEN] += random.normal(0, 5, (len(_LOOSELY_SEEN), 3))
    bias[_ANKLES, 0] += random.normal(-2, 5)  # tools disagree on the pitch of a flat foot
    slow = draw_smooth_noise(shape, random.uniform(3, 10), random) * random.uniform(0, 2.5)
    slow[:, _ANKLES] *= random.uniform(1, 2.5)
    jitter = draw_smooth_noise(shape, random.uniform(0.3, 1.2), random) * random.uniform(0, 1.1)
    return np.radians(bias + slow + jitter * (0.4 + activity[:, None, None]))


def _wrong_path(motion: Motion, flight: np.ndarray, activity: np.ndarray, random: np.random.Generator) -> np.ndarray:
    count = len(motion)
    steps = np.diff(motion.root, axis=0, prepend=motion.root[:1])
    steps *= random.uniform(0.8, 1.15) + draw_smooth_noise((count, 3), 10, random) * random.uniform(0, 0.25)
    for start, stop in find_runs(flight):
        span = slice(start, stop + 1)
        slope = steps[span, 2].mean()
        steps[span, 2] = slope + (steps[span, 2] - slope) * np.clip(random.normal(0.9, 0.3), 0, 1.3)
        climb = random.normal(0.1, 0.45) * min((stop - start) / 15, 1.2) / motion.fps
        steps[:, 2] += gaussian_filter1d(
            climb * (np.abs(np.arange(count) - (start + stop) / 2) < (stop - start) / 2), 2
        )
    if random.random() < 0.3:
        steps = gaussian_filter1d(steps, random.uniform(0.5, 2.5), axis=0, mode="nearest")
    drift = draw_smooth_noise((count, 3), 20, random) * random.uniform(0, 0.08)
    lurch = draw_smooth_noise((count, 3), random.uniform(1.5, 6), random) * 0.3 * random.random() ** 3
    steps += (drift + lurch * (0.3 + activity[:, None])) / motion.fps

    root = np.cumsum(steps, axis=0) + random.normal(0, 0.004 * random.random() ** 3, (count, 3))
    kind = random.random()
    if kind < 0.03:  # no travel at all
        root[:, :2] = 0
    elif kind < 0.06:  # the lowest point held on the floor
        body = Body(motion.skeleton)
        root[:, 2] = motion.root[:, 2] - body.heights(body.points(motion)).min(1)
    return root
