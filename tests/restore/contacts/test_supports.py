import numpy as np
import pytest

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.transforms import make_transforms
from surefoot.core.scene.colliders import Collider
from surefoot.core.scene.contacts import Support
from surefoot.core.scene.terrain import Terrain
from surefoot.restore.pipeline import restore
from tests.checks import assert_physical, lowest, pose_error
from tests.props import foot_heights, platform, sitting_down, walk_over
from tests.unusual import as_captured

EDGE = 0.7
"""Metres ahead, between the sample's first and second footprint."""


def onto(performed, height):
    return walk_over(performed, lambda ahead: height * (ahead > EDGE))


def test_a_step_onto_a_box_stays_on_the_box(performed):
    truth = onto(performed, 0.45)
    result = restore(as_captured(truth))
    assert {support.kind for support in result.report.supports} == {"step"}
    assert list({support.top for support in result.report.supports}) == pytest.approx([0.45], abs=0.04)
    np.testing.assert_allclose(foot_heights(result.motion)[-5:], result.report.supports[0].top, atol=0.003)
    assert abs(foot_heights(result.motion)[:5]).max() < 0.003
    assert abs(result.motion.root[:, 2] - truth.root[:, 2]).max() < 0.09
    assert_physical(result.report.after)


def test_inference_can_be_switched_off(performed):
    result = restore(onto(performed, 0.2), infer_supports=False)
    assert result.report.supports == []
    assert abs(foot_heights(result.motion)[-1]).max() < 0.003


@pytest.mark.parametrize("fps", [30, 60])
def test_a_given_step_sets_the_height_wherever_it_stands(performed, fps):
    walk = as_captured(onto(performed, 0.2))
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = yaw_matrix(1.0), [5, -3, 1]
    walk = sample_motion(walk, np.arange(0, len(walk) - 1, 30 / fps), fps)
    box = platform(EDGE + 0.08, 0.17).collider()
    result = restore(
        walk.turned(transform[:3, :3]).shifted(transform[:3, 3]),
        colliders=(Collider(box.vertices, box.triangles, transform[None]),),
        floor_height=1.0,
    )
    np.testing.assert_allclose(foot_heights(result.motion)[[0, -1]], [[1, 1], [1.17, 1.17]], atol=0.003)
    assert result.report.supports == []
    assert result.report.physics.simulated_share > 0.9
    assert_physical(result.report.after)


def test_a_ramp_is_walked_up_and_not_levelled(performed):
    corners = np.array([[x, -ahead, 0.15 * ahead] for x in (-3, 3) for ahead in (0, 5)])
    ramp = Collider(corners, np.array([[0, 1, 2], [1, 3, 2]]))
    result = restore(as_captured(walk_over(performed, lambda ahead: 0.15 * ahead)), colliders=(ramp,))
    assert foot_heights(result.motion)[-1].min() > 0.15
    assert result.report.after.float_mm < 1 and result.report.physics.tilt_deg < 5
    assert_physical(result.report.after)
    assert result.report.physics.succeeded


def test_an_unseen_ramp_is_walked_up_and_named(performed):
    truth = walk_over(performed, lambda ahead: 0.17 * ahead, slope=0.17)
    result = restore(as_captured(truth))
    assert abs(result.motion.root - truth.root)[:, 2].max() < 0.1 < foot_heights(result.motion)[-1].min()
    assert any("slope" in span.cause for span in result.report.review)


@pytest.mark.parametrize("height", [-0.6, 0.3])
def test_a_collider_can_be_the_floor(captured, height):
    slab = Support("step", (0, 0, height - 0.2), (20, 20, 0.4)).collider()
    crate = Support("step", (0.8, 0, height + 0.2), (0.4, 0.4, 0.4)).collider()
    alone, furnished = (restore(captured[:30], colliders=each).motion for each in ((slab,), (slab, crate)))
    np.testing.assert_allclose(alone.root, restore(captured[:30], floor_height=height).motion.root, atol=1e-3)
    np.testing.assert_allclose(lowest(furnished), height, atol=0.003)


def test_a_collider_that_moves_away_under_a_body_is_left_out_and_named(captured):
    box, transforms = platform(-1, 0.1).collider(), make_transforms(np.eye(3), np.outer(np.arange(15), [0.05, 0, 0]))
    result = restore(captured[:15], colliders=(Collider(box.vertices, box.triangles, transforms, name="Cart"),))
    assert any("Cart" in note for note in result.report.notes)
    assert abs(lowest(result.motion)).max() < 0.003


@pytest.mark.parametrize("given", [False, True])
def test_sitting_down_rests_on_a_seat(performed, given):
    truth, seat = sitting_down(performed)
    result = restore(as_captured(truth), colliders=(seat.collider(),) * given)
    assert [(each.kind, each.top) for each in result.report.supports] == [
        ("seat", pytest.approx(seat.top, abs=0.05))
    ] * (not given)
    (sitting,) = (contact for contact in result.report.contact_spans if contact.part == "seat")
    assert 25 < sitting.first < 45 and 85 < sitting.last < 105
    assert result.report.physics.tilt_deg < 5 and pose_error(result.motion, truth) < 0.035
    assert_physical(result.report.after)


def test_a_held_squat_seen_from_a_pitched_camera_is_no_seat(performed):
    squat = sample_motion(performed, np.full(45, 93.0), 30)
    for pitch in (-15, 15):
        assert restore(squat.turned(rotvec_to_matrix(np.radians([pitch, 0, 0])))).report.supports == []


def test_terrain_offers_only_the_surfaces_that_are_open():
    table, step = Support("step", (0, 0, 0.7), (1, 1, 0.1)), Support("step", (3, 0, 0.1), (1, 1, 0.2))
    terrain = Terrain([table.collider(), step.collider()])
    for x, heights in ((0.1, [0, 0.75]), (3.1, [0.2]), (1.5, [0])):
        assert sorted(terrain.find_surfaces(np.array([[x, 0.2]]))[1][:, 2]) == pytest.approx(heights)


@pytest.mark.parametrize(("name", "kind", "least"), [("steps", "step", 3), ("stool", "seat", 1)])
def test_the_studio_props_are_inferred(shared, name, kind, least):
    capture, truth = (surefoot.load(shared / f"cases/props/{folder}/{name}.npz") for folder in ("input", "truth"))
    result = restore(capture)
    assert {support.kind for support in result.report.supports} == {kind}
    assert len({support.top for support in result.report.supports}) == least
    assert abs(result.motion.root[:, 2] - truth.root[:, 2]).max() <= 0.09
    assert pose_error(result.motion, truth) <= pose_error(capture, truth)
