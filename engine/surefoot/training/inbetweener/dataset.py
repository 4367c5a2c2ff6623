"""Windows with hidden spans, and the evidence of them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.motion.kinematics import local_to_pelvis_frame
from ...core.motion.motion import Motion
from ...core.motion.rotations import transpose
from ...restore.repair.inbetweening.conditions import CameraObservations, InitialGuess
from ...restore.repair.inbetweening.interpolation import interpolate_hidden
from ...restore.repair.inbetweening.mask_features import MASK_WIDTH, compute_patch_features, reduce_patch_features
from ...restore.repair.inbetweening.unet import WINDOW_FRAMES
from ...restore.repair.keypoints import KEYPOINT_JOINTS, MIN_CONFIDENCE
from ...restore.repair.parts import ARMS, LEGS, PART_NAMES, PATH, PELVIS
from ..augmentation.capture_errors import add_pose_errors
from ..data.windows import WindowSampler, weigh_windows
from .rendering import draw_camera_axes, render_silhouettes

SPAN_FRAMES = (3, 36)
KEYPOINT_SHARE, MASK_SHARE = 0.3, 0.18


@dataclass(frozen=True)
class FilmedClips:
    """`axes` (N, 3, 3) and `masks` (N, F) have a row for each of the pool's. Every second frame has a mask, or none."""

    pool: WindowSampler
    axes: np.ndarray
    masks: np.ndarray

    @classmethod
    def of(
        cls, motions: list[Motion], errors: float, vit: Any, basis: Any, random: np.random.Generator
    ) -> "FilmedClips":
        """A share `errors` of the clips get a capture's errors. Without a `vit` there are no masks."""
        weights = [weigh_windows(motion, WINDOW_FRAMES) for motion in motions]
        axes = [draw_camera_axes(len(motion), random) for motion in motions]
        masks = [np.zeros((len(motion), MASK_WIDTH), np.float16) for motion in motions]
        for motion, camera, features in zip(motions, axes, masks, strict=True) if vit else ():
            features[::2] = reduce_patch_features(
                compute_patch_features(vit, render_silhouettes(motion[::2], camera[::2], random)), basis
            )
        motions = [add_pose_errors(motion, random) if random.random() < errors else motion for motion in motions]
        return cls(WindowSampler.of(motions, weights, WINDOW_FRAMES), np.concatenate(axes), np.concatenate(masks))


class InbetweenerBatch(NamedTuple):
    """The last three are the truth, in the guessed pelvis's axes: (B, T, 22, 3, 3), (B, T, 22, 3) and (B, T, 3)."""

    guess: InitialGuess
    observations: CameraObservations
    pelvis_relative: np.ndarray
    joints: np.ndarray
    shift: np.ndarray


def centre_spans(lengths: np.ndarray, shifts: np.ndarray | int = 0) -> np.ndarray:
    """(B, T) bool."""
    frames = np.arange(WINDOW_FRAMES) - ((WINDOW_FRAMES - lengths) // 2 + shifts)[:, None]
    return (frames >= 0) & (frames < lengths[:, None])


def draw_hidden_parts(count: int, random: np.random.Generator) -> np.ndarray:
    """(B, T, parts). Some windows lose a second span, or the context on one side or both."""
    kinds = np.zeros((6, len(PART_NAMES)), bool)
    kinds[0], kinds[1, :PATH], kinds[2, LEGS], kinds[3, ARMS], kinds[4, PELVIS] = (True,) * 5
    parts = kinds[random.choice(len(kinds), count, p=[0.42, 0.34, 0.08, 0.03, 0.03, 0.1])]
    parts |= ~parts.any(1, keepdims=True) & (random.random(parts.shape) < 0.4)
    spans = centre_spans(random.integers(*SPAN_FRAMES, count, endpoint=True), random.integers(-5, 6, count))
    others = centre_spans(random.integers(1, 10, count), random.integers(-28, 28, count))
    frames = np.arange(WINDOW_FRAMES)
    first, last = (random.integers(1, 27, (count, 1)) * (random.random((count, 1)) < 0.06) for _ in range(2))
    beyond = (frames < first) | (frames >= WINDOW_FRAMES - last)
    hidden = (spans | others & (random.random((count, 1)) < 0.12))[..., None] & parts[:, None] | beyond[..., None]
    # A guess needs one frame to start from.
    hidden[hidden.all(1).any(1), random.choice([0, -1])] = False
    return hidden


def make_batch(
    films: list[tuple[FilmedClips, int]], hidden: np.ndarray, keypoints: np.ndarray, random: np.random.Generator
) -> InbetweenerBatch:
    """So many windows of each film. `keypoints` (B,) says which have those."""
    draws = [(film, film.pool.draw(count, random)) for film, count in films]
    columns = [(*film.pool.at(rows), film.axes[rows], film.masks[rows]) for film, rows in draws]
    rotations, root, offsets, axes, masks = (np.concatenate(column) for column in zip(*columns, strict=True))
    guess = InitialGuess(*interpolate_hidden(rotations, root, hidden), hidden, offsets)
    pelvis_relative = (transpose(guess.pelvis) @ rotations[:, :, 0])[:, :, None] @ local_to_pelvis_frame(rotations)
    joints, shift = guess.joints(pelvis_relative), (root - guess.root)[..., None, :] @ guess.pelvis
    residuals = (joints + shift - guess.joints(guess.pelvis_relative))[:, :, KEYPOINT_JOINTS] @ transpose(
        axes @ guess.pelvis
    )
    residuals, confidence = _as_detected(residuals, random)
    observations = CameraObservations(
        axes, residuals @ axes, confidence * keypoints[:, None, None], masks * hidden.any(-1, keepdims=True)
    )
    return InbetweenerBatch(guess, observations, pelvis_relative, joints, shift[..., 0, :])


def _as_detected(residuals: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A detector's errors, in the camera's axes: bias, jitter, wild points and unseen ones."""
    count, frames, joints, _ = residuals.shape

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    def by_window(low: float, high: float) -> np.ndarray:
        return random.uniform(low, high, (count, 1, 1, 1)).astype(np.float32)

    wild = random.random((count, frames, joints, 1)) < by_window(0, 0.4) ** 2
    errors = normal(*residuals.shape) * (by_window(0.008, 0.045) + np.float32(0.25) * wild)
    errors += normal(count, 1, joints, 3) * by_window(0.005, 0.035) + normal(count, frames, 1, 3) * by_window(0, 0.02)
    confidence = (by_window(0.7, 1.0) - np.abs(normal(count, frames, joints, 1)) * (0.12 + 0.3 * wild))[..., 0]
    return (residuals + errors) * np.array([1, 1, 0], np.float32), np.where(confidence > MIN_CONFIDENCE, confidence, 0)
