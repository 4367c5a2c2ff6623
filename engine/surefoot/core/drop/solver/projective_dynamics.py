"""One step of implicit Euler by projective dynamics, for any number of bodies made of particles and springs.

    x = argmin  m |x - y|^2 / 2  +  w |x - target|^2 / 2  +  the springs' energies,    subject to contact

Here y is where the particles would coast to. The step's length is folded in, so weights are kilograms and impulses are
kilogram metres. Contact enters on the right-hand side, so each body's matrix is constant and is inverted once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..character.particles import norm


class FactoredSystem(NamedTuple):
    """The constant part of one body's system, for N particles and E springs."""

    masses: np.ndarray  # (N, 1) m
    pulls: np.ndarray  # (N, 1) w
    inverse: np.ndarray  # (N, N) of the system's matrix
    impact_response: np.ndarray  # (N, N) positions from another body's impulses, which move the targets too
    edges: np.ndarray  # (E, N) from positions to the springs' vectors
    rest_lengths: np.ndarray  # (E, 1)
    spring_response: np.ndarray  # (N, E) positions from the springs' projected vectors


class BodySystem(NamedTuple):
    factored: FactoredSystem
    coasting: np.ndarray  # (N, 3) y
    targets: np.ndarray  # (N, 3)


class ContactRows(NamedTuple):
    """C contacts. Each is a weighted sum of particles that may not get behind its anchor, along its normal."""

    rows: np.ndarray  # (C, N) the weights
    normals: np.ndarray  # (C, 3)
    anchors: np.ndarray  # (C, 3) where the sum is if it touches and does not slide
    friction: np.ndarray  # (C,)
    preloads: np.ndarray  # (C,) normal impulses that count for friction besides the solve's: a planted foot's load
    between_bodies: np.ndarray  # (C,) bool


class StepSolution(NamedTuple):
    positions: np.ndarray  # (N, 3)
    impulses: np.ndarray  # (C, 3)
    stuck: np.ndarray  # (C,) whether friction holds each contact still


def factorise_system(
    masses: np.ndarray, pulls: np.ndarray, springs: tuple[np.ndarray, np.ndarray, np.ndarray], spread: np.ndarray
) -> FactoredSystem:
    """`springs` are edges, rest lengths and stiffnesses. `spread` (N, N) is how far an impulse moves the targets."""
    edges, rest_lengths, stiffness = springs
    inverse = np.linalg.inv(np.diag((masses + pulls)[:, 0]) + edges.T @ (stiffness * edges))
    impact_response, spring_response = inverse @ ((masses + pulls) * spread), inverse @ (stiffness * edges).T
    return FactoredSystem(masses, pulls, inverse, impact_response, edges, rest_lengths, spring_response)


def factorise_point_mass(mass: float) -> FactoredSystem:
    one, none = np.ones((1, 1)), np.zeros((0, 1))
    return factorise_system(mass * one, 0 * one, (none, none, none), one / mass)


def solve(systems: Sequence[BodySystem], contacts: ContactRows, iterations: int) -> StepSolution:
    """Iterates from where each particle would go without its springs."""
    parts = [system.factored for system in systems]
    inverse = _join_diagonally([part.inverse for part in parts])
    edges = _join_diagonally([part.edges for part in parts])
    spring_response = _join_diagonally([part.spring_response for part in parts])
    rest_lengths = np.concatenate([part.rest_lengths for part in parts])
    pulled = np.concatenate([part.masses * coasting + part.pulls * targets for part, coasting, targets in systems])
    positions = pulled / np.concatenate([part.masses + part.pulls for part in parts])
    unsprung = inverse @ pulled

    rows, normals, anchors, friction, preloads, between_bodies = contacts
    response = inverse @ rows.T
    if between_bodies.any():
        impact_response = _join_diagonally([part.impact_response for part in parts])
        response[:, between_bodies] = impact_response @ rows[between_bodies].T
    # Contacts are updated together, so each takes only its share of the mass that they move, and none overshoots.
    effective_masses = 1 / abs(rows @ response).sum(1, keepdims=True)
    impulses, grip = np.zeros_like(normals), np.zeros((len(rows), 1))
    friction, preloads = friction[:, None], preloads[:, None]
    for _ in range(iterations):
        spans = edges @ positions
        positions = unsprung + spring_response @ (spans * (rest_lengths / norm(spans)))  # local step, then global
        if len(rows):
            # The impulse that would hold each contact at its anchor, projected onto Coulomb's cone.
            holding = impulses + effective_masses * (anchors - rows @ (positions + response @ impulses))
            normal = (holding * normals).sum(1, keepdims=True)
            sideways, normal = holding - normal * normals, np.maximum(normal, 0)
            grip = np.minimum(friction * (normal + preloads) / norm(sideways), 1)
            impulses = normal * normals + grip * sideways
            positions = positions + response @ impulses
    return StepSolution(positions, impulses, grip[:, 0] == 1)


def _join_diagonally(blocks: Sequence[np.ndarray]) -> np.ndarray:
    if len(blocks) == 1:
        return blocks[0]
    whole, row, column = np.zeros((sum(map(len, blocks)), sum(block.shape[1] for block in blocks))), 0, 0
    for block in blocks:
        whole[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return whole
