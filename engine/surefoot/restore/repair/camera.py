"""Keep the camera on the body, whatever a restore did to the floor and the path."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion

FOLLOW_SECONDS = 0.05


def carry_camera(footage: Footage, filmed: Motion, result: Motion) -> Footage:
    """A camera that sees `result` where `footage` saw `filmed`. It follows the body: a capture's camera drifts too."""
    before, after = filmed.in_world()[0], result.in_world()[0]
    middle_before, middle_after = before.mean(1), after.mean(1)
    poses = [(after - middle_after[:, None]).reshape(-1, 3), (before - middle_before[:, None]).reshape(-1, 3)]
    turn = Rotation.align_vectors(*poses)[0].as_matrix()
    shift = gaussian_filter1d(
        middle_after - middle_before @ turn.T, FOLLOW_SECONDS * filmed.fps, axis=0, mode="nearest"
    )
    return footage.carried(turn, shift)


def measure_image_shift(captured: Motion, result: Motion) -> float | None:
    """Pixels between the two motions' joints on average, each through its own camera."""
    if not (captured.footage and result.footage):
        return None
    shifts = result.footage.project(result.in_world()[0]) - captured.footage.project(captured.in_world()[0])
    return float(np.linalg.norm(shifts, axis=-1).mean())
