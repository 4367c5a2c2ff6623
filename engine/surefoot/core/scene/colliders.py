"""Colliders: meshes that nothing can push, and where spheres meet one. `Terrain` queries them together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .. import checks
from ..checks import store_fields
from ..errors import SurefootError
from ..motion.resampling import slerp
from ..motion.rotations import transpose
from .limits import FARTHEST, GREATEST_FRICTION, check_triangle_count
from .mesh import NearestPoints, TriangleMesh

SWEEP_STRIDE = 0.9
"""Radii between the places where a moving sphere is tested. It is under 1, so that no surface is stepped over."""
MOST_SWEEP_STEPS = 1024
_RIGID_WITHIN = 1e-3

_meshes: "WeakKeyDictionary[Collider, TriangleMesh]" = WeakKeyDictionary()
"""Each collider's prepared mesh, which outlives an edit to its scene."""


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


class SphereContacts(NamedTuple):
    """One row for each sphere that is near a collider, with the surface that it is deepest in or nearest to."""

    spheres: np.ndarray  # (K,) rising indices into the query
    points: np.ndarray  # (K, 3) on the surface
    normals: np.ndarray  # (K, 3) out of the surface
    gaps: np.ndarray  # (K,) metres from the surface to the sphere's skin, negative when it has sunk in
    displacements: np.ndarray  # (K, 3) metres that the surface moves in a frame
    friction: np.ndarray  # (K,)

    def select(self, rows: np.ndarray) -> "SphereContacts":
        return SphereContacts(*(column[rows] for column in self))


_NO_CONTACTS = SphereContacts(
    np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 3)), np.zeros(0)
)


def join_contacts(found: list[SphereContacts]) -> SphereContacts:
    """The contacts with several colliders as one, in which each sphere keeps its deepest."""
    if len(found) < 2:
        return found[0] if found else _NO_CONTACTS
    return keep_deepest(SphereContacts(*map(np.concatenate, zip(*found, strict=True))))


def keep_deepest(contacts: SphereContacts) -> SphereContacts:
    order = np.lexsort((contacts.gaps, contacts.spheres))
    spheres, is_first = contacts.spheres[order], np.ones(len(order), bool)
    is_first[1:] = spheres[1:] != spheres[:-1]
    return contacts.select(order[is_first])


class PlacedMesh:
    """A collider, ready for queries. `low` and `high` bound it over all its frames.

    It is solid if it is closed, unless it encloses one of the `occupied` points in frame 0.
    """

    def __init__(self, collider: Collider, occupied: Sequence[np.ndarray]) -> None:
        if collider not in _meshes:
            _meshes[collider] = TriangleMesh(collider.vertices, collider.triangles)
        self.shape, self.friction = _meshes[collider], collider.friction
        self._transforms = np.eye(4)[None] if collider.transforms is None else collider.transforms
        corners = np.array(list(product(*zip(self.shape.low, self.shape.high, strict=True))))
        visited = corners @ transpose(self._transforms[:, :3, :3]) + self._transforms[:, None, :3, 3]
        self.low, self.high = visited.min((0, 1)), visited.max((0, 1))
        self.is_solid = self.shape.is_closed and not any(
            self.shape.encloses(self.world_to_local(point, 0)) for point in occupied
        )
        self.is_still = not np.ptp(self._transforms, axis=0).any()
        self.box = self.shape.fit_box() if self.is_solid else None
        """In its own space, if it is a solid box."""

    def interpolate_pose(self, frame: float) -> tuple[np.ndarray, np.ndarray]:
        """Its rotation (3, 3) and position (3,)."""
        frame = min(max(frame, 0), len(self._transforms) - 1)
        before, after = self._transforms[math.floor(frame)], self._transforms[math.ceil(frame)]
        share = frame % 1
        if not share:
            return before[:3, :3], before[:3, 3]
        return slerp(before[:3, :3], after[:3, :3], share), before[:3, 3] * (1 - share) + after[:3, 3] * share

    def world_to_local(self, points: np.ndarray, frame: float) -> np.ndarray:
        rotation, position = self.interpolate_pose(frame)
        return (points - position) @ rotation

    def local_to_world(self, points: np.ndarray, frame: float) -> np.ndarray:
        rotation, position = self.interpolate_pose(frame)
        return points @ rotation.T + position

    def find_contacts(
        self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, frame: float, margin: float
    ) -> SphereContacts | None:
        """For spheres that travel from `starts` to `ends`, both in the collider's own space."""
        reaches = (radii + margin)[:, None]
        lows, highs = np.minimum(starts, ends) - reaches, np.maximum(starts, ends) + reaches
        near = np.flatnonzero(((lows <= self.shape.high) & (highs >= self.shape.low)).all(1))
        found = self._sweep(starts[near], ends[near], radii[near], margin) if len(near) else None
        if found is None:
            return None
        spheres, points = near[found.queries], self.local_to_world(found.points, frame)
        moved = points - self.local_to_world(found.points, frame - 1)
        normals = found.normals @ self.interpolate_pose(frame)[0].T
        return SphereContacts(
            spheres, points, normals, found.distances - radii[spheres], moved, np.full(len(spheres), self.friction)
        )

    def _sweep(self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, margin: float) -> NearestPoints | None:
        """For each sphere, the first surface that it touches and ends up behind, or else the one nearest to its end."""
        travel = np.linalg.norm(ends - starts, axis=1)
        steps = np.minimum(np.ceil(travel / (SWEEP_STRIDE * np.maximum(radii, 1e-4))), MOST_SWEEP_STEPS).astype(int)
        spheres = np.repeat(np.arange(len(ends)), steps + 1)
        steps_left = (np.cumsum(steps + 1) - 1)[spheres] - np.arange(len(spheres))
        places = ends[spheres] + (starts - ends)[spheres] * (steps_left / np.maximum(steps, 1)[spheres])[:, None]
        reaches = radii[spheres] + np.where(steps_left, 0, margin)
        if self.is_solid:  # a centre that has sunk in must find its way out from any depth
            reaches[(steps_left == 0) & ((places > self.shape.low) & (places < self.shape.high)).all(1)] = np.inf
        found = self.shape.find_nearest(places, reaches, self.is_solid)
        if found is None:
            return None
        spheres, at_end = spheres[found.queries], steps_left[found.queries] == 0
        heights = ((ends[spheres] - found.points) * found.normals).sum(1)
        rows = np.flatnonzero(heights <= np.where(at_end, radii[spheres] + margin, 0))
        if not len(rows):
            return None
        spheres, firsts = np.unique(spheres[rows], return_index=True)
        normals, heights = found.normals[rows[firsts]], heights[rows[firsts]]
        return NearestPoints(spheres, ends[spheres] - heights[:, None] * normals, normals, heights)


def make_box_mesh(size: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles of a box about the origin."""
    vertices = np.array(list(product((-0.5, 0.5), repeat=3))) * size
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return vertices, np.concatenate([sides[:, :3], sides[:, [0, 2, 3]]])
