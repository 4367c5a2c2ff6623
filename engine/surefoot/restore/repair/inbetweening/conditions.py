"""The in-betweener's inputs. The shipped weights depend on every number here.

Vectors are in the frame of the guessed pelvis, so nothing depends on the body's position or heading.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ....core.motion.rotations import transpose
from ....core.motion.skeleton import ANCESTRY, JOINT_COUNT
from ..keypoints import KEYPOINT_JOINTS
from ..parts import PART_NAMES, PART_OF_JOINT, PATH
from .interpolation import VELOCITY_DECAY_FRAMES, HiddenSpans

POSE_WIDTH = 6 * JOINT_COUNT
"""A frame's rotations in the 6D representation: the first two columns of each."""
STATE_WIDTH = POSE_WIDTH + 3
"""The pose, and then the root."""
UNCERTAINTY_FRAMES = 6.0
"""The guess's error reaches 63% of its largest at this many frames from the nearest known one."""
FAST_SPEED = 0.1
"""Radians a frame, at about which a joint's uncertainty stops growing with its speed."""
RESIDUAL_SCALE = 0.15
"""Metres for each unit of a keypoint's residual."""
_MOVED_BY = (np.eye(len(PART_NAMES))[PART_OF_JOINT].T @ ANCESTRY.T > 0).T.astype(np.float32)
"""(22, parts) 1 where the part holds the joint or an ancestor of it."""
_ANKLES, _ENDS = [10, 11], [4, 5, 10, 11]
"""Indices into `KEYPOINT_JOINTS`. The ends are the wrists and the ankles."""


def find_moved_joints(hidden: np.ndarray) -> np.ndarray:
    """(..., 22) True for the joints that `hidden` (..., parts) holds, or holds an ancestor of."""
    return hidden @ _MOVED_BY.T > 0


def count_frames_to_known(hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `hidden` (B, T, K): frames since the last known one and until the next. Over 1000 if there is none."""
    frames = np.arange(hidden.shape[1], dtype=np.float32)[:, None]
    since = frames - np.maximum.accumulate(np.where(hidden, -1001, frames), axis=1)
    following = np.minimum.accumulate(np.where(hidden, len(frames) + 1000, frames)[:, ::-1], axis=1)[:, ::-1]
    return since, following - frames


@dataclass(frozen=True)
class InitialGuess:
    """Windows of an adult-sized body at `NATIVE_FPS`, with their hidden parts interpolated.

    rotations (B, T, 22, 3, 3) and root (B, T, 3) are as `interpolate_hidden` gives them, for `hidden` (B, T, parts).
    offsets: (B, 22, 3), of the skeletons.
    """

    rotations: np.ndarray
    root: np.ndarray
    hidden: np.ndarray
    offsets: np.ndarray

    @property
    def pelvis(self) -> np.ndarray:
        return self.rotations[:, :, 0]

    @cached_property
    def pelvis_relative(self) -> np.ndarray:
        return local_to_pelvis_frame(self.rotations)

    @cached_property
    def pose(self) -> np.ndarray:
        """(B, T, POSE_WIDTH)."""
        return self.pelvis_relative[..., :2].reshape(*self.root.shape[:2], POSE_WIDTH)

    @cached_property
    def uncertainty(self) -> np.ndarray:
        """(B, T, STATE_WIDTH) 0 where a value is known, and about 1 far from any. It scales the network's corrections.

        It is smaller in slow motion, so that what the network learns from fast motion carries over.
        """
        by_part = 1 - np.exp(-np.minimum(*count_frames_to_known(self.hidden)) / UNCERTAINTY_FRAMES)
        by_joint = (by_part[:, :, None] * _MOVED_BY).max(-1)
        changes = (self.pose[:, 3:] - self.pose[:, :-3]).reshape(len(by_part), -1, JOINT_COUNT, 6)
        speeds = np.sqrt((changes**2).mean(1).sum(-1)) / (3 * FAST_SPEED)
        by_joint *= np.sqrt(0.04 + np.tanh((speeds + speeds.mean(1, keepdims=True)) / 2))[:, None]
        return np.concatenate([by_joint.repeat(6, axis=-1), by_part[..., [PATH] * 3]], axis=-1)

    def joints(self, pelvis_relative: np.ndarray) -> np.ndarray:
        """(B, T, 22, 3) from the pelvis, for rotations as `local_to_pelvis_frame` gives them."""
        return compute_joint_positions(pelvis_relative, self.offsets[:, None])


class CameraObservations(NamedTuple):
    """What a camera saw of the windows. All zeros without a camera.

    axes: (B, T, 3, 3), the rotation from the world to the camera.
    residuals: (B, T, 12, 3) in the world, from the guessed joints to their keypoints.
    confidence: (B, T, 12), of the keypoints.
    """

    axes: np.ndarray
    residuals: np.ndarray
    confidence: np.ndarray


class Conditions(NamedTuple):
    """The UNet's conditioning, as arrays or tensors (B, T, ...).

    context: the guess, its velocities, and which parts are hidden for how long.
    world: how the limbs move against the ground, which shows a planted foot or hand.
    """

    context: np.ndarray
    keypoints: np.ndarray
    world: np.ndarray


def build_conditions(guess: InitialGuess, observations: CameraObservations) -> Conditions:
    pelvis, flat = guess.pelvis, (*guess.root.shape[:2], -1)
    angular_velocity = transpose(pelvis) @ np.gradient(pelvis, axis=1)
    since, until = count_frames_to_known(guess.hidden)
    context = [
        (guess.pose - np.tile(np.eye(3, 2, dtype=np.float32).ravel(), JOINT_COUNT)),
        np.arcsinh(25 * np.gradient(guess.pose, axis=1)),
        np.arcsinh(25 * angular_velocity[..., [2, 0, 1], [1, 2, 0]]),
        np.arcsinh(40 * (np.gradient(guess.root, axis=1)[..., None, :] @ pelvis)[..., 0, :]),
        2 * (pelvis[..., 2, :] - np.array([0, 1, 0], np.float32)),
        guess.hidden,
        *(np.tanh(frames / 15) for frames in (since, until)),
    ]
    view, confidence = observations.axes @ pelvis, observations.confidence
    residuals = np.arcsinh(2 * observations.residuals @ pelvis / RESIDUAL_SCALE) * (confidence[..., None] > 0)
    keypoints = [residuals.reshape(flat), confidence, view[..., 2, :] * confidence.any(-1, keepdims=True)]
    return Conditions(
        *(np.concatenate(each, axis=-1, dtype=np.float32) for each in (context, keypoints, _describe_world(guess)))
    )


def _describe_world(guess: InitialGuess) -> list[np.ndarray]:
    """Features (B, T, ...) of the limbs' joints in the world.

    They are the way from each joint to where its own path, bridged in the world, would put it; from the ankles to where
    they were last and next seen; the wrists' and ankles' velocities; and each joint's height above the lowest.
    """
    pelvis, flat = guess.pelvis, (*guess.root.shape[:2], -1)
    joints = guess.root[:, :, None] + guess.joints(guess.pelvis_relative)[:, :, KEYPOINT_JOINTS] @ transpose(pelvis)
    unknown = find_moved_joints(guess.hidden)[..., KEYPOINT_JOINTS] | guess.hidden[..., [PATH]]
    gaps = HiddenSpans.find(unknown)
    ends, shifts = gaps.gather_ends(joints), np.zeros((3, *joints.shape), np.float32)
    before, after = ends[1:3, gaps.gap] - joints[gaps.hidden_index]
    entering, across, leaving = np.diff(ends, axis=0)
    bridged = before + gaps.bridge(entering, across, leaving, VELOCITY_DECAY_FRAMES)
    shifts[(slice(None), *gaps.hidden_index)] = bridged, before, after
    vectors = [shifts[0] / 0.04, *(shifts[1:, :, :, _ANKLES] / 0.06), np.gradient(joints[:, :, _ENDS], axis=1) / 0.01]
    floor = np.where(unknown, np.inf, joints[..., 2]).min((1, 2), keepdims=True)
    heights = np.tanh((joints[..., 2] - floor) / 0.2)
    return [np.arcsinh(np.concatenate(vectors, axis=2) @ pelvis).reshape(flat), 2 * (1 - heights) * np.isfinite(floor)]
