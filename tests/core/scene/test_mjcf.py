import mujoco
import numpy as np
import pytest

from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.anatomy import ADULT_MASS, PEAK_TORQUES
from surefoot.core.scene.body import Body
from surefoot.core.scene.mjcf import motion_to_qpos, qpos_to_motion, write_mjcf
from tests.clips import assert_same_motion, held_pose


def pose_model(motion):
    body = Body(motion.skeleton)
    model = mujoco.MjModel.from_xml_string(write_mjcf(body, 1 / 240))
    data = mujoco.MjData(model)
    data.qpos = motion_to_qpos(motion)[0]
    mujoco.mj_forward(model, data)
    return body, model, data


def test_the_model_has_the_bodys_points_and_mass(captured):
    body, model, data = pose_model(captured[60:61])
    points = body.points(captured[60:61])
    np.testing.assert_allclose([data.site(f"point{point}").xpos for point in range(42)], points[0], atol=1e-9)
    np.testing.assert_allclose(data.subtree_com[1], body.centre_of_mass(points)[0], atol=1e-3)
    assert model.body_mass.sum() == pytest.approx(ADULT_MASS, abs=0.1)


def test_poses_survive_mujocos_order_of_joints(captured):
    assert_same_motion(qpos_to_motion(motion_to_qpos(captured), captured.fps, captured.skeleton), captured)


def test_limbs_collide_with_the_trunk():
    _, model, data = pose_model(held_pose(left_shoulder=rotvec_to_matrix(np.radians([0, 0, -100]))))
    touching = {frozenset(model.geom(geom).name for geom in contact.geom) for contact in data.contact}
    assert {"pelvis", "left_forearm"} in touching


def test_motors_stop_at_human_strength():
    _, model, data = pose_model(held_pose())
    data.ctrl = 1e4
    mujoco.mj_forward(model, data)
    np.testing.assert_allclose(data.joint("left_knee").qfrc_actuator, PEAK_TORQUES[JOINT["left_knee"]])
