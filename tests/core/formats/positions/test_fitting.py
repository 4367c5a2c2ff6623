"""Positions are taken from a motion whose rotations are known, and the fit must find those again."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.formats import read_capture
from surefoot.core.formats.positions.landmarks import SMPL_JOINTS, find_landmarks
from surefoot.core.formats.positions.marked_body import ARMS, MarkedBody, PoseTrack
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT, Skeleton
from surefoot.core.motion.transforms import compute_swing
from tests.clips import held_pose
from tests.positions import COCO, HUMAN36M, LIMB_ENDS, PLUG_IN_GAIT, measure_fit, place_points, y_up_joints


def read(folder, positions, **overrides):
    np.save(folder / "a.npy", positions)
    return read_capture(folder / "a.npy", **{"fps": 30} | overrides)


@pytest.mark.parametrize(("size", "scale"), [(1, 1), (0.65, 1000)], ids=["adult in metres", "child in millimetres"])
def test_joints_are_met_with_their_twist(performed, tmp_path, size, scale):
    motion = performed[60:120]
    motion = replace(motion, root=motion.root * size, skeleton=motion.skeleton.scaled(size))
    distances, twists = measure_fit(read(tmp_path, y_up_joints(motion) * scale).motion, motion)
    assert distances.max() < 10
    assert twists.mean() < 15


def test_noise_leaves_the_bones_their_length_and_rolls_no_limb(performed, tmp_path):
    motion = performed[:60]
    fitted = read(tmp_path, y_up_joints(motion) + np.random.default_rng(0).normal(0, 0.01, (60, 22, 3))).motion
    lengths = (np.linalg.norm(each.skeleton.offsets[LIMB_ENDS], axis=1) for each in (fitted, motion))
    np.testing.assert_allclose(*lengths, atol=0.008)
    assert measure_fit(fitted, motion)[1].max() < 45


def test_arms_that_swing_overhead_do_not_flip(tmp_path):
    """They rise forward from hanging, with the elbows nearly straight."""
    rise, rotations = rotvec_to_matrix(np.outer(np.radians(np.linspace(0, -160, 40)), [1, 0, 0])), {}
    for side, arm, out in zip(("left", "right"), ARMS, (0.4, -0.4), strict=True):
        upper, lower = (compute_swing(Skeleton.mean().offsets[bone], arm.direction) for bone in arm[1:3])
        rotations[f"{side}_shoulder"] = rise @ compute_swing(arm.direction, np.array([out, -1, 0])) @ upper
        rotations[f"{side}_elbow"] = upper.T @ rotvec_to_matrix(np.radians(12) * arm.hinge) @ lower
    motion = held_pose(40, **rotations)
    twists = measure_fit(read(tmp_path, place_points(motion, HUMAN36M)).motion, motion)[1]
    assert twists[:, 4:].max() < 50


@pytest.mark.parametrize("names", [HUMAN36M, COCO], ids=["Human3.6M", "COCO"])
def test_17_keypoints_are_told_apart_and_stand_on_flat_soles(performed, tmp_path, names):
    motion = performed[:40]
    fitted = read(tmp_path, place_points(motion, names, "Z") * 1000).motion
    assert measure_fit(fitted, motion)[0][:, LIMB_ENDS].mean() < 10
    assert fitted.in_world()[1][0, [JOINT["left_ankle"], JOINT["right_ankle"]], 2, 1].min() > np.cos(np.radians(5))


def test_positions_about_the_pelvis_get_a_path(performed, tmp_path):
    points = place_points(performed[:85], HUMAN36M, "Z")
    capture = read(tmp_path, points - points[:, :1] + [0, 0, 1.3])
    assert capture.notes == ["It stores no path, so one was recovered from the steps."]
    travel, truth = (np.linalg.norm(each.root[84] - each.root[0]) for each in (capture.motion, performed))
    assert travel == pytest.approx(truth, rel=0.15)
    np.testing.assert_allclose(capture.motion.root[:, 2], performed.root[:85, 2], atol=0.04)


def test_left_handed_axes_do_not_bend_the_knees_backwards(performed, tmp_path):
    capture = read(tmp_path, y_up_joints(performed[20:50]) * [-1, 1, 1])
    assert "left and right were exchanged" in capture.notes[0]
    knees = [JOINT["left_knee"], JOINT["right_knee"]]
    np.testing.assert_allclose(
        capture.motion.rotations[:, knees, 2, 1], performed.rotations[20:50, knees[::-1], 2, 1], atol=0.15
    )


def test_lost_frames_are_marked_and_spikes_ignored(performed, tmp_path):
    motion = performed[20:60]
    points = y_up_joints(motion)
    points[10:13], points[25, JOINT["left_wrist"], 0] = np.nan, 3
    capture = read(tmp_path, points)
    assert np.flatnonzero(capture.motion.missing).tolist() == [10, 11, 12]
    assert "In 1 of its frames" in capture.notes[0]
    assert measure_fit(capture.motion, motion)[0][25].max() < 40


@pytest.mark.parametrize("landmarks", [SMPL_JOINTS, find_landmarks(PLUG_IN_GAIT)], ids=["joints", "markers"])
def test_the_jacobians_match_finite_differences(landmarks):
    body, random = MarkedBody(landmarks), np.random.default_rng(1)
    track = PoseTrack(np.zeros((1, 3)), rotvec_to_matrix(np.ones((1, 3))), random.normal(0, 0.5, (1, 22, 3)))
    track.rotvecs[:, 0] = 0
    shape, step = body.average_shape, random.normal(0, 1e-6, (1 + len(body.moving_joints), 3))
    points, joints, world = body.place(track, shape)
    moved = PoseTrack(track.root + step[0], track.heading @ rotvec_to_matrix(step[1]), track.rotvecs.copy())
    moved.rotvecs[:, body.moving_joints[1:]] += step[2:]
    change = random.normal(0, 1e-6, shape.shape)
    change[0] = 0
    predicted = body.differentiate_by_pose(track, points, joints, world) @ step.ravel()
    predicted += body.differentiate_by_shape(world) @ change.ravel()
    np.testing.assert_allclose(body.place(moved, shape + change)[0] - points, predicted, atol=2e-9)
