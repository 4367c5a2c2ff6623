from dataclasses import replace

import numpy as np
import pytest

from surefoot import SurefootError, restore
from surefoot.core.flaws import Flaw
from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.nn import load_weights
from surefoot.restore.repair.denoiser import denoise_pose, estimate_errors
from surefoot.restore.repair.keypoints import compute_oks
from surefoot.restore.repair.parts import ARMS, PART_OF_JOINT
from surefoot.restore.repair.settings import DenoiserSettings
from tests.clips import assert_same_motion
from tests.drop_scenes import pose_errors, walking
from tests.flaws import changed, lost, seen, swapped, turned_round
from tools.sample_clip import make_sample_clip

SPAN = slice(40, 52)


def repair(motion, **choices):
    return restore(motion, physics=False, **choices)


def add_noise(performed):
    """Slowly varying errors, plus jitter."""
    random, times = np.random.default_rng(0), np.arange(len(performed))[:, None, None]
    errors = 0.04 * np.sin(times / random.uniform(4, 12, (22, 3)) + random.uniform(0, 7, (22, 3)))
    errors += random.normal(0, 0.012, errors.shape)
    return changed(performed, slice(None), lambda poses: poses @ rotvec_to_matrix(errors))


def test_sound_motion_hardly_changes(performed):
    assert pose_errors(repair(performed).motion, performed).mean() < 0.004


def test_noise_is_taken_out_and_more_so_with_keypoints():
    truth = walking()[:150]
    clips = add_noise(truth), repair(add_noise(truth)).motion, repair(seen(add_noise(truth), truth, masks=False)).motion
    before, alone, with_keypoints = (pose_errors(clip, truth).mean() for clip in clips)
    assert alone < 0.85 * before and with_keypoints < 0.75 * alone


@pytest.mark.parametrize("tilt", [(0.08, 0), (0, -0.08)])
def test_the_denoiser_sees_a_tilt(tilt):
    clip = add_noise(walking()[:150]).turned(rotvec_to_matrix(np.append(tilt, 0)))
    assert np.linalg.norm(estimate_errors(load_weights("polish"), clip).tilt - tilt) < 0.05


@pytest.mark.parametrize("frames", [7, 12])
def test_the_denoiser_takes_a_very_short_clip(frames):
    clip = add_noise(walking()[:frames])
    assert 0 < abs(denoise_pose(clip, DenoiserSettings()).rotations - clip.rotations).max() < 0.2


@pytest.mark.parametrize("spoil", [swapped, turned_round])
def test_a_swap_is_undone_exactly(captured, spoil):
    assert_same_motion(repair(spoil(captured, SPAN)).motion, repair(captured).motion)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_a_lost_pose_is_regenerated(fps):
    truth, span = make_sample_clip(3, fps), slice(round(1.3 * fps), round(1.7 * fps))
    broken = lost(truth, span)
    assert pose_errors(broken, truth).max() > 0.15
    assert pose_errors(repair(broken).motion, truth).max() < 0.05


def test_evidence_makes_a_long_span_more_accurate(performed):
    spans = (Flaw(88, 115),)  # a crouch and a jump, which the context does not show
    clips = performed, seen(performed, performed, keypoints=False), seen(performed, performed)
    alone, masks, both = (pose_errors(repair(clip, flaws=spans).motion, performed)[88:116].mean() for clip in clips)
    assert both < masks < 0.9 * alone and both < alone / 2


def test_sound_arms_are_kept_when_the_legs_are_regenerated(captured):
    result, plain = (repair(captured, flaws=flaws).motion for flaws in ((Flaw(40, 55, "lost legs"),), ()))
    changes = np.abs(result.rotations - plain.rotations).max((0, 2, 3))
    assert changes[np.isin(PART_OF_JOINT, ARMS)].max() < 0.02 < changes.max()


def test_missing_frames_are_filled_with_their_path(performed):
    held = np.where((np.arange(len(performed)) // 12 == 4), 47, np.arange(len(performed)))
    gappy = replace(
        performed, rotations=performed.rotations[held], root=performed.root[held], missing=held != np.arange(len(held))
    )
    result = repair(gappy).motion
    assert pose_errors(result, performed).max() < 0.05
    assert np.abs(result.root - performed.root).max() < 0.05
    assert result.missing is None


def test_another_take_differs_only_in_its_span_and_repeats(captured):
    first, second, again = (repair(captured, flaws=(Flaw(40, 60, take=take),)).motion for take in (0, 1, 1))
    differences = pose_errors(first, second)
    assert differences[40:61].max() > 0.01 and differences[:40].max() == differences[61:].max() == 0
    assert_same_motion(second, again)
    joints = second.in_world()[0]
    assert np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1)[38:62].max() < 0.06


def test_a_span_taken_off_the_list_stays_as_captured(captured):
    broken = swapped(captured, SPAN)
    result = repair(broken, flaws=())
    assert result.report.flaws == [] and pose_errors(result.motion, broken).max() < 0.03


@pytest.mark.parametrize("flaw", [Flaw(0, 8), Flaw(140, 149), Flaw(20, 130), Flaw(0, 149)])
def test_spans_at_the_ends_and_long_ones_give_a_pose(captured, flaw):
    assert pose_errors(repair(captured, flaws=(flaw,)).motion, captured).max() < 0.35


@pytest.mark.parametrize("flaw", [Flaw(-1, 4), Flaw(9, 3), Flaw(140, 150), Flaw(1, 2, take=-1)])
def test_an_impossible_span_is_refused(captured, flaw):
    with pytest.raises(SurefootError, match="cannot be repaired"):
        repair(captured, flaws=(flaw,))


def test_place_and_heading_do_not_matter(captured):
    broken, turn, offset = lost(captured, SPAN), yaw_matrix(2.0), np.array([300.0, -40, 2])
    elsewhere = repair(broken.turned(turn).shifted(offset)).motion
    assert_same_motion(elsewhere, repair(broken).motion.turned(turn).shifted(offset), 1e-3)


@pytest.mark.parametrize("wrong", ["keypoints", "masks", "empty masks"])
def test_evidence_that_does_not_fit_gets_a_note_and_changes_nothing(captured, performed, wrong):
    broken = lost(captured, SPAN)
    clip = seen(broken, performed, keypoints=wrong == "keypoints", masks=wrong != "keypoints")
    if wrong == "keypoints":
        clip.footage.keypoints[..., 0] += 25
    else:
        clip.footage.masks[:] = np.roll(clip.footage.masks, 30, axis=2) & (wrong == "masks")
    result = repair(clip)
    assert len(result.report.notes) == 1 and wrong.split()[-1] in result.report.notes[0]
    assert_same_motion(result.motion, repair(broken).motion, 1e-4)


def test_keypoints_that_follow_someone_else_for_a_while_are_ignored(captured, performed):
    clip = seen(captured, performed, masks=False)
    sound = repair(clip).motion
    clip.footage.keypoints[60:90, :, 0] += 30
    result = repair(clip)
    assert result.report.flaws == [] and pose_errors(result.motion, sound).max() < 0.04


def test_the_camera_still_sees_the_body_after_the_physics(captured):
    clip = seen(captured[:60], captured[:60], masks=False)
    result = restore(clip).motion
    assert np.abs(result.root - clip.root).max() > 0.05
    assert compute_oks(result.footage, result.in_world()[0], 1.0).mean() > 0.97
