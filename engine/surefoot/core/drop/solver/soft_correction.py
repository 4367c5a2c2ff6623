"""Soft correction: it limits the residual wrench, with which the prior could otherwise hold a body up in mid-air.

Forces are in body weights. Lengths are scaled to an adult, and torques are divided by 1 m.
"""

from typing import NamedTuple

import numpy as np

from ...motion.rotations import cross_matrix, rotate
from ...motion.skeleton import JOINT_COUNT
from ...scene.friction import build_friction_rays
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, FEET, MASS_SHARES, UP, clamp_norm, is_planted
from ..rigid.bounded_qp import solve_bounded_qp
from ..state import CharacterState
from ..surroundings import Surroundings

_SIDEWAYS = build_friction_rays(1.0) - UP
_FORCE_PART = np.eye(3, 6)
_TORQUE_PART = np.pad(-cross_matrix(np.eye(3)), ((0, 0), (0, 0), (3, 0))).reshape(3, 18)
_SOLE_CORNERS = np.array([[0, 0, -0.03], [0.025, 0, 0.04], [-0.025, 0, 0.04]] * 2)
"""Three for each foot, in the ankle's axes: the heel's from the ankle, and two from the ball."""
_CORNER_FEET, _CORNER_ANKLES = np.array([0, 2, 2, 1, 3, 3]), np.repeat(ANKLES, 3)
_RIDGE = 3e-4
"""It shares a load among supports that could each bear it, and adds under 0.001 body weights to the residual."""


class SupportPoints(NamedTuple):
    """Where the world can push on the body."""

    places: np.ndarray  # (K, 3)
    normals: np.ndarray  # (K, 3)
    friction: np.ndarray  # (K,)


def apply_soft_correction(
    body: ParticleBody,
    state: CharacterState,
    ground: Surroundings,
    down: np.ndarray,
    positions: np.ndarray,
    external: np.ndarray,
    leaning: SupportPoints | None,
) -> np.ndarray:
    """The solver's `positions` (22, 3), moved as little as will bring the residual wrench within its allowance.

    down: (4,) the heels and balls that are on the ground after the step.
    external: (22, 3) the impulses of pushes and other bodies.
    leaning: the obstacles that bear weight.
    """
    tuning, size, centre = body.settings.correction, body.size, MASS_SHARES.dot(state.positions)
    forces = (body.masses * (positions - state.coast(body)) - external) / body.weight
    corners = state.positions[FEET[_CORNER_FEET]] + size * rotate(state.world[_CORNER_ANKLES], _SOLE_CORNERS)
    corners[:, 2] = ground.heights[_CORNER_FEET]
    bearing = (down | state.down)[_CORNER_FEET]
    feet = _CORNER_FEET[bearing]
    places, normals, friction = supports = corners[bearing], ground.normals[feet], ground.friction[feet]
    if leaning is not None:
        places, normals, friction = map(np.concatenate, zip(supports, leaning, strict=True))

    allowed = tuning.feeble_residual + (tuning.sturdy_residual - tuning.feeble_residual) * state.strength
    allowed *= min(max(ground.friction.tolist()) / tuning.full_grip_friction, 1)
    arms = (state.positions - centre) / size
    residual = find_residual_wrench(arms, forces, SupportPoints((places - centre) / size, normals, friction))
    if residual.dot(residual) <= allowed**2:
        return positions
    movable = np.ones(JOINT_COUNT)
    movable[FEET] = ~is_planted(down)[[0, 1, 0, 1]]
    return positions + body.gravity * cancel_wrench(arms, residual - clamp_norm(residual, allowed), movable)


def find_residual_wrench(arms: np.ndarray, forces: np.ndarray, supports: SupportPoints) -> np.ndarray:
    """(6,) the part of the particles' `forces` (22, 3) that the `supports` cannot supply.

    `arms` (22, 3) and the supports' places start at the centre of mass.
    """
    needed = forces.ravel().dot(_map_forces_to_wrenches(arms).reshape(-1, 6))
    places, normals, friction = supports
    sideways = _SIDEWAYS - normals[:, None] * normals.dot(_SIDEWAYS.T)[..., None]
    rays = normals[:, None] + friction[:, None, None] * sideways
    wrenches = (rays @ _map_forces_to_wrenches(places)).reshape(-1, 6)
    overlaps = wrenches.dot(wrenches.T)
    overlaps.flat[:: len(overlaps) + 1] += _RIDGE
    return np.asarray(needed - solve_bounded_qp(overlaps, wrenches.dot(needed), np.zeros(len(wrenches))).dot(wrenches))


def _map_forces_to_wrenches(arms: np.ndarray) -> np.ndarray:
    """(N, 3, 6) by which a force at each of `arms` (N, 3) is multiplied."""
    return np.asarray(_FORCE_PART + arms.dot(_TORQUE_PART).reshape(-1, 3, 6))


def cancel_wrench(arms: np.ndarray, wrench: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """(22, 3) the least change of the `movable` (22,) particles' accelerations, in g, that removes `wrench` (6,).

    Particle j, of mass share m_j, adds m_j E_j a_j to the wrench, where E_j = [I; arm_j x]. Minimising the sum of
    m_j |a_j|^2 gives a_j = -E_j^T k, for the multipliers k that solve (sum of m_j E_j E_j^T) k = wrench.
    """
    effects = (_map_forces_to_wrenches(arms) * movable[:, None, None]).reshape(-1, 6)
    multipliers = np.linalg.solve((effects.T * MASS_SHARES.repeat(3)).dot(effects) + 1e-6 * np.eye(6), wrench)
    return np.asarray(-effects.dot(multipliers).reshape(-1, 3))
