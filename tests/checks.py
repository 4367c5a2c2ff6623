"""What the tests of a restore look at."""

import numpy as np

from surefoot.core.scene.body import Body


def lowest(motion):
    body = Body(motion.skeleton)
    return body.heights(body.points(motion)).min(1)


def pose_error(motion, truth):
    ours, theirs = motion.in_world()[0], truth.in_world()[0]
    return np.linalg.norm(ours - ours[:, :1] - theirs + theirs[:, :1], axis=-1).mean()


def assert_physical(figures, size=1):
    assert figures.penetration_mm < 0.15
    assert figures.skate_mm < 0.5 * max(size, 1)
    assert figures.unexplained_bw < 0.03
