"""A character stands on what its clip stands on."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.drop.planning.way_back import CLIP_FLOATS
from surefoot.core.drop.simulation import react
from surefoot.core.formats import load, save
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix, yaw_matrix
from surefoot.core.scene.contacts import pack_supports, unpack_supports
from surefoot.core.scene.description import Character, Push, Scene
from tests.clips import assert_same_motion, held_pose
from tests.drop_scenes import assert_sound, box, fell, pushed, react_fully, response, standing, walking
from tests.props import platform, sitting_down, walk_over


def in_place():
    clip = walking()[:130]
    return clip.shifted(-np.linspace(0, clip.root[-1] - clip.root[0], 130) * [1, 1, 0])


def handstand():
    arms = {"left_shoulder": rotvec_to_matrix(np.array([0, 0, 1.4]))}
    arms["right_shoulder"] = arms["left_shoulder"].T
    pose = held_pose(90, pelvis=rotvec_to_matrix(np.array([np.pi, 0, 0])) @ Y_UP_TO_Z_UP, **arms)
    return pose.shifted(np.array([0, 0, 0.12 - pose.in_world()[0][0, :, 2].min()]))


@pytest.fixture(scope="module")
def clips(performed):
    seated, seat = sitting_down(performed)
    climbing = walk_over(performed, lambda ahead: 0.2 * (ahead > 0.8))
    return {
        "seat": replace(seated, supports=pack_supports([seat])),
        "step": replace(climbing, supports=pack_supports([platform(0.8, 0.2)])),
        "unknown step": climbing,
        "in place": in_place(),
        "handstand": handstand(),
    }


@pytest.mark.parametrize("name", ["seat", "step", "unknown step", "in place", "handstand"])
def test_a_push_of_one_newton_moves_no_joint_a_centimetre(clips, name):
    motion = react(Scene([Character(clips[name])], [Push(60, "spine3", (1, 0, 0))])).motions[0]
    assert 0 < np.linalg.norm(motion.in_world()[0] - clips[name].in_world()[0], axis=-1).max() < 0.01


def test_a_seated_character_sways_at_a_shove_and_is_knocked_off_by_a_blow(clips):
    clip = clips["seat"]
    shoved, struck = (
        response(Scene([Character(clip)], [Push(45, "spine3", (each, 0, 0))]), 100) for each in (200, 900)
    )
    moved = np.linalg.norm(shoved.in_world()[0] - clip[:100].in_world()[0], axis=-1).max(0)
    assert moved[15] > 0.04 and moved[0] < moved[15] / 2 and moved[[7, 8, 10, 11]].max() < 0.005
    assert struck.root[-1, 2] < 0.25
    assert_sound(struck[55:], [each.collider() for each in unpack_supports(clip.supports)])


def test_knocked_off_its_seat_it_gets_up_and_sits_down_again(clips):
    clip = clips["seat"][:80]
    motion, notes = react_fully(Scene([Character(clip)], [Push(45, "spine3", (900, 0, 0))]))
    assert_sound(motion[55:], [each.collider() for each in unpack_supports(clip.supports)])
    assert motion.root[:, 2].min() < 0.25 and motion.root[100:, 2].max() > 0.85 and not notes
    assert_same_motion(motion[-1:], clip[-1:], tolerance=1e-6)
    assert np.linalg.norm(np.diff(motion[-70:].in_world()[0], axis=0), axis=-1).max() < 0.08


def test_it_falls_onto_the_step_that_it_climbed(clips):
    motion = response(Scene([Character(clips["step"], gets_up=False)], [Push(80, "spine3", (0, -1400, 0))]), 150)
    assert 0.25 < motion.root[-1, 2] < 0.45


def test_a_seat_that_the_clip_sinks_into_is_no_touch(clips):
    (seat,) = unpack_supports(clips["seat"].supports)
    cushion = replace(seat, centre=np.add(seat.centre, (0, 0, 0.03))).collider()
    assert react(Scene([Character(replace(clips["seat"], supports=None))], colliders=[cushion])).first_touches == (
        None,
    )


def test_a_walk_in_place_staggers_aside_and_keeps_its_place():
    away = response(pushed(in_place(), (250, 0, 0)), 130).root - in_place().root
    assert 0.1 < away[:, 0].max() < 0.9 and abs(away[:, 1]).max() < 0.3


def test_a_handstand_is_knocked_over():
    motion = response(pushed(handstand(), (0, 300, 0), "pelvis", gets_up=False), 90)
    assert motion.root[-1, 2] < 0.3


def test_a_walker_falls_where_its_collider_ends():
    roof = [box((6, 6, 2), (0, 1, 1))]
    motion = response(Scene([Character(walking().shifted(np.array([0, 0, 2])))], colliders=roof), 130)
    assert fell(motion) and motion.root[30, 2] > 2.8
    assert_sound(motion, roof)


def test_a_clip_that_floats_drops_when_it_is_shoved_and_says_so():
    motion, notes = react_fully(pushed(standing()[:60].shifted(np.array([0, 0, 0.4])), (500, 0, 0)))
    assert_sound(motion)
    assert motion.root[-1, 2] < 1 and len(notes) == 1 and notes[0].endswith(CLIP_FLOATS)


def test_supports_move_with_the_clip_and_are_saved_with_it(clips, tmp_path):
    moved = clips["seat"].turned(yaw_matrix(1.0)).shifted(np.array([3, 4, 0]))
    save(moved, tmp_path / "seated.npz")
    (before,), (after,) = (unpack_supports(each.supports) for each in (clips["seat"], load(tmp_path / "seated.npz")))
    np.testing.assert_allclose(after.collider().vertices, before.collider().vertices @ yaw_matrix(1.0).T + [3, 4, 0])
