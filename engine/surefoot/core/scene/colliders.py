"""Where spheres meet a scene's colliders."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .. import checks
from ..checks import store_fields
from ..errors import SurefootError
from ..motion.rotations import matrix_to_quaternion, quaternion_to_matrix, transpose
from .limits import FARTHEST, GREATEST_FRICTION, check_triangle_count
from .mesh import NearestPoints, TriangleMesh

_RIGID_WITHIN = 1e-3


@dataclass(frozen=True, eq=False)
class Collider:
    """A mesh, open or closed, that nothing can push.

    vertices: (V, 3) in the collider's own space. triangles: (F, 3) indices of vertices.
    transforms: (T, 4, 4) from that space to the world in each frame, without scale. The last is held.
    """

    vertices: np.ndarray
    triangles: np.ndarray
    transforms: np.ndarray | None = None
    friction: float = 1.0
    name: str = ""

    def __post_init__(self) -> None:
        name = checks.require_text("name", self.name)
        of = f" of {checks.abbreviate(name)}" if name else ""
        check_triangle_count(len(self.triangles), f"triangles{of}")
        vertices, triangles = np.asarray(self.vertices, float), np.asarray(self.triangles)
        if not triangles.size:
            raise SurefootError(f"triangles{of}: there are none. Use a mesh with faces.")
        if vertices.shape[1:] != (3,) or not (np.abs(vertices) <= FARTHEST).all():
            raise SurefootError(f"vertices{of} must each be three finite numbers, within {FARTHEST:g} metres.")
        indexed = triangles.dtype.kind in "iu" and triangles.min() >= 0 and triangles.max() < len(vertices)
        if triangles.shape[1:] != (3,) or not indexed:
            raise SurefootError(f"triangles{of} must each be three vertex numbers from 0 to {len(vertices) - 1}.")
        transforms = None if self.transforms is None else np.asarray(self.transforms, float)
        if transforms is not None and not _are_rigid(transforms):
            raise SurefootError(f"transforms{of} may only move and turn it. Apply its scale, and do not animate that.")
        store_fields(
            self,
            vertices=vertices,
            triangles=triangles,
            transforms=transforms,
            friction=checks.require_number(f"friction{of}", self.friction, 0, GREATEST_FRICTION),
        )


def _are_rigid(transforms: np.ndarray) -> bool:
    if transforms.shape[1:] != (4, 4) or not len(transforms) or not (np.abs(transforms) <= FARTHEST).all():
        return False
    turns = transforms[:, :3, :3]
    return bool(np.abs(transpose(turns) @ turns - np.eye(3)).max() < _RIGID_WITHIN and np.linalg.det(turns).min() > 0)


SWEEP_STRIDE = 0.9
"""Radii between the places where a moving sphere is tested. Under 1, so that it cannot step over a surface."""
MOST_SWEEP_STEPS = 1024

_meshes: "WeakKeyDictionary[Collider, TriangleMesh]" = WeakKeyDictionary()


class SphereContacts(NamedTuple):
    """One row for each sphere that is near a collider, with the surface that it is deepest in or nearest to."""

    spheres: np.ndarray  # (K,) rising indices into the query
    points: np.ndarray  # (K, 3) on the surface
    normals: np.ndarray  # (K, 3) the way out
    gaps: np.ndarray  # (K,) metres from the surface to the sphere's skin, negative when it has sunk in
    displacements: np.ndarray  # (K, 3) metres that the surface moves in a frame
    friction: np.ndarray  # (K,)


_NO_CONTACTS = SphereContacts(
    np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 3)), np.zeros(0)
)


class _PlacedMesh:
    """A collider's mesh and where it is."""

    def __init__(self, collider: Collider, occupied: Sequence[np.ndarray]) -> None:
        if collider not in _meshes:
            _meshes[collider] = TriangleMesh(collider.vertices, collider.triangles)
        self.mesh, self.friction = _meshes[collider], collider.friction
        self._transforms = np.eye(4)[None] if collider.transforms is None else collider.transforms
        corners = np.array(list(product(*zip(self.mesh.low, self.mesh.high, strict=True))))
        visited = corners @ transpose(self._transforms[:, :3, :3]) + self._transforms[:, None, :3, 3]
        self.low, self.high = visited.min((0, 1)), visited.max((0, 1))
        self.solid = self.mesh.closed and not any(self.mesh.encloses(self.to_own(point, 0)) for point in occupied)

    def pose(self, frame: float) -> tuple[np.ndarray, np.ndarray]:
        """Its rotation (3, 3) and position (3,)."""
        frame = min(max(frame, 0), len(self._transforms) - 1)
        before, after = self._transforms[math.floor(frame)], self._transforms[math.ceil(frame)]
        share = frame % 1
        if not share:
            return before[:3, :3], before[:3, 3]
        first, second = matrix_to_quaternion(np.array([before[:3, :3], after[:3, :3]]))
        rotation = quaternion_to_matrix(first * (1 - share) + second * math.copysign(share, first @ second))
        return rotation, before[:3, 3] * (1 - share) + after[:3, 3] * share

    def to_own(self, points: np.ndarray, frame: float) -> np.ndarray:
        rotation, position = self.pose(frame)
        return (points - position) @ rotation

    def to_world(self, points: np.ndarray, frame: float) -> np.ndarray:
        rotation, position = self.pose(frame)
        return points @ rotation.T + position

    def contacts(
        self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, frame: float, margin: float
    ) -> SphereContacts | None:
        """For spheres that travel from `starts` to `ends`, both in the collider's own space."""
        reaches = (radii + margin)[:, None]
        lows, highs = np.minimum(starts, ends) - reaches, np.maximum(starts, ends) + reaches
        near = np.flatnonzero(((lows <= self.mesh.high) & (highs >= self.mesh.low)).all(1))
        found = self._sweep(starts[near], ends[near], radii[near], margin) if len(near) else None
        if found is None:
            return None
        spheres, points = near[found.queries], self.to_world(found.points, frame)
        moved = points - self.to_world(found.points, frame - 1)
        normals = found.normals @ self.pose(frame)[0].T
        return SphereContacts(
            spheres, points, normals, found.distances - radii[spheres], moved, np.full(len(spheres), self.friction)
        )

    def _sweep(self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, margin: float) -> NearestPoints | None:
        """The first surface that each sphere touches and then ends up behind, or else the nearest to its end."""
        travel = np.linalg.norm(ends - starts, axis=1)
        steps = np.minimum(np.ceil(travel / (SWEEP_STRIDE * np.maximum(radii, 1e-4))), MOST_SWEEP_STEPS).astype(int)
        spheres = np.repeat(np.arange(len(ends)), steps + 1)
        left = (np.cumsum(steps + 1) - 1)[spheres] - np.arange(len(spheres))
        places = ends[spheres] + (starts - ends)[spheres] * (left / np.maximum(steps, 1)[spheres])[:, None]
        reaches = radii[spheres] + np.where(left, 0, margin)
        if self.solid:  # a centre that has sunk in must find its way out from any depth
            reaches[(left == 0) & ((places > self.mesh.low) & (places < self.mesh.high)).all(1)] = np.inf
        found = self.mesh.nearest(places, reaches, self.solid)
        if found is None:
            return None
        spheres, at_end = spheres[found.queries], left[found.queries] == 0
        heights = ((ends[spheres] - found.points) * found.normals).sum(1)
        rows = np.flatnonzero(heights <= np.where(at_end, radii[spheres] + margin, 0))
        if not len(rows):
            return None
        spheres, firsts = np.unique(spheres[rows], return_index=True)
        normals, heights = found.normals[rows[firsts]], heights[rows[firsts]]
        return NearestPoints(spheres, ends[spheres] - heights[:, None] * normals, normals, heights)


class ColliderSet:
    """A closed mesh is solid. An open one is a sheet that stops spheres on either side.

    `occupied` are world points that must be in the open at frame 0, such as the characters' heads: a closed mesh
    around one of them is a room, and its walls are sheets too. Frames may be fractions.
    """

    def __init__(self, colliders: Iterable[Collider], occupied: Sequence[np.ndarray] = ()) -> None:
        self._placed = [_PlacedMesh(collider, occupied) for collider in colliders]
        self._lows = np.array([placed.low for placed in self._placed]).reshape(-1, 3)
        self._highs = np.array([placed.high for placed in self._placed]).reshape(-1, 3)

    def __len__(self) -> int:
        return len(self._placed)

    def contacts(
        self,
        centres: np.ndarray,
        radii: np.ndarray,
        frame: float,
        margin: float = 0.0,
        came_from: np.ndarray | None = None,
        frames_ago: float = 1.0,
    ) -> SphereContacts:
        """For the spheres, of `centres` (N, 3) and `radii` (N,), whose gap is at most `margin` metres.

        Give `came_from` (N, 3), where they were `frames_ago`, and none passes through a surface, however thin it is
        and however fast either moves: it gets the contact on the side that it came from, with a negative gap.
        """
        if not self._placed or not len(centres):
            return _NO_CONTACTS
        visited, reach = centres if came_from is None else np.concatenate([centres, came_from]), radii.max() + margin
        found = []
        for placed in self._within(visited.min(0) - reach, visited.max(0) + reach):
            ends = placed.to_own(centres, frame)
            starts = ends if came_from is None else placed.to_own(came_from, frame - frames_ago)
            if (contacts := placed.contacts(starts, ends, radii, frame, margin)) is not None:
                found.append(contacts)
        if len(found) < 2:
            return found[0] if found else _NO_CONTACTS
        merged = SphereContacts(*map(np.concatenate, zip(*found, strict=True)))
        order = np.argsort(merged.gaps, kind="stable")
        deepest = order[np.unique(merged.spheres[order], return_index=True)[1]]
        return SphereContacts(*(column[deepest] for column in merged))

    def ground_height(self, xy: np.ndarray | Sequence[float], below_z: float, frame: float) -> float:
        """The height of the highest surface at `xy` (2,) that is not above `below_z`; minus infinity for none."""
        height = -math.inf
        top = np.array([*xy, below_z], float)
        for placed in self._within(np.array([*xy, -math.inf]), top):
            drop = below_z - placed.low[2] + 1
            share = placed.mesh.first_hit(*placed.to_own(np.array([top, top - [0, 0, drop]]), frame))
            height = max(height, below_z - share * drop)
        return float(height)

    def _within(self, low: np.ndarray, high: np.ndarray) -> list[_PlacedMesh]:
        return [self._placed[index] for index in np.flatnonzero(((self._lows <= high) & (self._highs >= low)).all(1))]


def make_box_mesh(size: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles of a box about the origin."""
    vertices = np.array(list(product((-0.5, 0.5), repeat=3))) * size
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return vertices, np.concatenate([sides[:, :3], sides[:, [0, 2, 3]]])
