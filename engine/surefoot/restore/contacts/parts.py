"""The parts of the body whose contact with the floor is decided."""

import numpy as np

from ...core.scene.body import Body
from ...core.scene.contacts import PART_NAMES as PART_NAMES
from ...core.scene.contacts import list_part_points as list_part_points

FEET, HEELS, BALLS = (0, 1), (2, 3), (4, 5)
OTHER_PARTS = tuple(range(6, len(PART_NAMES)))
WHOLE_PARTS = FEET + OTHER_PARTS
SEAT, HANDS = PART_NAMES.index("seat"), (PART_NAMES.index("left_hand"), PART_NAMES.index("right_hand"))


def spread_to_points(body: Body, planes: np.ndarray) -> np.ndarray:
    """(T, 42, 3) the `planes` (T, parts, 3) under each part's points, and the floor under the rest."""
    members, result = list_part_points(body), np.zeros((len(planes), len(body.point_radii), 3))
    for part in WHOLE_PARTS:
        result[:, members[part]] = planes[:, part, None]
    return result
