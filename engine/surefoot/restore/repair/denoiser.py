"""Remove the slow errors of a captured pose, with a network that predicts each joint's rotation error.

Jitter is left to the physics. What remains changes slowly, so the network sees only every third frame.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.mirror import mirror_joints, mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix, rotvec_to_matrix
from ...core.motion.skeleton import ANCESTRY, JOINT_COUNT
from ...core.nn import Weights, load_weights
from ..side_by_side import map_side_by_side
from .features import ANCHORS, DenoiserInputs, compute_denoiser_inputs, estimate_jitter_degrees
from .network_rate import NetworkRate
from .settings import DEFAULT_SETTINGS, DenoiserSettings
from .tcn import get_library, run_tcn

FRAME_STEP = 3
"""Frames at `NATIVE_FPS` for each of the denoiser's."""
_JOINT_OUTPUTS, _ANCHOR_OUTPUTS = 9 * JOINT_COUNT, 9 * len(ANCHORS)
OUTPUT_WIDTH = _JOINT_OUTPUTS + _ANCHOR_OUTPUTS + 4
_MOVES_ANCHOR = np.ascontiguousarray(ANCESTRY[ANCHORS].T, np.float32)


class ErrorEstimate(NamedTuple):
    """Arrays or tensors (T, ...).

    errors: (T, ..., 22, 3), the rotation vector that was added to each joint.
    tilts: (T, ..., 2), the rotation vector about the world's x and y by which the floor looks tilted in each frame.
    weights: (T, ..., 1), of those tilts.
    """

    errors: Any
    tilts: Any
    weights: Any

    @property
    def tilt(self) -> Any:
        return (self.weights * self.tilts).sum(0) / self.weights.sum(0)


def denoise_pose(motion: Motion, settings: DenoiserSettings, scale: float = 1.0) -> Motion:
    """The correction is scaled by `scale` and by the clip's jitter, so a clean clip is returned as it is."""
    if not scale:
        return motion
    sampled = NetworkRate.for_motion(motion).motion_to_network(motion)
    if not (strength := measure_noisiness(sampled, settings)):
        return motion
    return correct_pose(motion, scale * strength * estimate_errors(load_weights("polish"), sampled).errors)


def measure_noisiness(motion: Motion, settings: DenoiserSettings = DEFAULT_SETTINGS.denoiser) -> float:
    """From 0 for a steady capture to 1 for one that is as poor as those that the network was trained on."""
    jitter = estimate_jitter_degrees(NetworkRate.for_motion(motion).motion_to_network(motion).rotations)
    return float(np.interp(jitter, [settings.clean_jitter_degrees, settings.noisy_jitter_degrees], [0, 1]))


def correct_pose(motion: Motion, errors: np.ndarray) -> Motion:
    """Take out `errors` (N, 22, 3), which are at the denoiser's rate."""
    rate = NetworkRate.for_motion(motion)
    errors = sample_linearly(errors, np.arange(len(rate.frames)) / FRAME_STEP)
    errors = gaussian_filter1d(errors, FRAME_STEP / 2, 0, mode="nearest")  # or the pose would kink at each sample
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(-rate.values_to_clip(errors)))


def estimate_errors(weights: Weights, motion: Motion) -> ErrorEstimate:
    """For every `FRAME_STEP` frames of a motion at about `NATIVE_FPS`: the mean of its estimate and its mirror's."""
    size, thinned = motion.skeleton.size, thin_motion(motion)

    def estimate(each: Motion) -> ErrorEstimate:
        arrays = each.rotations, (each.root - each.root[0]) / size, each.skeleton.offsets / size
        inputs = compute_denoiser_inputs(*(array[None].astype(np.float32) for array in arrays))
        return read_outputs(run_tcn(weights, inputs.features[0]), DenoiserInputs(*(array[0] for array in inputs)))

    own, mirrored = map_side_by_side(estimate, (thinned, mirror_motion(thinned)))
    # A rotation vector mirrors like a position, with the other sign.
    errors, tilts = own.errors - mirror_joints(mirrored.errors), own.tilts + mirrored.tilts * [1, -1]
    return ErrorEstimate(errors / 2, tilts / 2, (own.weights + mirrored.weights) / 2)


def thin_motion(motion: Motion) -> Motion:
    """Every `FRAME_STEP` frames, smoothed first so that jitter does not pass for slow error."""
    quaternions, root = (
        gaussian_filter1d(values, 1, axis=0, mode="nearest", truncate=2)[::FRAME_STEP]
        for values in (make_continuous(matrix_to_quaternion(motion.rotations)), motion.root)
    )
    return Motion(quaternion_to_matrix(quaternions), root, motion.fps / FRAME_STEP, motion.skeleton)


def read_outputs(outputs: Any, inputs: DenoiserInputs) -> ErrorEstimate:
    """What the network's `outputs` (T, ..., OUTPUT_WIDTH) say of its `inputs`.

    A joint's error is a share of its own swings, and of each error in the place and orientation of the anchors that it
    carries. Those reach it through the transposed Jacobian, like forces and torques, which the network need not learn.
    """
    library, frames = get_library(inputs.features), inputs.features.shape[:-1]
    own = outputs[..., :_JOINT_OUTPUTS].reshape(*frames, 3, JOINT_COUNT, 3)
    anchors = outputs[..., _JOINT_OUTPUTS:-4].reshape(*frames, len(ANCHORS), 9)
    forces = 0.01 * anchors[..., :3] + anchors[..., 6:7] * inputs.shifts
    torques = 0.01 * anchors[..., 3:6] + 0.3 * anchors[..., 7:8] * inputs.turns + 0.1 * anchors[..., 8:] * inputs.slopes
    torques = torques + library.cross(inputs.joints[..., ANCHORS, :], forces, axis=-1)
    forces, torques = (_sum_over_anchors(each) for each in (forces, torques))
    torques = torques - library.cross(inputs.joints, forces, axis=-1)
    errors = 0.02 * own[..., 0, :, :] + 0.5 * (own[..., 1:, :, :] * inputs.swings).sum(-3)
    errors = errors + (inputs.rotations * torques[..., None]).sum(-2)
    tilts = 0.05 * (inputs.pelvis[..., :2, :] * outputs[..., None, -4:-1]).sum(-1)
    return ErrorEstimate(errors, tilts, library.exp(2 * library.tanh(outputs[..., -1:] / 2)))


def _sum_over_anchors(vectors: Any) -> Any:
    """(..., 22, 3) from (..., anchors, 3): the sum over the anchors that each joint carries."""
    carried = _MOVES_ANCHOR if isinstance(vectors, np.ndarray) else vectors.new_tensor(_MOVES_ANCHOR)
    return (vectors.swapaxes(-1, -2) @ carried.T).swapaxes(-1, -2)
