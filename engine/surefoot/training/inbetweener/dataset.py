"""Windows with hidden spans, and the keypoints that a camera would give for them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.rotations import transpose
from ...restore.repair.inbetweening.conditions import POSE_WIDTH, CameraObservations, InitialGuess
from ...restore.repair.inbetweening.diffusion import measure_correction, pose_to_matrices
from ...restore.repair.inbetweening.interpolation import interpolate_hidden
from ...restore.repair.inbetweening.unet import WINDOW_FRAMES
from ...restore.repair.keypoints import KEYPOINT_JOINTS
from ...restore.repair.parts import ARMS, LEGS, PART_NAMES, PATH, PELVIS
from ..augmentation.capture_errors import add_pose_errors
from ..augmentation.variants import remix_motion, vary_pace
from ..data.windows import WindowSampler, weigh_windows
from .config import InbetweenerConfig
from .filming import draw_camera_axes, draw_detector_errors


class InbetweenerBatch(NamedTuple):
    """The last two fields are the truth, in the frame of the guess's pelvis."""

    guess: InitialGuess
    observations: CameraObservations
    correction: np.ndarray  # (B, T, STATE_WIDTH)
    joints: np.ndarray  # (B, T, 22, 3) from the root


def build_sampler(
    studio: list[Motion], rough: list[Motion], config: InbetweenerConfig, random: np.random.Generator
) -> WindowSampler:
    variants, weights = [], []
    for motion in studio * config.variants_per_clip + rough:
        if random.random() < config.remixed_share:
            motion = remix_motion(motion, studio[random.integers(len(studio))], random)
        else:
            motion = vary_pace(motion, random)
        weights.append(weigh_windows(motion, WINDOW_FRAMES))
        motion = add_pose_errors(motion, random) if random.random() < config.noisy_share else motion
        variants.append(replace(motion, rotations=motion.rotations.astype(np.float16)))  # a quarter of the memory
    return WindowSampler.from_motions(variants, weights, WINDOW_FRAMES)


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
    sampler: WindowSampler, hidden: np.ndarray, has_keypoints: np.ndarray, random: np.random.Generator
) -> InbetweenerBatch:
    """Draw windows, and hide `hidden` (B, T, parts). `has_keypoints` is (B,)."""
    local, root, offsets = sampler.gather(sampler.draw_rows(len(hidden), random))
    axes = draw_camera_axes(len(hidden), WINDOW_FRAMES, random)
    guess = InitialGuess(*interpolate_hidden(local, root, hidden), hidden, offsets)
    correction = measure_correction(guess, local, root)
    joints = guess.joints(pose_to_matrices(guess.pose + correction[..., :POSE_WIDTH]))
    root_shift = correction[..., None, POSE_WIDTH:]
    residuals = (joints + root_shift - guess.joints(guess.pelvis_relative))[:, :, KEYPOINT_JOINTS]
    errors, confidence = draw_detector_errors(len(hidden), WINDOW_FRAMES, random)
    residuals = (residuals @ transpose(axes @ guess.pelvis))[..., :2] + errors
    observations = CameraObservations(axes, residuals @ axes[..., :2, :], confidence * has_keypoints[:, None, None])
    return InbetweenerBatch(guess, observations, correction, joints)
