import numpy as np
import pytest

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.restore.contacts.long_flight import find_long_flights
from tests.clips import held_pose


def lifted(performed, frames, height):
    """The sample's jump, with its flight made so long and so much higher."""
    source = np.concatenate([np.arange(85, 102), np.linspace(102, 112, frames), np.arange(113, 135)])
    phase = np.clip((np.arange(len(source)) - 16) / (frames + 1), 0, 1)
    return sample_motion(performed, source, 30).shifted(np.outer(4 * height * phase * (1 - phase), [0, 0, 1]))


@pytest.mark.parametrize("quality", ["fast", "best"])
@pytest.mark.parametrize(("frames", "height"), [(70, 0.8), (38, 1.9)])
def test_wires_and_trampolines_come_back_intact_smooth_and_named(performed, frames, height, quality):
    flying = lifted(performed, frames, height)
    result = surefoot.restore(flying, quality=quality, budget_seconds=2)
    assert not result.report.physics.succeeded
    assert any(span.first < 16 + frames and span.last > 16 for span in result.report.review)
    assert abs(result.motion.root[:, 2] - flying.root[:, 2])[20 : 12 + frames].max() < 0.3
    assert result.report.after.jerk_m_s3 < 1.1 * result.report.before.jerk_m_s3


@pytest.mark.parametrize(
    "heights",
    [[0, 0.2, 0.4, 0.6, 0.8, 0.6, 0.4, 0.2, 0], [0, 0, 0, 1, 1, 1, 0, 0, 0], [0, 0, 1, 2, 2, 2, 2, 2, 2]],
    ids=["slow drift", "a stand on a box", "one way"],
)
def test_other_changes_of_height_are_no_flight(heights):
    rise = np.interp(np.arange(240) / 30, np.arange(9), heights)
    assert not find_long_flights(held_pose(frames=240).shifted(np.outer(rise, [0, 0, 1]))).any()


def test_a_low_trampoline_is_not_flattened():
    rise = np.maximum(1 - 9.81 / 2 * (np.arange(100) / 30 % 1.1 - 0.55) ** 2, -0.1)
    result = surefoot.restore(held_pose(frames=100).shifted(np.outer(rise, [0, 0, 1])))
    heights = result.motion.root[:, 2] - result.motion.root[:, 2].min()
    np.testing.assert_allclose(heights[[16, 49, 82]], np.ptp(rise), atol=0.25)
    assert result.report.physics.helped_spans
