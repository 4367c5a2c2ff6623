"""The parts of the body whose contact with the floor is decided."""

import numpy as np

from ...core.scene.body import SIDES, Body

_PAIRED = {
    "foot": ("heel", "ball", "toes"),
    "heel": ("heel",),
    "ball": ("ball", "toes"),
    "knee": ("thigh", "shin"),
    "elbow": ("upper_arm", "forearm"),
    "hand": ("hand",),
}
_MIDDLE = {"seat": ("pelvis",), "back": ("belly", "ribs", "chest"), "head": ("head",)}
PART_NAMES = (*(f"{side}_{part}" for part in _PAIRED for side in SIDES), *_MIDDLE)
FEET, HEELS, BALLS = (0, 1), (2, 3), (4, 5)
OTHER_PARTS = tuple(range(6, len(PART_NAMES)))
WHOLE_PARTS = FEET + OTHER_PARTS
SEAT, HANDS = PART_NAMES.index("seat"), (PART_NAMES.index("left_hand"), PART_NAMES.index("right_hand"))
_WIDEST = 6


def list_part_points(body: Body) -> np.ndarray:
    """(parts, 6) the body's points in each part, repeated to fill the row."""
    rows = []
    for part, capsules in _PAIRED.items():
        for side in SIDES:
            points = body.points_of(*(f"{side}_{capsule}" for capsule in capsules))
            # Knees and elbows are where two capsules meet.
            rows.append(points[1:3] if part in ("knee", "elbow") else points)
    rows += [body.points_of(*capsules) for capsules in _MIDDLE.values()]
    return np.array([np.resize(row, _WIDEST) for row in rows])


def spread_to_points(body: Body, planes: np.ndarray) -> np.ndarray:
    """(T, 42, 3) the `planes` (T, parts, 3) under each part's points, and the floor under the rest."""
    members, result = list_part_points(body), np.zeros((len(planes), len(body.point_radii), 3))
    for part in WHOLE_PARTS:
        result[:, members[part]] = planes[:, part, None]
    return result
