"""Range of motion by a pose VAE: it encodes a pose, shortens the code to `CODE_RADIUS`, and decodes it.

A pose is each bone's direction in the pelvis's axes, so the body's place and size do not matter.
"""

import numpy as np

from ..motion.rotations import transpose
from ..motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ..nn import Weights, load_weights, run_mlp
from .character.particles import cross, norm

CODE_SIZE = 32
CODE_RADIUS = 6.0
FULL_EFFECT_BEYOND = 0.5
"""The correction fades in over this much more code, so that a pose at the edge does not jump."""
DECODER_SLACK = 0.1
"""Radians by which a bone may differ from the decoded pose. Bones that are in range then stay where they are."""

_ENDS = [joint for joint in range(JOINT_COUNT) if PARENTS[joint] > 0]
_UNIT = np.eye(JOINT_COUNT)
_BONES = _UNIT[_ENDS] - _UNIT[[PARENTS[joint] for joint in _ENDS]]
_CHAINS = ANCESTRY[:, _ENDS]
_LEFT_HIP, _RIGHT_HIP, _SPINE = _UNIT[[JOINT["left_hip"], JOINT["right_hip"], JOINT["spine1"]]]
_ACROSS_AND_UP = np.array([_LEFT_HIP - _RIGHT_HIP, _SPINE - (_LEFT_HIP + _RIGHT_HIP) / 2])
_IN_TRUNK = np.array([not JOINT_NAMES[end].endswith(("knee", "ankle", "foot", "elbow", "wrist")) for end in _ENDS])

FEATURE_COUNT = 3 * len(_ENDS)


def compute_pelvis_axes(positions: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rows that point left, up and ahead."""
    edges = _ACROSS_AND_UP @ positions
    axes = np.empty((*edges.shape[:-2], 3, 3))
    axes[..., 0, :] = edges[..., 0, :]
    axes[..., 2, :] = cross(edges[..., 0, :], edges[..., 1, :])
    axes[..., 1, :] = cross(axes[..., 2, :], edges[..., 0, :])
    return axes / norm(axes)


class RangeOfMotion:
    """For one skeleton. Positions are (..., 22, 3), in any unit."""

    def __init__(self, skeleton: Skeleton, weights: Weights | None = None) -> None:
        self._weights = weights
        self._to_rest = compute_pelvis_axes(skeleton.joints)
        bones = _BONES @ skeleton.joints
        # Every skeleton lays out its spine and collars differently, so those are measured from its own rest pose.
        self._rest = bones / norm(bones) * _IN_TRUNK[:, None]

    def compute_features(self, positions: np.ndarray) -> np.ndarray:
        """(..., `FEATURE_COUNT`) what the VAE reads and writes."""
        return self._bones_to_features(_BONES @ positions @ self._find_pelvis_rotation(positions))

    def measure_code_length(self, positions: np.ndarray) -> np.ndarray:
        """(...,) the length of each pose's code, which is over `CODE_RADIUS` if the pose is out of range."""
        return norm(self._run("encoder", self.compute_features(positions))[..., :CODE_SIZE])[..., 0]

    def project(self, positions: np.ndarray, masses: np.ndarray | None = None) -> np.ndarray:
        """The nearest poses that are in range; `positions` itself when all of them are.

        Bones keep their lengths. The change neither moves nor turns the body as a whole, counted with the particles'
        `masses` (22,), or evenly without them.
        """
        bones, pelvis = _BONES @ positions, self._find_pelvis_rotation(positions)
        features = self._bones_to_features(bones @ pelvis)
        codes = self._run("encoder", features)[..., :CODE_SIZE]
        code_lengths = norm(codes)
        if code_lengths.max() <= CODE_RADIUS:
            return positions
        decoded = self._run("decoder", codes * np.minimum(CODE_RADIUS / code_lengths, 1))
        turns = (decoded - features).reshape(*features.shape[:-1], -1, 3)
        effect = ((code_lengths - CODE_RADIUS) / FULL_EFFECT_BEYOND).clip(0, 1)[..., None]
        turns = turns * effect * np.maximum(1 - DECODER_SLACK / norm(turns), 0)
        lengths = norm(bones)
        turned = bones / lengths + turns @ transpose(pelvis)
        projected = positions + _CHAINS @ (turned * (lengths / norm(turned)) - bones)
        return align_rigidly(projected, positions, np.ones(JOINT_COUNT) if masses is None else masses)

    def _bones_to_features(self, bones: np.ndarray) -> np.ndarray:
        return (bones / norm(bones) - self._rest).reshape(*bones.shape[:-2], -1).astype(np.float32)

    def _find_pelvis_rotation(self, positions: np.ndarray) -> np.ndarray:
        """(..., 3, 3) the pelvis's rotation."""
        return transpose(compute_pelvis_axes(positions)) @ self._to_rest

    def _run(self, stack: str, values: np.ndarray) -> np.ndarray:
        return run_mlp(self._weights or load_weights("range_of_motion"), stack, values)


def align_rigidly(shape: np.ndarray, positions: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """`shape` (..., 22, 3), moved and turned to lie nearest to `positions` (Kabsch's method)."""
    shares = masses[None] / masses.sum()
    shape, centre = shape - shares @ shape, shares @ positions
    left, _, right = np.linalg.svd(transpose(shape * shares.T) @ (positions - centre))
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return shape @ left @ right + centre
