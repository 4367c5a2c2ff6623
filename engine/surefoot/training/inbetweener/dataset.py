"""Windows with hidden spans, and the keypoints and masks that a camera would give for them."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from ...core.motion.kinematics import local_to_pelvis_frame
from ...core.motion.motion import Motion
from ...core.motion.rotations import transpose
from ...restore.repair.device import choose_device
from ...restore.repair.inbetweening.conditions import CameraObservations, InitialGuess
from ...restore.repair.inbetweening.interpolation import interpolate_hidden
from ...restore.repair.inbetweening.mask_features import (
    MASK_WIDTH,
    compute_patch_features,
    fetch_vit,
    load_vit,
    reduce_patch_features,
)
from ...restore.repair.inbetweening.unet import WINDOW_FRAMES
from ...restore.repair.keypoints import KEYPOINT_JOINTS, MIN_CONFIDENCE
from ...restore.repair.parts import ARMS, LEGS, PART_NAMES, PATH, PELVIS
from ..augmentation.capture_errors import add_pose_errors, draw_per_window
from ..augmentation.variants import remix_motion, vary_pace
from ..data.corpus import CorpusClip, scale_to_adult, split_corpus
from ..data.windows import WindowSampler, weigh_windows
from .config import InbetweenerConfig
from .rendering import draw_camera_axes, fit_mask_basis, render_silhouettes


@dataclass(frozen=True)
class FilmedClips:
    """Clips with a camera. `camera_axes` (N, 3, 3) and `masks` (N, F) have a row for each of the sampler's frames.

    `masks` are ViT features. They are zero in odd frames, and in all frames of clips that were not rendered.
    """

    sampler: WindowSampler
    camera_axes: np.ndarray
    masks: np.ndarray


class InbetweenerDataset(NamedTuple):
    unmasked: FilmedClips
    masked: FilmedClips
    held_out: FilmedClips
    mask_basis: Any


class InbetweenerBatch(NamedTuple):
    """The last three fields are the truth, in the frame of the guess's pelvis."""

    guess: InitialGuess
    observations: CameraObservations
    rotations: np.ndarray  # (B, T, 22, 3, 3) composed from the pelvis down
    joints: np.ndarray  # (B, T, 22, 3) from the root
    root_shift: np.ndarray  # (B, T, 3) from the guess's root


def build_dataset(
    clips: list[CorpusClip], config: InbetweenerConfig, random: np.random.Generator
) -> InbetweenerDataset:
    def cut_excerpt(motion: Motion) -> Motion:
        start = random.integers(max(len(motion) - config.max_rendered_frames, 0) + 1)
        return motion[start : start + config.max_rendered_frames]

    motions, held_out = split_corpus([clip for clip in clips if len(clip.motion) >= WINDOW_FRAMES])
    excerpts = [cut_excerpt(vary_pace(motion, random)) for motion in motions]
    vit = deepcopy(load_vit(fetch_vit(), choose_device())).to(
        torch.bfloat16
    )  # a copy, because `load_vit` caches its model
    crops = [render_silhouettes(excerpt[:1], draw_camera_axes(1, random), random) for excerpt in excerpts]
    basis = fit_mask_basis(compute_patch_features(vit, np.concatenate(crops)))
    variants = [
        remix_motion(motion, motions[random.integers(len(motions))], random)
        for motion in motions * config.variants_per_clip
    ]
    return InbetweenerDataset(
        _film_clips(variants, config.noisy_share, None, None, random),
        _film_clips(excerpts, config.noisy_share, vit, basis, random),
        _film_clips([scale_to_adult(motion) for motion in held_out], 0, vit, basis, random),
        basis,
    )


def _film_clips(
    motions: list[Motion], noisy_share: float, vit: Any, basis: Any, random: np.random.Generator
) -> FilmedClips:
    """Give each motion a camera, and masks if there is a `vit`. Pose errors come last, so the masks show the truth."""
    weights = [weigh_windows(motion, WINDOW_FRAMES) for motion in motions]
    axes = [draw_camera_axes(len(motion), random) for motion in motions]
    masks = [np.zeros((len(motion), MASK_WIDTH), np.float16) for motion in motions]
    if vit is not None:
        for motion, camera, features in zip(motions, axes, masks, strict=True):
            crops = render_silhouettes(motion[::2], camera[::2], random)
            features[::2] = reduce_patch_features(compute_patch_features(vit, crops), basis)
    motions = [add_pose_errors(motion, random) if random.random() < noisy_share else motion for motion in motions]
    sampler = WindowSampler.from_motions(motions, weights, WINDOW_FRAMES)
    return FilmedClips(sampler, np.concatenate(axes), np.concatenate(masks))


def centre_spans(lengths: np.ndarray, shifts: np.ndarray | int = 0) -> np.ndarray:
    """(B, T) True in a span of each of `lengths`, which lies `shifts` frames after the window's middle."""
    frames = np.arange(WINDOW_FRAMES) - ((WINDOW_FRAMES - lengths) // 2 + shifts)[:, None]
    return (frames >= 0) & (frames < lengths[:, None])


def draw_hidden_parts(count: int, config: InbetweenerConfig, random: np.random.Generator) -> np.ndarray:
    """(B, T, parts) True where a part is hidden. Some windows also lose a second span, or context at their ends."""
    # Everything, the pose, the legs, the arms, the pelvis's facing, and an empty row for parts chosen at random.
    groups = np.zeros((6, len(PART_NAMES)), bool)
    groups[0] = groups[1, :PATH] = groups[2, LEGS] = groups[3, ARMS] = groups[4, PELVIS] = True
    parts = groups[random.choice(len(groups), count, p=[0.42, 0.34, 0.08, 0.03, 0.03, 0.1])]
    parts |= ~parts.any(1, keepdims=True) & (random.random(parts.shape) < 0.4)
    lengths = random.integers(config.min_span_frames, config.max_span_frames, count, endpoint=True)
    spans = centre_spans(lengths, random.integers(-5, 6, count))
    second_spans = centre_spans(random.integers(1, 10, count), random.integers(-28, 28, count))
    frames = np.arange(WINDOW_FRAMES)
    first, last = (random.integers(1, 27, (count, 1)) * (random.random((count, 1)) < 0.06) for _ in range(2))
    beyond_clip = (frames < first) | (frames >= WINDOW_FRAMES - last)
    spans |= second_spans & (random.random((count, 1)) < 0.12)
    hidden = (spans[..., None] & parts[:, None]) | beyond_clip[..., None]
    hidden[hidden.all(1).any(1), random.choice([0, -1])] = False  # interpolation needs one known frame
    return hidden


def make_batch(
    sources: list[tuple[FilmedClips, int]], hidden: np.ndarray, has_keypoints: np.ndarray, random: np.random.Generator
) -> InbetweenerBatch:
    """Draw so many windows from each of `sources`, and hide `hidden` (B, T, parts). `has_keypoints` is (B,)."""
    draws = [(clips, clips.sampler.draw_rows(count, random)) for clips, count in sources]
    columns = [(*clips.sampler.gather(rows), clips.camera_axes[rows], clips.masks[rows]) for clips, rows in draws]
    local, root, offsets, axes, masks = (np.concatenate(column) for column in zip(*columns, strict=True))
    guess = InitialGuess(*interpolate_hidden(local, root, hidden), hidden, offsets)
    rotations = local_to_guess_frame(local, guess)
    joints, root_shift = guess.joints(rotations), (root - guess.root)[..., None, :] @ guess.pelvis
    residuals = (joints + root_shift - guess.joints(guess.pelvis_relative))[:, :, KEYPOINT_JOINTS]
    residuals, confidence = _add_detector_errors(residuals @ transpose(axes @ guess.pelvis), random)
    observations = CameraObservations(
        axes, residuals @ axes, confidence * has_keypoints[:, None, None], masks * hidden.any(-1, keepdims=True)
    )
    return InbetweenerBatch(guess, observations, rotations, joints, root_shift[..., 0, :])


def local_to_guess_frame(local: np.ndarray, guess: InitialGuess) -> np.ndarray:
    """Compose `local` rotations (B, T, 22, 3, 3), and express them in the frame of the guess's pelvis."""
    return (transpose(guess.pelvis) @ local[:, :, 0])[:, :, None] @ local_to_pelvis_frame(local)


def _add_detector_errors(residuals: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """`residuals` (B, T, K, 3) in the camera's frame as a 2D keypoint detector would give them, and its confidence.

    They lose their depth, and gain jitter, outliers, a bias for each joint and a shift for each frame.
    """
    count, frames, joints, _ = residuals.shape

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    def uniform(low: float, high: float) -> np.ndarray:
        return draw_per_window(low, high, count, random)

    outliers = random.random((count, frames, joints, 1)) < uniform(0, 0.4) ** 2
    errors = normal(*residuals.shape) * (uniform(0.008, 0.045) + np.float32(0.25) * outliers)
    errors += normal(count, 1, joints, 3) * uniform(0.005, 0.035) + normal(count, frames, 1, 3) * uniform(0, 0.02)
    confidence = (uniform(0.7, 1.0) - np.abs(normal(count, frames, joints, 1)) * (0.12 + 0.3 * outliers))[..., 0]
    return (residuals + errors) * np.array([1, 1, 0], np.float32), np.where(confidence > MIN_CONFIDENCE, confidence, 0)
