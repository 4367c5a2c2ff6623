"""Poses that a body can take, and the same with joints wrenched past their range."""

import numpy as np

from ...core.motion.mirror import mirror_joints, mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES, Skeleton
from ...core.scene.anatomy import JOINT_RANGES
from ..data.corpus import CorpusClip

OUTLIER_SHARE = 0.001
"""Of the frames at each end of a joint's range, taken for the corpus's glitches."""
LEAST_PLAY = 0.25
"""Radians each way that every joint has, since some are rigid in the corpus."""
HINGE_OVERTRAVEL = 0.03
"""Radians past straight. The model's edge is soft, and falls some way beyond this."""
BORROWED_LIMBS = 0.35
"""The chance that a limb comes from another frame: a falling body's limbs do not keep time with each other."""
BACKWARD_HINGES = 0.13
"""The chance that each knee and elbow of a wrenched pose is bent backward."""
SKELETON_SPREAD = 0.01
"""Metres by which each rest joint may be moved at random."""

_HINGES = {"left_knee": (0, -1), "right_knee": (0, -1), "left_elbow": (1, 1), "right_elbow": (1, -1)}
_LIMB_OF_JOINT = np.array(
    [
        name.startswith(("left", "right")) * (1 + name.startswith("left") + 2 * name.endswith(("hip", "knee", "ankle")))
        for name in JOINT_NAMES
    ]
)


def compute_positions(rotvecs: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    return Motion(rotvec_to_matrix(rotvecs), np.zeros((len(rotvecs), 3)), 1, skeleton).in_world()[0]


def draw_skeleton(clips: list[CorpusClip], random: np.random.Generator) -> Skeleton:
    """Of an adult's size: a performer's, an average one, or one between them."""
    performer, share = clips[random.integers(len(clips))].motion.skeleton, random.random()
    joints = share * performer.joints / performer.size + (1 - share) * Skeleton.mean().joints
    joints = joints + random.normal(0, SKELETON_SPREAD * random.random(), joints.shape)
    return Skeleton((mirror_joints(joints) if random.random() < 0.5 else joints) / Skeleton(joints).size)


class PoseSampler:
    """Draws rotation vectors (N, 22, 3) from the clips, rare poses more often than common ones."""

    def __init__(self, clips: list[CorpusClip], random: np.random.Generator) -> None:
        motions = [motion for clip in clips for motion in (clip.motion[::2], mirror_motion(clip.motion[1::2]))]
        self._random = random
        self._poses = np.concatenate([matrix_to_rotvec(motion.rotations) for motion in motions])
        self._poses[:, 0] = 0
        low, high = np.quantile(self._poses, [OUTLIER_SHARE, 1 - OUTLIER_SHARE], axis=0)
        self._low = np.maximum(np.minimum(low, -LEAST_PLAY), JOINT_RANGES[..., 0])
        self._high = np.minimum(np.maximum(high, LEAST_PLAY), JOINT_RANGES[..., 1])
        for name, (axis, backward) in _HINGES.items():
            (self._low if backward < 0 else self._high)[JOINT[name], axis] = backward * HINGE_OVERTRAVEL
        rarity = ((self._poses - np.median(self._poses, axis=0)) ** 2).sum((1, 2)).clip(max=30)
        self._chances = np.cumsum(rarity / rarity.sum())

    def in_range(self, count: int) -> np.ndarray:
        frames = np.searchsorted(self._chances[:-1], self._random.random((count, _LIMB_OF_JOINT.max() + 1)))
        frames = np.where(self._random.random(frames.shape) < BORROWED_LIMBS, frames, frames[:, :1])
        poses = self._poses[frames[:, _LIMB_OF_JOINT], np.arange(JOINT_COUNT)]
        poses += self._random.normal(0, 1, poses.shape) * self._random.uniform(0, 0.15, (count, 1, 1))
        return self.clamped(poses)

    def wrenched(self, count: int) -> np.ndarray:
        """A few joints, or many, are turned far. Some of the poses are still in range."""
        chosen = self._random.random((count, JOINT_COUNT, 1)) < self._random.uniform(0.2, 0.65, (count, 1, 1)) ** 2
        chosen[:, 0] = False
        turns = self._random.normal(0, 1, (count, JOINT_COUNT, 3)) * self._random.uniform(0.3, 0.9, (count, 1, 1))
        poses = self.in_range(count) + chosen * turns * (self._random.random((count, 1, 1)) < 0.7)
        # A hinge bent backward is what the eye minds most, and chance alone would seldom make one.
        for name, (axis, backward) in _HINGES.items():
            bent = self._random.random(count) < BACKWARD_HINGES
            poses[bent, JOINT[name], axis] = backward * (0.25 + 1.5 * self._random.random(bent.sum()) ** 2)
        return poses

    def clamped(self, poses: np.ndarray) -> np.ndarray:
        return poses.clip(self._low, self._high)
