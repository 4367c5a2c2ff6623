"""Run the in-betweener over each flawed span."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ....core.motion.footage import Footage
from ....core.motion.motion import Motion
from ....core.motion.resampling import slerp
from ....core.nn import load_weights
from ....core.runs import find_runs
from ..device import ModelRunner
from ..keypoints import KEYPOINT_JOINTS, compute_keypoint_residuals, read_confidence
from ..parts import find_hidden_poses
from ..settings import InbetweeningSettings
from ..silhouettes import Silhouette, project_pelvis
from .conditions import CameraObservations, InitialGuess, count_frames_to_known
from .diffusion import sample_inbetween
from .interpolation import interpolate_hidden
from .mask_features import (
    MASK_WIDTH,
    compute_patch_features,
    crop_silhouette,
    fetch_vit,
    load_vit,
    reduce_patch_features,
)
from .unet import STRIDE, WINDOW_FRAMES


def compute_mask_features(
    motion: Motion, masks: Mapping[int, Silhouette], download: bool, report: Callable[[float], None], notes: list[str]
) -> dict[int, np.ndarray]:
    """(MASK_WIDTH,) for each frame of `masks`. The ViT is fetched from the hub if `download` allows."""
    vit, basis = (
        ModelRunner(partial(load_vit, fetch_vit(download, report)), notes),
        load_weights("inbetweener")["mask_basis"],
    )
    features: dict[int, np.ndarray] = {}
    for frame, mask in masks.items():
        report(len(features) / len(masks))
        crop = crop_silhouette(mask, *project_pelvis(motion, frame))
        features[frame] = reduce_patch_features(vit.run(partial(compute_patch_features, crops=crop[None])), basis)[0]
    return features


def regenerate_spans(
    motion: Motion,
    hidden: np.ndarray,
    takes: np.ndarray,
    masks: Mapping[int, np.ndarray],
    report: Callable[[float], None],
    settings: InbetweeningSettings,
) -> Motion:
    """Regenerate the `hidden` (T, parts) parts of a motion at about `NATIVE_FPS`, one span after another.

    `takes` (T,) seeds each span, and 0 asks for the likeliest motion. `masks` has features by frame.
    """
    size, hidden = motion.skeleton.size, hidden.copy()
    rotations, root = motion.rotations.copy(), motion.root.copy()
    offsets = (motion.skeleton.offsets[None] / size).astype(np.float32)
    for start, stop in find_runs(hidden.sum(1) > 0):
        report(start / len(motion))
        needed = stop - start + 2 * settings.min_context_frames
        length = max(WINDOW_FRAMES, math.ceil(needed / STRIDE) * STRIDE)
        wanted = np.arange(length) + (start + stop - length) // 2
        # The window is centred on the span. Any part of it beyond the clip's ends counts as hidden.
        frames = wanted.clip(0, len(motion) - 1)
        unknown = (hidden[frames] | (wanted != frames)[:, None])[None]
        origin = root[start].copy()
        poses, path = (
            values[None].astype(np.float32) for values in (rotations[frames], (root[frames] - origin) / size)
        )
        guess = InitialGuess(*interpolate_hidden(poses, path, unknown), unknown, offsets)
        window = Motion(guess.rotations[0], origin + size * guess.root[0], motion.fps, motion.skeleton)
        camera = motion.footage and replace(motion.footage, masks=None)[frames]
        observations = _observe_window(
            window, camera, [masks.get(frame) for frame in wanted.tolist()], wanted == frames
        )
        take = int(takes[start:stop].max())
        random = np.random.default_rng(take) if take else None
        new_rotations, new_root = sample_inbetween(load_weights("inbetweener"), guess, observations, random, settings)
        span = slice(start - wanted[0], stop - wanted[0])
        new_rotations, new_root = _fade_to_guess(new_rotations, new_root, guess, observations, settings)
        rotations[start:stop], root[start:stop] = new_rotations[span], origin + size * new_root[span]
        hidden[start:stop] = False
    return replace(motion, rotations=rotations, root=root)


def _fade_to_guess(
    rotations: np.ndarray,
    root: np.ndarray,
    guess: InitialGuess,
    observations: CameraObservations,
    settings: InbetweeningSettings,
) -> tuple[np.ndarray, np.ndarray]:
    """The one window's result. Far from any known part or keypoint, the network has nothing to go on but noise."""
    unseen = find_hidden_poses(guess.hidden) & (observations.confidence.max(-1) == 0)
    frames, (near, far) = np.minimum(*count_frames_to_known(unseen[..., None]))[0], settings.reach_frames
    share = np.clip((frames - near) / (far - near), 0, 1)
    return slerp(rotations[0], guess.rotations[0], share[:, None]), root[0] + share * (guess.root[0] - root[0])


def _observe_window(
    window: Motion, camera: Footage | None, masks: list[np.ndarray | None], in_clip: np.ndarray
) -> CameraObservations:
    count, joints = len(window), len(KEYPOINT_JOINTS)
    features = np.array([np.zeros(MASK_WIDTH) if mask is None else mask for mask in masks])
    if camera is None:
        arrays = [np.zeros((count, 3, 3)), np.zeros((count, joints, 3)), np.zeros((count, joints))]
    else:
        residuals = compute_keypoint_residuals(camera, window.in_world()[0]) / window.skeleton.size
        arrays = [camera.world_to_camera[:, :3, :3], residuals, read_confidence(camera) * in_clip[:, None]]
    return CameraObservations(*(values[None].astype(np.float32) for values in (*arrays, features)))
