"""A file's camera, keypoints and masks. What is wrong with them is noted, and never stops the motion loading."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import KEYPOINT_COUNT, Footage
from ..motion.rotations import rotate, transpose
from .containers.archive import Archive
from .containers.fields import LARGEST_VALUE, read_array

MOST_MASK_BYTES = 2**28
"""Larger masks are read at a lower resolution: five minutes of them in HD would take 19 GB."""
_SMALLEST_MASK = 64
"""Pixels along the shorter side, under which a shrunken mask shows no limbs."""
_MOST_PIXELS = 2**26
"""In one mask: twice an 8K picture."""
_CAMERA_KEYS = ("intrinsics", "world_to_camera")
_SEEN_KEYS = ("keypoints", "masks")


@contextmanager
def read_optional(what: str, notes: list[str]) -> Iterator[None]:
    """Turns a refusal inside the block into a note."""
    try:
        yield
    except SurefootError as error:
        notes.append(f"The motion was read without its {what}. {error}")


def read_footage(archive: Archive, frames: int, notes: list[str]) -> Footage | None:
    """From the clip format's own arrays."""
    footage = None
    if any(key in archive for key in (*_CAMERA_KEYS, *_SEEN_KEYS)):
        with read_optional(" and ".join(key for key in _SEEN_KEYS if key in archive) or "camera", notes):
            footage = Footage(read_intrinsics(archive, "intrinsics"), _camera_path(archive, frames))
    if footage and "keypoints" in archive:
        with read_optional("keypoints", notes):
            footage = replace(footage, keypoints=read_keypoints(archive, "keypoints", frames))
    if footage and "masks" in archive:
        with read_optional("masks", notes):
            footage = _with_masks(footage, archive, notes)
    return footage


def footage_to_arrays(footage: Footage | None) -> dict[str, np.ndarray]:
    """Never the video's path: it means nothing on another machine, and a file must not point the engine at others."""
    arrays = {key: getattr(footage, key, None) for key in (*_CAMERA_KEYS, *_SEEN_KEYS)}
    return {key: array for key, array in arrays.items() if array is not None}


def read_intrinsics(fields: Mapping[str, Any], key: str) -> np.ndarray:
    """(3, 3), from that or from the same for every frame."""
    array = read_array(fields, key)
    if array.shape[-2:] != (3, 3) or array.ndim > 3 or not array.size:
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not (3, 3).")
    first = array[(0,) * (array.ndim - 2)].astype(float)
    if not (abs(first) < LARGEST_VALUE).all() or min(first[0, 0], first[1, 1]) <= 0 or list(first[2]) != [0, 0, 1]:
        raise SurefootError(f"Its '{key}' does not describe a lens.")
    if array.ndim == 3 and not np.allclose(array[[len(array) // 2, -1]], first, rtol=1e-3):
        raise SurefootError(f"Its '{key}' changes during the clip.")
    return first


def make_intrinsics(focal_length: float, centre_x: float, centre_y: float) -> np.ndarray:
    return np.array([[focal_length, 0, centre_x], [0, focal_length, centre_y], [0, 0, 1]], float)


def read_keypoints(fields: Mapping[str, Any], key: str, frames: int) -> np.ndarray:
    """(T, 17, 3) with confidences from 0 to 1. A NaN marks a keypoint that was not seen."""
    array = read_array(fields, key)
    if array.shape != (frames, KEYPOINT_COUNT, 3):
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not ({frames}, {KEYPOINT_COUNT}, 3).")
    result = np.where((abs(array) < LARGEST_VALUE).all(-1, keepdims=True), array, 0).astype(float)
    result[..., 2] = result[..., 2].clip(0, 1)
    return result


def rigid_matrices(rotations: np.ndarray, translations: np.ndarray) -> np.ndarray:
    """(T, 4, 4) from (T, 3, 3) and (T, 3)."""
    matrices = np.tile(np.eye(4), (len(rotations), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = rotations, translations
    return matrices


def solve_camera_path(world: tuple[np.ndarray, np.ndarray], seen: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """`world_to_camera` (T, 4, 4), from the pelvis's rotation and position in the world, and as the camera saw it."""
    rotations = seen[0] @ transpose(world[0])
    return rigid_matrices(rotations, seen[1] - rotate(rotations, world[1]))


def _camera_path(archive: Archive, frames: int) -> np.ndarray:
    array = read_array(archive, "world_to_camera")
    if array.shape[-2:] not in ((4, 4), (3, 4)) or array.shape[:-2] not in ((), (frames,)):
        raise SurefootError(f"Its 'world_to_camera' has shape {array.shape}, not ({frames}, 4, 4).")
    rows = np.broadcast_to(array[..., :3, :], (frames, 3, 4)).astype(float)
    rotations = rows[..., :3]
    if not (abs(rows) < LARGEST_VALUE).all() or not (
        np.allclose(rotations @ transpose(rotations), np.eye(3), atol=0.01) and (np.linalg.det(rotations) > 0).all()
    ):
        raise SurefootError("Its 'world_to_camera' is not a rotation and a translation in every frame.")
    return rigid_matrices(rotations, rows[..., 3])


def _with_masks(footage: Footage, archive: Archive, notes: list[str]) -> Footage:
    """Shrunken masks come with the lens and keypoints of the same, smaller picture."""
    shape, frames = archive.shape("masks"), len(footage.world_to_camera)
    if len(shape) != 3 or shape[0] != frames or min(shape) < 1:
        raise SurefootError(f"Its 'masks' has shape {shape}, not ({frames}, height, width).")
    if shape[1] * shape[2] > _MOST_PIXELS:
        raise SurefootError(f"Each has over {_MOST_PIXELS} pixels. Export them at a lower resolution.")
    step = math.ceil(math.sqrt(math.prod(shape) / MOST_MASK_BYTES))
    height, width = shape[1] // step, shape[2] // step
    if step > 1 and min(height, width) < _SMALLEST_MASK:
        raise SurefootError("There are too many to hold. Cut the clip into parts.")
    masks = np.empty((frames, height, width), bool)
    for frame, mask in enumerate(archive.rows("masks")):
        masks[frame] = mask[step // 2 :: step, step // 2 :: step][:height, :width] > 0.5
    if step == 1:
        return replace(footage, masks=masks)
    notes.append(f"Its masks were read at {width} by {height} pixels, to save memory.")
    scale = np.array([1 / step, 1 / step, 1])
    points = None if footage.keypoints is None else footage.keypoints * scale
    return replace(footage, intrinsics=scale[:, None] * footage.intrinsics, keypoints=points, masks=masks)
