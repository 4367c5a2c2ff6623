"""The parts of the body whose contact with the floor is decided."""

import numpy as np

from ...core.motion.body import SIDES, Body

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
_WIDEST = 6


def part_points(body: Body) -> np.ndarray:
    """(parts, 6) the body's points in each part, repeated to fill the row."""
    rows = []
    for part, capsules in _PAIRED.items():
        for side in SIDES:
            points = body.points_of(*(f"{side}_{capsule}" for capsule in capsules))
            # Knees and elbows are where two capsules meet.
            rows.append(points[1:3] if part in ("knee", "elbow") else points)
    rows += [body.points_of(*capsules) for capsules in _MIDDLE.values()]
    return np.array([np.resize(row, _WIDEST) for row in rows])
