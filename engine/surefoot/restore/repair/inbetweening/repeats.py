"""Find where else in a clip the performer does what they were doing around a hidden span.

The in-betweener knows how people move, but not this dance or this gait. It is also run on those repeats, where its
error can be measured, and it is taken to err in the same way on the span.
"""

from typing import NamedTuple

import numpy as np

from ....core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ....core.motion.motion import Motion
from ....core.motion.rotations import transpose
from ..keypoints import KEYPOINT_JOINTS
from ..parts import PATH, PELVIS
from ..settings import RepeatSettings
from .conditions import POSE_WIDTH, find_moved_joints

_COMPARED_FRAMES = 5
"""Inside the span, where some parts may be known."""


class Repeats(NamedTuple):
    """`shifts` (K,) are frames from the span to each repeat. `weights` (K,) are relative to the in-betweener's 1."""

    shifts: np.ndarray
    weights: np.ndarray

    def combine_errors(self, errors: np.ndarray, confidence: float, settings: RepeatSettings) -> np.ndarray:
        """The error (T, STATE_WIDTH) to expect in the span, from those in the repeats and its keypoints' `confidence`.

        A repeat that the network misses by far holds a flaw of its own, or another move, however well it matches.
        """
        misses = np.sqrt((errors[..., :POSE_WIDTH] ** 2).mean((1, 2))) / settings.outlier_error
        soundness = 1 / (1 + misses**8)
        weights = soundness * self.weights
        return np.tensordot(soundness * weights / (settings.keypoint_weight**confidence + weights.sum()), errors, 1)


NO_REPEATS = Repeats(np.zeros(0, int), np.zeros(0))


class RepeatFinder:
    """For a `motion` at about `NATIVE_FPS`, of which `hidden` (T, parts) was not captured."""

    def __init__(self, motion: Motion, hidden: np.ndarray, settings: RepeatSettings) -> None:
        pelvis, size = motion.rotations[:, 0], motion.skeleton.size
        joints = compute_joint_positions(local_to_pelvis_frame(motion.rotations), motion.skeleton.offsets / size)
        joints = joints[:, KEYPOINT_JOINTS]
        steps = np.concatenate([joints @ transpose(pelvis), motion.root[:, None] / size], axis=1)
        steps = settings.velocity_frames * np.diff(steps, axis=0, prepend=steps[:1]) @ pelvis
        steps[:, -1] *= len(KEYPOINT_JOINTS) ** 0.5  # the path counts as much as all the joints
        self._features = np.concatenate([joints, pelvis[:, None, 2], steps], axis=1, dtype=np.float32)
        unknown = find_moved_joints(hidden)[:, KEYPOINT_JOINTS]
        no_step = np.concatenate([unknown, hidden[:, [PATH]]], axis=1)
        no_step[1:] |= no_step[:-1].copy()
        self._known = ~np.concatenate([unknown, hidden[:, [PELVIS]], no_step], axis=1)
        self._hidden_before, self._settings = np.pad(hidden.any(1).cumsum(), (1, 0)), settings

    def find(self, start: int, stop: int) -> Repeats:
        settings, count, margin = self._settings, len(self._known), self._settings.context_frames
        first, last = max(start - margin, 0), min(stop + margin, count)
        shifts = np.arange(max(-first, -settings.reach_frames), min(count - last, settings.reach_frames) + 1)
        shifts = shifts[self._hidden_before[last + shifts] == self._hidden_before[first + shifts]]
        if not len(shifts):
            return NO_REPEATS
        inside = np.linspace(start, stop - 1, _COMPARED_FRAMES).astype(int)
        mismatches = self._measure_mismatches(np.unique(np.r_[first:start, inside, stop:last]), shifts)
        weights = (settings.even_mismatch / (mismatches + settings.least_mismatch)) ** 2
        remaining, chosen = weights.copy(), list[int]()
        while len(chosen) < settings.count and remaining.max() > settings.least_weight:
            chosen.append(int(remaining.argmax()))
            remaining[np.abs(shifts - shifts[chosen[-1]]) < margin] = 0
        return Repeats(shifts[chosen], weights[chosen])

    def _measure_mismatches(self, frames: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """For each of `shifts`, the squared difference from the known features in `frames`, over their own movement."""
        known, own, poses = self._known[frames, :, None], self._features[frames], slice(len(KEYPOINT_JOINTS) + 1)
        shares = known.astype(np.float32) / np.maximum(known.sum(0), 1).astype(np.float32)

        def measure(values: np.ndarray, posture_share: float) -> np.ndarray:
            values[:, :, poses] -= (1 - posture_share) * (values[:, :, poses] * shares[:, poses]).sum(1, keepdims=True)
            return np.einsum("ntjc,ntjc,tj->n", values, values, shares[..., 0])

        movement = own[None].copy()
        movement[:, :, -1] = 0  # travel says nothing of how much the pose changes
        differences = self._features[frames + shifts[:, None]] - own
        return measure(differences, self._settings.posture_share) / (measure(movement, 0) + 1e-6)
