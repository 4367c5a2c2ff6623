from dataclasses import fields, replace

import numpy as np

from surefoot.restore.tracking.controller.gains import GAINS
from surefoot.restore.tracking.controller.step import compute_controls
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker, TrackerSettings

THRESHOLDS = {"least_residual": 0.1, "torque_tolerance": 1.0, "touch_seconds": 0.0, "resting_height": 0.1}
"""Other values for the thresholds whose doubling would change no decision in so short a clip."""


def simulate(target, gains):
    return Tracker(TrackingTask(target), TrackerSettings(gains=gains)).run(None, lambda done: None)


def test_other_gains_need_no_compiling(performed):
    shipped, compiled = simulate(performed[20:50], GAINS), list(compute_controls.signatures)
    slack = simulate(performed[20:50], replace(GAINS, joint_stiffness=20, joint_damping=5))
    assert slack.tracking_error_mm > 1.2 * shipped.tracking_error_mm
    assert compute_controls.signatures == compiled


def test_every_gain_changes_the_simulation(performed):
    """The target jumps, then drops faster than a body can, so that hands come near the floor and motors saturate."""
    target = performed[94:120].shifted(np.outer(np.interp(np.arange(26), [21, 25], [0, -0.8]), [0, 0, 1]))
    shipped, unused = simulate(target, GAINS).controls, []
    for field in fields(GAINS):
        value = getattr(GAINS, field.name)
        other = value._make(2 * each for each in value) if isinstance(value, tuple) else 2 * value
        other = THRESHOLDS.get(field.name, other)
        if (simulate(target, replace(GAINS, **{field.name: other})).controls == shipped).all():
            unused.append(field.name)
    assert unused == ["misplacement_cost"], "which acts only among props"
