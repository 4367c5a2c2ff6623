import numpy as np
import pytest

from surefoot.core.drop.range_of_motion import CODE_RADIUS, RangeOfMotion
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT, PARENTS, Skeleton
from tests.clips import held_pose

MODEL = RangeOfMotion(Skeleton.mean())


def posed(**degrees):
    turns = {joint: rotvec_to_matrix(np.radians(turn)) for joint, turn in degrees.items()}
    return held_pose(1, **turns).in_world()[0][0]


def bones(positions):
    return positions[1:] - positions[list(PARENTS[1:])]


def test_sound_motion_is_left_alone(performed):
    positions = performed.in_world()[0]
    assert MODEL.project(positions) is positions


@pytest.mark.parametrize(
    "degrees",
    [
        {"left_knee": (-50, 0, 0)},
        {"right_knee": (0, 0, -80)},
        {"left_hip": (110, 0, 0)},
        {"spine1": (-60, 0, 0), "spine2": (-60, 0, 0)},
        {"spine1": (0, 80, 0), "spine2": (0, 80, 0)},
        {"neck": (140, 0, 0)},
    ],
)
def test_a_wrenched_joint_is_drawn_back_with_bones_and_momentum_kept(degrees):
    positions, sound, masses = posed(**degrees), MODEL.compute_features(posed()), np.linspace(1, 3, 22)
    projected = MODEL.project(positions, masses)
    assert MODEL.measure_code_length(positions) > CODE_RADIUS
    assert np.linalg.norm(MODEL.compute_features(projected) - sound) < 0.85 * np.linalg.norm(
        MODEL.compute_features(positions) - sound
    )
    assert np.allclose(np.linalg.norm(bones(projected), axis=1), np.linalg.norm(bones(positions), axis=1))
    assert np.allclose(masses @ (projected - positions), 0)
    assert np.allclose(masses @ np.cross(positions, projected - positions), 0)


def test_a_backward_knee_leaves_the_arms_alone():
    positions = posed(left_knee=(-70, 0, 0))
    arms = [JOINT[name] for name in ("left_wrist", "right_wrist", "head", "pelvis")]
    before, after = positions[arms], MODEL.project(positions)[arms]
    spans = [np.linalg.norm(joints[:, None] - joints, axis=-1) for joints in (before, after)]
    assert np.allclose(*spans, atol=0.02)


def test_place_heading_size_and_batching_make_no_difference():
    positions, turn = posed(left_hip=(110, 0, 0)), rotvec_to_matrix(np.array([1.0, -2.0, 0.5]))
    batch = MODEL.project(np.array([posed(), 3 * positions @ turn + 5]))
    assert np.allclose(batch[0], posed())
    assert np.allclose(batch[1], 3 * MODEL.project(positions) @ turn + 5, atol=1e-4)
