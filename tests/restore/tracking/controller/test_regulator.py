import numpy as np

from surefoot.restore.tracking.simulation.targets import TargetTable, TrackingTask

SPIN_ERROR, SPIN_TORQUE = 9, 3
"""About X: the index of the angular momentum in the regulator's state, and of the torque in a wrench."""


def test_a_spin_matters_most_just_before_a_take_off(performed):
    frames = TargetTable([TrackingTask(performed[:125])]).frames
    take_off = np.flatnonzero(frames["lifts_off"])[-1]
    weights = np.linalg.inv(frames["wrench_slack"])[:, SPIN_TORQUE, SPIN_TORQUE]
    assert weights[take_off] > 1.25 * weights[take_off - 12]
    assert (frames["wrench_gains"][:-1, SPIN_TORQUE, SPIN_ERROR] > 0).all()


def test_a_body_that_is_too_fast_steps_further_and_a_standing_foot_stays(performed):
    frames = TargetTable([TrackingTask(performed[:70])]).frames
    too_fast = -0.2 * np.eye(20)[6]  # errors are the target's value minus the body's
    further = -(frames["place_gains"] @ too_fast)[:, [0, 2]]
    landing = frames["approach"][:55, :2] == 1
    assert landing.any() and (further[:55][landing] > 0.01).all()
    assert not further[frames["stands"][:, :2] > 0].any()
