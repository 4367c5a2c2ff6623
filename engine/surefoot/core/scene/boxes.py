"""Colliders that are solid boxes, as most props are. Those that stand still are queried together, in closed form."""

from collections.abc import Sequence

import numpy as np

from ..motion.vectors import norm
from .colliders import MOST_SWEEP_STEPS, SWEEP_STRIDE, PlacedMesh, SphereContacts, keep_deepest

_AXES, _VERTICAL = np.eye(3), np.array([0, 0, np.inf])
_FEW_PAIRS = 400
"""Of a box and a point. Up to this many are tested at once, since picking out the near boxes would take longer."""


class StillBoxes:
    def __init__(self, meshes: Sequence[PlacedMesh]) -> None:
        boxes = [mesh.box.moved(*mesh.interpolate_pose(0)) for mesh in meshes if mesh.box]
        self._centres, self._axes, self._halves = map(np.array, zip(*boxes, strict=True))
        self._friction = np.array([mesh.friction for mesh in meshes])
        self._lows, self._highs = np.array([[mesh.low, mesh.high] for mesh in meshes]).swapaxes(0, 1)
        self._all = np.arange(len(boxes))
        # These have the boxes' three axes first, so that sums and extremes over those work on long rows.
        self._rows, self._half_rows = self._axes.transpose(2, 0, 1).copy(), self._halves.T[..., None].copy()
        self._centre_rows = (self._rows * self._centres).sum(2, keepdims=True)
        self._down = np.where(abs(self._rows[..., 2:]) < 1e-12, 1e-12, -self._rows[..., 2:])

    def find_contacts(
        self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray, margin: float
    ) -> SphereContacts | None:
        """For spheres that travel from `starts` to `ends` (N, 3), as `PlacedMesh.find_contacts` finds them."""
        travel = norm(ends - starts)[:, 0]
        reaches = radii + margin + travel
        near = self._select_boxes(ends, reaches.max())
        own_ends = self._to_own_axes(ends, near)
        outside = np.maximum(abs(own_ends) - self._half_rows[:, near], 0.0)
        rows, spheres = ((outside * outside).sum(0) <= reaches * reaches).nonzero()
        if not len(rows):
            return None
        boxes, own_ends, radii = self._all[near][rows], own_ends[:, rows, spheres].T, radii[spheres]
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
        points, still = ends[spheres[rows]] - heights[:, None] * normals, np.zeros(normals.shape)
        gaps = heights - radii[rows]
        found = SphereContacts(spheres[rows], points, normals, gaps, still, self._friction[boxes[rows]])
        return found if boxes[0] == boxes[-1] else keep_deepest(found)

    def find_heights_below(self, points: np.ndarray) -> np.ndarray:
        """(N,) of the first face straight below each of `points` (N, 3); minus infinity where there is none."""
        near = self._select_boxes(points, _VERTICAL)
        down = self._down[:, near]
        middles, widths = self._to_own_axes(points, near) / -down, self._half_rows[:, near] / abs(down)
        enters, leaves = (middles - widths).max(0), (middles + widths).min(0)
        drops = np.where((enters <= leaves) & (leaves >= 0), np.where(enters >= 0, enters, leaves), np.inf)
        return np.asarray(points[:, 2] - drops.min(0, initial=np.inf))

    def find_near(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.flatnonzero(((self._lows <= high) & (self._highs >= low)).all(1))

    def _select_boxes(self, points: np.ndarray, reach: np.ndarray) -> np.ndarray | slice:
        """At least those within `reach` of `points` (N, 3)."""
        if len(points) * len(self._all) <= _FEW_PAIRS:
            return slice(None)
        return self.find_near(points.min(0) - reach, points.max(0) + reach)

    def _to_own_axes(self, points: np.ndarray, boxes: np.ndarray | slice) -> np.ndarray:
        """(3, B, N) the `points` (N, 3) from the centre of each of the `boxes`, along its axes."""
        own = self._rows[:, boxes].reshape(-1, 3).dot(points.T)
        return np.asarray(own.reshape(3, len(own) // 3, len(points)) - self._centre_rows[:, boxes])


def _measure_distances(points: np.ndarray, halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signed distances (...,) and outward normals (..., 3) of `points` from boxes about the origin."""
    beyond = abs(points) - halves
    outside = np.maximum(beyond, 0)
    lengths = np.sqrt((outside * outside).sum(-1, keepdims=True))
    normals = np.where(lengths > 0, outside / np.maximum(lengths, 1e-300), _AXES[beyond.argmax(-1)])
    return lengths[..., 0] + np.minimum(beyond.max(-1), 0), np.copysign(normals, points)
