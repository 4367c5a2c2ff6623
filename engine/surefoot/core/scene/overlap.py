"""Where the body passes through itself, or through another."""

from typing import NamedTuple

import numpy as np

from .body import Body

SOFT_TISSUE_DEPTH = 0.01
"""Metres by which two limbs can press into each other."""


class Overlaps(NamedTuple):
    """One row for each pair of capsules that is close in some frame."""

    frames: np.ndarray
    capsules: np.ndarray  # (N, 2)
    nearest: np.ndarray  # (N, 2, 3): the closest points of the two axes
    depth: np.ndarray  # metres; negative when they are apart

    @property
    def normals(self) -> np.ndarray:
        """(N, 3) the direction that separates the first capsule from the second."""
        apart = self.nearest[:, 0] - self.nearest[:, 1]
        return apart / (np.linalg.norm(apart, axis=1, keepdims=True) + 1e-9)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


def find_overlaps(body: Body, points: np.ndarray, margin: float = 0.0, pairs: np.ndarray | None = None) -> Overlaps:
    """The capsule pairs that overlap, or come within `margin` metres, for points (T, 42, 3).

    `pairs` (N, 2) are those to test, by default the body's `collision_pairs`.
    """
    first, second = (body.collision_pairs if pairs is None else pairs).T
    return _test_capsule_pairs(points, body.point_radii[::2], first, second, margin)


def find_overlaps_between(
    points: np.ndarray, radii: np.ndarray, other_points: np.ndarray, other_radii: np.ndarray, margin: float = 0.0
) -> Overlaps:
    """The overlaps between two bodies, given their points (T, 42, 3) and radii (42,). Frames of NaN overlap nothing."""
    reach = radii.max() + other_radii.max() + margin
    meeting = (points.min(1) < other_points.max(1) + reach) & (other_points.min(1) < points.max(1) + reach)
    frames, count = np.flatnonzero(meeting.all(1)), len(radii) // 2
    first, second = np.divmod(np.arange(count**2), count)
    both = np.concatenate([points[frames], other_points[frames]], axis=1)
    found = _test_capsule_pairs(both, np.concatenate([radii, other_radii])[::2], first, second + count, margin)
    return found._replace(frames=frames[found.frames], capsules=found.capsules % count)


def _test_capsule_pairs(
    points: np.ndarray, radii: np.ndarray, first: np.ndarray, second: np.ndarray, margin: float
) -> Overlaps:
    starts, axes = points[:, ::2], points[:, 1::2] - points[:, ::2]
    middles, reach = starts + axes / 2, radii + np.linalg.norm(axes[:1], axis=-1).sum(0) / 2
    between = middles[:, first] - middles[:, second]
    frames, pairs = np.nonzero(_dot(between, between) < (reach[first] + reach[second] + margin) ** 2)
    first, second = first[pairs], second[pairs]

    u, v, w = axes[frames, first], axes[frames, second], starts[frames, first] - starts[frames, second]
    uu, uv, vv, uw, vw = _dot(u, u), _dot(u, v), _dot(v, v), _dot(u, w), _dot(v, w)
    along_first = np.clip((uv * vw - vv * uw) / np.maximum(uu * vv - uv**2, 1e-14), 0, 1)
    along_second = np.clip((uv * along_first + vw) / vv, 0, 1)
    along_first = np.clip((uv * along_second - uw) / uu, 0, 1)
    nearest = np.stack(
        [starts[frames, first] + along_first[:, None] * u, starts[frames, second] + along_second[:, None] * v], axis=1
    )
    depth = radii[first] + radii[second] - np.linalg.norm(nearest[:, 0] - nearest[:, 1], axis=-1)
    close = depth > -margin
    return Overlaps(frames[close], np.stack([first, second], axis=1)[close], nearest[close], depth[close])
