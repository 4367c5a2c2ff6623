import numpy as np

from surefoot.core.motion.resampling import sample_motion
from surefoot.core.scene.body import Body
from surefoot.restore.trajopt.interpolation import resample_planted


def test_feet_dip_less_between_frames_than_on_a_plain_spline(performed):
    body, frames = Body(performed.skeleton), np.arange(0, 140, 0.25)
    plain, planted = (
        body.heights(body.points(resample(performed, frames, 120))).min()
        for resample in (sample_motion, resample_planted)
    )
    assert plain < -0.001 and planted > 0.6 * plain
