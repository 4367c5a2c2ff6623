"""Read named arrays from an `Archive` or an unpickled dictionary. A refusal names the key and the fault."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import SurefootError
from ...motion.limits import MOST_FRAMES, check_frame_count
from ...motion.rotations import matrix_to_rotvec, transpose
from .archive import Archive

_LARGEST_VALUE = np.float64(1e9)
"""Far above any real length or angle, yet small enough that no product overflows. A Python float would be cast to the
array's type in a comparison, and overflow half precision."""


def is_bounded(values: np.ndarray | float) -> np.ndarray:
    """For each value, whether it is neither NaN, infinite nor absurdly large."""
    return np.abs(values) < _LARGEST_VALUE


def read_array(fields: Mapping[str, Any], key: str) -> np.ndarray:
    """Return a numeric array in its stored shape and type. A number, or a flat list of them, is converted to one."""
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
    """Return an array's shape without unpacking it."""
    return fields.read_shape(key) if isinstance(fields, Archive) and key in fields else read_array(fields, key).shape


def read_text(fields: Mapping[str, Any], key: str) -> str:
    """Return a one-element array as text, or "" if the key is missing or holds anything else."""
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


def read_vector(fields: Mapping[str, Any], key: str, frames: int | None = None, *, gaps: bool = False) -> np.ndarray:
    """(T, 3) one vector for each frame, as `read_vectors` reads it."""
    return read_vectors(fields, key, (1,), frames, gaps=gaps)[:, 0]


def read_vectors(
    fields: Mapping[str, Any], key: str, counts: Sequence[int], frames: int | None = None, *, gaps: bool = False
) -> np.ndarray:
    """(T, K, 3) float64, stored in that shape or as (T, 3 K). K must be among `counts`, and T `frames` if given.

    With `gaps`, a vector that is not bounded comes back as NaN. Otherwise it is refused.
    """
    shape = read_shape(fields, key)
    if shape[1:] not in [row for count in counts for row in ((3 * count,), (count, 3))]:
        listed = " or ".join(str(3 * count) for count in counts)
        widths = f"{3 * counts[0]} to {3 * counts[-1]} in threes" if isinstance(counts, range) else listed
        raise SurefootError(f"Its '{key}' has shape {shape}, not (frames, {widths}). Export it again.")
    check_frame_count(shape[0])
    if frames is not None and shape[0] != frames:
        raise SurefootError(f"Its '{key}' has {shape[0]} frames but its poses have {frames}. Export it again.")
    result = read_array(fields, key).astype(float).reshape(shape[0], -1, 3)
    if gaps:
        result[~is_bounded(result).all(-1)] = np.nan
        return result
    broken = np.flatnonzero(~is_bounded(result).all((1, 2)))
    if len(broken):
        raise SurefootError(
            f"Its '{key}' holds NaN, infinite or huge values in {len(broken)} of its frames, first in frame "
            f"{broken[0]} (counting from 0). Mend or cut those frames."
        )
    return result


def read_parts(fields: Mapping[str, Any], counts: Mapping[str, int], frames: int) -> list[np.ndarray]:
    """(T, count, 3) for each key of `counts`, with gaps, and zeros for an absent one. Empty if all are absent."""
    parts = [
        read_vectors(fields, key, (count,), frames, gaps=True) if key in fields else np.zeros((frames, count, 3))
        for key, count in counts.items()
    ]
    return parts if any(key in fields for key in counts) else []


def read_matrices_as_rotvecs(
    fields: Mapping[str, Any], key: str, count: int, frames: int | None = None, *, gaps: bool = False
) -> np.ndarray:
    """(T, count, 3) rotation vectors, from rotation matrices stored as (T, count, 3, 3) or (T, 3 count, 3).

    With `gaps`, a matrix that is all zeros or not bounded comes back as NaN.
    """
    array = read_array(fields, key)
    if array.shape[1:] not in ((count, 3, 3), (3 * count, 3)):
        raise SurefootError(f"Its '{key}' has shape {array.shape}, not (frames, {count}, 3, 3). Export it again.")
    check_frame_count(len(array))
    rows = read_vectors({key: array.reshape(len(array), 3 * count, 3)}, key, (3 * count,), frames, gaps=gaps)
    matrices = rows.reshape(-1, count, 3, 3)
    lost = gaps & (np.isnan(matrices).any((2, 3)) | ~matrices.any((2, 3)))
    matrices[lost] = np.eye(3)
    if not np.allclose(matrices @ transpose(matrices), np.eye(3), atol=0.05):
        raise SurefootError(f"Its '{key}' holds matrices that are not rotations. Export it again.")
    return np.where(lost[..., None], np.nan, matrix_to_rotvec(matrices))
