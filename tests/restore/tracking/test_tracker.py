import mujoco
import numpy as np
import pytest

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import matrix_to_rotvec, transpose
from surefoot.core.options import Options
from surefoot.core.physics_report import CONTACT_PARTS, HelpedSpan
from surefoot.core.progress import no_progress
from surefoot.core.scene.body import Body
from surefoot.core.scene.contacts import Support
from surefoot.restore.tracking.controller.layout import ACTIONS, BODY_WEIGHT
from surefoot.restore.tracking.ground_forces import measure_ground_forces, tabulate_contacts
from surefoot.restore.tracking.result import TrackingResult, find_helped_spans
from surefoot.restore.tracking.simulation.batched_sim import DIVERGED, BatchedSim
from surefoot.restore.tracking.simulation.model import qpos_to_motion
from surefoot.restore.tracking.simulation.rollout import FIRM_RESIDUAL
from surefoot.restore.tracking.simulation.targets import TargetTable, TrackingTask
from surefoot.restore.tracking.track import track
from surefoot.restore.tracking.tracker import Tracker
from surefoot.restore.trajectory import plan_trajectory
from surefoot.restore.trajopt.interpolation import resample_planted
from tests.clips import assert_same_motion, held_pose


def unwatched(done):
    pass


@pytest.fixture(scope="module")
def prepared(captured):
    return plan_trajectory(captured, no_progress)


@pytest.fixture(scope="module")
def rehearsal(prepared):
    return track(prepared, Options())


def replayed(model, take):
    """Plain MuJoCo, from the first state, with nothing but the recorded controls. Yields after each step."""
    data = mujoco.MjData(model)
    data.qpos, data.qvel = take.states["qpos"][0], take.states["qvel"][0]
    for control in take.controls[:-1].reshape(-1, model.nv):
        data.qfrc_applied[:6], data.ctrl = control[:6], control[6:]
        mujoco.mj_step(model, data)
        yield data


def test_recorded_controls_replay_in_plain_mujoco(rehearsal):
    take, target = rehearsal.take, rehearsal.tracker.target
    assert take.succeeded
    qpos = [data.qpos.copy() for data in replayed(rehearsal.model, take)][
        take.controls.shape[1] - 1 :: take.controls.shape[1]
    ]
    assert_same_motion(qpos_to_motion(np.array(qpos), target.fps, target.skeleton), rehearsal.motion[1:], 1e-9)
    helps = np.linalg.norm(take.controls[:-1, :, :6], axis=2).max(1) / BODY_WEIGHT
    np.testing.assert_allclose(helps, take.residual_bw[1:])


def test_true_torques_keep_human_limits_in_a_crash():
    """They are worked out from the motion, so that whatever the integrator adds is counted."""
    dropped = held_pose(frames=16)
    dropped = dropped.shifted(np.outer(np.maximum(1.2 - 5.4 * np.arange(16) / 30, 0), [0, 0, 1]))
    tracker = Tracker(TrackingTask(dropped))
    take, model = tracker.run(None, unwatched, FIRM_RESIDUAL), tracker.course.models[0]
    crowd, states = BatchedSim(tracker.course, 1), take.states[:1]
    data, worst = mujoco.MjData(model), 0
    data.qpos, data.qvel = states["qpos"][0], states["qvel"][0]
    model.opt.tolerance = 1e-10
    for frame in range(12):
        states, _, controls = crowd.advance(states, np.array([frame]), np.zeros((1, ACTIONS)), np.zeros(1))
        for control in controls[0]:
            data.ctrl, inertial = control[6:], np.zeros(model.nv)
            mujoco.mj_step(model, data)
            mujoco.mj_mulM(model, data, inertial, data.qacc)
            torques = (inertial + data.qfrc_bias - data.qfrc_constraint)[6:]
            worst = max(worst, (abs(torques) / model.actuator_forcerange[:, 1]).max())
    assert worst == pytest.approx(1, abs=0.002)


def test_a_body_stands_with_no_help_at_all():
    take = Tracker(TrackingTask(held_pose(frames=60))).run(None, unwatched, bounds=0.0)
    assert take.succeeded and not take.residual_bw.any() and take.outcomes["distance"].max() < 0.005


def test_a_body_stands_on_a_block():
    block = Support("step", (0, 0, 0.2), (1, 1, 0.4))
    setting = TrackingTask(held_pose().shifted(np.array([0, 0, 0.4])), levels=0.4, blocks=[block])
    take = Tracker(setting).run(None, unwatched, bounds=0.0)
    assert take.succeeded and take.outcomes["distance"].max() < 0.005


def test_the_helper_keeps_its_bound_so_a_hovering_body_falls():
    course = TargetTable([TrackingTask(held_pose().shifted(np.array([0, 0, 2.0])))])
    crowd, states = BatchedSim(course, 1), course.start(np.array([0]))
    eager = 3 * np.eye(ACTIONS)[[-3]]
    for frame in range(10):
        states, outcomes, _ = crowd.advance(states, np.array([frame]), eager, np.array([0.1]))
        assert outcomes["help"] == pytest.approx(0.1)
    assert outcomes["distance"] == pytest.approx(0.9 * 9.81 / 2 * (10 / 30) ** 2, rel=0.1)


def test_a_simulation_is_the_same_alone_and_in_a_crowd(rehearsal):
    take, frames = rehearsal.take, np.array([104, 20, 99])
    crowd = BatchedSim(rehearsal.tracker.course, 3)
    states, _, _ = crowd.advance(take.states[frames], frames, take.actions[frames], take.bounds[frames])
    assert (states == take.states[frames + 1]).all()


@pytest.mark.parametrize("speed", [1e4, np.nan])
def test_a_diverged_simulation_is_caught_and_spares_its_neighbour(speed):
    course = TargetTable([TrackingTask(held_pose())])
    crowd, frames = BatchedSim(course, 2), np.zeros(2, int)
    states = course.start(frames)
    states["qvel"][0] = speed
    after, outcomes, _ = crowd.advance(states, frames, np.zeros((2, ACTIONS)), np.zeros(2))
    assert np.isfinite(after["qpos"]).all()
    assert outcomes["distance"][0] == DIVERGED and outcomes["distance"][1] < 0.005
    _, outcomes, _ = crowd.advance(course.start(frames), frames, np.zeros((2, ACTIONS)), np.zeros(2))
    assert outcomes["distance"].max() < 0.005


def test_the_target_stands_in_where_no_bounded_help_will_do():
    rise = np.interp(np.arange(120), [30, 45, 65, 80], [0, 0.5, 0.5, 0])
    tracker = Tracker(TrackingTask(held_pose(frames=120).shifted(np.outer(rise, [0, 0, 1]))))
    take = tracker.run(None, unwatched)
    assert take.simulated[:25].all() and take.simulated[95:].all()
    assert not take.simulated[48:62].any() and not take.succeeded
    assert take.residual_bw.max() <= FIRM_RESIDUAL + 1e-9
    assert abs(TrackingResult(tracker, take).motion.in_world()[0] - tracker.target.in_world()[0])[..., 2].max() < 0.14


def test_the_floor_carries_the_weight_and_nothing_in_flight(prepared, rehearsal):
    rows = tabulate_contacts(rehearsal.motion, measure_ground_forces(rehearsal, unwatched), prepared.plan.down)
    assert np.mean([sum(row[6] for row in frame) for frame in rows]) == pytest.approx(1, abs=0.03)
    assert not any(rows[104:111])
    assert {CONTACT_PARTS[row[0]] for frame in rows for row in frame} == {"left_foot", "right_foot"}
    feet = rehearsal.motion.in_world()[0][:, [10, 11]]
    for frame, contacts in zip(feet, rows, strict=True):
        for part, *place, _, _, force in contacts:
            assert np.linalg.norm(frame[part] - place) < 0.22 and (force < 0.3 or abs(place[2]) < 0.02)


def test_neighbouring_spans_are_joined_under_the_worse_name():
    simulated, help_bw = np.ones(100, bool), np.full(100, 0.05)
    help_bw[10:15] = help_bw[60:62] = 0.2
    simulated[65:70] = simulated[90:95] = False
    spans = find_helped_spans(simulated, np.arange(100) == 92, help_bw, 30)
    assert spans == [
        HelpedSpan(10, 14, "helping force"),
        HelpedSpan(60, 69, "not simulated"),
        HelpedSpan(90, 94, "held up"),
    ]


def test_feet_dip_less_between_frames_than_on_a_plain_spline(performed):
    body, frames = Body(performed.skeleton), np.arange(0, 140, 0.25)
    plain, planted = (
        body.heights(body.points(between(performed, frames, 120))).min()
        for between in (sample_motion, resample_planted)
    )
    assert plain < -0.001 and planted > 0.6 * plain


def test_hands_that_bear_weight_keep_their_twist(shared):
    target = plan_trajectory(surefoot.load(shared / "mocap/cmu_144_30.npz")[300:400], no_progress).target
    tracker = Tracker(TrackingTask(target))
    simulated = TrackingResult(tracker, tracker.run(None, unwatched)).motion
    turns = matrix_to_rotvec(transpose(target.rotations) @ simulated.rotations)
    assert np.degrees(np.linalg.norm(turns, axis=-1)).mean(0).max() < 15
