import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import surefoot
from surefoot.core.errors import CancelledError, SurefootError
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, yaw_matrix
from surefoot.core.scene.body import GRAVITY, Body
from surefoot.restore.canonical import resize_motion
from surefoot.restore.pipeline import restore
from tests.checks import assert_physical, lowest, pose_error
from tests.clips import held_pose


@pytest.fixture(scope="module")
def restored(captured):
    return restore(captured)


def test_a_capture_becomes_physical_and_nearer_the_truth(restored, captured, performed):
    assert restored.report.before.unexplained_bw > 0.3
    assert_physical(restored.report.after)
    assert pose_error(restored.motion, performed) < pose_error(captured, performed)


def test_a_flattened_jump_gets_its_height_back_and_lands(restored, performed):
    assert abs(restored.motion.root[:, 2] - performed.root[:, 2]).max() < 0.06
    assert lowest(restored.motion)[104:111].min() > 0.05
    assert abs(lowest(restored.motion)[118:]).max() < 0.003


def test_flight_is_ballistic(restored):
    body = Body(restored.motion.skeleton)
    height = body.centre_of_mass(body.points(restored.motion))[103:112, 2]
    assert 2 * np.polyfit(np.arange(9) / 30, height, 2)[0] == pytest.approx(-GRAVITY, rel=0.06)


def test_everyday_motion_is_simulated_whole_with_gentle_help(restored):
    report = restored.report.physics
    assert report.simulated_share == 1
    assert len(report.residual_force_bw) == len(restored.motion)
    assert 0 < max(report.residual_force_bw) <= 0.1
    assert report.helped_spans == []
    assert 0 < report.settling_mm < 5


def test_place_heading_and_floor_height_only_move_the_result(restored, captured):
    turn, offset = yaw_matrix(2.0), np.array([300.0, -40.0, 7.0])
    moved = captured.turned(turn).shifted(offset)
    result = restore(moved, floor_height=2.5).motion
    np.testing.assert_allclose(result.root[0, :2], moved.root[0, :2], atol=1e-9)
    assert abs(matrix_to_rotvec(result.rotations[0, 0] @ moved.rotations[0, 0].T)[2]) < 0.01  # the repair steadies it
    expected = restored.motion.turned(turn).shifted(np.array([*offset[:2], 2.5]))
    np.testing.assert_allclose(result.in_world()[0], expected.in_world()[0], atol=1e-3)


def test_the_input_is_left_alone_and_fingers_pass_through(captured):
    clip = replace(captured[:20], extra_poses=np.random.default_rng(0).normal(size=(20, 30, 3)))
    rotations, root = clip.rotations.copy(), clip.root.copy()
    result = restore(clip).motion
    assert (clip.rotations == rotations).all() and (clip.root == root).all()
    assert (result.extra_poses == clip.extra_poses).all()
    assert result.skeleton is clip.skeleton


@pytest.mark.parametrize(("fps", "size"), [(12, 1), (30, 0.6), (30, 2)])
def test_any_rate_and_size(captured, fps, size):
    sized = resize_motion(captured[20:80], size)
    clip = sample_motion(sized, np.arange(0, 59, sized.fps / fps), fps)
    result = restore(clip)
    assert (len(result.motion), result.motion.fps) == (len(clip), fps)
    assert_physical(result.report.after, size)
    assert pose_error(result.motion, clip) < 0.035 * size


def test_a_lying_body_stays_lying_on_the_floor():
    lying = held_pose(pelvis=np.eye(3))
    result = restore(lying.shifted(np.outer(np.linspace(0, -0.1, 30), [0, 0, 1]))).motion
    assert abs(lowest(result)).max() < 0.003
    assert result.in_world()[0][..., 2].max() < 0.3


def test_a_flight_too_long_for_gravity_keeps_its_path_and_is_named(performed):
    frames = np.concatenate([np.arange(80, 102), np.linspace(102, 112, 70), np.arange(113, 135)])
    floating = sample_motion(performed, frames, 30)
    result = restore(floating)
    assert abs(result.motion.root[:, 2] - floating.root[:, 2]).max() < 0.35
    assert result.report.after.penetration_mm < 0.15


def test_nonsense_comes_back_finite_and_says_that_it_was_not_simulated(captured):
    turns = rotvec_to_matrix(np.random.default_rng(0).normal(size=(30, 22, 3)))
    report = restore(replace(captured[:30], rotations=turns)).report
    assert report.physics.simulated_share < 0.5
    assert sum(span.last - span.first for span in report.review) > 15


def test_progress_rises_to_one(captured):
    seen = []
    restore(captured[:20], progress=lambda stage, done: seen.append(done))
    assert seen == sorted(seen) and seen[-1] == 1


def test_raising_from_progress_stops_the_job(captured):
    def cancel(stage, done):
        if stage == "Simulating":
            raise CancelledError

    with pytest.raises(CancelledError):
        restore(captured[:20], progress=cancel)


def test_too_few_frames_are_refused(captured):
    with pytest.raises(SurefootError, match="at least 10"):
        restore(captured[:9])


def test_the_real_somersault_flies_and_lands(shared):
    heights = lowest(restore(surefoot.load(shared / "cases/real/somersault.npz")).motion)
    assert heights[40:48].min() > 0.3
    assert abs(heights[55:61]).max() < 0.005


@pytest.mark.parametrize("name", ["clean/jump_turn", "clean/walk", "real/boxing", "real/tennis"])
def test_real_everyday_clips_need_only_gentle_help(shared, name):
    report = restore(surefoot.load(shared / f"cases/{name}.npz")).report
    assert report.physics.simulated_share == 1 and max(report.physics.residual_force_bw) <= 0.1
    assert_physical(report.after)


def test_the_restore_package_does_not_hide_the_restore_function():
    script = "import surefoot.restore.pipeline; from surefoot import restore; assert callable(restore)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
