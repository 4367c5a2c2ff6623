"""One step of implicit Euler by projective dynamics, for every body that moves.

    x = argmin  m |x - y|^2 / 2  +  w |x - target|^2 / 2  +  the bones' springs,     subject to contact

The step's length is folded in, so weights are kilograms and impulses kilogram metres. Contact enters on the right-hand
side, which leaves each body's matrix constant, so it is inverted once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..character.particles import norm


class FactoredSystem(NamedTuple):
    """The constant part of one body's system, for N particles and E springs."""

    masses: np.ndarray  # (N, 1)
    weights: np.ndarray  # (N, 1) of the pull toward the targets
    inverse: np.ndarray  # (N, N)
    to_blows: np.ndarray  # (N, N) how it moves under an impulse from outside, which the targets give way to
    edges: np.ndarray  # (E, N)
    rest_lengths: np.ndarray  # (E, 1)
    to_springs: np.ndarray  # (N, E)

    @classmethod
    def of(
        cls,
        masses: np.ndarray,
        weights: np.ndarray,
        springs: tuple[np.ndarray, np.ndarray, np.ndarray],
        spread: np.ndarray,
    ) -> "FactoredSystem":
        """`springs` are edges, rest lengths and stiffnesses; `spread` (N, N) moves the targets for an impulse."""
        edges, rest_lengths, stiffness = springs
        inverse = np.linalg.inv(np.diag((masses + weights)[:, 0]) + edges.T @ (stiffness * edges))
        return cls(
            masses, weights, inverse, inverse @ ((masses + weights) * spread), edges, rest_lengths,
            inverse @ (stiffness * edges).T,
        )  # fmt: skip

    @classmethod
    def ball(cls, mass: float) -> "FactoredSystem":
        one, none = np.ones((1, 1)), np.zeros((0, 1))
        return cls.of(mass * one, 0 * one, (none, none, none), one / mass)


class BodySystem(NamedTuple):
    factored: FactoredSystem
    coasting: np.ndarray  # (N, 3) y: where momentum and outside forces alone would lead
    targets: np.ndarray  # (N, 3)


class ContactRows(NamedTuple):
    """C contacts. Each is a weighted sum of all the particles, that may not get behind its `anchor`."""

    rows: np.ndarray  # (C, N)
    normals: np.ndarray  # (C, 3)
    anchors: np.ndarray  # (C, 3) where the sum is if it touches and does not slide
    friction: np.ndarray  # (C,)
    preloads: np.ndarray  # (C,) impulses that press them besides the solve's: a planted foot carries the body
    blows: np.ndarray  # (C,) True between two bodies


class StepSolution(NamedTuple):
    positions: np.ndarray  # (N, 3)
    impulses: np.ndarray  # (C, 3)
    stuck: np.ndarray  # (C,)


def _join_diagonally(blocks: Sequence[np.ndarray]) -> np.ndarray:
    if len(blocks) == 1:
        return blocks[0]
    whole, row, column = np.zeros((sum(map(len, blocks)), sum(block.shape[1] for block in blocks))), 0, 0
    for block in blocks:
        whole[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return whole


def solve(
    systems: Sequence[BodySystem], touches: ContactRows, iterations: int, start: np.ndarray | None = None
) -> StepSolution:
    """From the positions `start` (N, 3), or else from where each particle would go on its own."""
    parts = [system.factored for system in systems]
    inverse, edges = (
        _join_diagonally([part.inverse for part in parts]),
        _join_diagonally([part.edges for part in parts]),
    )
    to_springs = _join_diagonally([part.to_springs for part in parts])
    rest_lengths = np.concatenate([part.rest_lengths for part in parts])
    pulled = np.concatenate([part.masses * coasting + part.weights * targets for part, coasting, targets in systems])
    positions = pulled / np.concatenate([part.masses + part.weights for part in parts]) if start is None else start
    unsprung = inverse @ pulled

    rows, normals, anchors, friction, preloads, blows = touches
    to_impulses = inverse @ rows.T
    if blows.any():
        to_impulses[:, blows] = _join_diagonally([part.to_blows for part in parts]) @ rows[blows].T
    masses = 1 / abs(rows @ to_impulses).sum(1, keepdims=True)  # so shared, no contact overshoots
    impulses, gripped = np.zeros_like(normals), np.zeros((len(rows), 1))
    friction, preloads = friction[:, None], preloads[:, None]
    for _ in range(iterations):
        spans = edges @ positions
        positions = unsprung + to_springs @ (spans * (rest_lengths / norm(spans)))  # local, then global
        if len(rows):
            # Local: the impulse that would hold each contact, to Coulomb's cone.
            holding = impulses + masses * (anchors - rows @ (positions + to_impulses @ impulses))
            normal = (holding * normals).sum(1, keepdims=True)
            sideways, normal = holding - normal * normals, np.maximum(normal, 0)
            gripped = np.minimum(friction * (normal + preloads) / norm(sideways), 1)
            impulses = normal * normals + gripped * sideways
            positions = positions + to_impulses @ impulses
    return StepSolution(positions, impulses, gripped[:, 0] == 1)
