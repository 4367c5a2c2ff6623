"""Fill in the frames in which a tracker lost the person."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.limits import MOST_FRAMES, check_frame_count
from ..motion.motion import Motion
from ..motion.resampling import sample_linearly, slerp_rotations
from ..motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ..motion.transforms import make_transforms
from .cameras import MOST_MASK_BYTES
from .containers.fields import read_array, read_shape


def read_frame_numbers(fields: Mapping[str, Any], key: str, frames: int) -> np.ndarray:
    """(T,) the video frame of each of a track's poses."""
    array = read_array(fields, key)
    if array.shape != (frames,):
        raise SurefootError(f"Its '{key}' has shape {array.shape} but it has {frames} poses. Export it again.")
    values = array.astype(float)
    if not ((values >= 0) & (values < MOST_FRAMES)).all() or (values % 1).any() or (np.diff(values) <= 0).any():
        raise SurefootError(f"Its '{key}' does not hold rising frame numbers from 0 to {MOST_FRAMES}. Export it again.")
    return values.astype(int)


def count_filled_frames(fields: Mapping[str, Any], poses_key: str, frames_key: str) -> int:
    """Return a track's length with its gaps filled, so that limits can be checked before memory is spent."""
    count = (*read_shape(fields, poses_key), 0)[0]
    check_frame_count(count)
    return int(np.ptp(read_frame_numbers(fields, frames_key, count))) + 1 if frames_key in fields else count


def fill_gaps(motion: Motion, frames: np.ndarray) -> Motion:
    """Interpolate a pose for every frame from the first of `frames` (T,) to the last, and mark the new ones missing."""
    known = frames - frames[0]
    count = known[-1] + 1
    if count == len(motion):
        return motion
    source_frames = np.interp(np.arange(count), known, np.arange(len(known)))
    extra_poses = motion.extra_poses
    if extra_poses is not None:
        extra_poses = matrix_to_rotvec(slerp_rotations(rotvec_to_matrix(extra_poses), source_frames))
    was_missing = np.zeros(len(motion), bool) if motion.missing is None else motion.missing
    return replace(
        motion,
        rotations=slerp_rotations(motion.rotations, source_frames),
        root=sample_linearly(motion.root, source_frames),
        extra_poses=extra_poses,
        footage=motion.footage and _fill_footage(motion.footage, known, source_frames),
        missing=_scatter(was_missing, known, fill=True),
    )


def _fill_footage(footage: Footage, known: np.ndarray, source_frames: np.ndarray) -> Footage:
    """Interpolate the camera's orientation and centre. The new frames get empty masks and no keypoints."""
    rotations, translations = footage.world_to_camera[:, :3, :3], footage.world_to_camera[:, :3, 3]
    centres = sample_linearly(-rotate(transpose(rotations), translations), source_frames)
    rotations = slerp_rotations(rotations, source_frames)
    masks = footage.masks
    if masks is not None:
        masks = _scatter(masks, known) if len(source_frames) * masks[0].size <= 2 * MOST_MASK_BYTES else None
    return replace(
        footage,
        world_to_camera=make_transforms(rotations, -rotate(rotations, centres)),
        keypoints=None if footage.keypoints is None else _scatter(footage.keypoints, known),
        masks=masks,
    )


def _scatter(values: np.ndarray, rows: np.ndarray, fill: float = 0) -> np.ndarray:
    """Put `values` at the rising `rows` of a longer array, and `fill` between them."""
    result = np.full((rows[-1] + 1, *values.shape[1:]), fill, values.dtype)
    result[rows] = values
    return result
