"""SAM's prompt for a frame: a box around the person, and points on them.

A flawed frame's limbs may be anywhere. So a limb gives a point only where the pose and a keypoint agree.
"""

from dataclasses import dataclass

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.skeleton import JOINT
from ....core.scene.body import Body
from ..settings import SegmentationSettings

_NEAR_PLANE = 0.2
"""Metres in front of the camera."""
_TRUNK = [JOINT[name] for name in ("pelvis", "spine3", "head")]
_LIMB_KEYPOINTS = {"elbow": 7, "knee": 13, "ankle": 15}
"""COCO's number for the left one; the right one follows."""
_KEYPOINTS = [number + side for number in _LIMB_KEYPOINTS.values() for side in (0, 1)]
_LIMBS = [JOINT[f"{side}_{name}"] for name in _LIMB_KEYPOINTS for side in ("left", "right")]


@dataclass(frozen=True, eq=False)
class SamPrompt:
    """`box` (2, 2): the top left and bottom right pixels of the person. `points` (N, 2): pixels on the person."""

    box: np.ndarray
    points: np.ndarray


def build_prompt(
    motion: Motion, body: Body, frame: int, size: np.ndarray, settings: SegmentationSettings
) -> SamPrompt | None:
    """None where the trunk is outside a picture of `size`."""
    reach = round(settings.neighbour_seconds * motion.fps)
    around, now = motion[max(frame - reach, 0) : frame + reach + 1], min(frame, reach)
    footage = around.footage
    assert footage
    joints, rotations = around.in_world()
    depth = footage.in_camera(joints)[now, 0, 2]
    if depth < _NEAR_PLANE:
        return None
    pixels_per_metre = footage.intrinsics[0, 0] / depth
    pixels = footage.project(joints)
    capsule_ends = footage.project(body.carry(joints, rotations)) - pixels[:, :1] + pixels[now, 0]
    centres, radii = capsule_ends.reshape(-1, 2), np.tile(body.point_radii, len(around))
    points = pixels[now, _TRUNK]
    if footage.keypoints is not None:
        keypoints, scale = footage.keypoints[now, :, :2], pixels_per_metre * motion.skeleton.size
        near = np.linalg.norm(keypoints - pixels[now, 0], axis=1) < settings.max_pelvis_distance * scale
        seen = near & (footage.keypoints[now, :, 2] > settings.min_confidence)
        # A keypoint may agree with any limb's joint, because swapped legs still lie on legs.
        apart = np.linalg.norm(keypoints[_KEYPOINTS, None] - pixels[now, _LIMBS], axis=-1).min(1)
        agreeing = seen[_KEYPOINTS] & (apart < settings.max_joint_distance * scale)
        points = np.concatenate([points, keypoints[_KEYPOINTS][agreeing]])
        if seen.mean() > settings.keypoint_share:  # they show the body's extent better than neighbouring poses do
            centres, radii = capsule_ends[now], body.point_radii
        centres = np.concatenate([centres, keypoints[seen]])
        radii = np.concatenate([radii, np.zeros(seen.sum())])
    margins = pixels_per_metre * (radii[:, None] + settings.box_margin * motion.skeleton.size)
    box = np.array([(centres - margins).min(0), (centres + margins).max(0)])
    points = points[((points >= 0) & (points < size)).all(1)]
    return SamPrompt(np.clip(box, 0, size), points) if len(points) else None
