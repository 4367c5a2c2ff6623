import numpy as np
import pytest

from surefoot.core.drop.character.particles import UP
from surefoot.core.drop.solver.projective_dynamics import (
    BodySystem,
    ContactRows,
    factorise_point_mass,
    factorise_system,
    solve,
)


@pytest.mark.parametrize(("pull", "slides"), [(0.4, 0), (2.0, 1.5)])
def test_friction_is_coulombs(pull, slides):
    coasting = np.array([[pull, 0, -1.0]])
    floor = ContactRows(np.ones((1, 1)), UP[None], np.zeros((1, 3)), np.array([0.5]), np.zeros(1), np.zeros(1, bool))
    solution = solve([BodySystem(factorise_point_mass(3), coasting, coasting)], floor, 4)
    np.testing.assert_allclose(solution.positions, [[slides, 0, 0]], atol=1e-6)
    assert solution.stuck[0] == (not slides)


def test_a_bone_keeps_its_length_and_the_momentum():
    masses, ends = np.array([[1.0], [3.0]]), np.array([[0.0, 0, 0], [1.2, 0.5, 0]])
    bone = factorise_system(
        masses, 0 * masses, (np.array([[1.0, -1]]), np.ones((1, 1)), np.full((1, 1), 1e3)), np.eye(2)
    )
    apart = ContactRows(np.zeros((0, 2)), *np.zeros((2, 0, 3)), *np.zeros((2, 0)), np.zeros(0, bool))
    positions = solve([BodySystem(bone, ends, ends)], apart, 4).positions
    assert np.linalg.norm(positions[0] - positions[1]) == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(masses.T @ positions, masses.T @ ends)
