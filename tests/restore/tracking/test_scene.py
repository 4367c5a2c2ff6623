"""Props, slides, grips and other people carry the simulated body, with the forces that statics asks for."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from surefoot import Support
from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.transforms import make_transforms
from surefoot.core.physics_report import CONTACT_PARTS
from surefoot.core.scene.body import GRAVITY, Body
from surefoot.core.scene.colliders import Collider
from surefoot.restore.moving.rides import transform_motion
from surefoot.restore.pipeline import restore, restore_together
from surefoot.restore.tracking.simulation import scene_drive
from tests import unusual
from tests.checks import pose_error
from tests.clips import held_pose
from tests.props import walk_over
from tests.unusual import ARMS_DOWN, SECONDS, UP, both, hand_places, turn

FEET, HANDS = ("left_foot", "right_foot"), ("left_hand", "right_hand")


def force_on(result, parts, frames=slice(15, -5)):
    """The mean, in body weights."""
    rows = result.report.physics.contacts[frames]
    return np.sum([row[4:] for each in rows for row in each if CONTACT_PARTS[row[0]] in parts], axis=0) / len(rows)


def assert_simulated(result):
    """With next to no help, and so that plain MuJoCo does the same from `ctrl` alone."""
    physics, replay = result.report.physics, result.replay()
    assert physics.succeeded and np.mean(physics.residual_force_bw) < 0.025
    model = mujoco.MjModel.from_xml_string(replay.model_xml)
    data = mujoco.MjData(model)
    data.qpos, data.qvel = replay.qpos[0], replay.qvel[0]
    for ctrl, wrench in zip(np.vstack(replay.ctrl), np.vstack(replay.residual_wrench), strict=True):
        data.ctrl, data.qfrc_applied[:6] = ctrl, wrench
        mujoco.mj_step(model, data)
    np.testing.assert_allclose(data.qpos, replay.qpos[-1], atol=1e-9)
    return model


def sheet(height, rows=2, friction=1.0):
    """Ground of `height(x, metres ahead)`."""
    x, y = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-3.5, 1, 2 * rows), indexing="ij")
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
    vertices = np.stack([x, y, height(x, -y)], axis=-1).reshape(-1, 3)
    return Collider(vertices, np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]), friction=friction)


def moving(support, transforms):
    box = support.collider()
    return Collider(box.vertices, box.triangles, transforms)


def test_a_concave_mesh_is_walked_through(performed):
    def bowl(x, ahead):
        return 0.1 + 0.06 * (ahead - 1) ** 2 + 0.1 * x**2

    assert_simulated(restore(walk_over(performed, lambda ahead: bowl(0, ahead))[:70], colliders=(sheet(bowl, 12),)))


def test_a_body_stands_on_a_slope_only_if_its_friction_allows():
    stand = held_pose(40, **ARMS_DOWN, **both("ankle", -np.degrees(0.3))).shifted(0.5 * UP)
    rough, icy = (
        restore(stand, colliders=(sheet(lambda x, ahead: 0.5 + 0.31 * ahead, friction=each),)) for each in (0.6, 0.05)
    )
    assert_simulated(rough)
    np.testing.assert_allclose(force_on(rough, FEET), UP, atol=0.03)
    assert not icy.report.physics.succeeded


@pytest.mark.parametrize("friction", [0.0, 0.2])
def test_a_slide_slows_down_by_its_friction(friction):
    lean = np.degrees(np.arctan(friction))
    path = 4.5 * SECONDS[:45] - friction * GRAVITY * SECONDS[:45] ** 2 / 2
    skater = held_pose(45, pelvis=turn(90 - lean, 0, 0), **both("ankle", lean), **ARMS_DOWN)
    result = restore(skater.shifted(np.outer(path, [0, -1, 0])), slide=True)
    assert result.report.physics.simulated_share == 1
    np.testing.assert_allclose(force_on(result, FEET), [0, friction, 1], atol=0.04)


@pytest.mark.parametrize("given", [False, True])
def test_a_wall_bears_what_the_lean_needs(given):
    truth = unusual.pushing_a_wall()[:40]
    body, hands = Body(truth.skeleton), hand_places(truth)[0]
    wall = Support("step", (0, hands[:, 1].min() - 0.125, 1.5), (3, 0.2, 3)).collider()
    result = restore(truth, colliders=(wall,) * given)
    assert_simulated(result)
    _, push, lift = force_on(result, HANDS)
    np.testing.assert_allclose(force_on(result, HANDS) + force_on(result, FEET), UP, atol=0.02)
    # The torque about the soles' middle is what a centre of pressure within them can make up for.
    points = body.points(truth)[0]
    soles = points[body.foot_points, 1].mean()
    tipping = soles - body.centre_of_mass(points)[1] - push * hands[:, 2].mean() - lift * (soles - hands[:, 1].min())
    assert push > 0.1 and abs(tipping) < 0.1


def test_hands_carry_a_body_that_hangs_and_a_bed_one_that_lies():
    for motion, parts in ((unusual.hanging(), HANDS), (unusual.on_a_bed()[:30], CONTACT_PARTS)):
        result = restore(motion)
        assert_simulated(result)
        assert force_on(result, parts)[2] == pytest.approx(1, abs=0.05)


def test_a_grip_cannot_bear_more_than_a_hand_can(monkeypatch):
    monkeypatch.setattr(scene_drive, "GRIP_STRENGTH", 0.2)
    assert restore(unusual.hanging()[:30]).report.physics.simulated_share < 0.5


def test_no_jump_is_made_up_between_two_grips():
    carried = np.interp(np.arange(90), [35, 55], [0, 0.8])
    truth = held_pose(90, **both("shoulder", 0, 0, 80)).shifted(np.outer(carried, [1, 0, 0]) + 0.6 * UP)
    result = restore(unusual.as_captured(truth))
    assert np.ptp(result.motion.root[:, 2]) < 0.15
    assert "held up" in {span.help for span in result.report.physics.helped_spans}


def test_a_rider_is_pushed_along_by_a_lift_that_speeds_up():
    acceleration = np.array([0, 0.3, 1.5])
    transforms = make_transforms(rotvec_to_matrix(np.outer(0.3 * SECONDS, UP)), np.outer(SECONDS**2 / 2, acceleration))
    truth = transform_motion(held_pose(60, **ARMS_DOWN).shifted(0.3 * UP), transforms)
    result = restore(truth, colliders=(moving(Support("step", (0, 0, 0.25), (2, 2, 0.1)), transforms),))
    assert_simulated(result)
    np.testing.assert_allclose(force_on(result, FEET), UP + acceleration / GRAVITY, atol=0.02)
    assert abs(result.motion.root - truth.root).max() < 0.06 and result.report.after.skate_mm < 0.5
    assert result.report.notes == [] and result.report.review == []


def test_hands_hold_a_bar_that_travels():
    transforms = make_transforms(np.eye(3), np.outer(np.arange(80) / 30, [0, -1.5, 0]))
    bar = moving(Support("step", (0, 0, 2.66), (2, 0.04, 0.04)), transforms)
    result = restore(transform_motion(unusual.hanging(), transforms[20:]), colliders=(bar,), start=20)
    assert_simulated(result)
    assert result.report.review == []


@pytest.mark.parametrize("lean", [22, -14], ids=["push", "pull"])
def test_two_who_hold_each_other_up_feel_opposite_forces(lean):
    one = held_pose(40, pelvis=turn(90 + lean, 0, 0), **both("ankle", -lean), **both("shoulder", 0, -85, 0))
    reach = hand_places(one)[..., 1].min()
    other = replace(one, skeleton=one.skeleton.scaled(0.96), root=0.96 * one.root)
    people = [one, other.turned(yaw_matrix(np.pi)).shifted(np.array([0, 1.96 * reach - 0.04, 0]))]
    results = restore_together(people)
    for result, person in zip(results, people, strict=True):
        assert assert_simulated(result).ngeom == 22  # no unseen wall helps
        assert result.report.review == [] and pose_error(result.motion, person) < 0.015
    first, second = (force_on(result, HANDS) for result in results)
    assert np.sign(lean) * first[1] > 0.08
    np.testing.assert_allclose(first, -second * 0.96**3, atol=0.004)
