"""Soft correction: it limits the residual wrench, with which the prior could otherwise hold a body up in mid-air.

Forces are in body weights. Lengths are scaled to an adult, and torques are divided by 1 m.
"""

from typing import NamedTuple

import numpy as np

from ...motion.rotations import cross_matrix
from ...motion.skeleton import JOINT_COUNT
from ...nnls import find_nnls_residual
from ...scene.friction import build_friction_rays
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, FEET, MASS_SHARES, UP, clamp_norm, cross, is_planted
from ..state import CharacterState
from ..surroundings import Surroundings

_SIDEWAYS = build_friction_rays(1.0) - UP
_CROSS = cross_matrix(np.eye(3)).reshape(3, 9)
_SOLE_CORNERS = np.array([[0, -0.03], [0.025, 0.04], [-0.025, 0.04]] * 2)
"""Three for each foot, in metres to the left and ahead: the heel's from the ankle, and two from the ball."""
_CORNER_FEET, _CORNER_ANKLES = np.array([0, 2, 2, 1, 3, 3]), np.repeat(ANKLES, 3)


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
    tuning, centre = body.settings.correction, MASS_SHARES @ state.positions
    forces = (body.masses * (positions - state.coast(body)) - external) / body.weight
    bearing = (down | state.down)[_CORNER_FEET]
    feet, axes = _CORNER_FEET[bearing], state.world[_CORNER_ANKLES[bearing]]
    corners = state.positions[FEET[feet]] + body.size * (axes[:, :, ::2] @ _SOLE_CORNERS[bearing, :, None])[..., 0]
    corners[:, 2] = ground.heights[feet]
    supports = SupportPoints(corners, ground.normals[feet], ground.friction[feet])
    if leaning is not None:
        supports = SupportPoints(*map(np.concatenate, zip(supports, leaning, strict=True)))

    allowed = tuning.feeble_residual + (tuning.sturdy_residual - tuning.feeble_residual) * state.strength
    allowed *= min(ground.friction.max() / tuning.full_grip_friction, 1)
    arms, supports = (
        (state.positions - centre) / body.size,
        supports._replace(places=(supports[0] - centre) / body.size),
    )
    residual = find_residual_wrench(arms, forces, supports, allowed)
    if residual @ residual <= allowed**2:
        return positions
    movable = np.ones(JOINT_COUNT)
    movable[FEET] = ~is_planted(down)[[0, 1, 0, 1]]
    return positions + body.gravity * cancel_wrench(arms, residual - clamp_norm(residual, allowed), movable)


def find_residual_wrench(arms: np.ndarray, forces: np.ndarray, supports: SupportPoints, allowed: float) -> np.ndarray:
    """(6,) the part of the particles' `forces` (22, 3) that the `supports` cannot supply.

    The search stops once that is shorter than `allowed`. `arms` (22, 3) and the supports' places start at the centre
    of mass.
    """
    needed = np.concatenate([forces.sum(0), cross(arms, forces).sum(0)])
    places, normals, friction = supports
    normals = normals[:, None]
    rays = normals + friction[:, None, None] * (_SIDEWAYS - normals * (normals * _SIDEWAYS).sum(2, keepdims=True))
    wrenches = np.concatenate([rays, cross(places[:, None], rays)], axis=2).reshape(-1, 6)
    return find_nnls_residual(wrenches, needed, allowed)


def cancel_wrench(arms: np.ndarray, wrench: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """(22, 3) the least change of the `movable` (22,) particles' accelerations, in g, that removes `wrench` (6,).

    Particle j, of mass share m_j, adds m_j E_j a_j to the wrench, where E_j = [I; arm_j x]. Minimising the sum of
    m_j |a_j|^2 gives a_j = -E_j^T k, for the multipliers k that solve (sum of m_j E_j E_j^T) k = wrench.
    """
    effects = np.zeros((len(arms), 6, 3))
    effects[:, :3], effects[:, 3:] = np.eye(3), (arms @ _CROSS).reshape(-1, 3, 3)
    effects *= movable[:, None, None]
    multipliers = np.linalg.solve(np.einsum("j,jaw,jbw->ab", MASS_SHARES, effects, effects) + 1e-6 * np.eye(6), wrench)
    return np.asarray(-multipliers @ effects)
