"""What users of capture tools report, each as an input with its right result, at default settings."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.runs import find_runs
from surefoot.core.scene.body import GRAVITY, Body
from surefoot.restore.pipeline import restore
from tests.checks import assert_physical, lowest, pose_error
from tests.clips import held_pose
from tools.sample_clip import add_capture_faults, make_sample_clip

UP = np.array([0.0, 0.0, 1.0])


def turn(*degrees):
    return rotvec_to_matrix(np.radians(degrees))


def swung(angles, axis):
    return rotvec_to_matrix(np.outer(angles, axis))


def test_a_body_that_floats_higher_after_each_jump_lands_on_the_floor():
    truth = make_sample_clip(12)[85:345]
    flights = find_runs(lowest(truth) > 0.003)
    climb = sum(0.25 * np.clip((np.arange(len(truth)) - start) / (stop - start), 0, 1) for start, stop in flights)
    result = restore(truth.shifted(np.outer(climb, UP)))
    assert len(flights) == 2 and result.report.supports == []
    body = Body(truth.skeleton)
    heights, centre = lowest(result.motion), body.centre_of_mass(body.points(result.motion))[:, 2]
    for start, stop in flights:
        assert abs(heights[stop + 2 : stop + 12]).max() < 0.003
        seconds = (stop - start + 1) / truth.fps
        rise = centre[start:stop].max() - centre[[start - 1, stop]].mean()
        assert rise == pytest.approx(GRAVITY * seconds**2 / 8, rel=0.15)


def test_feet_never_move_while_the_root_drifts_under_gestures():
    frames = np.arange(600)
    gestures = held_pose(600, left_shoulder=turn(0, 0, -60), right_shoulder=turn(0, 0, 60))
    gestures.rotations[:, JOINT["left_elbow"]] = swung(-0.9 - 0.7 * np.sin(frames / 9), [0, 1, 0])
    gestures.rotations[:, JOINT["spine2"]] = swung(0.2 * np.sin(frames / 23), [0, 1, 0])
    wander = np.cumsum(np.random.default_rng(1).normal(0, 0.004, (600, 3)), axis=0)
    feet = restore(gestures.shifted(wander)).motion.in_world()[0][:, [7, 8, 10, 11]]
    assert np.ptp(feet, axis=0).max() < 0.005


def test_hands_and_knees_rest_on_the_floor_while_the_root_sinks():
    bends = {"hip": -75, "knee": 85, "ankle": 60}
    legs = {f"{side}_{joint}": turn(bend, 0, 0) for side in ("left", "right") for joint, bend in bends.items()}
    arms = {"left_shoulder": turn(-78, 0, 0) @ turn(0, 0, -75), "right_shoulder": turn(-78, 0, 0) @ turn(0, 0, 75)}
    crawl = held_pose(
        45, pelvis=turn(168, 0, 0), left_wrist=turn(0, 0, 70), right_wrist=turn(0, 0, -70), **legs, **arms
    )
    result = restore(crawl.shifted(np.outer(np.linspace(0, -0.2, 45), UP)))
    body = Body(crawl.skeleton)
    heights = body.heights(body.points(result.motion))
    for capsule in ("left_hand", "right_hand", "left_thigh", "right_thigh"):
        assert abs(heights[:, body.points_of(capsule)].min(1)).max() < 0.005
    assert_physical(result.report.after)


def test_an_offset_in_height_changes_nothing(captured):
    clip = captured[:45]
    plain = restore(clip).motion
    for offset in (0.1, -clip.root[0, 2]):
        np.testing.assert_allclose(
            restore(clip.shifted(offset * UP)).motion.in_world()[0], plain.in_world()[0], atol=0.002
        )


@pytest.mark.parametrize("pitch", [-15, 15])
def test_a_clip_in_a_pitched_camera_is_levelled(performed, pitch):
    truth = performed[:90]
    result = restore(truth.turned(turn(pitch, 0, 0)))
    assert result.report.physics.tilt_deg == pytest.approx(15, abs=3)
    assert result.report.supports == [] and pose_error(result.motion, truth) < 0.02
    assert_physical(result.report.after)


def test_jitter_and_spikes_go_and_the_punch_stays_as_fast():
    frames, random = np.arange(75), np.random.default_rng(0)
    reach = 1 / (1 + np.exp(-(frames - 36) / 1.1)) - 1 / (1 + np.exp(-(frames - 47) / 2.0))
    punch = held_pose(75, right_shoulder=turn(0, 0, 70))
    punch.rotations[:, JOINT["left_shoulder"]] = swung(-1.4 * reach, [1, 0, 0]) @ turn(0, 0, -75)
    punch.rotations[:, JOINT["left_elbow"]] = swung(-2.0 + 1.8 * reach, [0, 1, 0])
    noise = random.normal(0, 0.012, (75, 22, 3))
    noise[[12, 63], JOINT["left_shoulder"], 0] += 0.35
    noisy = replace(punch, rotations=punch.rotations @ rotvec_to_matrix(noise))

    def speeds(motion):
        return np.linalg.norm(np.diff(motion.in_world()[0][:, JOINT["left_wrist"]], axis=0), axis=1)

    result, calm = speeds(restore(noisy).motion), np.r_[0:26, 60:74]
    assert result.max() == pytest.approx(speeds(punch).max(), rel=0.1)
    assert result[calm].max() < 0.2 * speeds(noisy)[calm].max()


@pytest.mark.parametrize("fps", [24, 25, 29.97, 50, 60, 120])
def test_every_usual_rate_is_physical(fps):
    truth = sample_motion(make_sample_clip(4.4, 120), np.arange(1.6 * 120, 4.3 * 120, 120 / fps), fps)
    result = restore(add_capture_faults(truth))
    assert (len(result.motion), result.motion.fps) == (len(truth), fps)
    assert lowest(result.motion).min() > -0.005
    assert_physical(result.report.after)
