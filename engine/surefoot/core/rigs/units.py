"""How long a rig's unit is, told from the size of the person."""

import numpy as np

from ..motion.limits import SIZE_RANGE
from ..motion.skeleton import Skeleton

_INCH = 0.0254
_ODD_UNITS = (_INCH, _INCH / 0.45)
"""Metres. The second is that of CMU's files."""
_PERSON, _ADULT = (0.5, 1.3), (0.8, 1.2)
"""Statures, as multiples of the average adult's."""


def infer_rig_unit(rest_joints: np.ndarray, stated: float | None = None) -> float:
    """Metres in one unit of `rest_joints` (22, 3). The `stated` unit holds, unless it makes no person of the rig."""
    extent = np.ptp(rest_joints, axis=0).max()
    size = Skeleton(rest_joints / extent).size * extent
    if stated and SIZE_RANGE[0] <= size * stated <= SIZE_RANGE[1]:
        return stated
    decimal = float((stated or 1) / 10.0 ** round(np.log10(size * (stated or 1))))
    if _PERSON[0] <= size * decimal <= _PERSON[1]:
        return decimal
    return next((unit for unit in _ODD_UNITS if _ADULT[0] <= size * unit <= _ADULT[1]), decimal)
