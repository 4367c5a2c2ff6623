import mujoco
import numpy as np
import pytest

from surefoot.core.motion.anatomy import ADULT_MASS, PEAK_TORQUES
from surefoot.core.motion.body import Body
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.physics_report import Span
from surefoot.ptm.inbetween import inbetween
from surefoot.ptm.simulate.controller import BODY_WEIGHT
from surefoot.ptm.simulate.humanoid import build_model, from_qpos, to_qpos
from surefoot.ptm.simulate.simulator import Simulator
from surefoot.ptm.simulate.tracking import FIRM_HELP, helped_spans, simulate
from surefoot.ptm.spline import sample_motion
from tests.clips import assert_same_motion, held_pose


def posed(motion):
    body = Body(motion.skeleton)
    model = build_model(body, 1 / 240)
    data = mujoco.MjData(model)
    data.qpos = to_qpos(motion)[0]
    mujoco.mj_forward(model, data)
    return body, model, data


def test_the_model_is_the_body(captured):
    body, model, data = posed(captured[60:61])
    points = body.points(captured[60:61])
    np.testing.assert_allclose([data.site(f"point{point}").xpos for point in range(42)], points[0], atol=1e-9)
    np.testing.assert_allclose(data.subtree_com[1], body.centre_of_mass(points)[0], atol=1e-3)
    assert model.body_mass.sum() == pytest.approx(ADULT_MASS, abs=0.1)


def test_poses_survive_mujocos_order_of_joints(captured):
    assert_same_motion(from_qpos(to_qpos(captured), captured.fps, captured.skeleton), captured)


def test_limbs_collide_with_the_trunk():
    _, model, data = posed(held_pose(left_shoulder=rotvec_to_matrix(np.radians([0, 0, -100]))))
    touching = {frozenset(model.geom(geom).name for geom in contact.geom) for contact in data.contact}
    assert {"pelvis", "left_forearm"} in touching


def test_motors_stop_at_human_strength():
    _, model, data = posed(held_pose())
    data.ctrl = 1e4
    mujoco.mj_forward(model, data)
    np.testing.assert_allclose(data.joint("left_knee").qfrc_actuator, PEAK_TORQUES[JOINT["left_knee"]])


def test_a_body_stands_with_no_help_at_all():
    simulator = Simulator(held_pose(frames=60))
    state = simulator.start(0, np.zeros(2))
    for frame in range(1, 60):
        state, help_bw, distance = simulator.advance(state, frame, most_help=0)
        assert help_bw == 0 and distance < 0.005


def test_the_helper_keeps_its_bound_so_a_hovering_body_falls():
    simulator = Simulator(held_pose().shifted(np.array([0, 0, 2.0])))
    state = simulator.start(0, np.zeros(2))
    for frame in range(1, 11):
        state, help_bw, distance = simulator.advance(state, frame, most_help=0.1)
        assert np.linalg.norm(simulator.data.qfrc_applied) / BODY_WEIGHT == pytest.approx(help_bw) == pytest.approx(0.1)
    assert distance == pytest.approx(0.9 * 9.81 / 2 * (10 / 30) ** 2, rel=0.1)


def test_the_target_stands_in_where_no_bounded_help_will_do():
    rise = np.interp(np.arange(120), [30, 45, 65, 80], [0, 0.5, 0.5, 0])
    target = held_pose(frames=120).shifted(np.outer(rise, [0, 0, 1]))
    simulation = simulate(target, lambda done: None)
    assert simulation.simulated[:25].all() and simulation.simulated[95:].all()
    assert not simulation.simulated[48:62].any()
    assert simulation.help.max() <= FIRM_HELP
    assert abs(simulation.motion.in_world()[0] - target.in_world()[0])[..., 2].max() < 0.1


def test_neighbouring_spans_are_joined_under_the_worse_name():
    simulated, help_bw = np.ones(100, bool), np.full(100, 0.05)
    help_bw[10:15] = help_bw[60:62] = 0.2
    simulated[65:70] = False
    assert helped_spans(simulated, help_bw, 30) == [Span(10, 14, "helping force"), Span(60, 69, "not simulated")]


def test_feet_dip_less_between_frames_than_on_a_plain_spline(performed):
    body, frames = Body(performed.skeleton), np.arange(0, 140, 0.25)
    plain, planted = (
        body.heights(body.points(between(performed, frames, 120))).min() for between in (sample_motion, inbetween)
    )
    assert plain < -0.001 and planted > 0.6 * plain
