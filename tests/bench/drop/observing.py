"""What can be seen in a response, from the motion alone. Lengths are metres."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from surefoot.core.motion.rotations import matrix_to_rotvec, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.runs import find_runs
from surefoot.core.scene.anatomy import JOINT_RANGES
from surefoot.core.scene.body import Body

DOWN_PELVIS, UPRIGHT_HEAD = 0.45, 1.35
"""Heights for an average adult."""
STEP_LENGTH, STEP_HEIGHT = 0.08, 0.012
EXPLODING_SPEED, EXPLODING_HEIGHT = 30.0, 3.0
THRASHING_SPEED, LONGEST_FALL_SECONDS = 0.1, 7.0
"""m/s of the mean joint, in a body that has been down for longer than a fall and a get-up take."""
FROZEN_SPEED, FROZEN_FOOT_HEIGHT = 0.04, 0.03


class Observed:
    def __init__(self, motion, floor_height=0.0):
        self.motion, self.body = motion, Body(motion.skeleton)
        self.joints, rotations = motion.shifted(np.array([0, 0, -floor_height])).in_world()
        self.points = self.body.carry(self.joints, rotations)
        self.centre = self.body.centre_of_mass(self.points)
        self.down = self.joints[:, 0, 2] < DOWN_PELVIS * motion.skeleton.size
        self.upright = self.joints[:, JOINT["head"], 2] > UPRIGHT_HEAD * motion.skeleton.size

    @cached_property
    def speeds(self):
        """(T - 1, 22) m/s."""
        return np.linalg.norm(np.diff(self.joints, axis=0), axis=-1) * self.motion.fps

    @cached_property
    def foot_heights(self):
        return self.body.heights(self.points)[:, self.body.foot_points].min(2)

    @cached_property
    def turns_deg(self):
        """(T - 1, 22) how far each joint turns in a frame."""
        rotations = self.motion.rotations
        return np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(rotations[:-1]) @ rotations[1:]), axis=-1))

    def steps(self):
        """How often a foot leaves the floor and lands elsewhere."""
        feet = self.points[:, self.body.foot_points, :2].mean(2)
        return sum(
            np.linalg.norm(feet[min(stop, len(feet) - 1), side] - feet[max(start - 1, 0), side]) > STEP_LENGTH
            for side in (0, 1)
            for start, stop in find_runs(self.foot_heights[:, side] > STEP_HEIGHT)
        )

    def beyond_range_deg(self):
        """(22,) the most that each joint passes its range."""
        turns = matrix_to_rotvec(self.motion.rotations)
        return np.degrees(np.abs(turns - turns.clip(JOINT_RANGES[..., 0], JOINT_RANGES[..., 1])).max((0, 2)))

    def pose_errors(self, clip):
        """(T,) the mean joint's distance from the `Observed` clip's, about the pelvis."""
        apart = self.joints - clip.joints
        return np.linalg.norm(apart - apart[:, :1], axis=-1).mean(1)

    def explodes(self):
        return bool(self.speeds.max() > EXPLODING_SPEED or np.abs(self.joints[..., 2]).max() > EXPLODING_HEIGHT)

    def thrashes(self):
        second, settled = round(self.motion.fps), round(LONGEST_FALL_SECONDS * self.motion.fps)
        late = [self.speeds[start + settled : stop].mean(1) for start, stop in find_runs(~self.upright)]
        return any(
            len(speeds) > second and sliding_window_view(speeds, second).mean(1).max() > THRASHING_SPEED
            for speeds in late
        )

    def freezes(self):
        """Still for a second, on its feet, with one of them in the air."""
        lifted = ~self.down & (self.foot_heights.max(1) > FROZEN_FOOT_HEIGHT)
        stuck = lifted[1:] & (self.speeds.mean(1) < FROZEN_SPEED)
        return any(stop - start >= self.motion.fps for start, stop in find_runs(stuck))
