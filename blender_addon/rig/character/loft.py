"""Smooth closed shapes, swept through a few cross-sections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_AROUND = 20
"""Vertices in a ring. A multiple of four, so that one lies on each axis."""
_ROUNDINGS = 2

CrossSection = tuple[np.ndarray, float, float]
"""A centre (3,), and the half-widths along the shape's two cross axes."""


class LoftedMesh(NamedTuple):
    vertices: np.ndarray
    faces: list[tuple[int, ...]]


def loft(
    sections: Sequence[CrossSection], across: np.ndarray, through: np.ndarray, boxiness: float = 2.0
) -> LoftedMesh:
    """The sections are control points: the surface stays inside them, and its two ends are rounded off.

    `boxiness` is the exponent of the superellipse in each ring: 2 is round, 4 a rounded box.
    """
    rows = np.array([[*centre, width, depth] for centre, width, depth in sections])
    closed = [1, 1, 1, 0, 0]
    rows = np.vstack([rows[0] * closed, rows, rows[-1] * closed])
    for _ in range(_ROUNDINGS):
        rows = _cut_corners(rows)

    angles = np.arange(_AROUND) * 2 * np.pi / _AROUND
    outline = np.array([np.cos(angles), np.sin(angles)])
    outline /= (np.abs(outline) ** boxiness).sum(0) ** (1 / boxiness)
    if np.cross(across, through) @ (rows[-1, :3] - rows[0, :3]) < 0:
        outline = outline[:, ::-1]  # so that faces point outwards
    rings = rows[1:-1, None, :3] + (rows[1:-1, None, 3:] * outline.T) @ np.array([across, through])
    return LoftedMesh(np.vstack([*rings, rows[[0, -1], :3]]), _make_faces(len(rings)))


def loft_ball(centre: np.ndarray, radius: float) -> LoftedMesh:
    left, up, ahead = np.eye(3)
    latitudes = np.radians([-75, -45, -15, 15, 45, 75])
    sections = [(centre + radius * np.sin(at) * up, radius * np.cos(at), radius * np.cos(at)) for at in latitudes]
    return loft(sections, left, ahead)


def _cut_corners(rows: np.ndarray) -> np.ndarray:
    """One step of Chaikin's algorithm."""
    cuts = np.stack([0.75 * rows[:-1] + 0.25 * rows[1:], 0.25 * rows[:-1] + 0.75 * rows[1:]], axis=1)
    return np.vstack([rows[0], cuts.reshape(-1, rows.shape[1])[1:-1], rows[-1]])


def _make_faces(ring_count: int) -> list[tuple[int, ...]]:
    """The rings' vertices come first, then the two poles."""
    index = np.arange(ring_count * _AROUND).reshape(ring_count, _AROUND)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
    first = np.column_stack([beside[0], index[0], np.full(_AROUND, index.size)])
    last = np.column_stack([index[-1], beside[-1], np.full(_AROUND, index.size + 1)])
    return [tuple(face) for faces in (quads, first, last) for face in faces.tolist()]
