import mujoco
import numpy as np
import pytest

from surefoot.restore.tracking.controller.layout import ACTION_RESIDUAL, ACTIONS
from surefoot.restore.tracking.simulation.batched_sim import DIVERGED, BatchedSim
from surefoot.restore.tracking.simulation.targets import TargetTable, TrackingTask
from tests.clips import held_pose


def test_true_torques_keep_human_limits_in_a_crash():
    """They are worked out from the motion, so that whatever the integrator adds is counted."""
    dropped = held_pose(frames=16).shifted(np.outer(np.maximum(1.2 - 5.4 * np.arange(16) / 30, 0), [0, 0, 1]))
    table = TargetTable([TrackingTask(dropped)])
    sim, model, states = BatchedSim(table, 1), table.models[0], table.make_states(np.array([0]))
    data, worst = mujoco.MjData(model), 0
    data.qpos, data.qvel = states["qpos"][0], states["qvel"][0]
    model.opt.tolerance = 1e-10
    for frame in range(12):
        states, _, controls, _ = sim.advance(states, np.array([frame]), np.zeros((1, ACTIONS)), np.zeros(1))
        for control in controls[0]:
            data.ctrl, inertial = control[6:], np.zeros(model.nv)
            mujoco.mj_step(model, data)
            mujoco.mj_mulM(model, data, inertial, data.qacc)
            torques = (inertial + data.qfrc_bias - data.qfrc_constraint)[6:]
            worst = max(worst, (abs(torques) / model.actuator_forcerange[:, 1]).max())
    assert worst == pytest.approx(1, abs=0.002)


def test_the_residual_keeps_its_limit_so_a_hovering_body_falls():
    table = TargetTable([TrackingTask(held_pose().shifted(np.array([0, 0, 2.0])))])
    sim, states = BatchedSim(table, 1), table.make_states(np.array([0]))
    cheap_residual = 3 * np.eye(ACTIONS)[[ACTION_RESIDUAL]]
    for frame in range(10):
        states, outcomes, *_ = sim.advance(states, np.array([frame]), cheap_residual, np.array([0.1]))
        assert outcomes["residual_bw"] == pytest.approx(0.1)
    assert outcomes["position_error"] == pytest.approx(0.9 * 9.81 / 2 * (10 / 30) ** 2, rel=0.1)


def test_a_simulation_is_the_same_alone_and_in_a_batch(tracked):
    rollout, frames = tracked.rollout, np.array([104, 20, 99])
    sim = BatchedSim(tracked.tracker.table, 3)
    states, *_ = sim.advance(rollout.states[frames], frames, rollout.actions[frames], rollout.residual_limits[frames])
    assert (states == rollout.states[frames + 1]).all()


@pytest.mark.parametrize("speed", [1e4, np.nan])
def test_a_diverged_simulation_is_caught_and_spares_its_neighbour(speed):
    table = TargetTable([TrackingTask(held_pose())])
    sim, frames = BatchedSim(table, 2), np.zeros(2, int)
    states = table.make_states(frames)
    states["qvel"][0] = speed
    after, outcomes, *_ = sim.advance(states, frames, np.zeros((2, ACTIONS)), np.zeros(2))
    assert np.isfinite(after["qpos"]).all()
    assert outcomes["position_error"][0] == DIVERGED and outcomes["position_error"][1] < 0.005
    _, outcomes, *_ = sim.advance(table.make_states(frames), frames, np.zeros((2, ACTIONS)), np.zeros(2))
    assert outcomes["position_error"].max() < 0.005
