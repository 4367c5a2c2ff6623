from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from surefoot.core.drop.acting.arms import reach_for
from surefoot.core.drop.acting.gesture import ARMS, BentPose
from surefoot.core.drop.character.particles import ANKLES, WRISTS
from surefoot.core.drop.simulation import Simulation
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.description import Character, Projectile, Push, Scene
from surefoot.core.scene.pin_points import locate_parts
from tests.drop_scenes import assert_sound, box, centres, pose_errors, response, standing

BACK = np.array([0, 1.0, 0])


def struck(joint, newtons, seconds=0.05, clip=None, frames=45, seed=0, colliders=(), **settings):
    character, push = Character(clip or standing(3), **settings), Push(5, joint, newtons * BACK, seconds)
    return response(Scene([character], [push], colliders=colliders, seed=seed), frames)


def measure_stoop(motion):
    trunk = np.subtract(*motion.in_world()[0][:, [JOINT["neck"], 0]].swapaxes(0, 1))
    stoop = np.degrees(np.arctan2(-trunk @ BACK, trunk[:, 2]))
    return (stoop - stoop[0]).max()


def measure_nearest_hand(motion, joint):
    return np.linalg.norm(locate_parts(motion)[:, :2] - motion.in_world()[0][:, [JOINT[joint]]], axis=-1).min()


def test_a_blow_is_answered_by_where_it_lands():
    blows = {"head": 900, "spine1": 1600, "left_shoulder": 1300, "right_knee": 900}
    head, stomach, shoulder, knee = takes = [struck(joint, newtons) for joint, newtons in blows.items()]
    for take, joint in zip(takes[:3], blows, strict=False):
        assert_sound(take)
        assert measure_nearest_hand(take, joint) < 0.17
    assert measure_stoop(stomach) > 30 > measure_stoop(head)
    assert shoulder.in_world()[1][:, JOINT["spine3"], 1, 0].max() > np.sin(np.radians(45))
    assert knee.root[:, 2].min() < knee.root[0, 2] - 0.1
    assert min(pose_errors(first[17:], second[17:]).mean() for first, second in combinations(takes, 2)) > 0.07


def test_the_dial_goes_from_physics_alone_to_theatrical_and_moves_no_foot():
    plain, stoic, theatrical = (struck("spine1", 1200, frames=25, acting=dial) for dial in (0, 0.2, 1))
    assert measure_stoop(plain) < 8 < measure_stoop(stoic) < measure_stoop(theatrical) - 15
    assert abs(theatrical.in_world()[0][:, ANKLES] - plain.in_world()[0][:, ANKLES]).max() < 0.03
    assert abs(centres(theatrical) - centres(plain))[:, :2].max() < 0.06


def test_a_shove_is_no_blow_and_its_takes_differ():
    takes = [struck("spine3", 500, 0.2, seed=seed) for seed in range(3)]
    assert min(measure_nearest_hand(take, "spine3") for take in takes) > 0.2
    assert np.mean([pose_errors(first[17:41], second[17:41]).mean() for first, second in combinations(takes, 2)]) > 0.05


def test_a_ball_is_answered_as_a_blow():
    ball = Projectile(0, (0, -1.5, 1.1), (0, 14, 0), mass=4)
    assert measure_stoop(response(Scene([Character(standing(3))], projectiles=[ball]), 25)) > 25


def test_hands_brace_on_a_wall():
    wall = [box((4, 0.2, 2.4), (0, -0.95, 1.2))]
    take = struck("spine3", -500, 0.25, colliders=wall)
    assert_sound(take, wall)
    assert (locate_parts(take)[:, :2, 1] < -0.8).all(1).sum() > 5


def test_a_hit_character_stops_waving_and_takes_it_up_again():
    clip = standing(7)
    rotations = clip.rotations.copy()
    rotations[:, JOINT["right_shoulder"]] = rotvec_to_matrix(
        np.outer(-0.5 + 0.5 * np.sin(np.arange(210) / 3), (0, 0, 1))
    )
    waving = replace(clip, rotations=rotations)
    take = struck("left_knee", 400, clip=waving, frames=210)
    waved, paused = (np.ptp(each[22:40].in_world()[0][:, WRISTS[1], 2]) for each in (waving, take))
    assert paused < waved / 2
    np.testing.assert_array_equal(take.rotations[-1], rotations[-1])


def test_the_walk_back_keeps_the_guard():
    clip = standing(10)
    rotations = clip.rotations.copy()
    rotations[:, ARMS[:, 1]] = rotvec_to_matrix(np.array([(0, -2.0, 0), (0, 2.0, 0)]))
    take = response(Scene([Character(replace(clip, rotations=rotations), target=(0, -3))]), 60)
    assert take.root[-1, 1] < -0.5 and (locate_parts(take)[25:, :2, 2] > 1.1).all()


@pytest.mark.parametrize("side", [0, 1])
def test_an_arm_reaches_its_place_exactly(side):
    clip, random = standing(3)[:1], np.random.default_rng(side)
    body, pose = (
        Simulation(Scene([Character(standing(3))]))._integrator.bodies[0],
        BentPose(*(each[0] for each in clip.in_world())),
    )
    for place in pose.positions[ARMS[side, 0]] + random.uniform((-0.15, -0.42, -0.3), (0.15, -0.28, 0.15), (20, 3)):
        rotations, hand = clip.rotations.copy(), rotvec_to_matrix(random.normal(size=3))
        rotations[0, ARMS[side]] = reach_for(body, pose, side, place, random.normal(size=3), hand)
        assert np.linalg.norm(locate_parts(replace(clip, rotations=rotations))[0, side] - place) < 1e-3
