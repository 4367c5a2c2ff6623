"""Colliders that are solid boxes, as most props are. Those that stand still are queried together, in closed form."""

from collections.abc import Sequence

import numpy as np

from .colliders import MOST_SWEEP_STEPS, SWEEP_STRIDE, PlacedMesh, SphereContacts, keep_deepest

_AXES = np.eye(3)


class StillBoxes:
    def __init__(self, meshes: Sequence[PlacedMesh]) -> None:
        boxes = [mesh.box.moved(*mesh.interpolate_pose(0)) for mesh in meshes if mesh.box]
        self._centres, self._axes, self._halves = map(np.array, zip(*boxes, strict=True))
        self._friction = np.array([mesh.friction for mesh in meshes])
        self._lows, self._highs = np.array([[mesh.low, mesh.high] for mesh in meshes]).swapaxes(0, 1)

    def find_contacts(
        self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, margin: float
    ) -> SphereContacts | None:
        """For spheres that travel from `starts` to `ends` (N, 3), as `PlacedMesh.find_contacts` finds them."""
        travel = np.sqrt(((ends - starts) ** 2).sum(1))
        reaches = radii + margin + travel
        near = self._find_near(ends.min(0) - reaches.max(), ends.max(0) + reaches.max())
        if not len(near):
            return None
        own_ends = (ends - self._centres[near, None]) @ self._axes[near]
        outside = np.maximum(abs(own_ends) - self._halves[near, None], 0)
        rows, spheres = np.nonzero(np.einsum("bna,bna->bn", outside, outside) <= reaches**2)
        if not len(rows):
            return None
        boxes, own_ends, radii = near[rows], own_ends[rows, spheres], radii[spheres]
        axes = self._axes[boxes]
        count = min(int(np.ceil((travel[spheres] / (SWEEP_STRIDE * np.maximum(radii, 1e-4))).max())), MOST_SWEEP_STEPS)
        # Each sphere meets the first surface that it touches and ends up behind, or else the one nearest to its end.
        back = ((starts - ends)[spheres, None] @ axes) * (np.arange(count, -1, -1)[:, None] / max(count, 1))
        distances, normals = _measure_distances(own_ends[:, None] + back, self._halves[boxes, None])
        heights = distances - (back * normals).sum(2)
        meets = (abs(distances) <= radii[:, None]) & (heights <= 0)
        meets[:, -1] = distances[:, -1] <= radii + margin
        rows = np.flatnonzero(meets.any(1))
        first = meets[rows].argmax(1)
        heights, normals = heights[rows, first], (axes[rows] @ normals[rows, first, :, None])[..., 0]
        points, still = ends[spheres[rows]] - heights[:, None] * normals, np.zeros_like(normals)
        gaps = heights - radii[rows]
        return keep_deepest(SphereContacts(spheres[rows], points, normals, gaps, still, self._friction[boxes[rows]]))

    def find_heights_below(self, points: np.ndarray) -> np.ndarray:
        """(N,) of the first face straight below each of `points` (N, 3); minus infinity where there is none."""
        near = self._find_near(points.min(0) - [0, 0, np.inf], points.max(0))
        own, down = (points - self._centres[near, None]) @ self._axes[near], -self._axes[near, None, 2]
        down = np.where(abs(down) < 1e-12, 1e-12, down)
        middles, widths = -own / down, self._halves[near, None] / abs(down)
        enters, leaves = (middles - widths).max(2), (middles + widths).min(2)
        drops = np.where((enters <= leaves) & (leaves >= 0), np.where(enters >= 0, enters, leaves), np.inf)
        return np.asarray(points[:, 2] - drops.min(0, initial=np.inf))

    def _find_near(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.flatnonzero(((self._lows <= high) & (self._highs >= low)).all(1))


def _measure_distances(points: np.ndarray, halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signed distances (...,) and outward normals (..., 3) of `points` from boxes about the origin."""
    beyond = abs(points) - halves
    outside = np.maximum(beyond, 0)
    lengths = np.sqrt((outside * outside).sum(-1, keepdims=True))
    normals = np.where(lengths > 0, outside / np.maximum(lengths, 1e-300), _AXES[beyond.argmax(-1)])
    return lengths[..., 0] + np.minimum(beyond.max(-1), 0), np.copysign(normals, points)
