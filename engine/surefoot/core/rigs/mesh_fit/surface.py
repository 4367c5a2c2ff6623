"""The outermost vertices of a character's mesh, skinned to the 22 joints."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...motion.skeleton import JOINT_COUNT, Skeleton
from ...motion.transforms import normalise
from ..incremental import Incremental
from .skin import Skin

_DIRECTIONS = normalise(np.array([each for each in product(range(-2, 3), repeat=3) if 2 in np.abs(each)], float))
_LEAST_BLEND = 0.15
_VERTICES_AT_ONCE = 8192


class Surface(NamedTuple):
    """`weighted` (V, 22, 4) holds each vertex in each joint's frame, and a 1, times that joint's weight.

    `rest` has the same vertices in the rest pose.
    """

    weighted: np.ndarray
    rest: Skin

    @classmethod
    def from_rigid_skin(cls, skin: Skin, skeleton: Skeleton) -> "Surface":
        """Each vertex moves with its own joint alone."""
        local = np.column_stack([skin.vertices - skeleton.joints[skin.joints], np.ones(len(skin.joints))])
        return cls(np.eye(JOINT_COUNT)[skin.joints, :, None] * local[:, None], skin)

    def take(self, rows: np.ndarray) -> "Surface":
        return Surface(self.weighted[rows], self.rest.take(rows))

    def pose(self, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
        """(T, V, N) by linear blend skinning, along N axes. `positions` are (T, 22, N), `rotations` (T, 22, N, 3)."""
        used = np.flatnonzero(self.weighted[..., 3].any(0))
        transforms = np.concatenate([rotations[:, used], positions[:, used, :, None]], axis=-1).swapaxes(1, 2)
        posed = transforms.reshape(-1, 4 * len(used)) @ self.weighted[:, used].reshape(-1, 4 * len(used)).T
        return np.asarray(posed.reshape(len(positions), -1, len(self.weighted)).swapaxes(1, 2))


def pick_outermost(skin: Skin) -> Incremental[np.ndarray]:
    """The indices of the vertices that can be the first to meet a floor: the hull of each part, and of each seam."""
    groups = skin.joints * JOINT_COUNT
    if skin.weights is not None:
        others = skin.weights > _LEAST_BLEND
        others[np.arange(len(others)), skin.joints] = False
        groups = groups + np.where(others.any(1), others.argmax(1), skin.joints)
    order, picked = np.argsort(groups, kind="stable"), []
    for group in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        for start in range(0, len(group), _VERTICES_AT_ONCE):
            yield
            rows = group[start : start + _VERTICES_AT_ONCE]
            picked.append(rows[(_DIRECTIONS @ skin.vertices[rows].T).argmax(1)])
    return np.unique(np.concatenate(picked))
