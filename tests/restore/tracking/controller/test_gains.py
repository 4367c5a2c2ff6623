from dataclasses import fields, replace

import numpy as np

from surefoot.restore.tracking.controller.gains import GAINS
from surefoot.restore.tracking.controller.step import compute_controls
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker, TrackerSettings


def simulate(target, gains):
    return Tracker(TrackingTask(target), TrackerSettings(gains=gains)).run(None, lambda done: None)


def test_other_gains_need_no_compiling(performed):
    shipped, slack = (
        simulate(performed[20:50], gains) for gains in (GAINS, replace(GAINS, joint_stiffness=20, joint_damping=5))
    )
    assert slack.tracking_error_mm > 1.2 * shipped.tracking_error_mm
    assert len(compute_controls.signatures) == 1


def test_every_gain_changes_the_simulation(performed):
    """The target jumps, then drops faster than a body can, so that hands come near the floor and motors saturate."""
    target = performed[94:120].shifted(np.outer(np.interp(np.arange(26), [21, 25], [0, -0.8]), [0, 0, 1]))
    shipped, unused = simulate(target, GAINS).controls, []
    for field in fields(GAINS):
        value = getattr(GAINS, field.name)
        other = value._make(2 * each for each in value) if isinstance(value, tuple) else 2 * value
        other = 0.1 if field.name == "least_residual" else other
        if (simulate(target, replace(GAINS, **{field.name: other})).controls == shipped).all():
            unused.append(field.name)
    assert unused == []
