"""A file's named arrays, checked and as float64."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import SurefootError
from ...motion.limits import MOST_FRAMES, check_frame_count
from ...motion.rotations import matrix_to_rotvec, transpose
from .archive import Archive

LARGEST_VALUE = np.float64(1e9)
"""Far past any real length or angle, and small enough that no product overflows. Half precision cannot hold it."""


def read_array(fields: Mapping[str, Any], key: str) -> np.ndarray:
    """The array as the file has it."""
    if key not in fields:
        raise SurefootError(f"It has no '{key}'. Export it again with that array.")
    array = fields[key]
    values = array if isinstance(array, list | tuple) else [array]
    if len(values) <= MOST_FRAMES and all(isinstance(value, int | float) for value in values):
        array = np.array(array)
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "fiu":
        raise SurefootError(f"Its '{key}' does not hold numbers. Export it again.")
    return array


def read_shape(fields: Mapping[str, Any], key: str) -> tuple[int, ...]:
    """Without unpacking the array."""
    return fields.shape(key) if isinstance(fields, Archive) and key in fields else read_array(fields, key).shape


def read_text(fields: Mapping[str, Any], key: str) -> str:
    """A single value as text. It is empty if there is none, or none that can be read."""
    try:
        array = fields.get(key)
    except SurefootError:
        return ""
    value = array.item() if isinstance(array, np.ndarray) and array.size == 1 else ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def read_scalar(fields: Mapping[str, Any], key: str) -> float:
    if set(shape := read_shape(fields, key)) - {1}:
        raise SurefootError(f"Its '{key}' has shape {shape}, not one number. Export it again.")
    return float(read_array(fields, key).item())


def read_vectors(fields: Mapping[str, Any], key: str, counts: Sequence[int], frames: int | None = None) -> np.ndarray:
    """(T, K, 3) from an array stored so or as (T, 3 K), where K is one of `counts` and T is `frames`, if given."""
    shape = read_shape(fields, key)
    if shape[1:] not in [row for count in counts for row in ((3 * count,), (count, 3))]:
        listed = " or ".join(str(3 * count) for count in counts)
        widths = f"{3 * counts[0]} to {3 * counts[-1]} in threes" if isinstance(counts, range) else listed
        raise SurefootError(f"Its '{key}' has shape {shape}, not (frames, {widths}). Export it again.")
    check_frame_count(shape[0])
    if frames is not None and shape[0] != frames:
        raise SurefootError(f"Its '{key}' has {shape[0]} frames but its poses have {frames}. Export it again.")
    result = read_array(fields, key).astype(float).reshape(shape[0], -1, 3)
    broken = np.flatnonzero(~(np.abs(result) < LARGEST_VALUE).all((1, 2)))
    if len(broken):
        raise SurefootError(
            f"Its '{key}' holds NaN, infinite or huge values in {len(broken)} of its frames, first in frame "
            f"{broken[0]} (counting from 0). Mend or cut those frames."
        )
    return result


def read_matrices_as_rotvecs(fields: Mapping[str, Any], key: str, count: int, frames: int | None = None) -> np.ndarray:
    """(T, count, 3) from matrices stored as (T, count, 3, 3)."""
    array = read_array(fields, key)
    if array.shape[1:] not in ((count, 3, 3), (3 * count, 3)):
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not (frames, {count}, 3, 3). Export it again.")
    check_frame_count(len(array))
    rows = read_vectors({key: array.reshape(len(array), 3 * count, 3)}, key, (3 * count,), frames)
    matrices = rows.reshape(-1, count, 3, 3)
    if not np.allclose(matrices @ transpose(matrices), np.eye(3), atol=0.05):
        raise SurefootError(f"Its '{key}' holds matrices that are not rotations. Export it again.")
    return matrix_to_rotvec(matrices)
