"""The figures in the in-betweener's model card, and the covariance of its errors."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.motion.kinematics import compute_joint_positions, local_to_world
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, transpose
from ...core.nn import Weights
from ...restore.repair.inbetweening.interpolation import interpolate_hidden
from ...restore.repair.inbetweening.regeneration import regenerate_spans
from ...restore.repair.inbetweening.silhouette_fit import fit_silhouettes
from ...restore.repair.inbetweening.uncertainty import estimate_uncertainty
from ...restore.repair.inbetweening.unet import WINDOW_FRAMES
from ...restore.repair.parts import PART_NAMES, PATH
from ...restore.repair.settings import DEFAULT_SETTINGS, InbetweeningSettings
from ..data.corpus import scale_to_adult
from ..data.windows import weigh_windows
from .filming import MASK_FAULTS, film_motion, render_masks

_SETTINGS = DEFAULT_SETTINGS.inbetweening
WITHOUT_REPEATS = replace(_SETTINGS, repeats=replace(_SETTINGS.repeats, reach_frames=0))


def draw_spans(motions: list[Motion], count: int) -> Iterator[tuple[Motion, np.ndarray]]:
    """A clip, and (T, parts) True where its pose is lost for 6 to 30 frames. Fast motion is drawn more often."""
    random, motions = np.random.default_rng(0), [scale_to_adult(motion) for motion in motions]
    weights = np.concatenate([weigh_windows(motion, WINDOW_FRAMES) for motion in motions])
    windows = [(motion, start) for motion in motions for start in range(len(motion))]
    for _ in range(count):
        motion, start = windows[random.choice(len(windows), p=weights / weights.sum())]
        length, hidden = random.integers(6, 31), np.zeros((len(motion), len(PART_NAMES)), bool)
        hidden[start + (WINDOW_FRAMES - length) // 2 :][:length, :PATH] = True
        yield motion, hidden


def estimate_error_factor(weights: Weights, motions: list[Motion], count: int) -> np.ndarray:
    """(66, 66) a square root of the covariance of the joints' errors in `count` spans, over their uncertainty."""
    covariances = []
    for motion, hidden in draw_spans(motions, count):
        span = hidden.any(1)
        result = regenerate(weights, motion, hidden, WITHOUT_REPEATS)
        rotations, scales = result.rotations[span], estimate_uncertainty(result, hidden)[span, :, None]
        errors = (matrix_to_rotvec(transpose(rotations) @ motion.rotations[span]) / scales).reshape(len(scales), -1)
        covariances.append(errors.T @ errors / len(errors))
    # No span counts for more than three typical ones, or a few spins would decide it all.
    sizes = np.trace(covariances, axis1=1, axis2=2)
    covariance = np.tensordot(np.minimum(1, 3 * np.median(sizes) / (sizes + 1e-12)), covariances, 1) / count
    return np.linalg.cholesky(0.9 * covariance + np.diag(0.1 * covariance.diagonal() + 1e-5))


def evaluate(weights: Weights, motions: list[Motion], count: int, filmed_count: int = 0) -> str:
    """The joints' mean error relative to the pelvis in `count` spans, and with a camera in the first `filmed_count`."""
    errors = defaultdict(list)
    for index, (motion, hidden) in enumerate(draw_spans(motions, count)):
        span, no_path = hidden.any(1), hidden | hidden[:, :1]
        results = {
            "cubic": interpolate_hidden(motion.rotations[None], motion.root[None], hidden[None])[0][0],
            "network alone": regenerate(weights, motion, hidden, WITHOUT_REPEATS).rotations,
            "context": regenerate(weights, motion, hidden).rotations,
            "context, no path": regenerate(weights, motion, no_path).rotations,
        }
        if index < filmed_count:
            results["filmed: context"] = results["context"]
            results["filmed: another take"] = regenerate(weights, motion, hidden, take=1).rotations
            results |= _use_camera(weights, motion, hidden, results["context"], np.random.default_rng(index))
        for name, rotations in results.items():
            errors[name].append(measure_errors(rotations[span], motion[np.flatnonzero(span)[0] :][: span.sum()]))
    return ", ".join(f"{name} {1000 * np.concatenate(each).mean():.1f} mm" for name, each in errors.items())


def regenerate(
    weights: Weights, motion: Motion, hidden: np.ndarray, settings: InbetweeningSettings = _SETTINGS, take: int = 0
) -> Motion:
    rotations, root = interpolate_hidden(motion.rotations[None], motion.root[None], hidden[None])
    blind = replace(motion, rotations=rotations[0], root=root[0])
    return regenerate_spans(weights, blind, hidden, np.full(len(motion), take), lambda done: None, settings)


def measure_errors(rotations: np.ndarray, truth: Motion) -> np.ndarray:
    """(T,) the joints' mean distance from the `truth`'s, relative to the pelvis."""
    ours, theirs = (
        compute_joint_positions(local_to_world(r), truth.skeleton.offsets) for r in (rotations, truth.rotations)
    )
    return np.linalg.norm(ours - theirs, axis=-1).mean(1)


def _use_camera(
    weights: Weights, motion: Motion, hidden: np.ndarray, from_context: np.ndarray, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """The rotations with keypoints, with masks of each kind, and with both.

    The keypoint fit is left out, since it is for a capture's errors and these known frames have none.
    """
    motion, settings = replace(motion, footage=film_motion(motion, random)), DEFAULT_SETTINGS.silhouette_fit
    frames = np.flatnonzero(hidden.any(1))
    uncertainty = estimate_uncertainty(replace(motion, rotations=from_context), hidden)
    span = slice(frames[0] - 1, frames[-1] + 2)

    def fit(rotations: np.ndarray, faults: set[str], factor: float = 1.0) -> np.ndarray:
        masks, rotations = render_masks(motion[span][::2], faults, random), rotations.copy()
        by_frame, start = {2 * i: mask for i, mask in enumerate(masks)}, replace(motion, rotations=rotations)[span]
        rotations[span] = fit_silhouettes(
            start, by_frame, factor * uncertainty[span], weights["error_factor"], settings
        )
        return rotations

    seen = regenerate(weights, motion, hidden)
    return {
        "keypoints": seen.rotations,
        "keypoints and masks": fit(seen.rotations, set(), settings.keypoint_factor),
        "masks": fit(from_context, set()),
        **{f"masks, {fault}": fit(from_context, {fault}) for fault in MASK_FAULTS},
    }
