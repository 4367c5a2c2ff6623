"""A triangle mesh in its own space. Its triangles are clustered, so that a query reads only those near it."""

from typing import NamedTuple

import numpy as np

CLUSTER_SIZE = 32
"""The number of neighbouring triangles that share a bounding box."""
_PAIRS_AT_ONCE = 1 << 18
_TINY = 1e-12
_TIE = 1e-7
"""Metres within which two triangles are equally near. The one that faces the query then says which side it is on."""
_BEHIND, _FINE, _THICKEST = 1e-4, 0.05, 0.5
"""Metres. Thickness is measured from just behind a triangle, not for a finer one, and no further than the last."""


class NearestPoints(NamedTuple):
    """One row for each query that has the surface within its reach."""

    queries: np.ndarray
    points: np.ndarray
    normals: np.ndarray
    distances: np.ndarray  # negative inside a solid


class OrientedBox(NamedTuple):
    centre: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3) a rotation, whose columns are the box's edges
    halves: np.ndarray  # (3,) half of each edge's length

    def moved(self, rotation: np.ndarray, position: np.ndarray) -> "OrientedBox":
        return OrientedBox(rotation @ self.centre + position, rotation @ self.axes, self.halves)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


def _measure_box_distances(points: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    outside = np.maximum(np.maximum(lows - points, points - highs), 0)
    return np.sqrt(_dot(outside, outside))


def _sort_by_morton_code(points: np.ndarray) -> np.ndarray:
    """An order of `points` (N, 3) in which neighbours in space stay close."""
    cells = ((points - points.min(0)) * (1023 / max(np.ptp(points, axis=0).max(), _TINY))).astype(np.int64)
    return np.argsort(sum(((cells >> bit) & 1) @ [1, 2, 4] << 3 * bit for bit in range(10)), kind="stable")


def _is_closed(triangles: np.ndarray) -> bool:
    """Whether every edge is used as often in one direction as in the other."""
    starts, ends = triangles.astype(np.int64), np.roll(triangles, -1, axis=1).astype(np.int64)
    return np.array_equal(np.sort(starts << 32 | ends, axis=None), np.sort(ends << 32 | starts, axis=None))


def extrude_triangles(corners: np.ndarray, normals: np.ndarray, depths: np.ndarray, narrowest: float) -> np.ndarray:
    """(K, 6, 3) the vertices of a prism that reaches `depths` (K,) behind each triangle of `corners` (K, 3, 3).

    A fine mesh has more triangles under a body than there can be prisms, so those that reach less than `narrowest` from
    their middle are widened.
    """
    middles = corners.mean(1, keepdims=True)
    reaches = np.linalg.norm(corners - middles, axis=-1, keepdims=True).max(1, keepdims=True)
    corners = middles + (corners - middles) * np.maximum(narrowest / reaches, 1)
    return np.concatenate([corners, corners - (normals * depths[:, None])[:, None]], axis=1)


class TriangleMesh:
    """Which way the triangles were wound does not matter: a closed mesh's normals are turned outward."""

    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        corners = vertices[triangles]
        corners = corners[_sort_by_morton_code(corners.mean(1))]
        centred = corners - corners.mean((0, 1))
        volume = _dot(centred[:, 0], np.cross(centred[:, 1], centred[:, 2])).sum() / 6
        self.is_closed, self._volume = _is_closed(triangles) and abs(volume) > _TINY, abs(volume)
        self._corners = corners[:, ::-1].copy() if volume < 0 else corners
        self._edges = np.roll(self._corners, -1, axis=1) - self._corners
        self._edge_inverses = self._edges / np.maximum(_dot(self._edges, self._edges), _TINY**2)[..., None]
        normals = np.cross(self._edges[:, 0], self._edges[:, 1])
        areas = np.linalg.norm(normals, axis=1, keepdims=True)
        self._normals = np.where(areas > _TINY, normals / np.maximum(areas, _TINY), 0)
        self._inward = np.cross(self._normals[:, None], self._edges)

        self._thickness = np.full(len(corners), np.nan)  # measured on demand
        self._lows, self._highs = corners.min(1), corners.max(1)
        firsts = np.arange(0, len(corners), CLUSTER_SIZE)
        self._members = np.minimum(firsts[:, None] + np.arange(min(CLUSTER_SIZE, len(corners))), len(corners) - 1)
        self._cluster_lows = np.minimum.reduceat(self._lows, firsts)
        self._cluster_highs = np.maximum.reduceat(self._highs, firsts)
        self.low, self.high = self._lows.min(0), self._highs.max(0)

    def find_nearest(self, queries: np.ndarray, reaches: np.ndarray, solid: bool) -> NearestPoints | None:
        """The surface's nearest point to each of `queries` (N, 3), within `reaches` (N,); None if there is none.

        Normals point to the query's side of the surface, or out of a solid.
        """
        rows, triangles = self._find_candidates(queries, reaches)
        if not len(rows):
            return None
        away, faces = self._measure_offsets(queries[rows], triangles), self._normals[triangles]
        distances = np.sqrt(_dot(away, away))
        directions = np.where(distances[:, None] > _TINY, away / np.maximum(distances, _TINY)[:, None], faces)
        facing = _dot(directions, faces)
        order = np.lexsort((distances - _TIE * np.abs(facing), rows))
        best = order[np.concatenate([[True], rows[1:] != rows[:-1]])]
        best = best[(distances[best] <= reaches[rows[best]]) & directions[best].any(1)]
        if not len(best):
            return None
        side = np.where(solid & (facing[best] < 0), -1.0, 1.0)
        rows = rows[best]
        return NearestPoints(rows, queries[rows] - away[best], directions[best] * side[:, None], distances[best] * side)

    def gather_triangles(self, queries: np.ndarray, reaches: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
        """The corners (K, 3, 3), outward normals (K, 3) and thickness (K,) of the triangles nearest to `queries`.

        The thickness is how far a closed mesh goes on behind a triangle's middle, up to that triangle's own width.
        """
        rows, triangles = self._find_candidates(queries, reaches)
        away = self._measure_offsets(queries[rows], triangles)
        gaps = np.sqrt(_dot(away, away)) - reaches[rows]
        order = np.lexsort((gaps, rows))
        rows, triangles, gaps = rows[order], triangles[order], gaps[order]
        # Every query's nearest triangle comes before any query's second nearest.
        triangles = triangles[np.lexsort((gaps, np.arange(len(rows)) - np.searchsorted(rows, rows), gaps > 0))]
        triangles = triangles[: (gaps <= 0).sum()]
        triangles = triangles[self._normals[triangles].any(1)]
        triangles = triangles[np.sort(np.unique(triangles, return_index=True)[1])[:most]]
        corners, normals = self._corners[triangles], self._normals[triangles]
        for row in np.flatnonzero(np.isnan(self._thickness[triangles])):
            width = np.ptp(corners[row], axis=0).max()
            start, travel = corners[row].mean(0) - _BEHIND * normals[row], -min(width, _THICKEST) * normals[row]
            share = min(self.cast_rays(start[None], travel)[0], 1) if self.is_closed and width > _FINE else 0
            self._thickness[triangles[row]] = share * min(width, _THICKEST)
        return corners, normals, self._thickness[triangles]

    def fit_box(self) -> OrientedBox | None:
        """The box that this mesh is, if it is one."""
        if not self.is_closed:
            return None
        normals = self._normals[self._normals.any(1)]
        second = normals[np.abs(normals @ normals[0]).argmin()]
        third = np.cross(normals[0], second)
        third /= max(np.linalg.norm(third), _TINY)
        axes = np.column_stack([normals[0], np.cross(third, normals[0]), third])
        own = self._corners.reshape(-1, 3) @ axes
        box = OrientedBox(axes @ (own.min(0) + own.max(0)) / 2, axes, np.ptp(own, axis=0) / 2)
        return box if abs(8 * box.halves.prod() / self._volume - 1) < 1e-5 else None

    def cast_rays(self, starts: np.ndarray, travel: np.ndarray) -> np.ndarray:
        """(N,) the share of `travel` (3,) from each of `starts` (N, 3) to the surface; infinite if it is not met."""
        visited = np.concatenate([starts, starts + travel])
        triangles = self._members[self._find_clusters(visited.min(0), visited.max(0))].ravel()
        if len(starts) > 1 and len(starts) * len(triangles) > _PAIRS_AT_ONCE // 16:
            return np.concatenate([self.cast_rays(half, travel) for half in np.array_split(starts, 2)])
        normals, offsets = self._normals[triangles], starts[:, None, None] - self._corners[triangles]
        heights, approach = _dot(offsets[:, :, 0], normals), -normals @ travel
        shares = np.divide(heights, approach, np.full_like(heights, -1.0), where=approach != 0)
        within = _dot(offsets + shares[..., None, None] * travel, self._inward[triangles]).min(2) > -_TINY
        return np.asarray(shares.min(1, where=within & (shares >= 0) & (shares <= 1), initial=np.inf))

    def encloses(self, point: np.ndarray) -> bool:
        """Whether `point` (3,) is inside a closed mesh, by the solid angle that the surface fills from there."""
        if not (self.is_closed and (self.low < point).all() and (point < self.high).all()):
            return False
        rays = self._corners - point
        a, b, c = np.moveaxis(rays / np.maximum(np.linalg.norm(rays, axis=-1, keepdims=True), _TINY), 1, 0)
        return bool(np.arctan2(_dot(a, np.cross(b, c)), 1 + _dot(a, b) + _dot(b, c) + _dot(c, a)).sum() > np.pi)

    def _find_clusters(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.flatnonzero(((self._cluster_lows <= high + _TIE) & (self._cluster_highs >= low - _TIE)).all(1))

    def _find_candidates(self, queries: np.ndarray, reaches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a query and a triangle that may be its nearest, in the queries' order."""
        if len(self._members) == 1:
            rows, triangles = np.nonzero(
                _measure_box_distances(queries[:, None], self._lows, self._highs) <= reaches[:, None]
            )
            return rows, triangles
        clusters = self._find_clusters(queries.min(0) - reaches.max(), queries.max(0) + reaches.max())
        if not len(clusters):
            return clusters, clusters
        if len(queries) > 1 and len(queries) * len(clusters) > _PAIRS_AT_ONCE:
            half = len(queries) // 2
            first = self._find_candidates(queries[:half], reaches[:half])
            second = self._find_candidates(queries[half:], reaches[half:])
            return np.concatenate([first[0], second[0] + half]), np.concatenate([first[1], second[1]])
        distances = _measure_box_distances(
            queries[:, None], self._cluster_lows[clusters], self._cluster_highs[clusters]
        )
        # Nothing farther than a known point of the surface can be the nearest.
        known = self._corners[self._members[clusters[distances.argmin(1)]], 0] - queries[:, None]
        reaches = np.minimum(reaches, np.sqrt(_dot(known, known).min(1)) + _TIE)
        rows, columns = np.nonzero(distances <= reaches[:, None])
        triangles = self._members[clusters[columns]]
        close = _measure_box_distances(queries[rows, None], self._lows[triangles], self._highs[triangles])
        pairs, members = np.nonzero(close <= reaches[rows, None])
        return rows[pairs], triangles[pairs, members]

    def _measure_offsets(self, points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
        """(P, 3) from the nearest point of each triangle to its point."""
        offsets, normals = points[:, None] - self._corners[triangles], self._normals[triangles]
        along = np.clip(_dot(offsets, self._edge_inverses[triangles]), 0, 1)
        from_edges = offsets - along[..., None] * self._edges[triangles]
        from_edge = from_edges[np.arange(len(points)), _dot(from_edges, from_edges).argmin(1)]
        over_face = _dot(offsets, self._inward[triangles]).min(1, keepdims=True) > 0
        return np.where(over_face, normals * _dot(offsets[:, 0], normals)[:, None], from_edge)
