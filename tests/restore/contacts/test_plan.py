from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.runs import find_runs
from surefoot.core.scene.body import Body
from surefoot.restore.contacts.network import run_network
from surefoot.restore.contacts.parts import FEET, OTHER_PARTS, PART_NAMES
from surefoot.restore.contacts.plan import plan_contacts
from surefoot.restore.reference.flight_check import check_flights
from surefoot.restore.reference.levelling import estimate_tilt, level_motion
from surefoot.restore.reference.stride import match_stride
from tests.clips import held_pose


def ignore(done):
    pass


def test_runs():
    assert find_runs(np.array([1, 1, 0, 0, 1, 0, 1], bool)) == [(0, 2), (4, 5), (6, 7)]
    assert find_runs(np.zeros(3, bool)) == []


def test_contacts_of_a_floating_sliding_capture_match_the_truth(captured, performed):
    body = Body(performed.skeleton)
    on_floor = body.heights(body.points(performed))[:, body.foot_points].min(2) < 0.003
    plan = plan_contacts(captured)
    assert (plan.down[:, FEET] == on_floor).mean() > 0.92
    assert not plan.down[:, OTHER_PARTS].any()
    ((take_off, landing),) = find_runs(plan.flight)
    assert abs(take_off - 101) <= 1 and abs(landing - 114) <= 1


def test_the_network_ignores_heading_place_and_height(captured):
    moved = captured.turned(yaw_matrix(1.0)).shifted(np.array([5.0, -3.0, 2.0]))
    np.testing.assert_allclose(run_network(moved)[0], run_network(captured)[0], atol=1e-4)


def test_a_foot_held_still_in_the_air_is_not_planted():
    bend = {"left_hip": rotvec_to_matrix(np.array([-0.7, 0, 0])), "left_knee": rotvec_to_matrix(np.array([1.3, 0, 0]))}
    assert (plan_contacts(held_pose(**bend)).down[:, FEET] == [False, True]).all()


def test_the_dynamics_throw_out_a_false_contact_in_mid_air(captured):
    plan = plan_contacts(captured)
    down = plan.down.copy()
    down[106:109, PART_NAMES.index("left_knee")] = True
    assert (check_flights(captured, replace(plan, down=down), ignore).down == plan.down).all()


@pytest.mark.parametrize("tilt_deg", [(0, 0), (12, 0), (0, -15)])
def test_the_floor_is_levelled(performed, tilt_deg):
    tilted = performed.turned(rotvec_to_matrix(np.radians([*tilt_deg, 0])))
    slopes = estimate_tilt(tilted, ignore).slopes
    level = level_motion(tilted, slopes)
    assert np.degrees(np.hypot(*slopes[0])) == pytest.approx(np.hypot(*tilt_deg), abs=3)
    assert (level.rotations[0, 0] @ performed.rotations[0, 0].T)[2, 2] > np.cos(np.radians(3))


def test_a_path_too_long_for_its_steps_is_shortened(performed):
    stretched = performed.shifted(0.2 * (performed.root - performed.root[0]) * [1, 1, 0])
    result = match_stride(stretched, plan_contacts(stretched))
    assert abs(result.root - performed.root).max() < 0.6 * abs(stretched.root - performed.root).max()
