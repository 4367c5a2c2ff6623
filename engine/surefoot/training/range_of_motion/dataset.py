"""Poses that a body can take, and the same poses with joints pushed out of their range."""

import numpy as np

from ...core.motion.kinematics import compute_joint_positions, local_to_world
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES, Skeleton
from ...core.scene.anatomy import JOINT_RANGES
from .config import PoseVAEConfig

_HINGES = {"left_knee": (0, -1), "right_knee": (0, -1), "left_elbow": (1, 1), "right_elbow": (1, -1)}
"""Each hinge's axis, and the sign of a backward bend."""
_LIMB_OF_JOINT = np.array(
    [
        name.startswith(("left", "right")) * (1 + name.startswith("left") + 2 * name.endswith(("hip", "knee", "ankle")))
        for name in JOINT_NAMES
    ]
)
"""0 for the trunk, 1 and 2 for the arms, and 3 and 4 for the legs. Toes go with the arms, as they move no bone."""


def compute_positions(poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """(N, 22, 3) joint positions for rotation vectors (N, 22, 3)."""
    return compute_joint_positions(local_to_world(rotvec_to_matrix(poses)), skeleton.offsets)


class PoseSampler:
    """Draws poses from `motions` as rotation vectors (N, 22, 3). Unusual poses are drawn more often."""

    def __init__(self, motions: list[Motion], config: PoseVAEConfig, random: np.random.Generator) -> None:
        self._config, self._random = config, random
        halves = [half for motion in motions for half in (motion[::2], mirror_motion(motion[1::2]))]
        self._poses = np.concatenate([matrix_to_rotvec(half.rotations) for half in halves])
        self._poses[:, 0] = 0
        low, high = np.quantile(self._poses, [config.outlier_share, 1 - config.outlier_share], axis=0)
        self._low = np.maximum(np.minimum(low, -config.min_range), JOINT_RANGES[..., 0])
        self._high = np.minimum(np.maximum(high, config.min_range), JOINT_RANGES[..., 1])
        for name, (axis, backward) in _HINGES.items():
            (self._low if backward < 0 else self._high)[JOINT[name], axis] = backward * config.hinge_overtravel
        rarity = ((self._poses - np.median(self._poses, axis=0)) ** 2).sum((1, 2)).clip(max=30)
        self._cumulative_weights = np.cumsum(rarity / rarity.sum())

    def draw_valid(self, count: int) -> np.ndarray:
        """Poses in range, with noise, and with some limbs taken from other frames."""
        random = self._random
        frames = np.searchsorted(self._cumulative_weights[:-1], random.random((count, _LIMB_OF_JOINT.max() + 1)))
        frames = np.where(random.random(frames.shape) < self._config.borrowed_limb_share, frames, frames[:, :1])
        poses = self._poses[frames[:, _LIMB_OF_JOINT], np.arange(JOINT_COUNT)]
        poses += random.normal(0, 1, poses.shape) * random.uniform(0, 0.15, (count, 1, 1))
        return self.clamp(poses)

    def draw_perturbed(self, count: int) -> np.ndarray:
        """Valid poses with a few joints, or many, turned far. Some of the results are still in range."""
        random = self._random
        chosen = random.random((count, JOINT_COUNT, 1)) < random.uniform(0.2, 0.65, (count, 1, 1)) ** 2
        chosen[:, 0] = False
        turns = random.normal(0, 1, (count, JOINT_COUNT, 3)) * random.uniform(0.3, 0.9, (count, 1, 1))
        poses = self.draw_valid(count) + chosen * turns * (random.random((count, 1, 1)) < 0.7)
        # A hinge that bends backward is the most visible fault, and random turns seldom make one.
        for name, (axis, backward) in _HINGES.items():
            bent = random.random(count) < self._config.backward_hinge_share
            poses[bent, JOINT[name], axis] = backward * (0.25 + 1.5 * random.random(bent.sum()) ** 2)
        return poses

    def clamp(self, poses: np.ndarray) -> np.ndarray:
        """`poses` with each joint clipped to the range that it has in the corpus."""
        return poses.clip(self._low, self._high)
