"""Read a file's camera, keypoints and masks. A fault in them becomes a note, and the motion still loads."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import KEYPOINT_COUNT, Footage
from ..motion.rotations import rotate, transpose
from ..motion.transforms import make_transforms
from .containers.archive import Archive
from .containers.fields import is_bounded, read_array

MOST_MASK_BYTES = 2**28
"""Larger masks are downsampled as they are read: five minutes of HD masks would take 19 GB."""
_SMALLEST_MASK_SIDE = 64
"""Pixels. A downsampled mask with a shorter side than this shows no limbs."""
_MOST_MASK_PIXELS = 2**26
"""In one mask: twice an 8K picture."""
_CAMERA_KEYS = ("intrinsics", "world_to_camera")
_DETECTION_KEYS = ("keypoints", "masks")


@contextmanager
def read_optional(what: str, notes: list[str]) -> Iterator[None]:
    """Turn a `SurefootError` inside the block into a note that `what` was left out."""
    try:
        yield
    except SurefootError as error:
        notes.append(f"The motion was read without its {what}. {error}")


def read_footage(archive: Archive, frames: int, notes: list[str]) -> Footage | None:
    """Read the arrays that `footage_to_arrays` writes. Faults are appended to `notes`."""
    footage = None
    if any(key in archive for key in (*_CAMERA_KEYS, *_DETECTION_KEYS)):
        with read_optional(" and ".join(key for key in _DETECTION_KEYS if key in archive) or "camera", notes):
            footage = Footage(read_intrinsics(archive, "intrinsics"), _read_camera_path(archive, frames))
    if footage and "keypoints" in archive:
        with read_optional("keypoints", notes):
            footage = replace(footage, keypoints=read_keypoints(archive, "keypoints", frames))
    if footage and "masks" in archive:
        with read_optional("masks", notes):
            footage = _add_masks(footage, archive, notes)
    return footage


def footage_to_arrays(footage: Footage | None) -> dict[str, np.ndarray]:
    """The video's path is left out: it is useless on another machine, and would let a file name others to open."""
    arrays = {key: getattr(footage, key, None) for key in (*_CAMERA_KEYS, *_DETECTION_KEYS)}
    return {key: array for key, array in arrays.items() if array is not None}


def read_intrinsics(fields: Mapping[str, Any], key: str) -> np.ndarray:
    """(3, 3) from an array of that shape, or from (T, 3, 3) with the same matrix in every frame."""
    array = read_array(fields, key)
    if array.shape[-2:] != (3, 3) or array.ndim > 3 or not array.size:
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not (3, 3).")
    first = array[(0,) * (array.ndim - 2)].astype(float)
    if not is_bounded(first).all() or min(first[0, 0], first[1, 1]) <= 0 or list(first[2]) != [0, 0, 1]:
        raise SurefootError(f"Its '{key}' does not describe a lens.")
    if array.ndim == 3 and not np.allclose(array[[len(array) // 2, -1]], first, rtol=1e-3):
        raise SurefootError(f"Its '{key}' changes during the clip.")
    return first


def make_intrinsics(focal_length: float, centre_x: float, centre_y: float) -> np.ndarray:
    """(3, 3) of a pinhole camera. All three arguments are in pixels."""
    return np.array([[focal_length, 0, centre_x], [0, focal_length, centre_y], [0, 0, 1]], float)


def read_keypoints(fields: Mapping[str, Any], key: str, frames: int) -> np.ndarray:
    """(T, 17, 3) with confidences from 0 to 1. A keypoint that holds a NaN was not seen, and becomes zeros."""
    array = read_array(fields, key)
    if array.shape != (frames, KEYPOINT_COUNT, 3):
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not ({frames}, {KEYPOINT_COUNT}, 3).")
    result = np.where(is_bounded(array).all(-1, keepdims=True), array, 0).astype(float)
    result[..., 2] = result[..., 2].clip(0, 1)
    return result


def solve_camera_path(in_world: tuple[np.ndarray, np.ndarray], in_camera: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Return `world_to_camera` (T, 4, 4), from the pelvis's rotation (T, 3, 3) and position (T, 3) in both spaces."""
    rotations = in_camera[0] @ transpose(in_world[0])
    return make_transforms(rotations, in_camera[1] - rotate(rotations, in_world[1]))


def _read_camera_path(archive: Archive, frames: int) -> np.ndarray:
    array = read_array(archive, "world_to_camera")
    if array.shape[-2:] not in ((4, 4), (3, 4)) or array.shape[:-2] not in ((), (frames,)):
        raise SurefootError(f"Its 'world_to_camera' has shape {array.shape}, not ({frames}, 4, 4).")
    rows = np.broadcast_to(array[..., :3, :], (frames, 3, 4)).astype(float)
    rotations = rows[..., :3]
    if not is_bounded(rows).all() or not (
        np.allclose(rotations @ transpose(rotations), np.eye(3), atol=0.01) and (np.linalg.det(rotations) > 0).all()
    ):
        raise SurefootError("Its 'world_to_camera' is not a rotation and a translation in every frame.")
    return make_transforms(rotations, rows[..., 3])


def _add_masks(footage: Footage, archive: Archive, notes: list[str]) -> Footage:
    """If the masks must be downsampled, the intrinsics and keypoints are scaled to the same, smaller picture."""
    shape, frames = archive.read_shape("masks"), len(footage.world_to_camera)
    if len(shape) != 3 or shape[0] != frames or min(shape) < 1:
        raise SurefootError(f"Its 'masks' has shape {shape}, not ({frames}, height, width).")
    if shape[1] * shape[2] > _MOST_MASK_PIXELS:
        raise SurefootError(f"Each has over {_MOST_MASK_PIXELS} pixels. Export them at a lower resolution.")
    step = math.ceil(math.sqrt(math.prod(shape) / MOST_MASK_BYTES))
    height, width = shape[1] // step, shape[2] // step
    if step > 1 and min(height, width) < _SMALLEST_MASK_SIDE:
        raise SurefootError("There are too many to hold. Cut the clip into parts.")
    masks = np.empty((frames, height, width), bool)
    for frame, mask in enumerate(archive.read_rows("masks")):
        masks[frame] = mask[step // 2 :: step, step // 2 :: step][:height, :width] > 0.5
    if step == 1:
        return replace(footage, masks=masks)
    notes.append(f"Its masks were read at {width} by {height} pixels, to save memory.")
    scale = np.array([1 / step, 1 / step, 1])
    keypoints = None if footage.keypoints is None else footage.keypoints * scale
    return replace(footage, intrinsics=scale[:, None] * footage.intrinsics, keypoints=keypoints, masks=masks)
