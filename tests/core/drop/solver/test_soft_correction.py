import numpy as np
import scipy.optimize
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.drop.character.particles import ANKLES, MASS_SHARES, UP
from surefoot.core.drop.solver.soft_correction import cancel_wrench, find_residual_wrench
from surefoot.core.scene.friction import build_friction_rays


def test_soft_correction_takes_away_only_what_the_floor_cannot_supply(performed):
    positions = performed[:1].in_world()[0][0]
    arms, hovering = positions - MASS_SHARES @ positions, MASS_SHARES[:, None] * UP
    corners = np.array([[x, y, -0.9] for x in (-0.1, 0.1) for y in (-0.1, 0.1)])
    under = corners, np.tile(UP, (4, 1)), np.ones(4)
    assert np.linalg.norm(find_residual_wrench(arms, hovering, under)) < 1e-4
    beside = corners + np.array([0.5, 0, 0]), *under[1:]
    excess = find_residual_wrench(arms, hovering, beside)
    assert np.linalg.norm(excess) > 0.2
    movable = ~np.isin(np.arange(22), ANKLES) * 1.0
    change = cancel_wrench(arms, excess, movable)
    assert not change[ANKLES].any()
    assert np.linalg.norm(find_residual_wrench(arms, hovering + MASS_SHARES[:, None] * change, beside)) < 1e-3


@given(seed=st.integers(0, 10_000), count=st.integers(1, 12))
def test_the_residual_is_what_scipy_leaves(seed, count):
    random = np.random.default_rng(seed)
    arms, forces = random.normal(0, 0.3, (22, 3)), random.normal(0, 0.1, (22, 3)) + MASS_SHARES[:, None] * UP
    places, rays = random.normal(0, 0.2, (count, 3)) * [1, 1, 0] - 0.9 * UP, build_friction_rays(1.0)
    wrenches = np.array([[*ray, *np.cross(place, ray)] for place in places for ray in rays])
    least = scipy.optimize.nnls(wrenches.T, [*forces.sum(0), *np.cross(arms, forces).sum(0)])[1]
    residual = find_residual_wrench(arms, forces, (places, np.tile(UP, (count, 1)), np.ones(count)))
    assert least - 1e-9 < np.linalg.norm(residual) < least + 0.005
