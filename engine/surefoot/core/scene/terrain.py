"""The world that a body meets: a level floor, and colliders. Restore and DROP both query it."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from .boxes import StillBoxes
from .colliders import Collider, PlacedMesh, SphereContacts, join_contacts

FLOOR_FRICTION = 1.0
WALKABLE_NORMAL_Z = 0.7
"""A surface can be stood on if its normal rises by more than this."""
CLEARANCE_RANGE = 0.4
"""Metres. A collider that is farther than this from a point does not count for its clearance."""
_HEADROOM = 0.02
"""Metres. A surface is in the open if a ball of this radius can rest on it."""
_SPHERES_AT_ONCE = 2000


def is_moving(collider: Collider) -> bool:
    return collider.transforms is not None and bool(np.ptp(collider.transforms, axis=0).max() > 1e-4)


def place_vertices(collider: Collider) -> np.ndarray:
    """(V, 3) in the world, in the collider's first frame."""
    if collider.transforms is None:
        return collider.vertices
    return collider.vertices @ collider.transforms[0, :3, :3].T + collider.transforms[0, :3, 3]


def evaluate_planes(planes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The heights of `planes` (..., 3) at the x and y of `places` (..., 2 or 3)."""
    return planes[..., 0] * places[..., 0] + planes[..., 1] * places[..., 1] + planes[..., 2]


class Terrain:
    """A closed mesh is solid. An open one is a sheet that stops spheres on either side.

    `occupied` are points that must be in the open in frame 0, such as the characters' heads. A closed mesh around one
    of them is a room, and its walls are sheets too. Frames may be fractions; a query that takes none uses frame 0.
    """

    def __init__(
        self, colliders: Iterable[Collider] = (), floor_height: float = 0.0, occupied: Sequence[np.ndarray] = ()
    ) -> None:
        self.colliders, self.floor_height, self.occupied = tuple(colliders), floor_height, occupied
        self.meshes = [PlacedMesh(collider, occupied) for collider in self.colliders]
        boxes = [mesh for mesh in self.meshes if mesh.box and mesh.is_still]
        self.is_still = all(mesh.is_still for mesh in self.meshes)
        self._boxes = StillBoxes(boxes) if boxes else None
        self._meshes = [mesh for mesh in self.meshes if mesh not in boxes]
        self._lows = np.array([mesh.low for mesh in self._meshes]).reshape(-1, 3)
        self._highs = np.array([mesh.high for mesh in self._meshes]).reshape(-1, 3)

    def find_contacts(
        self,
        centres: np.ndarray,
        radii: np.ndarray,
        margin: float = 0.0,
        frame: float = 0,
        came_from: np.ndarray | None = None,
        frames_ago: float = 1.0,
    ) -> SphereContacts:
        """For the spheres, of `centres` (N, 3) and `radii` (N,), that are within `margin` metres of a collider.

        Give `came_from` (N, 3), where they were `frames_ago`, and none passes through a surface, however thin it is
        and however fast either moves: the contact is on the side that the sphere came from, with a negative gap.
        """
        found = []
        for first in range(0, len(centres) if self.meshes else 0, _SPHERES_AT_ONCE):
            batch = slice(first, first + _SPHERES_AT_ONCE)
            ends, reach = centres[batch], radii[batch].max() + margin
            starts = ends if came_from is None else came_from[batch]
            if self._boxes and (contacts := self._boxes.find_contacts(starts, ends, radii[batch], margin)) is not None:
                found.append(contacts._replace(spheres=contacts.spheres + first))
            if not self._meshes:
                continue
            visited = np.concatenate([ends, starts])
            for mesh in self._find_meshes(visited.min(0) - reach, visited.max(0) + reach):
                own_ends = mesh.world_to_local(ends, frame)
                own_starts = own_ends if came_from is None else mesh.world_to_local(starts, frame - frames_ago)
                if (contacts := mesh.find_contacts(own_starts, own_ends, radii[batch], frame, margin)) is not None:
                    found.append(contacts._replace(spheres=contacts.spheres + first))
        return join_contacts(found)

    def has_collider_within(self, low: np.ndarray, high: np.ndarray) -> bool:
        """Whether the bounds of any collider, over all its frames, reach into these."""
        return bool((self._boxes and len(self._boxes.find_near(low, high))) or self._find_meshes(low, high))

    def measure_clearances(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """(T, N) from spheres of `points` (T, N, 3) and `radii` (N,) to the floor or a collider; negative inside it."""
        clearances = (points[..., 2] - radii - self.floor_height).ravel()
        near = self.find_contacts(points.reshape(-1, 3), np.tile(radii, len(points)), CLEARANCE_RANGE)
        clearances[near.spheres] = np.minimum(clearances[near.spheres], near.gaps)
        return clearances.reshape(points.shape[:2])

    def find_heights_below(self, points: np.ndarray, frame: float = 0) -> np.ndarray:
        """(N,) the height of the highest surface straight below each of `points` (N, 3), and at least the floor's."""
        heights = np.full(len(points), float(self.floor_height))
        if self._boxes:
            heights = np.maximum(heights, self._boxes.find_heights_below(points))
        for mesh in self._find_meshes(points.min(0) - [0, 0, math.inf], points.max(0)) if self._meshes else ():
            length = points[:, 2].max() - mesh.low[2] + 1
            shares = mesh.shape.cast_rays(
                mesh.world_to_local(points, frame), -length * mesh.interpolate_pose(frame)[0][2]
            )
            heights = np.maximum(heights, points[:, 2] - shares * length)
        return heights

    def find_height_below(self, point: np.ndarray, frame: float = 0) -> float:
        return float(self.find_heights_below(point[None], frame)[0])

    def find_surfaces(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every surface that can be stood on at `places` (N, 2), the floor included. Keep the places close together.

        Returns each surface's place (K,), as an index, and its plane (K, 3), whose height is plane @ (x, y, 1).
        """
        outlines, lows, highs, all_planes = self._walkable_triangles
        close = np.flatnonzero(((lows <= places.max(0)) & (highs >= places.min(0))).all(1))
        outlines = outlines[close]
        edges, offsets = np.roll(outlines, -1, axis=1) - outlines, places[:, None, None] - outlines
        sides = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
        rows, triangles = np.nonzero((sides.min(2) >= -1e-12) | (sides.max(2) <= 1e-12))
        rows = np.concatenate([rows, np.arange(len(places))])
        planes = np.concatenate([all_planes[close[triangles]], np.tile([0, 0, self.floor_height], (len(places), 1))])
        tops = np.column_stack([places[rows], evaluate_planes(planes, places[rows])])
        buried = self.find_contacts(tops + np.array([0, 0, 1.5 * _HEADROOM]), np.full(len(rows), _HEADROOM)).spheres
        is_open = (tops[:, 2] >= self.floor_height - 1e-6) & ~np.isin(np.arange(len(rows)), buried)
        return rows[is_open], planes[is_open]

    @cached_property
    def _walkable_triangles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Their outlines from above (F, 3, 2), the low and high corners of those (F, 2), and their planes (F, 3)."""
        corners = np.concatenate([np.zeros((0, 3, 3)), *(place_vertices(c)[c.triangles] for c in self.colliders)])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        walkable = np.abs(normals[:, 2]) > WALKABLE_NORMAL_Z * np.linalg.norm(normals, axis=1)
        slopes, outlines = -normals[walkable, :2] / normals[walkable, 2:], corners[walkable, :, :2]
        planes = np.column_stack([slopes, corners[walkable, 0, 2] - (slopes * outlines[:, 0]).sum(1)])
        return outlines, outlines.min(1), outlines.max(1), planes

    def _find_meshes(self, low: np.ndarray, high: np.ndarray) -> list[PlacedMesh]:
        """Those, besides the still boxes, that are ever within these bounds."""
        return [self._meshes[index] for index in np.flatnonzero(((self._lows <= high) & (self._highs >= low)).all(1))]
