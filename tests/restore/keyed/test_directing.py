"""Pins and loose parts."""

import numpy as np
import pytest

from surefoot import Pin, SurefootError, restore
from surefoot.core.motion.rotations import matrix_to_rotvec, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.options import Options
from surefoot.core.scene.body import Body
from surefoot.core.scene.contacts import Support
from surefoot.core.scene.pin_points import locate_parts, locate_pin_points
from surefoot.core.scene.pins import PIN_PARTS
from surefoot.restore.contacts.parts import FEET, HANDS, PART_NAMES
from surefoot.restore.contacts.plan import ContactPlan
from surefoot.restore.keyed.overlap import add_overlap
from surefoot.restore.trajopt.linearisation import UNKNOWNS, Linearisation
from surefoot.restore.trajopt.terms.goals import differentiate_pin_points
from tests.blocked import JUMP_KEYS, STAND, block, block_jump
from tests.checks import assert_physical

LEFT_FOOT, RIGHT_FOOT, RIGHT_HAND = map(PIN_PARTS.index, ("left_foot", "right_foot", "right_hand"))


@pytest.mark.parametrize("rate", [1, 2])
def test_a_pinned_landing_is_met_and_the_whole_body_goes_there(rate):
    frames = tuple(rate * frame for frame in JUMP_KEYS)
    blocked = block_jump(frames, fps=30 * rate).shifted(np.array([3.0, 2.0, 1.0]))
    moved = locate_parts(blocked)[-1] + [0.1, -0.3, 0]
    pin = Pin("left_foot", frames[4], frames[6], tuple(moved[LEFT_FOOT]))
    result = restore(blocked, key_frames=frames, pins=(pin,), floor_height=1.0)
    landed = locate_parts(result.motion)[result.report.key_frames[4] :]
    assert np.linalg.norm(landed[:, LEFT_FOOT] - moved[LEFT_FOOT], axis=1).max() < 0.01
    assert np.linalg.norm(landed[-1, RIGHT_FOOT] - moved[RIGHT_FOOT]) < 0.02
    assert result.motion.root[:, 2].max() == pytest.approx(blocked.root[:, 2].max(), abs=0.02)
    assert_physical(result.report.after)


def test_in_a_capture_a_hand_follows_an_object_and_eases_there(captured):
    clip = captured[:45]
    path = locate_parts(clip)[20, RIGHT_HAND] + [0, 0, 0.3] + np.linspace(0, clip.root[30] - clip.root[20], 11)
    result = restore(clip, pins=(Pin("right_hand", 20, 30, tuple(map(tuple, path))),))
    hand = locate_parts(result.motion)[:, RIGHT_HAND]
    assert np.linalg.norm(hand[20:31] - path, axis=1).max() < 0.003
    assert np.linalg.norm(np.diff(hand, 2, axis=0), axis=1).max() < 0.04
    assert_physical(result.report.after)


def test_a_hand_that_is_pinned_on_a_wall_rests_on_it_and_one_without_a_place_stays():
    standing, wall = (
        block([(0, STAND, 0, 0), (20, (12, 20, 30, 0, 20, 30), 0, 0)]),
        Support("step", (0, -0.8, 1), (2, 1, 2)),
    )
    pins = Pin("right_hand", 12, 20, (-0.3, -0.3, 1.2)), Pin("left_hand", 0, 20)
    hands = locate_parts(restore(standing, key_frames=(0, 20), pins=pins, colliders=(wall.collider(),)).motion)
    assert np.abs(hands[12:, RIGHT_HAND] - [-0.3, -0.278, 1.2]).max() < 0.003
    assert np.abs(hands[:, 0] - locate_parts(standing)[0, 0]).max() < 0.02 and np.ptp(hands[:, 0], axis=0).max() < 0.003


@pytest.mark.parametrize(
    ("pins", "told"),
    [
        ([Pin("left_foot", 40, 58, (0.1, -5.8, 0))], r"Pin 1 \(left foot\) is out of reach: it is 5\.\d m from where"),
        ([Pin("left_hand", 0, 2), Pin("right_hand", 50, 58, (0, -2.5, 1))], "Pin 2 .* beyond the outstretched arm"),
        ([Pin("left_foot", 40, 58, (0.1, -0.8, -0.3))], "30 cm under the floor"),
        ([Pin("left_foot", 0, 4, (0.1, 0, 0)), Pin("left_foot", 6, 9, (0.1, -0.3, 0))], "with its other contacts"),
        ([Pin("left_foot", 0, 9), Pin("left_foot", 9, 12)], "shares frames"),
        ([Pin("left_hnad", 0, 9)], "Did you mean left_hand"),
        ([Pin("left_hand", 50, 59)], "from 0 to 58"),
        ([Pin("left_hand", 0, 2, (0, np.nan, 1))], "Give x, y and z"),
        ([Pin("left_hand", 0, 2, ((0, 0, 1),) * 2)], "each of its 3 frames"),
    ],
)
def test_a_bad_pin_is_one_line_with_its_cause(pins, told):
    with pytest.raises(SurefootError, match=told) as refusal:
        restore(block_jump(), key_frames=JUMP_KEYS, pins=tuple(pins))
    assert "\n" not in str(refusal.value)


def test_the_pinned_points_jacobian_matches_finite_differences():
    motion = block_jump()[20:23]
    pose, step = Linearisation(Body(motion.skeleton), motion), np.random.default_rng(0).normal(0, 1e-6, (3, UNKNOWNS))
    moved = locate_pin_points(pose.body, pose.stepped(step).points) - locate_pin_points(pose.body, pose.points)
    np.testing.assert_allclose((differentiate_pin_points(pose) @ step[..., None]).reshape(3, 4, 3), moved, atol=1e-10)


def test_loose_arms_trail_a_start_swing_on_after_a_stop_and_come_to_rest():
    motion = block([(0, STAND, 0, 0), (10, STAND, 0, 0), (25, STAND, 1, 0), (70, STAND, 1, 0)])
    down = np.isin(np.arange(len(PART_NAMES)), (*FEET, HANDS[1])) & np.ones((len(motion), 1), bool)
    plan = ContactPlan(down, *np.zeros((3, len(motion))))
    ahead, less = (
        (locate_parts(motion) - locate_parts(add_overlap(motion, plan, Options(loose_arms=amount))))[:, :2, 1]
        for amount in (1.0, 0.3)
    )
    assert np.abs(ahead[:9]).max() < 1e-9 and ahead[11:18, 0].min() < -0.1 and ahead[22:30, 0].max() > 0.1
    assert np.abs(ahead[26:, 0]).max() > 0.05 and np.abs(ahead[-5:]).max() < 0.002
    assert 0.15 < np.abs(less).max() / np.abs(ahead).max() < 0.6
    assert np.abs(ahead[:, 1]).max() < 1e-9  # the right hand bears weight


def test_loose_parts_move_in_a_restore_and_the_others_hold():
    options = {"key_frames": JUMP_KEYS, "loose_spine": 0.6, "loose_head": 0.6, "locked": ("spine3",)}
    result, blocked = restore(block_jump(), **options), block_jump()
    turns = matrix_to_rotvec(
        transpose(blocked.rotations[list(JUMP_KEYS)]) @ result.motion.rotations[result.report.key_frames]
    )
    widest = dict(zip(JOINT, np.degrees(np.linalg.norm(turns, axis=-1).max(0)), strict=True))
    assert min(widest["spine1"], widest["neck"]) > 2 > 4 * max(widest["left_shoulder"], widest["spine3"])
    assert_physical(result.report.after)
