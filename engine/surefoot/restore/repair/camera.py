"""Move the capture's camera with a restored motion, so that the body stays in the same place in the image."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion


def carry_camera(footage: Footage, filmed: Motion, result: Motion, smoothing_seconds: float = 0.05) -> Footage:
    """A camera that sees `result` where `footage` saw `filmed`.

    It is turned once for the whole clip, and shifted frame by frame, since a capture's camera drifts with its path.
    """
    before, after = filmed.in_world()[0], result.in_world()[0]
    middle_before, middle_after = before.mean(1), after.mean(1)
    poses = [(after - middle_after[:, None]).reshape(-1, 3), (before - middle_before[:, None]).reshape(-1, 3)]
    turn = Rotation.align_vectors(*poses)[0].as_matrix()
    shift = middle_after - middle_before @ turn.T
    return footage.carried(turn, gaussian_filter1d(shift, smoothing_seconds * filmed.fps, axis=0, mode="nearest"))


def measure_image_shift(captured: Motion, result: Motion) -> float | None:
    """The mean distance in pixels between the two motions' joints, each through its own camera. None without one."""
    if not (captured.footage and result.footage):
        return None
    shifts = result.footage.project(result.in_world()[0]) - captured.footage.project(captured.in_world()[0])
    return float(np.linalg.norm(shifts, axis=-1).mean())
