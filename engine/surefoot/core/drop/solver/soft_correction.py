"""Soft correction: the prior may not hold the body up like a puppet. Forces are in body weights, torques over 1 m."""

import numpy as np

from ...motion.rotations import cross_matrix
from ...nnls import find_nnls_residual
from ...scene.friction import build_friction_rays
from ..character.particles import MASS_SHARES, UP, cross

_SIDEWAYS = build_friction_rays(1.0) - UP
_CROSS = cross_matrix(np.eye(3)).reshape(3, 9)


def find_residual_wrench(
    arms: np.ndarray, forces: np.ndarray, supports: tuple[np.ndarray, np.ndarray, np.ndarray], allowed: float
) -> np.ndarray:
    """(6,) the part of the particles' `forces` (22, 3) that no contact could supply, or any under `allowed`.

    `arms` (22, 3) lead from the centre of mass to the particles. `supports` are the arms, normals and friction of the
    places where the body touches.
    """
    needed = np.concatenate([forces.sum(0), cross(arms, forces).sum(0)])
    places, normals, friction = supports
    normals = normals[:, None]
    rays = normals + friction[:, None, None] * (_SIDEWAYS - normals * (normals * _SIDEWAYS).sum(2, keepdims=True))
    wrenches = np.concatenate([rays, cross(places[:, None], rays)], axis=2).reshape(-1, 6)
    return find_nnls_residual(wrenches, needed, allowed)


def cancel_wrench(arms: np.ndarray, excess: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """(22, 3) the least change of accelerations, in g, that takes the wrench `excess` (6,) away: one KKT solve."""
    effects = np.zeros((len(arms), 6, 3))
    effects[:, :3], effects[:, 3:] = np.eye(3), (arms @ _CROSS).reshape(-1, 3, 3)
    effects *= movable[:, None, None]
    multipliers = np.linalg.solve(np.einsum("j,jaw,jbw->ab", MASS_SHARES, effects, effects) + 1e-6 * np.eye(6), excess)
    return np.asarray(-multipliers @ effects)
