"""Run the in-betweener over each flawed span."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.resampling import slerp
from ....core.nn import Weights
from ....core.runs import find_runs
from ..keypoints import KEYPOINT_JOINTS, compute_keypoint_residuals, read_confidence
from ..parts import find_hidden_poses
from ..settings import InbetweeningSettings
from .conditions import CameraObservations, InitialGuess, count_frames_to_known
from .diffusion import apply_correction, measure_correction, sample_correction
from .interpolation import interpolate_hidden
from .repeats import NO_REPEATS, RepeatFinder, Repeats
from .unet import STRIDE, WINDOW_FRAMES


def regenerate_spans(
    weights: Weights,
    motion: Motion,
    hidden: np.ndarray,
    takes: np.ndarray,
    report: Callable[[float], None],
    settings: InbetweeningSettings,
) -> Motion:
    """Regenerate the `hidden` (T, parts) parts of a motion at about `NATIVE_FPS`, one span after another.

    `takes` (T,) seeds each span, and 0 asks for the likeliest motion.
    """
    finder, hidden = RepeatFinder(motion, hidden, settings.repeats), hidden.copy()
    result = replace(motion, rotations=motion.rotations.copy(), root=motion.root.copy())
    for start, stop in find_runs(hidden.sum(1) > 0):
        report(start / len(motion))
        take = int(takes[start:stop].max())
        repeats = NO_REPEATS if take or stop - start > WINDOW_FRAMES else finder.find(start, stop)
        random = np.random.default_rng(take) if take else None
        new = _regenerate_span(weights, result, hidden, slice(start, stop), repeats, random, settings)
        result.rotations[start:stop], result.root[start:stop], hidden[start:stop] = *new, False
    return result


def _regenerate_span(
    weights: Weights,
    motion: Motion,
    hidden: np.ndarray,
    span: slice,
    repeats: Repeats,
    random: np.random.Generator | None,
    settings: InbetweeningSettings,
) -> tuple[np.ndarray, np.ndarray]:
    """The span's rotations and root. Its window comes first in the batch, and one for each repeat follows."""
    needed, size = span.stop - span.start + 2 * settings.min_context_frames, motion.skeleton.size
    length = max(WINDOW_FRAMES, math.ceil(needed / STRIDE) * STRIDE)
    wanted = np.arange(length) + (span.start + span.stop - length) // 2 + np.append(0, repeats.shifts)[:, None]
    inside = slice(span.start - wanted[0, 0], span.stop - wanted[0, 0])
    # Each window is centred on its span. Any part of it beyond the clip's ends counts as hidden.
    frames = wanted.clip(0, len(motion) - 1)
    unknown = hidden[frames] | (wanted != frames)[..., None]
    unknown[:, inside] = hidden[span]
    origins = motion.root[frames[:, [inside.start]]]
    poses, path = motion.rotations[frames].astype(np.float32), ((motion.root[frames] - origins) / size).astype("f4")
    offsets = np.tile(motion.skeleton.offsets / size, (len(frames), 1, 1)).astype(np.float32)
    guess = InitialGuess(*interpolate_hidden(poses, path, unknown), unknown, offsets)
    observations = _observe_windows(motion, guess.rotations, origins + size * guess.root, wanted)
    correction = sample_correction(weights, guess, observations, random, settings)
    if len(repeats.shifts):
        errors = (measure_correction(guess, poses, path) - correction)[1:, inside]
        shared = repeats.combine_errors(errors, observations.confidence[0, inside].mean(), settings.repeats)
        correction[0, inside] += shared * (guess.uncertainty[0, inside] > 0)
    rotations, root = _fade_to_guess(*apply_correction(guess, correction), guess, observations, settings)
    return rotations[inside], origins[0] + size * root[inside]


def _fade_to_guess(
    rotations: np.ndarray,
    root: np.ndarray,
    guess: InitialGuess,
    observations: CameraObservations,
    settings: InbetweeningSettings,
) -> tuple[np.ndarray, np.ndarray]:
    """The first window's result. Far from any known part or keypoint, the network has nothing to go on but noise."""
    unseen = find_hidden_poses(guess.hidden) & (observations.confidence.max(-1) == 0)
    frames, (near, far) = np.minimum(*count_frames_to_known(unseen[..., None]))[0], settings.reach_frames
    share = np.clip((frames - near) / (far - near), 0, 1)
    return slerp(rotations[0], guess.rotations[0], share[:, None]), root[0] + share * (guess.root[0] - root[0])


def _observe_windows(motion: Motion, rotations: np.ndarray, root: np.ndarray, wanted: np.ndarray) -> CameraObservations:
    """How `motion`'s keypoints differ from the guessed `rotations` and `root` in the frames `wanted` (B, T)."""
    frames, joints = wanted.clip(0, len(motion) - 1).ravel(), len(KEYPOINT_JOINTS)
    if motion.footage is None:
        arrays = [np.zeros((len(frames), *shape)) for shape in ((3, 3), (joints, 3), (joints,))]
    else:
        camera = replace(motion.footage, masks=None)[frames]
        guessed = Motion(np.concatenate(rotations), np.concatenate(root), motion.fps, motion.skeleton)
        residuals = compute_keypoint_residuals(camera, guessed.in_world()[0]) / motion.skeleton.size
        confidence = read_confidence(camera) * (wanted.ravel() == frames)[:, None]
        arrays = [camera.world_to_camera[:, :3, :3], residuals, confidence]
    return CameraObservations(*(each.reshape(*wanted.shape, *each.shape[1:]).astype(np.float32) for each in arrays))
