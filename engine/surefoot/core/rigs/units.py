"""Infer a rig's unit of length from the size of its body."""

import numpy as np

from ..motion.limits import SIZE_RANGE
from ..motion.skeleton import Skeleton

_INCH = 0.0254
_CMU_UNIT = _INCH / 0.45
"""Metres, in the BVH files of CMU's motion capture database."""
_PERSON_SIZES, _ADULT_SIZES = (0.5, 1.3), (0.8, 1.2)
"""The ranges of stature, as multiples of the average adult's."""


def infer_rig_unit(rest_joints: np.ndarray, stated: float | None = None) -> float:
    """Return the metres in one unit of `rest_joints` (22, 3).

    The `stated` unit holds if the body is then within Surefoot's size limits. Otherwise a power of ten that gives a
    person's size is tried, and then inches and CMU's unit, for an adult and failing that for a child.
    """
    extent = np.ptp(rest_joints, axis=0).max()
    size = Skeleton(rest_joints / extent).size * extent  # `Skeleton` would refuse the bones of a tiny rig as too short
    if stated and SIZE_RANGE[0] <= size * stated <= SIZE_RANGE[1]:
        return stated
    decimal = float((stated or 1) / 10.0 ** round(np.log10(size * (stated or 1))))
    if _PERSON_SIZES[0] <= size * decimal <= _PERSON_SIZES[1]:
        return decimal
    ranges, units = (_ADULT_SIZES, _PERSON_SIZES), (_INCH, _CMU_UNIT)
    return next((unit for low, high in ranges for unit in units if low <= size * unit <= high), decimal)
