"""One step of implicit Euler by projective dynamics, for any number of bodies made of particles and springs.

    x = argmin  m |x - y|^2 / 2  +  w |x - target|^2 / 2  +  the springs' energies,    subject to contact

Here y is where the particles would coast to. The step's length is folded in, so weights are kilograms and impulses are
kilogram metres. Contact enters on the right-hand side, so each body's matrix is constant and is inverted once.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..character.particles import normalise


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
    direction_response = _join_diagonally([part.spring_response * part.rest_lengths.T for part in parts])
    pulled = np.concatenate([part.masses * coasting + part.pulls * targets for part, coasting, targets in systems])
    positions = pulled / np.concatenate([part.masses + part.pulls for part in parts])
    unsprung = inverse.dot(pulled)

    rows, normals, anchors, friction, preloads, between_bodies = contacts
    response = inverse.dot(rows.T)
    if np.count_nonzero(between_bodies):
        impact_response = _join_diagonally([part.impact_response for part in parts])
        response[:, between_bodies] = impact_response @ rows[between_bodies].T
    # Contacts are updated together, so each takes only its share of the mass that they move, and none overshoots.
    coupling = rows.dot(response)
    effective_masses = 1.0 / abs(coupling).sum(1, keepdims=True)
    anchors, rows, coupling = effective_masses * anchors, effective_masses * rows, effective_masses * coupling
    cones = list(zip(normals.tolist(), friction.tolist(), preloads.tolist(), strict=True))
    impulses, stuck = np.zeros(normals.shape), list[bool]()
    for _ in range(iterations):
        positions = unsprung + direction_response.dot(normalise(edges.dot(positions)))  # local step, then global
        if cones:
            holding = impulses + anchors - rows.dot(positions) - coupling.dot(impulses)  # each contact at its anchor
            impulses, stuck = _project_onto_cones(holding, cones)
            positions += response.dot(impulses)
    return StepSolution(positions, impulses, np.array(stuck, bool))


def _project_onto_cones(
    impulses: np.ndarray, cones: list[tuple[list[float], float, float]]
) -> tuple[np.ndarray, list[bool]]:
    """The part of `impulses` (C, 3) that Coulomb's law allows, and whether each sticks. So few are quicker as floats.

    Each cone is a normal, a friction and a preload.
    """
    allowed, stuck = [], []
    for (x, y, z), ((normal_x, normal_y, normal_z), friction, preload) in zip(impulses.tolist(), cones, strict=True):
        load = x * normal_x + y * normal_y + z * normal_z
        x, y, z, load = x - load * normal_x, y - load * normal_y, z - load * normal_z, max(load, 0.0)
        grip = min(friction * (load + preload) / math.hypot(x, y, z, 1e-9), 1.0)
        allowed.append((load * normal_x + grip * x, load * normal_y + grip * y, load * normal_z + grip * z))
        stuck.append(grip == 1)
    return np.array(allowed), stuck


def _join_diagonally(blocks: Sequence[np.ndarray]) -> np.ndarray:
    if len(blocks) == 1:
        return blocks[0]
    whole, row, column = np.zeros((sum(map(len, blocks)), sum(block.shape[1] for block in blocks))), 0, 0
    for block in blocks:
        whole[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return whole
