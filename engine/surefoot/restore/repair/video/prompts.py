"""Where SAM is told to look. A flawed frame's limbs may be anywhere, so a limb needs a second witness."""

from dataclasses import dataclass

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.skeleton import JOINT
from ....core.scene.body import Body

_NEIGHBOUR_SECONDS = 0.1
"""The box also holds the poses this long before and after."""
_CONFIDENT = 0.6
_AGREEING, _WITHIN_REACH = 0.08, 1.3
"""Metres in the picture's plane: from a keypoint to its joint, and to the pelvis."""
_SLACK = 0.05
"""Metres around the capsules and the keypoints, for hair, clothes and another build."""
_NEAREST = 0.2
"""Metres before the camera."""
_TRUNK = [JOINT[name] for name in ("pelvis", "spine3", "head")]
_LIMB_KEYPOINTS = {"elbow": 7, "knee": 13, "ankle": 15}
"""COCO's number for the left one; the right one follows."""
_KEYPOINTS = [number + side for number in _LIMB_KEYPOINTS.values() for side in (0, 1)]
_LIMBS = [JOINT[f"{side}_{name}"] for name in _LIMB_KEYPOINTS for side in ("left", "right")]


@dataclass(frozen=True, eq=False)
class SamPrompt:
    """`box` (2, 2): the least and the greatest pixel of the person. `points` (N, 2): pixels on them."""

    box: np.ndarray
    points: np.ndarray


def build_prompt(motion: Motion, body: Body, frame: int, size: np.ndarray) -> SamPrompt | None:
    """None where the trunk is outside a picture of `size`."""
    reach = round(_NEIGHBOUR_SECONDS * motion.fps)
    around, now = motion[max(frame - reach, 0) : frame + reach + 1], min(frame, reach)
    footage = around.footage
    assert footage
    joints, rotations = around.in_world()
    depth = footage.in_camera(joints)[now, 0, 2]
    if depth < _NEAREST:
        return None
    metre = footage.intrinsics[0, 0] / depth
    pixels = footage.project(joints)
    flesh = footage.project(body.carry(joints, rotations)) - pixels[:, :1] + pixels[now, 0]
    centres, radii = flesh.reshape(-1, 2), np.tile(body.point_radii, len(around))
    points = pixels[now, _TRUNK]
    if footage.keypoints is not None:
        keypoints, metres = footage.keypoints[now, :, :2], metre * motion.skeleton.size
        near = np.linalg.norm(keypoints - pixels[now, 0], axis=1) < _WITHIN_REACH * metres
        seen = near & (footage.keypoints[now, :, 2] > _CONFIDENT)
        # Any limb will do as the witness: swapped legs still lie on legs.
        apart = np.linalg.norm(keypoints[_KEYPOINTS, None] - pixels[now, _LIMBS], axis=-1).min(1)
        points = np.concatenate([points, keypoints[_KEYPOINTS][seen[_KEYPOINTS] & (apart < _AGREEING * metres)]])
        if seen.mean() > 0.8:  # they tell the body's reach better than its neighbouring poses do
            centres, radii = flesh[now], body.point_radii
        centres = np.concatenate([centres, keypoints[seen]])
        radii = np.concatenate([radii, np.zeros(seen.sum())])
    halo = metre * (radii[:, None] + _SLACK * motion.skeleton.size)
    box = np.array([(centres - halo).min(0), (centres + halo).max(0)])
    points = points[((points >= 0) & (points < size)).all(1)]
    return SamPrompt(np.clip(box, 0, size), points) if len(points) else None
