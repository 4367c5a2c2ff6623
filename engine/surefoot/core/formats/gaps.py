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
from ..runs import find_runs
from .cameras import MOST_MASK_BYTES
from .containers.fields import read_array, read_shape

_MOST_LOST_SHARE = 0.5
_SMALLEST_POP = 0.3
"""Radians. A joint that turns by more between a blank frame and the next did not move there."""


def find_blank_frames(poses: np.ndarray, translation: np.ndarray) -> np.ndarray:
    """(T,) the frames of zeros that trackers write for no detection, in `poses` (T, J, 3).

    All zeros is also the rest pose, so it counts only where the motion jumps to it. The root's rotation may be
    anything if the `translation` (T, 3) is zero too, since a converter may have turned the whole clip.
    """
    blank = np.asarray(~poses[:, 1:].any((1, 2)) & ~(poses[:, 0].any(1) & translation.any(1)))
    for start, stop in find_runs(blank):
        beside = [frame for frame in (start - 1, stop) if 0 <= frame < len(poses)]
        blank[start:stop] = not (np.linalg.norm(poses[beside, 1:], axis=-1) < _SMALLEST_POP).all()
    return blank


def check_lost_frames(lost: np.ndarray) -> None:
    """Refuse a track of which more would be made up than was captured."""
    if lost.mean() > _MOST_LOST_SHARE:
        raise SurefootError(
            f"{lost.sum()} of its {len(lost)} frames hold no pose (NaN, or zeros for no detection), first frame "
            f"{lost.argmax()} (counting from 0). Cut the clip to where the person is tracked."
        )


def fill_vectors(vectors: np.ndarray) -> np.ndarray:
    """Interpolate the rows of `vectors` (T, N) that hold NaN. The ends are held, and with no row it is all zeros."""
    known = np.flatnonzero(~np.isnan(vectors).any(1))
    return (
        sample_linearly(vectors[known], _locate_among(known, len(vectors))) if len(known) else np.zeros(vectors.shape)
    )


def fill_rotvecs(rotvecs: np.ndarray) -> np.ndarray:
    """As `fill_vectors`, for each joint of `rotvecs` (T, J, 3), along the shortest arcs."""
    lost, filled = np.isnan(rotvecs).any(-1), np.nan_to_num(rotvecs)
    for joint in np.flatnonzero(lost.any(0) & ~lost.all(0)):
        gaps, known = lost[:, joint], np.flatnonzero(~lost[:, joint])
        between = slerp_rotations(rotvec_to_matrix(rotvecs[known, joint]), _locate_among(known, len(gaps))[gaps])
        filled[gaps, joint] = matrix_to_rotvec(between)
    return filled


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
    source_frames = _locate_among(known, count)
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


def _locate_among(known: np.ndarray, count: int) -> np.ndarray:
    """(count,) each frame's fractional place in the rising frames `known`."""
    return np.interp(np.arange(count), known, np.arange(len(known)))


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
