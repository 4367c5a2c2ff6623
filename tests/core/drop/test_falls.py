"""Falling, lying and getting up, in the open and among props."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from surefoot.core.drop.behaviours.transitions import NO_ROOM
from surefoot.core.drop.planning.way_back import CLIP_IS_INSIDE, NO_WAY_BACK
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import matrix_to_rotvec, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.body import Body
from surefoot.core.scene.colliders import Collider
from surefoot.core.scene.description import Character, Push, Scene
from surefoot.core.scene.overlap import find_overlaps_between
from tests.clips import assert_same_motion
from tests.drop_scenes import (
    PUSHED_AT,
    assert_sound,
    box,
    fell,
    measure_statures,
    pose_errors,
    pushed,
    react_fully,
    response,
    simulated,
    standing,
)


def briefly():
    return standing()[:40]


def join(colliders):
    """One mesh that is no box, and not convex."""
    triangles = [each.triangles + 8 * index for index, each in enumerate(colliders)]
    return [Collider(np.concatenate([each.vertices for each in colliders]), np.concatenate(triangles))]


@pytest.mark.parametrize("way", [(0, -1, 0), (0, 1, 0), (1, 0, 0)], ids=["forward", "backward", "sideways"])
def test_it_catches_a_fall_with_its_hands_spares_its_head_and_lies_flat(way):
    motion, _ = react_fully(pushed(briefly(), np.multiply(way, 1400), gets_up=False))
    assert_sound(motion)
    body = Body(motion.skeleton)
    heights = body.heights(body.points(motion))
    hands, upper, head = (
        heights[:, body.points_of(*parts)].min(1)
        for parts in (("left_hand", "right_hand"), ("chest", "head"), ("head",))
    )
    assert (hands < 0.02).argmax() < (upper < 0.02).argmax()
    assert -30 * np.diff(head)[head[1:] < 0.05].min(initial=0) < 3
    assert heights[-1].max() < 0.35
    assert_same_motion(motion[-1:], motion[-2:-1], tolerance=0.01)


@pytest.mark.parametrize("direction", [{"trips": True}, {"collapse_seconds": 0.1}], ids=["a trip", "a collapse"])
def test_takes_of_a_fall_differ_and_nobody_lies_on_their_heels(direction):
    push, character = Push(5, "spine3", (0, -150, 0), **direction), Character(standing(), gets_up=False)
    takes = [response(Scene([character], [push], seed=seed), 100) for seed in (0, 1)]
    assert pose_errors(*takes)[20:50].mean() > 0.05
    for take in takes:
        assert_sound(take)
        knees = matrix_to_rotvec(take.rotations[-1, [JOINT["left_knee"], JOINT["right_knee"]]])[:, 0]
        assert take.root[-1, 2] < 0.22 and knees.max() < 2.1


def test_a_groggy_body_gets_up_more_slowly_and_both_go_back_to_the_clip():
    quick, groggy = (
        react_fully(pushed(briefly(), (0, 1400, 0), grogginess=each, clip_waits=True))[0] for each in (0, 1)
    )
    assert (measure_statures(groggy) < 0.85).sum() > (measure_statures(quick) < 0.85).sum() + 60
    for motion in (quick, groggy):
        assert_sound(motion)
        statures = measure_statures(motion)
        stands = statures.argmin() + (statures[statures.argmin() :] > 0.9).argmax()
        assert measure(motion[stands - 35 : stands]).skate_mm < 1.5
        assert_same_motion(motion[-1:], briefly()[-1:], tolerance=1e-9)


@pytest.mark.parametrize("build", [list, join], ids=["boxes", "one mesh"])
def test_it_tumbles_down_stairs_gets_up_and_says_that_it_cannot_go_back(build):
    stairs = [box((6, 3, 2), (0, 1.1, -1))]
    stairs += [box((6, 0.28, 2), (0, -0.54 - 0.28 * step, -1.17 - 0.17 * step)) for step in range(9)]
    motion, notes = react_fully(replace(pushed(briefly(), (0, -500, 0)), colliders=build(stairs), floor_height=-1.7))
    assert_sound(motion, stairs, -1.7)
    pelvis = motion.rotations[: (motion.root[:, 2] < -1.3).argmax(), 0]
    assert abs(matrix_to_rotvec(transpose(pelvis[:-1]) @ pelvis[1:])[:, 1].sum()) > 2.5  # it rolls
    assert motion.root[:, 2].min() < -1.3 and measure_statures(motion)[-1] > 0.9
    assert len(notes) == 1 and notes[0].endswith(NO_WAY_BACK)


@pytest.mark.parametrize(("height", "newtons"), [(2.4, 2000), (0.75, 1300)], ids=["a wall", "a table"])
def test_it_gets_up_clear_of_what_it_was_thrown_against(height, newtons):
    prop = [box((8, 0.8, height), (0, 1.1, height / 2))]
    motion, _ = react_fully(replace(pushed(briefly(), (0, newtons, 0)), colliders=prop))
    assert_sound(motion, prop)
    assert measure_statures(motion).min() < 0.5 and measure_statures(motion)[-1] > 0.9


def test_it_walks_back_round_a_crate_that_it_fell_over():
    crate = [box((0.8, 0.4, 0.5), (0, -0.7, 0.25))]
    motion, notes = react_fully(replace(pushed(briefly(), (0, -1700, 0), clip_waits=True), colliders=crate))
    assert_sound(motion, crate)
    assert motion.root[:, 1].min() < -1.3 and not notes
    assert_same_motion(motion[-1:], briefly()[-1:], tolerance=1e-9)


def test_with_no_room_to_get_up_it_stays_down_and_says_so():
    transforms = np.tile(np.eye(4), (90, 1, 1))
    transforms[:, 2, 3] = np.interp(np.arange(90), [50, 80], [3, 0.8])
    ceiling = box((20, 20, 0.2), (0, 0, 0), transforms=transforms)
    motion, notes = react_fully(replace(pushed(briefly(), (0, -1400, 0)), colliders=[ceiling]))
    assert motion.root[-1, 2] < 0.3 and len(motion) < 250
    assert len(notes) == 1 and notes[0].endswith(NO_ROOM)


def test_a_character_that_starts_inside_a_prop_steps_out_and_says_so():
    crate = [box((1, 0.6, 1.1), (0, 0.3, 0.55))]
    motion, notes = react_fully(Scene([Character(standing()[:90])], colliders=crate))
    assert_sound(motion[20:], crate)
    assert len(motion) < 300 and len(notes) == 1 and notes[0].endswith(CLIP_IS_INSIDE)


def test_a_limp_neck_stays_in_range():
    motion = response(pushed(standing(), (0, 500, 0), joint_stiffness={"neck": -1, "head": -1}), 90)
    assert_sound(motion)
    assert not fell(motion)


def test_a_hand_stays_out_of_a_wall_in_a_stagger():
    wall = [box((0.2, 6, 2.4), (0.55, 0, 1.2))]
    motion = response(replace(pushed(standing(), (500, 0, 0)), colliders=wall), 100)
    assert_sound(motion, wall)
    assert motion.in_world()[0][:, JOINT["left_wrist"], 0].max() > 0.38


def test_a_falling_body_knocks_another_and_does_not_pass_through_it():
    other = standing().shifted(np.array([0.05, -0.9, 0]))
    scene = Scene([Character(standing()), Character(other)], [Push(PUSHED_AT, "spine3", (0, -2200, 0))])
    simulation = simulated(scene, 110)
    first, second = (simulation.build_motion(index, 0, 110) for index in range(2))
    assert fell(first) and second.root[:, 1].min() < -1.3
    body = Body(first.skeleton)
    overlaps = find_overlaps_between(body.points(first), body.point_radii, body.points(second), body.point_radii)
    assert overlaps.depth.max() < 0.05


def test_in_a_crowd_a_limb_gives_way_to_more_than_the_two_nearest():
    places = (0, 1), (0, 0), (-0.3, -0.5), (0.3, -0.5), (-0.6, -1), (0, -1)
    crowd = [Character(standing().shifted(np.array([x, y, 0.0]))) for x, y in places]
    simulation, body = simulated(Scene(crowd, [Push(10, "spine3", (0, -3500, 0))]), 45), Body(standing().skeleton)
    points = [(body.points(simulation.build_motion(index, 0, 45)), body.point_radii) for index in range(len(crowd))]
    depths = [find_overlaps_between(*first, *second).depth.max(initial=0) for first, second in combinations(points, 2)]
    assert 0 < max(depths) < 0.05


def test_an_edit_during_a_fall_gives_the_same_as_a_fresh_run():
    scene = pushed(standing(), (0, -1400, 0))
    simulation, edited = simulated(scene, 130), replace(scene, pushes=[*scene.pushes, Push(45, "pelvis", (300, 0, 0))])
    simulation.update(edited)
    simulation.advance(129)
    assert_same_motion(simulation.build_motion(0, 0, 130), response(edited, 130), tolerance=0)


def test_a_platform_carries_a_fallen_body():
    transforms = np.tile(np.eye(4), (150, 1, 1))
    transforms[:, 0, 3] = 0.02 * np.maximum(np.arange(150) - 70, 0)
    deck = box((12, 12, 0.2), (0, 0, -0.1), transforms=transforms)
    motion = response(
        replace(pushed(standing(), (0, -1400, 0), gets_up=False, acting=0), colliders=[deck], floor_height=-2), 150
    )
    assert motion.root[-1, 0] - motion.root[90, 0] == pytest.approx(0.02 * 59, abs=0.08)
