"""Frames that a tracker lost."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.limits import MOST_FRAMES, check_frame_count
from ..motion.motion import Motion
from ..motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from .cameras import MOST_MASK_BYTES, rigid_matrices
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


def count_filled_frames(fields: Mapping[str, Any], poses: str, numbering: str) -> int:
    """How many frames a track will have once its gaps are filled."""
    count = (*read_shape(fields, poses), 0)[0]
    check_frame_count(count)
    return int(np.ptp(read_frame_numbers(fields, numbering, count))) + 1 if numbering in fields else count


def fill_gaps(motion: Motion, frames: np.ndarray) -> Motion:
    """A pose for every frame from the first of `frames` (T,) to the last. The new ones are marked as missing."""
    known = frames - frames[0]
    count = known[-1] + 1
    if count == len(motion):
        return motion
    place = np.interp(np.arange(count), known, np.arange(len(known)))
    before = np.minimum(place.astype(int), len(known) - 2)

    def line(values: np.ndarray) -> np.ndarray:
        share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
        return values[before] * (1 - share) + values[before + 1] * share

    def arc(rotations: np.ndarray) -> np.ndarray:
        share = (place - before).reshape(-1, *[1] * (rotations.ndim - 2))
        turns = matrix_to_rotvec(transpose(rotations[:-1]) @ rotations[1:])
        return rotations[before] @ rotvec_to_matrix(turns[before] * share)

    def spread(values: np.ndarray, blank: float = 0) -> np.ndarray:
        result = np.full((count, *values.shape[1:]), blank, values.dtype)
        result[known] = values
        return result

    footage = motion.footage
    if footage:
        turns, shifts = footage.world_to_camera[:, :3, :3], footage.world_to_camera[:, :3, 3]
        fits = footage.masks is not None and count * footage.masks[0].size <= 2 * MOST_MASK_BYTES
        footage = replace(
            footage,
            world_to_camera=rigid_matrices(arc(turns), rotate(arc(turns), line(rotate(transpose(turns), shifts)))),
            keypoints=None if footage.keypoints is None else spread(footage.keypoints),
            masks=spread(footage.masks) if fits and footage.masks is not None else None,
        )
    extra = None if motion.extra_poses is None else matrix_to_rotvec(arc(rotvec_to_matrix(motion.extra_poses)))
    missing = spread(np.zeros(len(motion), bool) if motion.missing is None else motion.missing, True)
    return Motion(arc(motion.rotations), line(motion.root), motion.fps, motion.skeleton, extra, footage, missing)
