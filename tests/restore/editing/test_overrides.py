import numpy as np
import pytest

from surefoot import Override
from surefoot.restore.pipeline import restore
from tests import unusual
from tests.checks import lowest, pose_error
from tests.clips import held_pose


def test_a_bed_is_put_on_the_floor():
    result = restore(unusual.on_a_bed()[:20], overrides=(Override(0, 19, "on_floor"),))
    assert abs(lowest(result.motion)).max() < 0.003 and result.report.review == []


def test_a_height_is_kept(captured):
    clip = captured[:30].shifted(np.array([0, 0, 0.5]))
    result = restore(clip, overrides=(Override(0, 29, "keep_height"),))
    assert abs(result.motion.root - clip.root)[:, 2].max() < 0.06 and result.report.review == []


def test_a_path_is_kept(performed):
    clip = performed[10:70].shifted(0.3 * (performed.root[10:70] - performed.root[10]) * [1, 1, 0])
    plain, kept = (restore(clip, overrides=each).report.changes for each in ((), (Override(0, 59, "keep_path"),)))
    assert kept.path_mm < 60 and plain.path_mm > 200


def test_a_tilt_is_kept(captured):
    clip = captured[:60].turned(unusual.turn(12, 0, 0))
    result = restore(clip, overrides=(Override(0, 59, "keep_tilt"),))
    assert result.report.changes.tilt_deg == 0 and pose_error(result.motion, clip) < 0.04


def test_a_time_scale_sets_how_high_a_flight_goes(captured):
    clip = captured[88:128]
    slow = restore(clip, overrides=(Override(0, 39, "time_scale", 1.5),))
    assert lowest(slow.motion).max() < 0.7 * lowest(restore(clip).motion).max()
    assert not any(span.alternative.kind == "time_scale" for span in slow.report.review)


def test_frames_are_left_exactly_as_they_are(captured):
    result = restore(captured[:60], overrides=(Override(20, 35, "as_is"),)).motion
    assert (result.root[20:36] == captured.root[20:36]).all()
    assert (result.rotations[20:36] == captured.rotations[20:36]).all()
    assert abs(lowest(result)[:3]).max() < 0.01


def test_the_other_reading_of_a_glide_redoes_its_span_and_moves_the_rest_along():
    clip = held_pose(120, **unusual.ARMS_DOWN).shifted(np.outer(np.interp(range(120), [40, 80], [0, 2]), [0, -1, 0]))
    first = restore(clip)
    (span,) = first.report.review
    second = restore(clip, earlier=first, overrides=(span.alternative,))
    assert second.report.review == [] and np.ptp(second.motion.root[:, 1]) < 0.4
    assert (second.motion.root[:10] == first.motion.root[:10]).all()
    assert (second.motion.rotations[110:] == first.motion.rotations[110:]).all()
    assert np.ptp(second.motion.root[110:] - first.motion.root[110:], axis=0) == pytest.approx([0, 0, 0])
