"""The floor and the props that stand still on it, as Restore sees them."""

from collections.abc import Iterable, Sequence

import numpy as np

from .colliders import Collider, ColliderSet, SphereContacts

WALKABLE_NORMAL_Z = 0.7
"""The least upward part of the normal of a surface that can be stood on."""
CLEARANCE_RANGE = 0.4
"""Metres. Props farther than this from a point do not count as the ground under it."""
_HEADROOM = 0.02
"""Metres. A surface is open if a ball of this radius can rest on it."""
_SPHERES_AT_ONCE = 2000


def is_moving(collider: Collider) -> bool:
    return collider.transforms is not None and bool(np.ptp(collider.transforms, axis=0).max() > 1e-4)


def place_vertices(collider: Collider) -> np.ndarray:
    """(V, 3) in its first frame."""
    if collider.transforms is None:
        return collider.vertices
    return collider.vertices @ collider.transforms[0, :3, :3].T + collider.transforms[0, :3, 3]


class Terrain:
    """`occupied` are points in the open, such as a head: a closed mesh around one is a room, not a solid."""

    def __init__(
        self, colliders: Iterable[Collider] = (), floor_height: float = 0.0, occupied: Sequence[np.ndarray] = ()
    ) -> None:
        self.colliders, self.floor_height, self.occupied = tuple(colliders), floor_height, occupied
        self._set = ColliderSet(self.colliders, occupied)
        corners = np.concatenate([np.zeros((0, 3, 3)), *(place_vertices(c)[c.triangles] for c in self.colliders)])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        walkable = np.abs(normals[:, 2]) > WALKABLE_NORMAL_Z * np.linalg.norm(normals, axis=1)
        slopes = -normals[walkable, :2] / normals[walkable, 2:]
        self._outlines = corners[walkable, :, :2]
        self._lows, self._highs = self._outlines.min(1), self._outlines.max(1)
        self._planes = np.column_stack([slopes, corners[walkable, 0, 2] - (slopes * self._outlines[:, 0]).sum(1)])

    def near(self, centres: np.ndarray, radii: np.ndarray, margin: float) -> SphereContacts:
        """For spheres (N, 3) and (N,) within `margin` metres of a prop."""
        found = []
        for start in range(0, max(len(centres), 1), _SPHERES_AT_ONCE):
            batch = slice(start, start + _SPHERES_AT_ONCE)
            contacts = self._set.contacts(centres[batch], radii[batch], 0, margin)
            found.append(contacts._replace(spheres=contacts.spheres + start))
        return SphereContacts(*map(np.concatenate, zip(*found, strict=True)))

    def heights(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """(T, N) how far the skin around `points` (T, N, 3) is from the floor or a prop; negative when it is inside."""
        heights = (points[..., 2] - radii - self.floor_height).ravel()
        if self.colliders:
            near = self.near(points.reshape(-1, 3), np.tile(radii, len(points)), CLEARANCE_RANGE)
            heights[near.spheres] = np.minimum(heights[near.spheres], near.gaps)
        return heights.reshape(points.shape[:2])

    def surfaces(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """All that can be stood on at `places` (N, 2), which should be close together, the floor included.

        Returns each surface's place (K,), as an index, and its plane (K, 3): its height is plane @ (x, y, 1).
        """
        close = np.flatnonzero(((self._lows <= places.max(0)) & (self._highs >= places.min(0))).all(1))
        outlines = self._outlines[close]
        edges, offsets = np.roll(outlines, -1, axis=1) - outlines, places[:, None, None] - outlines
        sides = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
        rows, triangles = np.nonzero((sides.min(2) >= -1e-12) | (sides.max(2) <= 1e-12))
        rows = np.concatenate([rows, np.arange(len(places))])
        planes = np.concatenate([self._planes[close[triangles]], np.tile([0, 0, self.floor_height], (len(places), 1))])
        tops = np.column_stack([places[rows], evaluate_planes(planes, places[rows])])
        buried = self.near(tops + np.array([0, 0, 1.5 * _HEADROOM]), np.full(len(rows), _HEADROOM), 0.0).spheres
        is_open = (tops[:, 2] >= self.floor_height - 1e-6) & ~np.isin(np.arange(len(rows)), buried)
        return rows[is_open], planes[is_open]


def evaluate_planes(planes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Of `planes` (..., 3), at the x and y of `places` (..., 2 or 3)."""
    return planes[..., 0] * places[..., 0] + planes[..., 1] * places[..., 1] + planes[..., 2]
