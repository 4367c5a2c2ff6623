from dataclasses import astuple, replace

import numpy as np
import pytest

from surefoot.core.motion.metrics import average_parts, measure, measure_in_parts
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.scene.body import GRAVITY
from tests.clips import held_pose

UP, SIDEWAYS = np.array([0, 0, 1.0]), np.array([1.0, 0, 0])
TIMES = np.arange(30) / 30


def test_standing_still_is_faultless():
    np.testing.assert_allclose(astuple(measure(held_pose())), 0, atol=1e-4)


def test_hovering_leaves_the_whole_weight_unexplained():
    figures = measure(held_pose().shifted(0.105 * UP))
    assert (figures.float_mm, figures.penetration_mm, figures.unexplained_bw) == pytest.approx((100, 0, 1))


def test_sinking_is_measured_from_the_given_floor():
    assert measure(held_pose(), floor_height=0.025).penetration_mm == pytest.approx(20)


def test_free_fall_needs_no_support():
    falling = held_pose().shifted(np.outer(10 - GRAVITY * TIMES**2 / 2, UP))
    assert measure(falling).unexplained_bw == pytest.approx(0, abs=1e-6)


def test_leaning_far_past_the_feet_is_unexplained():
    assert measure(held_pose(pelvis=rotvec_to_matrix(0.6 * SIDEWAYS) @ Y_UP_TO_Z_UP)).unexplained_bw > 0.2


@pytest.mark.parametrize("fps", [24, 30, 60, 120])
def test_skate_does_not_depend_on_the_rate(fps):
    sliding = held_pose(fps, fps).shifted(np.outer(0.3 * np.arange(fps) / fps, SIDEWAYS))
    assert measure(sliding).skate_mm == pytest.approx(10)


def test_feet_in_the_air_do_not_skate():
    assert measure(held_pose().shifted(np.outer(TIMES, SIDEWAYS) + 0.1 * UP)).skate_mm == 0


def test_feet_held_just_above_the_floor_skim_it():
    skimming, lifted = (measure(held_pose().shifted(np.outer(0.3 * TIMES, SIDEWAYS) + up * UP)) for up in (0.015, 0.03))
    assert (skimming.skate_mm, skimming.near_skate_mm, lifted.near_skate_mm) == pytest.approx((0, 10, 0))
    assert skimming.in_words()["Feet skim the floor"] == "30.0 cm/s"


def test_jerk_is_the_third_derivative():
    assert measure(held_pose().shifted(np.outer(TIMES**3, SIDEWAYS))).jerk_m_s3 == pytest.approx(6)


def test_crossed_legs_overlap():
    assert measure(held_pose(left_hip=rotvec_to_matrix(-0.3 * UP))).self_penetration_mm > 20


@pytest.mark.parametrize(("fps", "frames_at_once"), [(30, 7), (30, 149), (120, 50)])
def test_measuring_in_parts_gives_the_same_figures(captured, fps, frames_at_once):
    motion = replace(captured, fps=fps)
    in_parts = average_parts(list(measure_in_parts(motion, 0.02, frames_at_once)))
    assert astuple(in_parts) == pytest.approx(astuple(measure(motion, 0.02)), rel=1e-4)
