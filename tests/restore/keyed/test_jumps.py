"""Jumps that are blocked in a few keys."""

import numpy as np
import pytest

from surefoot import Override, SurefootError, restore
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.options import Options
from surefoot.core.scene.body import GRAVITY, Body
from surefoot.core.scene.pin_points import locate_parts
from surefoot.restore.keyed.blocking import block_motion
from surefoot.restore.keyed.inbetweens import fill_steps
from tests.blocked import CROUCH, JUMP_KEYS, SQUAT, STAND, TUCK, block, block_jump
from tests.checks import assert_physical, lowest


def centres(motion):
    body = Body(motion.skeleton)
    return body.centre_of_mass(body.points(motion))


def assert_ballistic(motion, takeoff, landing):
    """Within 12 mm of a free fall."""
    seconds = np.arange(landing - takeoff - 1)[:, None] / motion.fps
    straight = centres(motion)[takeoff + 1 : landing] + GRAVITY / 2 * seconds**2 * [0, 0, 1]
    line = np.polynomial.polynomial.polyfit(seconds[:, 0], straight, 1)
    assert np.abs(straight - line[0] - seconds * line[1]).max() < 0.012 * motion.skeleton.size


def measure_turns(before, after):
    return np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(before) @ after), axis=-1))


@pytest.mark.parametrize(
    ("frames", "more"),
    [
        (JUMP_KEYS, {}),
        ((0, 14, 20, 24, 28, 34, 50), {"lift": 0.6, "stepped": True}),  # too quick for its height
        ((0, 20, 32, 56, 80, 92, 116), {"fps": 60, "size": 0.6}),
        (JUMP_KEYS, {"lift": 0.7, "lands_on": 0.4, "fps": 24}),
    ],
)
def test_a_jump_keeps_its_height_its_mark_and_its_poses_and_is_ballistic(frames, more):
    blocked = block_jump(frames, **more)
    result = restore(blocked, key_frames=frames)
    motion, keys = result.motion, result.report.key_frames
    assert len(motion) == len(blocked) and keys[4] - keys[2] != frames[4] - frames[2]
    assert_ballistic(motion, keys[2], keys[4])
    assert motion.root[:, 2].max() == pytest.approx(blocked.root[:, 2].max(), abs=0.02)
    assert np.linalg.norm(locate_parts(motion)[-1, 2:] - locate_parts(blocked)[-1, 2:], axis=1).max() < 0.02
    assert measure_turns(blocked.rotations[list(frames)], motion.rotations[keys]).mean() < 1.5
    assert result.report.notes == [
        f"Jump 1 takes {keys[4] - keys[2]} frames instead of {frames[4] - frames[2]}, to keep its height."
    ]
    assert result.report.after.penetration_mm < 0.15 and result.report.after.skate_mm < 0.5


def test_with_its_timing_kept_a_floaty_jump_goes_higher_and_says_so():
    result = restore(block_jump(), key_frames=JUMP_KEYS, jumps="timing")
    assert result.report.key_frames == list(JUMP_KEYS)
    assert_ballistic(result.motion, 16, 40)
    assert_physical(result.report.after)
    assert result.report.notes == ["Jump 1 is 41 cm higher than its keys, to keep its timing."]


def test_held_poses_stay_nearer_to_their_keys():
    blocked, arms = block_jump(), np.s_[:, 16:]
    held, free = (restore(blocked, key_frames=JUMP_KEYS, held_frames=frames) for frames in (None, ()))
    keyed, keys = blocked.rotations[list(JUMP_KEYS)], held.report.key_frames
    near, far = (measure_turns(keyed, each.motion.rotations[keys]) for each in (held, free))
    assert near[arms].max() < 0.5 and near.mean() < far.mean() / 2


def test_without_keys_for_take_off_and_landing_the_legs_push_until_they_are_straight():
    frames, poses = (0, 12, 28, 44, 58), (STAND, CROUCH, TUCK, SQUAT, STAND)
    blocked = block(list(zip(frames, poses, (0, 0, 0.3, 0.6, 0.6), (0, 0, 0.45, 0, 0), strict=True)))
    blocking = block_motion(blocked, Options(key_frames=frames), None)
    (jump,), heights = blocking.jumps, centres(blocking.motion)[:, 2]
    assert heights[jump.takeoff + 1] > heights[jump.crouch] + 0.15
    assert np.abs(lowest(blocking.motion)[: jump.takeoff]).max() < 0.005


@pytest.mark.parametrize("seed", range(12))
def test_any_timing_of_the_keys_gives_a_rising_clock_and_the_keyed_top(seed):
    random = np.random.default_rng(seed)
    frames = tuple(np.cumsum([0, *random.integers([8, 3, 4, 4, 3, 10], [40, 10, 25, 25, 10, 40])]).tolist())
    blocked = block_jump(frames, length=random.uniform(0, 1.5), lift=random.uniform(0.25, 0.8))
    blocking = block_motion(blocked, Options(key_frames=frames), None)
    assert (np.diff(blocking.times) > 0).all() and blocking.times[[0, -1]].tolist() == [0, frames[-1]]
    np.testing.assert_allclose(blocking.times[blocking.move_frames(frames)], frames, atol=1e-9)
    assert centres(blocking.motion)[:, 2].max() == pytest.approx(centres(blocked)[:, 2].max(), abs=0.012)


@pytest.mark.parametrize(
    ("options", "still"),
    [({"frames": (12, 48)}, np.r_[:12, 49:59]), ({"overrides": (Override(20, 30, "keep_height"),)}, np.r_[:59])],
)
def test_frames_that_the_animator_set_aside_are_not_retimed(options, still):
    blocking = block_motion(block_jump(), Options(key_frames=JUMP_KEYS, **options), None)
    np.testing.assert_allclose(blocking.times[still], still, atol=1e-9)


def test_a_jump_with_no_frames_on_the_ground_to_spare_is_left_as_keyed():
    blocked = block([(0, STAND, 0, 0), (20, TUCK, 0.3, 0.4), (40, STAND, 0.6, 0)])
    result = restore(blocked, key_frames=(0, 20, 40))
    assert result.motion.root[:, 2].max() == pytest.approx(blocked.root[:, 2].max(), abs=0.02)
    assert result.report.notes[0].startswith("Jump 1 is left as keyed")


def test_a_run_keeps_its_rhythm():
    frames, lifts = (0, 6, 11, 16, 22), (0, 0, 0.2, 0, 0)
    run = block(list(zip(frames, [STAND] * 5, (0, 0, 0.5, 1, 1), lifts, strict=True)))
    run.root[:, 2] -= 0.6 * np.maximum(run.root[:, 2] - run.root[0, 2], 0)
    tucked = np.clip(np.arange(23) - 11, -4, 4) / 4
    for side, bend in (("left", np.maximum(tucked, 0)), ("right", np.maximum(-tucked, 0))):
        run.rotations[:, JOINT[f"{side}_knee"]] = rotvec_to_matrix(np.outer(0.1 + 1.5 * bend, [1, 0, 0]))
    blocking = block_motion(run, Options(key_frames=frames), None)
    assert blocking.stances[[6, 16]].tolist() == [[True, False], [False, True]] and lowest(run)[11] > 0.07
    assert not blocking.jumps and blocking.move_frames(frames) == list(frames)


def test_stepped_keys_are_eased_and_eased_ones_are_left_alone():
    smooth, keys = block_jump(), np.array(JUMP_KEYS)
    np.testing.assert_allclose(fill_steps(smooth, keys).rotations, smooth.rotations, atol=1e-9)
    filled = fill_steps(block_jump(stepped=True), keys)
    np.testing.assert_allclose(filled.root[keys], smooth.root[keys], atol=1e-9)
    assert np.abs(filled.root - smooth.root).max() < 0.02


@pytest.mark.parametrize(
    ("options", "told"),
    [({"key_frames": (0, 59)}, "from 0 to 58"), ({"held_frames": 3}, "tuple"), ({"jumps": "top"}, "height or timing")],
)
def test_bad_options_are_named(options, told):
    with pytest.raises(SurefootError, match=told):
        restore(block_jump(), **options)
