from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.drop.direction.directing import TOO_LATE
from surefoot.core.drop.direction.marks import MARK_OUT_OF_REACH
from surefoot.core.drop.simulation import PUSH_AT_THE_END, Simulation, react
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.description import Character, Push, Scene
from surefoot.core.scene.pin_points import locate_parts
from surefoot.core.scene.pins import PIN_PARTS, Pin
from tests.clips import assert_same_motion
from tests.drop_scenes import assert_sound, box, fell, measure_statures, react_fully, response, simulated, standing

SHOVE = Push(15, "spine3", (0, 400, 0))


def direct(clip, push=SHOVE, colliders=(), **settings):
    return react_fully(Scene([Character(clip, **settings)], [push] if push else [], colliders=colliders))


def test_go_limp_is_a_key():
    take, notes = direct(standing(5), None, keys={"strength": [(10, 1), (12, 0), (110, 0), (111, 1)]})
    assert_same_motion(take[:11], standing(5)[:11], tolerance=1e-12)
    statures = measure_statures(take)
    assert statures[60:110].max() < 0.4 and statures[-1] > 0.9 and not notes


def test_a_keyed_joint_is_limp_only_between_its_keys():
    rotations = standing(5).rotations.copy()
    rotations[:, JOINT["left_shoulder"]] = rotvec_to_matrix(np.array([0, 0, 0.6]))
    clip = replace(standing(5), rotations=rotations)
    take, _ = direct(clip, None, keys={"left_shoulder": [(10, 0), (11, -1), (40, -1), (45, 0)]})
    heights = locate_parts(take)[:, 0, 2]
    assert heights[10] == heights[0] == pytest.approx(heights[-1]) and heights[25:40].min() < heights[0] - 0.25


@pytest.mark.parametrize(
    ("part", "place"),
    [
        ("right_hand", (-0.25, -0.35, 1.05)),
        ("left_hand", np.linspace((0.25, -0.3, 1.0), (0.15, -0.2, 1.3), 71)),
        ("left_foot", None),
    ],
    ids=["a hand", "a moving hand", "a foot"],
)
def test_a_pin_holds_to_a_centimetre(part, place):
    take, notes = direct(standing(3), pins=[Pin(part, 10, 80, place)])
    assert_sound(take)
    held = locate_parts(take)[10:81, PIN_PARTS.index(part)]
    assert np.linalg.norm(held - (held[0] if place is None else place), axis=1).max() < 0.01
    assert not notes and take.root[:, 1].max() > 0.05


@pytest.mark.parametrize(("part", "place"), [("right_hand", (-0.3, -0.2, 1.2)), ("left_foot", None)])
def test_a_pin_holds_through_a_fall(part, place):
    take, notes = direct(standing(4), Push(15, "spine3", (1800, 0, 0)), pins=[Pin(part, 10, 110, place)])
    held = locate_parts(take)[10:111, PIN_PARTS.index(part)]
    assert np.linalg.norm(held - (held[0] if place is None else place), axis=1).max() < 0.012
    assert not notes and take.root[:, 2].min() < 0.5 and measure_statures(take)[-1] > 0.9


def test_a_pin_that_the_clip_keeps_changes_nothing_and_one_out_of_reach_is_named():
    pins = [Pin("left_foot", 0, 20), Pin("left_hand", 10, 20, (3, 0, 1))]
    reaction = react(Scene([Character(standing(1), pins=pins)]))
    assert reaction.first_touches == (None,)
    assert len(reaction.notes) == 1 and "Pin 2 (left hand) is out of reach" in reaction.notes[0]


@pytest.mark.parametrize(("newtons", "mark"), [(400, (0.5, 0.7)), (1400, (0.5, 1.3))], ids=["standing", "lying"])
def test_it_ends_on_its_mark(newtons, mark):
    take, notes = direct(standing(2), Push(5, "spine3", (0, newtons, 0), mark=mark), gets_up=False, acting=0.1)
    assert_sound(take)
    assert np.linalg.norm(take.root[-1, :2] - mark) < 0.1 and not notes and fell(take) == (newtons > 1000)


def test_a_mark_behind_a_wall_is_given_up():
    scene = Scene([Character(standing(1))], [replace(SHOVE, mark=(0, 3))], colliders=[box((9, 0.2, 2), (0, 2, 1))])
    assert [note for _, note in simulated(scene, 20).collect_notes(0)] == [MARK_OUT_OF_REACH]


def test_a_knocked_out_character_stays_down_for_its_time_and_a_short_clip_stays_short():
    take, _ = direct(standing(2), Push(5, "head", (0, 1500, 0), 0.05, collapse_seconds=0.1, down_seconds=2))
    assert_sound(take)
    lies = np.ptp(take[60:120].root, axis=0).max() < 0.03 and measure_statures(take)[60:120].max() < 0.3
    assert lies and measure_statures(take)[-1] > 0.9
    assert take.seconds < 13 and abs(take.root[-1, 1]) > 0.3


def test_it_is_back_by_its_frame_or_says_that_it_cannot_be():
    take, notes = direct(standing(4), replace(SHOVE, back_by=100))
    assert_sound(take)
    assert_same_motion(take[100:], standing(4)[100:], tolerance=1e-12)
    assert not notes
    take, notes = direct(standing(4), replace(SHOVE, back_by=25))
    assert_sound(take)
    assert len(notes) == 1 and notes[0].endswith(TOO_LATE)


def test_steering_starts_at_its_frame():
    take = response(Scene([Character(standing(3), target=(0, -3), steer_from=30)]), 75)
    assert_same_motion(take[:31], standing(3)[:31], tolerance=1e-12)
    assert take.root[-1, 1] < -0.4


def test_a_clip_that_waits_loses_none_of_its_performance():
    rotations = standing(3).rotations.copy()
    rotations[:, JOINT["head"]] = rotvec_to_matrix(np.outer(np.linspace(0, 0.5, 90), (0, 1, 0)))
    clip = replace(standing(3), rotations=rotations)
    simulation = Simulation(Scene([Character(clip, clip_waits=True)], [Push(5, "spine3", (0, 1400, 0))]))
    while not simulation.finished:
        simulation.advance(simulation.frames_done)
    take = simulation.build_motion(0, 0, simulation.frames_done)
    played = simulation.find_clip_frames(0, np.arange(len(take)))
    assert played[measure_statures(take) < 0.8].max() < 15 and set(played) == set(range(90))
    assert_same_motion(take[-1:], clip[-1:], tolerance=1e-9)


def test_a_push_on_the_last_frame_says_how_to_extend_the_clip():
    scene = Scene([Character(standing(1))], [Push(29, "spine3", (0, 100, 0))])
    assert react(scene).notes[0].endswith(PUSH_AT_THE_END)
    assert not react(scene, extend=True).notes
