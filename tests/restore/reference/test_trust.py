import numpy as np
import pytest

from surefoot.core.motion.mirror import mirror_motion
from surefoot.restore.pipeline import restore
from surefoot.restore.reference.trust import measure_trust
from tests.checks import pose_error
from tests.clips import held_pose
from tools.sample_clip import make_sample_clip


@pytest.fixture(scope="module")
def restored(captured):
    return restore(captured[60:135])


def test_jitter_or_drift_makes_a_clip_a_capture(performed, captured):
    sinking = held_pose().shifted(np.outer(np.linspace(0, -0.1, 30), [0, 0, 1]))
    assert [measure_trust(each).is_sound for each in (performed, captured, sinking)] == [True, False, False]


def test_finished_animation_hardly_moves():
    clip = make_sample_clip(4.5, 60)[120:]
    result = restore(clip)
    assert pose_error(result.motion, clip) < 0.005 and result.report.changes.height_mm < 20
    assert result.report.review == []


@pytest.mark.parametrize("loop", [False, True])
def test_a_clip_whose_ends_match_still_closes(performed, loop):
    clip = performed[np.r_[86:96, 96:85:-1]]
    joints = restore(clip, loop=loop).motion.in_world()[0]
    assert abs(joints[-1] - joints[0]).max() < 0.001


def test_a_restored_clip_is_sound_and_stays_as_it_is(restored):
    again = restore(restored.motion)
    assert measure_trust(restored.motion).is_sound and again.report.review == []
    assert np.linalg.norm(again.motion.in_world()[0] - restored.motion.in_world()[0], axis=-1).mean() < 0.003


def test_a_mirror_image_gets_the_same_heights(restored, captured):
    mirrored = restore(mirror_motion(captured[60:135])).motion
    assert abs(mirrored.root - restored.motion.root)[:, 2].max() < 0.02
