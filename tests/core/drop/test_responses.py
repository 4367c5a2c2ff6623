"""The responses that an animator should see, from whole simulations."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.drop.character.particles import FEET
from surefoot.core.drop.walk import generate_walk
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose, yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.description import GREATEST_FORCE, Character, Projectile, Scene
from tests.clips import assert_same_motion, held_pose
from tests.drop_scenes import PUSHED_AT, box, centres, fell, pose_errors, pushed, response, simulated, standing, walking

PUSH_ENDS = PUSHED_AT + 6


@pytest.mark.parametrize("clip", [standing, walking])
@pytest.mark.parametrize("way", [(1, 0, 0), (0, 1, 0), (0, -1, 0)])
def test_a_shove_makes_it_step_and_then_regain_its_pose(clip, way):
    motion = response(pushed(clip(), np.multiply(way, 300)), 110)
    along = (centres(motion) - centres(clip()[:110])) @ way
    assert 0.5 < np.diff(along)[PUSH_ENDS - 1] * 30 * 70 / 60 < 1.1
    assert not fell(motion)
    assert np.abs(motion.in_world()[0] - clip()[:110].in_world()[0])[:, FEET].max() > 0.1
    assert pose_errors(motion, clip())[PUSH_ENDS + 75] < 0.03
    figures = measure(motion[PUSH_ENDS:])
    assert figures.penetration_mm < 0.5 and figures.skate_mm < 4 and figures.unexplained_bw < 0.06
    turns = matrix_to_rotvec(transpose(motion.rotations[:-1]) @ motion.rotations[1:])
    assert np.degrees(np.linalg.norm(turns, axis=-1)).max() < 35


def test_a_standing_character_steps_back_to_its_place_without_sliding():
    motion = response(pushed(standing(), (350, 0, 0)), 300)
    assert motion.root[90, 0] > 0.25
    assert_same_motion(motion[-1:], standing()[-1:], tolerance=0)
    assert measure(motion[90:]).skate_mm < 1


def test_a_free_walker_walks_on_from_where_it_was_put():
    motion = response(pushed(walking(), (400, 0, 0), free=True), 200)
    assert not fell(motion) and motion.root[-1, 0] - walking().root[199, 0] > 0.2
    assert np.linalg.norm(motion.root[-1] - motion.root[-31]) > 0.8


def test_a_heavier_body_moves_less_and_a_weaker_one_falls():
    light, heavy = (response(pushed(standing(), (300, 0, 0), mass=mass), 70) for mass in (60, 180))
    assert light.root[:, 0].max() > 2 * heavy.root[:, 0].max() > 0
    assert [fell(response(pushed(standing(), (450, 0, 0), strength=each), 80)) for each in (1, 0.15)] == [False, True]


def test_a_longer_recovery_is_simulated_for_longer():
    quick, slow = (simulated(pushed(walking(), (300, 0, 0), recovery_seconds=each), 200) for each in (0.8, 4))
    balanced = [np.isfinite(each.collect_prior_energies(0)).sum() for each in (quick, slow)]
    assert balanced[1] > balanced[0] + 45


@pytest.mark.parametrize("joint", ["spine3", "left_wrist", "right_foot"])
def test_the_greatest_force_gives_a_sound_motion(joint):
    motion = response(pushed(standing(), (0, 0.8 * GREATEST_FORCE, -0.6 * GREATEST_FORCE), joint), 90)
    assert motion.root[-1, 1] > 1 and measure(motion).penetration_mm < 3


def test_a_push_on_a_hand_moves_that_hand_most():
    moved = np.diff(response(pushed(standing(), (0, -80, 0), "left_wrist"), 28).in_world()[0][[0, -1]], axis=0)[0]
    assert moved[:, 1].argmin() == JOINT["left_wrist"]
    assert moved[JOINT["left_wrist"], 1] < 2 * moved[0, 1]


def test_a_ball_bounces_off_and_leaves_its_momentum():
    ball = Projectile(10, (2, 0, 1.35), (-10, 0, 0), mass=4)
    simulation = simulated(Scene([Character(standing())], projectiles=[ball]), 90)
    touch, path = simulation.find_first_touch(0), simulation.build_projectile_path(0, 0, 90)
    rebound = np.diff(path[:, 0])[touch + 2] * 30
    gained = -70 * np.diff(centres(simulation.build_motion(0, 0, 90))[:, 0])[touch] * 30
    assert rebound > 0 and gained == pytest.approx(4 * (10 + rebound), rel=0.15)
    assert path[:, 2].min() >= ball.radius - 1e-9


def test_two_walkers_who_collide_are_both_thrown_off_and_get_past():
    other = walking().turned(yaw_matrix(np.pi))
    other = other.shifted((walking().root[40] - other.root[40]) * [1, 1, 0] + [0.2, 0, 0])
    simulation = simulated(Scene([Character(walking()), Character(other)]), 180)
    first, second = (simulation.build_motion(index, 0, 180).root for index in range(2))
    assert 25 < simulation.find_first_touch(0) == simulation.find_first_touch(1) < 40
    assert np.linalg.norm(first - second, axis=1).min() > 0.15
    assert first[-1, 1] < second[-1, 1] - 1


def test_it_trips_on_what_is_in_its_way_and_not_on_a_floor():
    floor, bar = box((40, 40, 0.2), (0, 0, -0.1)), box((4, 0.15, 0.4), (0, -1.6, 0.2))
    assert simulated(Scene([Character(walking())], colliders=[floor]), 60).find_first_touch(0) is None
    simulation = simulated(Scene([Character(walking())], colliders=[floor, bar]), 100)
    assert 20 < simulation.find_first_touch(0) < 45
    assert pose_errors(simulation.build_motion(0, 0, 100), walking()).max() > 0.15


def platform(turns=(0, 0, 0), travel=(0, 0, 0), **settings):
    shares, transforms = np.linspace(0, 1, 90)[:, None] ** 2, np.tile(np.eye(4), (90, 1, 1))
    transforms[:, :3, :3], transforms[:, :3, 3] = rotvec_to_matrix(shares * turns), shares * travel + [0, 0, 2]
    raised = standing().shifted(np.array([0, 0, 2]))
    return Scene([Character(raised)], colliders=[box((6, 6, 0.2), (0, 0, -0.1), transforms=transforms, **settings)])


def test_a_platform_carries_it():
    motion = response(platform(travel=(1, 0, 0.5)), 90)
    np.testing.assert_allclose(motion.root[-1] - motion.root[0], [1, 0, 0.5], atol=0.2)


def test_it_stands_on_a_slope_until_friction_gives_out():
    rough, smooth = (response(platform(turns=(0, 0.3, 0), friction=each), 140) for each in (1, 0.1))
    assert np.linalg.norm(rough.root[-1] - rough.root[0]) < 0.3
    assert smooth.root[-1, 0] > 1


def test_a_stiff_knee_bends_less_and_a_limp_arm_hangs():
    def bending(**settings):
        motion = response(pushed(walking(), (0, -200, 0), free=True, **settings), 90)
        return np.ptp(matrix_to_rotvec(motion.rotations[PUSHED_AT:, JOINT["left_knee"]])[:, 0])

    assert bending(joint_stiffness={"left_knee": 1}) < 0.7 * bending()
    rotations = standing().rotations.copy()
    rotations[:, JOINT["left_shoulder"]] = np.eye(3)
    reaching = replace(standing(), rotations=rotations)
    wrists = [
        response(pushed(reaching, (50, 0, 0), joint_stiffness=each), 45).in_world()[0][:, JOINT["left_wrist"], 2].min()
        for each in ({}, {"left_shoulder": -1})
    ]
    assert wrists[1] < wrists[0] - 0.12


@pytest.mark.parametrize("target", [(0, -3), (2, 2)])
def test_a_generated_clip_stands_walks_to_its_target_and_stops(target):
    motion = generate_walk(10, target, stands_for=1, fps=24)
    assert (len(motion), motion.fps) == (240, 24)
    assert np.ptp(motion.root[:24], axis=0).max() == 0
    assert np.linalg.norm(motion.root[-1, :2] - target) < 0.5
    assert np.ptp(motion.root[-10:], axis=0).max() < 0.03
    figures = measure(motion)
    assert figures.skate_mm < 4 and figures.unexplained_bw < 0.06


def test_a_clip_that_lies_down_is_shoved_and_stays_as_it_lies():
    lying = held_pose(120, pelvis=np.eye(3))
    motion = response(pushed(lying, (400, 0, 0)), 120)
    assert 0.01 < (centres(motion) - centres(lying))[:, 0].max() < 0.5
    assert pose_errors(motion, lying)[70:].max() < 0.03
