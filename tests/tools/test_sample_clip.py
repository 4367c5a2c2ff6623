import numpy as np
import pytest

from surefoot.core.motion.metrics import measure
from surefoot.core.scene.body import GRAVITY, Body
from tools.sample_clip import add_capture_faults, make_sample_clip


@pytest.mark.parametrize(("seconds", "fps"), [(5, 24), (5, 60), (30, 30)])
def test_the_performance_is_physically_sound(seconds, fps):
    motion = make_sample_clip(seconds, fps)
    figures = measure(motion)
    assert (len(motion), motion.fps) == (seconds * fps, fps)
    assert figures.penetration_mm == figures.self_penetration_mm == 0
    assert figures.skate_mm < 0.5
    assert figures.unexplained_bw < 0.03


def test_it_leaves_the_floor_only_to_fall_freely(performed):
    body = Body(performed.skeleton)
    points = body.points(performed)
    flight = np.flatnonzero(body.heights(points).min(1) > 0.005)
    assert flight.tolist() == list(range(101, 114))
    acceleration = np.diff(body.centre_of_mass(points[flight]), 2, axis=0) * performed.fps**2
    np.testing.assert_allclose(acceleration - [0, 0, -GRAVITY], 0, atol=0.05)


def test_capture_adds_the_usual_faults(performed, captured):
    truth, figures = measure(performed), measure(captured)
    assert figures.skate_mm > 5
    assert figures.unexplained_bw > 0.3
    assert figures.jerk_m_s3 > 3 * truth.jerk_m_s3
    assert figures.float_mm + figures.penetration_mm > 2 * truth.float_mm


def test_the_seed_decides_the_faults(performed, captured):
    assert (add_capture_faults(performed, seed=0).root == captured.root).all()
    assert (add_capture_faults(performed, seed=1).root != captured.root).all()
