"""Level a clip whose floor is tilted."""

from collections.abc import Callable

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec
from ..contacts.network import predict_contacts
from ..contacts.parts import FEET
from ..contacts.plan import plan_contacts
from ..contacts.supports.seats import find_seats
from ..contacts.supports.stances import PartPaths, stances_to_mask
from .floor_slope import estimate_floor_tilt

SLIGHT_TILT, STRONG_TILT = np.radians(0.5), np.radians(4)
"""Standard deviations of the tilt, in captures that are level and in those that are not."""
STEEP_FLOOR, CAMERA_TILT, SURE_TILT = 0.35, np.radians(12), np.radians(10)
"""For a clip that is still in its camera's space: the steepest floor, the tilt's standard deviation, and the tilt
from which a clip is taken for such a one."""
BOTH_FEET_SHARE = 0.15
"""The least share of frames on both feet. With fewer, as in a run, a lean is too easily taken for a camera's tilt."""
SEAT_MARGIN = 0.07
"""Metres by which a tilt may move the centre of mass forward, and so hide that the body is seated."""
_MOST_ATTEMPTS = 4


def level_motion(
    motion: Motion, report: Callable[[float], None], uneven: np.ndarray | bool = False
) -> tuple[Motion, float]:
    """The motion on a level floor, and the degrees by which it was turned.

    In `uneven` (T,) frames the feet are known to be over ground of different heights.
    """
    rotation = np.eye(3)
    for attempt in range(_MOST_ATTEMPTS):
        report(attempt / _MOST_ATTEMPTS)
        turned = motion.turned(rotation)
        # Once a clip is known to be tilted, nothing says that the rest of its tilt is slight.
        spreads = (STRONG_TILT,) if attempt else (SLIGHT_TILT, STRONG_TILT)
        probabilities = predict_contacts(turned)
        report((attempt + 0.3) / _MOST_ATTEMPTS)
        sitting = stances_to_mask(find_seats(PartPaths(turned), probabilities, SEAT_MARGIN), len(motion))
        correction = estimate_floor_tilt(turned, plan_contacts(turned, probabilities), spreads, sitting, uneven)
        report((attempt + 0.6) / _MOST_ATTEMPTS)
        # On a steep floor, the usual plan takes the uphill foot for a lifted one.
        plan = None if attempt else plan_contacts(turned, probabilities, steepest=STEEP_FLOOR)
        if plan and plan.down[:, FEET].all(1).mean() > BOTH_FEET_SHARE:
            steep = estimate_floor_tilt(turned, plan, (CAMERA_TILT,), sitting, uneven)
            correction = steep if np.linalg.norm(matrix_to_rotvec(steep)) > SURE_TILT else correction
        rotation = correction @ rotation
        # Contacts found on a steep floor are unsure, so they are found again.
        if np.linalg.norm(matrix_to_rotvec(correction)) < STRONG_TILT:
            break
    return motion.turned(rotation), float(np.degrees(np.linalg.norm(matrix_to_rotvec(rotation))))
