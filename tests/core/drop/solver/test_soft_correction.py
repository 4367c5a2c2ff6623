import numpy as np

from surefoot.core.drop.character.particles import ANKLES, MASS_SHARES, UP
from surefoot.core.drop.solver.soft_correction import cancel_wrench, find_residual_wrench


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
