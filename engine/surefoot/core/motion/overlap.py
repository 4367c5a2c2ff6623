"""Where the body passes through itself."""

from typing import NamedTuple

import numpy as np

from .body import Body

FLESH_GIVE = 0.01
"""Metres by which two limbs can press into each other."""


class Overlaps(NamedTuple):
    """One row for each pair of capsules that is close in some frame."""

    frames: np.ndarray
    capsules: np.ndarray  # (N, 2)
    nearest: np.ndarray  # (N, 2, 3): the closest points of the two axes
    depth: np.ndarray  # metres; negative when they are apart


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


def find_overlaps(body: Body, points: np.ndarray, margin: float = 0.0) -> Overlaps:
    """The capsule pairs that overlap, or come within `margin` metres, for points (T, 42, 3)."""
    starts, axes = points[:, ::2], points[:, 1::2] - points[:, ::2]
    radii = body.point_radii[::2]
    first, second = body.collision_pairs.T
    middles, reach = starts + axes / 2, radii + np.linalg.norm(axes[0], axis=-1) / 2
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
