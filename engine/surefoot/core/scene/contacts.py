"""The contact spans that an animator can edit, and the supports that a restore infers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from ..motion.rotations import yaw_matrix
from .body import SIDES, Body
from .colliders import Collider, make_box_mesh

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
_WIDEST = 6


@lru_cache(maxsize=4)
def list_part_points(body: Body) -> np.ndarray:
    """(parts, 6) the body's points in each part, repeated to fill the row. It is shared, so do not change it."""
    rows = []
    for part, capsules in _PAIRED.items():
        for side in SIDES:
            points = body.points_of(*(f"{side}_{capsule}" for capsule in capsules))
            # Knees and elbows are where two capsules meet.
            rows.append(points[1:3] if part in ("knee", "elbow") else points)
    rows += [body.points_of(*capsules) for capsules in _MIDDLE.values()]
    return np.array([np.resize(row, _WIDEST) for row in rows])


@dataclass(frozen=True)
class Contact:
    """`part`, one of `CONTACT_PARTS`, bears weight in frames `first` to `last`, inclusive and counted from 0.

    sliding: it keeps to the ground, but is not held in place.
    """

    part: str
    first: int
    last: int
    sliding: bool = False


@dataclass(frozen=True)
class Support:
    """An upright box, in the world and in metres. It is turned by `yaw` radians about the vertical."""

    kind: Literal["step", "seat"]
    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    yaw: float = 0.0

    def __post_init__(self) -> None:
        for name in ("centre", "size"):  # JSON gives lists
            object.__setattr__(self, name, tuple(map(float, getattr(self, name))))

    @property
    def top(self) -> float:
        return self.centre[2] + self.size[2] / 2

    def collider(self) -> Collider:
        corners, triangles = make_box_mesh(self.size)
        return Collider(corners @ yaw_matrix(self.yaw).T + np.array(self.centre), triangles, name=self.kind)


def pack_supports(supports: Sequence[Support]) -> np.ndarray | None:
    """As `Motion.supports` holds them."""
    return np.array([[*each.centre, *each.size, each.yaw] for each in supports]) if supports else None


def unpack_supports(rows: np.ndarray | None) -> list[Support]:
    """The rows do not say which is a seat, so each is a step."""
    return [] if rows is None else [Support("step", row[:3], row[3:6], row[6]) for row in rows.tolist()]
