"""The solver, soft correction, rotations from particles, and the legs' reach."""

import numpy as np
import pytest

from surefoot.core.drop.character.leg_ik import smooth_peaks, solve_leg_ik
from surefoot.core.drop.character.particles import ANKLES, MASS_SHARES, UP
from surefoot.core.drop.character.rotation_fitting import RotationFitter, limit_joint_speeds
from surefoot.core.drop.solver.projective_dynamics import BodySystem, ContactRows, FactoredSystem, solve
from surefoot.core.drop.solver.soft_correction import cancel_wrench, find_residual_wrench
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from tests.clips import assert_same_motion


@pytest.mark.parametrize(("pull", "slides"), [(0.4, 0), (2.0, 1.5)])
def test_friction_is_coulombs(pull, slides):
    coasting = np.array([[pull, 0, -1.0]])
    floor = ContactRows(np.ones((1, 1)), UP[None], np.zeros((1, 3)), np.array([0.5]), np.zeros(1), np.zeros(1, bool))
    solution = solve([BodySystem(FactoredSystem.ball(3), coasting, coasting)], floor, 4)
    np.testing.assert_allclose(solution.positions, [[slides, 0, 0]], atol=1e-6)
    assert solution.stuck[0] == (not slides)


def test_a_bone_keeps_its_length_and_the_momentum():
    masses, ends = np.array([[1.0], [3.0]]), np.array([[0.0, 0, 0], [1.2, 0.5, 0]])
    bone = FactoredSystem.of(
        masses, 0 * masses, (np.array([[1.0, -1]]), np.ones((1, 1)), np.full((1, 1), 1e3)), np.eye(2)
    )
    apart = ContactRows(np.zeros((0, 2)), *np.zeros((2, 0, 3)), *np.zeros((2, 0)), np.zeros(0, bool))
    positions = solve([BodySystem(bone, ends, ends)], apart, 4).positions
    assert np.linalg.norm(positions[0] - positions[1]) == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(masses.T @ positions, masses.T @ ends)


def test_soft_correction_takes_away_only_what_the_floor_cannot_supply(performed):
    positions = performed[:1].in_world()[0][0]
    arms, hovering = positions - MASS_SHARES @ positions, MASS_SHARES[:, None] * UP
    corners = np.array([[x, y, -0.9] for x in (-0.1, 0.1) for y in (-0.1, 0.1)])
    under = corners, np.tile(UP, (4, 1)), np.ones(4)
    assert np.linalg.norm(find_residual_wrench(arms, hovering, under, 0)) < 1e-4
    beside = corners + np.array([0.5, 0, 0]), *under[1:]
    excess = find_residual_wrench(arms, hovering, beside, 0)
    assert np.linalg.norm(excess) > 0.2
    movable = ~np.isin(np.arange(22), ANKLES) * 1.0
    change = cancel_wrench(arms, excess, movable)
    assert not change[ANKLES].any()
    assert np.linalg.norm(find_residual_wrench(arms, hovering + MASS_SHARES[:, None] * change, beside, 0)) < 1e-3


def test_rotations_come_back_from_particles(performed):
    bones, (positions, world) = RotationFitter(performed.skeleton), performed.in_world()
    last = performed.rotations[0], world[0]
    for frame in range(1, 90):
        last = bones.fit(positions[frame], last, performed.rotations[frame], np.tile(UP, (2, 1)), np.full(5, -1))
        shown = bones.root(positions[frame], last[1]) + bones.shape(last[1])
        np.testing.assert_allclose(shown, positions[frame], atol=0.003)
        assert np.linalg.norm(matrix_to_rotvec(transpose(last[1]) @ world[frame]), axis=1).max() < 0.5


def test_only_hasty_joints_are_slowed():
    turns = np.zeros((22, 3))
    turns[:2, 0] = 0.2, 1.0
    found = matrix_to_rotvec(limit_joint_speeds(rotvec_to_matrix(turns), np.tile(np.eye(3), (22, 1, 1)), 0.5))
    np.testing.assert_allclose(found[:2, 0], [0.2, 0.5])


def test_legs_reach_for_their_feet(performed):
    positions, world = performed.in_world()
    assert_same_motion(solve_leg_ik(performed, positions[:, ANKLES], world[:, ANKLES]), performed, tolerance=1e-3)
    ankles = positions[:, ANKLES] + [0.05, 0.05, 0.12]
    moved, turned = solve_leg_ik(performed, ankles, world[:, ANKLES]).in_world()
    np.testing.assert_allclose(moved[:, ANKLES], ankles, atol=1e-4)
    np.testing.assert_allclose(turned[:, ANKLES], world[:, ANKLES], atol=1e-9)


def test_eased_peaks_cover_their_peaks():
    peak = np.eye(21)[10]
    eased = smooth_peaks(peak, 3)
    assert (eased >= peak - 1e-12).all() and np.abs(np.diff(eased)).max() < 0.3 and not eased[:4].any()
