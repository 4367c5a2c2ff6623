"""What the polisher and the flaw detector see, as `motion_network.Features`. Nothing depends on place or heading."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT

_LIMBS = [JOINT[f"{side}_{name}"] for name in ("foot", "ankle", "wrist", "knee", "elbow") for side in ("left", "right")]
_NOISE_FRAMES = 31
_SIXTH_DIFFERENCE = 20.5
"""The median size of that of white noise of unit spread."""
_BUMP_FRAMES = (3, 7)
_MIRROR_FRAMES = (1, 2, 3, 5, 7)


def compute_pose_features(rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The pose, how it moves, and how much it shakes."""
    pelvis = rotations[:, :, 0]
    limbs = compute_joint_positions(local_to_pelvis_frame(rotations), offsets[:, None])[:, :, [*_LIMBS, JOINT["head"]]]
    in_world = limbs @ transpose(pelvis)
    heights = in_world[..., 2] - in_world[..., 2].min(-1, keepdims=True)
    turns = _turns(rotations)
    bends = np.diff(turns, axis=1)
    shake = np.log(np.abs(np.diff(bends, axis=1, prepend=bends[:, :1])).mean((2, 3)) + 1e-3)
    travel = np.gradient(root, axis=1)[:, :, None]
    return _joined(
        1.5 * (rotations[:, :, 1:, :, :2] - np.eye(3, 2, dtype=rotations.dtype)),
        np.arcsinh((turns[:, 1:] + turns[:, :-1]) / 0.1),
        np.arcsinh(bends / 0.04),
        2 * limbs,
        2 * pelvis[..., 2, :],
        np.tanh(heights / 0.1),
        np.arcsinh((np.gradient(in_world[:, :, :6], axis=1) + travel) @ pelvis / 0.015) / 2,
        np.arcsinh(travel @ pelvis / 0.02),
        np.arcsinh(np.gradient(travel, axis=1) @ pelvis / 0.005) / 2,
        2 * (shake + 4),
        2 * (uniform_filter1d(shake, _NOISE_FRAMES, axis=1) + 4),
    )


def compute_change_features(rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Only the sizes of changes, and how alike they are. Shown the pose, a detector takes every rare one for a flaw."""
    turns = _turns(rotations)
    bends = np.diff(turns, axis=1)
    sizes = [_length(values) for values in (turns[:, 1:], bends, np.diff(bends, axis=1, prepend=bends[:, :1]))]
    angles = turns[:, :-1].cumsum(1)
    bumps = [np.abs(angles - (_later(angles, -reach) + _later(angles, reach)) / 2) for reach in _BUMP_FRAMES]
    ways = turns / (_length(turns)[..., None] + 0.005)
    return _joined(
        *(np.log1p(size / 0.03) - 1 for size in sizes),
        *(np.log1p(bump / 0.06) for bump in bumps),
        *(
            2 * np.log1p(np.sort(size.reshape(*size.shape[:2], -1))[..., :: size[0, 0].size // 4] / 0.02) - 2
            for size in (*sizes, *bumps)
        ),
        # All joints leave and come back along one line when a tool loses the body.
        *(
            3 * (_later(ways[:, :-1], 1 - reach) * _later(ways[:, 1:], reach - 1)).sum(-1).mean(-1)
            for reach in _MIRROR_FRAMES
        ),
    )


def estimate_jitter_degrees(rotations: np.ndarray) -> float:
    """For (T, 22, 3, 3): the white noise that nine axes in ten have, by sixth differences. Fast motion shakes fewer."""
    differences = np.abs(np.diff(_turns(rotations[None])[0], 5, axis=0))
    if not len(differences):
        return 0.0
    return float(np.degrees(np.quantile(np.median(differences, axis=0), 0.1)) / _SIXTH_DIFFERENCE)


def _turns(rotations: np.ndarray) -> np.ndarray:
    """(B, T + 1, 22, 3) each joint's step into each frame and out of the last, as axis times 2 sin(angle / 2)."""
    steps = transpose(rotations[:, :-1]) @ rotations[:, 1:]
    axial = steps[..., [2, 0, 1], [1, 2, 0]] - steps[..., [1, 2, 0], [2, 0, 1]]
    turns = axial / np.sqrt(np.maximum(1 + np.einsum("...ii", steps), 1e-4))[..., None]
    return np.pad(turns, [(0, 0), (1, 1), (0, 0), (0, 0)], mode="edge")


def _later(values: np.ndarray, frames: int) -> np.ndarray:
    return values.take(np.arange(values.shape[1]) + frames, axis=1, mode="clip")


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _joined(*features: np.ndarray) -> np.ndarray:
    return np.concatenate([feature.reshape(*feature.shape[:2], -1) for feature in features], axis=-1, dtype=np.float32)
