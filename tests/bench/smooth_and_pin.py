"""What animators do without Surefoot: filter the curves, and hold the lowest point on the floor."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from surefoot.core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix
from surefoot.core.scene.body import Body

FILTER_SECONDS = 1 / 30


def smooth_and_pin(motion):
    def smooth(curves):
        return gaussian_filter1d(curves, FILTER_SECONDS * motion.fps, axis=0, mode="nearest")

    rotations = quaternion_to_matrix(smooth(make_continuous(matrix_to_quaternion(motion.rotations))))
    motion, body = replace(motion, rotations=rotations, root=smooth(motion.root)), Body(motion.skeleton)
    return motion.shifted(np.outer(body.heights(body.points(motion)).min(1), [0, 0, -1]))
