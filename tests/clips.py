"""Small constructed motions and files, whose right answers are plain."""

from dataclasses import replace

import numpy as np

from surefoot.core.motion.footage import Footage
from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec, rotate
from surefoot.core.motion.skeleton import JOINT, Skeleton
from surefoot.core.motion.transforms import make_transforms
from surefoot.core.scene.body import Body


def held_pose(frames=30, fps=30, pelvis=Y_UP_TO_Z_UP, **joint_rotations):
    """A pose held still with its lowest point on the floor; by default the upright rest pose."""
    rotations = np.tile(np.eye(3), (frames, 22, 1, 1))
    for name, rotation in {"pelvis": pelvis, **joint_rotations}.items():
        rotations[:, JOINT[name]] = rotation
    motion = Motion(rotations, np.zeros((frames, 3)), fps, Skeleton.mean())
    body = Body(motion.skeleton)
    return motion.shifted(np.array([0, 0, -body.heights(body.points(motion)).min()]))


def gliding_away():
    """Stands for two seconds, and then glides off on both feet, as on a skateboard."""
    speeds = 0.05 * np.clip((np.arange(120) - 60) / 15, 0, 1)
    return held_pose(120).shifted(np.outer(speeds.cumsum(), [1, 0, 0]))


def smpl_parameters(motion, rest_pelvis, y_up=False):
    """Rotation vectors (T, 22, 3) and the translation that a body model with this rest pelvis would be given."""
    if y_up:
        motion = motion.turned(Y_UP_TO_Z_UP.T)
    return matrix_to_rotvec(motion.rotations), motion.root - rest_pelvis


def flat_arrays(motion):
    poses, translation = smpl_parameters(motion, motion.skeleton.joints[0], y_up=True)
    return {"global_orient": poses[:, 0], "body_pose": poses[:, 1:].reshape(-1, 63), "transl": translation}


def write_npz(path, **arrays):
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)
    return path


def assert_same_motion(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual.root, expected.root, atol=tolerance)
    np.testing.assert_allclose(actual.rotations, expected.rotations, atol=tolerance)
    np.testing.assert_allclose(actual.skeleton.joints, expected.skeleton.joints, atol=tolerance)


def filmed(motion, size=(48, 64)):
    """With a camera that slides along beside the body, keypoints on its first 17 joints, and masks of noise."""
    turn = np.tile(Y_UP_TO_Z_UP, (len(motion), 1, 1))
    positions = np.array([0, -4.0, 1.0]) + 0.5 * motion.root * [1, 1, 0]
    lens = np.array([[size[1], 0, size[1] / 2], [0, size[1], size[0] / 2], [0, 0, 1]])
    footage = Footage(lens, make_transforms(turn, -rotate(turn, positions)))
    pixels = footage.project(motion.in_world()[0][:, :17])
    keypoints = np.concatenate([pixels, np.full((len(motion), 17, 1), 0.75)], axis=-1)
    masks = np.random.default_rng(0).random((len(motion), *size)) < 0.3
    return replace(motion, footage=replace(footage, keypoints=keypoints, masks=masks))


def keypoint_error(motion):
    """Pixels between a `filmed` motion's joints and its keypoints, in the frames that have them."""
    keypoints = motion.footage.keypoints
    errors = np.linalg.norm(motion.footage.project(motion.in_world()[0][:, :17]) - keypoints[..., :2], axis=-1)
    return errors[keypoints[..., 2] > 0].max()
