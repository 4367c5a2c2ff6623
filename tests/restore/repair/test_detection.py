from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.flaws import Flaw, list_flawed_frames
from surefoot.core.formats import load
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.restore.repair.detection import find_flaws
from surefoot.restore.repair.parts import ARMS
from surefoot.restore.repair.settings import DetectionSettings, RepairSettings, SwapSettings
from tests.flaws import changed, gesture, lost, seen, swapped, turned_round
from tools.sample_clip import add_capture_faults, make_sample_clip

SPAN = slice(40, 52)
KICK = JOINT["left_hip"], [-1.6, 0, 0]


def find_flawed_frames(motion):
    return set(list_flawed_frames(find_flaws(motion).flaws))


def test_sound_motion_has_no_flaws(performed, captured):
    assert (
        find_flawed_frames(performed)
        == find_flawed_frames(captured)
        == find_flawed_frames(seen(captured, performed))
        == set()
    )


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [(swapped, "swapped legs"), (turned_round, "turned round"), (lambda *clip: swapped(*clip, ARMS), "swapped arms")],
)
def test_a_swap_is_found_to_the_frame(captured, spoil, kind):
    assert find_flaws(spoil(captured, slice(42, 57))).flaws == [Flaw(42, 56, kind)]


def test_a_body_that_stays_turned_for_seconds_is_found(captured):
    assert find_flaws(turned_round(captured, slice(30, 110))).flaws == [Flaw(30, 109, "turned round")]


@pytest.mark.parametrize("fps", [15, 24, 30, 60, 120])
def test_a_lost_pose_is_found_at_any_rate(fps):
    span = range(round(1.3 * fps), round(1.7 * fps))
    frames = find_flawed_frames(lost(add_capture_faults(make_sample_clip(4, fps)), slice(span.start, span.stop)))
    assert len(frames & set(span)) >= 0.8 * len(span)
    assert span.start - 0.2 * fps <= min(frames) and max(frames) < span.stop + 0.2 * fps


def test_a_spike_in_one_frame_is_found(captured):
    assert 60 in find_flawed_frames(lost(captured, slice(60, 61)))


def test_a_fast_kick_is_no_flaw(captured):
    assert find_flawed_frames(gesture(captured, slice(40, 49), *KICK)) == set()


@pytest.mark.parametrize("evidence", [{"masks": False}, {"keypoints": False}, {}])
def test_a_kick_that_the_camera_did_not_see_is_a_flaw(captured, performed, evidence):
    flaws = find_flaws(seen(gesture(captured, slice(40, 58), *KICK), performed, **evidence)).flaws
    assert [flaw.kind for flaw in flaws] == ["lost left leg"]
    assert flaws[0].first < 46 and flaws[0].last > 51


@pytest.mark.parametrize("blur", ["scattered", "exchanged", "unseen"])
def test_wrong_keypoints_raise_no_false_alarm(captured, performed, blur):
    clip = seen(captured, performed, masks=False)
    points = clip.footage.keypoints
    if blur == "scattered":
        points[40:46, :, :2] += np.random.default_rng(0).normal(0, 10, (6, 17, 2))
    elif blur == "exchanged":
        points[40:46, 5:] = points[40:46, 5:].reshape(6, 6, 2, 3)[:, :, ::-1].reshape(6, 12, 3)
    else:
        points[SPAN] = 0
    assert find_flawed_frames(clip) == set()


def test_missing_frames_are_listed(captured):
    missing = np.isin(np.arange(len(captured)), range(20, 26))
    assert find_flaws(replace(captured, missing=missing)).flaws == [Flaw(20, 25, "missing frames")]


def test_a_flaw_from_the_first_frame_gets_a_note(captured):
    findings = find_flaws(turned_round(captured, slice(0, 10)))
    assert findings.flaws == [Flaw(0, 9, "turned round")]
    assert "first frame" in findings.notes[0]


def test_a_clip_that_is_flawed_throughout_gets_a_note_and_is_left(captured):
    noise = np.random.default_rng(0).normal(0, 0.35, (len(captured), 22, 3))
    findings = find_flaws(changed(captured, slice(None), lambda poses: poses @ rotvec_to_matrix(noise)))
    assert findings.flaws == []
    assert "throughout" in findings.notes[0]


def test_the_settings_decide_what_counts_as_a_flaw(captured):
    broken = lost(swapped(captured, slice(42, 57)), slice(70, 80))
    choices = [
        RepairSettings(),
        RepairSettings(swaps=SwapSettings(switch_cost=50)),
        RepairSettings(detection=DetectionSettings(peak_log_odds=1000)),
    ]
    usual, no_swaps, only_swaps = ([flaw.kind for flaw in find_flaws(broken, settings=each).flaws] for each in choices)
    assert usual == ["swapped legs", "lost pose"] and only_swaps == ["swapped legs"]
    assert "swapped legs" not in no_swaps and "lost pose" in no_swaps


def test_real_cases_are_found_without_false_alarms(shared):
    hits, alarms = [], []
    for path in sorted((shared / "cases/flawed/input").glob("*.npz")):
        frames = find_flawed_frames(load(path))
        hits += [frame in frames for frame in np.load(shared / "cases/flawed/truth" / path.name)["flawed_frames"]]
    for path in [*(shared / "cases/degraded/input").glob("*.npz"), *(shared / "cases/clean").glob("*.npz")]:
        motion = load(path)
        alarms += np.isin(np.arange(len(motion)), list(find_flawed_frames(motion))).tolist()
    assert np.mean(hits) >= 0.85 and np.mean(alarms) <= 0.02
