import numpy as np

from surefoot.core.drop.character.particles import ANKLES
from surefoot.core.motion.leg_ik import smooth_peaks, solve_leg_ik
from tests.clips import assert_same_motion


def test_legs_reach_for_their_feet(performed):
    positions, world = performed.in_world()
    assert_same_motion(solve_leg_ik(performed, positions[:, ANKLES], world[:, ANKLES]), performed, tolerance=1e-3)
    ankles = positions[:, ANKLES] + [0.05, 0.05, 0.12]
    moved, turned = solve_leg_ik(performed, ankles, world[:, ANKLES]).in_world()
    np.testing.assert_allclose(moved[:, ANKLES], ankles, atol=1e-4)
    np.testing.assert_allclose(turned[:, ANKLES], world[:, ANKLES], atol=1e-9)


def test_smoothed_peaks_cover_their_peaks():
    peak = np.eye(21)[10]
    eased = smooth_peaks(peak, 3)
    assert (eased >= peak - 1e-12).all() and np.abs(np.diff(eased)).max() < 0.3 and not eased[:4].any()
