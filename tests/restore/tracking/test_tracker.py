from dataclasses import replace

import mujoco
import numpy as np
import pytest

import surefoot
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.physics_report import CONTACT_PARTS, HelpedSpan
from surefoot.core.progress import no_progress
from surefoot.core.scene.body import Body
from surefoot.core.scene.contacts import Support
from surefoot.core.scene.mjcf import qpos_to_motion
from surefoot.core.scene.terrain import Terrain
from surefoot.restore.blending import remove_slow_errors
from surefoot.restore.contacts.plan import plan_contacts
from surefoot.restore.pipeline import plan_trajectory
from surefoot.restore.tracking.controller.layout import BODY_WEIGHT
from surefoot.restore.tracking.ground_forces import measure_ground_forces, read_normals, tabulate_contacts
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.result import TrackingResult, find_helped_spans
from surefoot.restore.tracking.scene.building import build_scene
from surefoot.restore.tracking.simulation.rollout import FIRM_RESIDUAL
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker
from tests.clips import assert_same_motion, held_pose


def ignore_progress(done):
    pass


def test_recorded_controls_give_the_motion_in_plain_mujoco(tracked):
    rollout, target, data = tracked.rollout, tracked.tracker.target, mujoco.MjData(tracked.model)
    assert rollout.succeeded
    data.qpos, data.qvel, qpos = rollout.states["qpos"][0], rollout.states["qvel"][0], []
    for steps in rollout.controls[:-1]:
        for control in steps:
            data.qfrc_applied[:6], data.ctrl = control[:6], control[6:]
            mujoco.mj_step(tracked.model, data)
        qpos.append(data.qpos.copy())
    assert_same_motion(qpos_to_motion(np.array(qpos), target.fps, target.skeleton), tracked.motion[1:], 1e-9)
    residuals = np.linalg.norm(rollout.controls[:-1, :, :6], axis=2).max(1) / BODY_WEIGHT
    np.testing.assert_allclose(residuals, rollout.residual_bw[1:])


def test_a_body_stands_with_no_residual():
    rollout = Tracker(TrackingTask(held_pose(frames=60))).run(None, ignore_progress, residual_limits=0.0)
    assert rollout.succeeded and not rollout.residual_bw.any() and rollout.outcomes["position_error"].max() < 0.005


def task_with(target, block):
    return TrackingTask(target, scene=build_scene(target, plan_contacts(target), Terrain([block.collider()])))


def test_a_body_stands_on_a_block():
    block = Support("step", (0, 0, 0.2), (1, 1, 0.4))
    task = task_with(held_pose().shifted(np.array([0, 0, 0.4])), block)
    rollout = Tracker(task).run(None, ignore_progress, residual_limits=0.0)
    assert rollout.succeeded and rollout.outcomes["position_error"].max() < 0.005


def test_the_target_is_used_where_no_limited_residual_is_enough():
    rise = np.interp(np.arange(120), [30, 45, 65, 80], [0, 0.5, 0.5, 0])
    tracker = Tracker(TrackingTask(held_pose(frames=120).shifted(np.outer(rise, [0, 0, 1]))))
    rollout = tracker.run(None, ignore_progress)
    assert rollout.simulated[:25].all() and rollout.simulated[95:].all()
    assert not rollout.simulated[48:62].any() and not rollout.succeeded
    assert rollout.residual_bw.max() <= FIRM_RESIDUAL + 1e-9
    errors = TrackingResult(tracker, rollout).motion.in_world()[0] - tracker.target.in_world()[0]
    assert abs(errors)[..., 2].mean(1).max() < tracker.settings.max_firm_error


def test_a_body_that_is_held_up_by_the_residual_does_not_succeed():
    leaning = held_pose(frames=10).turned(rotvec_to_matrix(np.radians([-20, 0, 0])))
    body = Body(leaning.skeleton)
    leaning = leaning.shifted(np.array([0, 0, -body.heights(body.points(leaning)).min()]))
    rollout = Tracker(TrackingTask(leaning)).run(None, ignore_progress, FIRM_RESIDUAL)
    assert rollout.simulated.all() and rollout.exceeded_limits == ["mean helping force"] and not rollout.succeeded


def test_a_joint_past_its_range_fails_a_capture_and_is_reviewed(captured):
    clip = replace(captured[:60], rotations=captured.rotations[:60].copy())
    clip.rotations[:, JOINT["left_elbow"]] = rotvec_to_matrix(np.radians([0, 40, 0]))
    report = surefoot.restore(clip, locked=("left_elbow",)).report
    assert report.physics.simulated_share == 1 and report.physics.exceeded_limits == ["joint range"]
    assert not report.physics.succeeded and any(span.failed and "joint" in span.cause for span in report.review)


def test_the_floor_carries_the_weight_and_nothing_in_flight(trajectory, tracked):
    rows = tabulate_contacts(
        tracked.motion, measure_ground_forces(tracked), read_normals(tracked), trajectory.plan.down
    )
    assert np.mean([sum(row[6] for row in frame) for frame in rows]) == pytest.approx(1, abs=0.03)
    assert not any(rows[104:111])
    assert {CONTACT_PARTS[row[0]] for frame in rows for row in frame} == {"left_foot", "right_foot"}
    feet = tracked.motion.in_world()[0][:, [10, 11]]
    for frame, contacts in zip(feet, rows, strict=True):
        for part, *place, _, _, force in contacts:
            assert np.linalg.norm(frame[part] - place) < 0.22 and (force < 0.3 or abs(place[2]) < 0.02)


def test_neighbouring_spans_are_joined_under_the_worse_label():
    simulated, residual_bw = np.ones(100, bool), np.full(100, 0.05)
    residual_bw[10:15] = residual_bw[60:62] = 0.2
    simulated[65:70] = simulated[90:95] = False
    assert find_helped_spans(simulated, np.arange(100) == 92, residual_bw, 30) == [
        HelpedSpan(10, 14, "helping force"),
        HelpedSpan(60, 69, "not simulated"),
        HelpedSpan(90, 94, "held up"),
    ]


def test_hands_that_bear_weight_keep_their_twist(shared):
    target = plan_trajectory(surefoot.load(shared / "mocap/cmu_144_30.npz")[300:400], no_progress).target
    tracker = Tracker(TrackingTask(target))
    simulated = TrackingResult(tracker, tracker.run(None, ignore_progress)).motion
    turns = matrix_to_rotvec(transpose(target.rotations) @ simulated.rotations)
    assert np.degrees(np.linalg.norm(turns, axis=-1)).mean(0).max() < 15


def test_among_props_a_foot_that_is_kept_from_its_place_is_not_passed_as_simulated(performed):
    def track_with_a_kerb_at(place):
        kerb = Support("step", (*place, 0.04), (0.2, 0.2, 0.08))
        rollout = Tracker(task_with(walk, kerb)).run(load_policy(), lambda done: None)
        return rollout, np.linalg.norm(rollout.states["joint_errors"][:, 7:9], axis=-1)[planted]

    walk = performed[:70]
    ankles = walk.in_world()[0][:, 7:9]
    planted = np.linalg.norm(np.diff(ankles, axis=0, prepend=ankles[:1]), axis=-1) < 0.005
    assert track_with_a_kerb_at((5, 5))[0].simulated.all()
    assert track_with_a_kerb_at(ankles[50, planted[50].argmax(), :2])[1].max() <= 0.1


def test_settling_takes_out_the_controllers_slow_error_and_keeps_a_quick_response(performed):
    errors = np.zeros((60, 22, 3))
    errors[:, JOINT["spine2"], 0], errors[30, JOINT["head"], 0] = 0.1, 0.1
    target = performed[:60]
    steadied = remove_slow_errors(replace(target, rotations=target.rotations @ rotvec_to_matrix(errors)), target, 0.15)
    left = matrix_to_rotvec(transpose(target.rotations) @ steadied.rotations)
    assert abs(left[:, JOINT["spine2"]]).max() < 1e-6 and left[30, JOINT["head"], 0] > 0.085
