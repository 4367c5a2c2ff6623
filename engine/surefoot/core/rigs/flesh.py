"""The capsule body, fitted to a character's mesh."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..motion.body import FOOT_PARTS, SIDES, Body, Capsule
from ..motion.motion import Motion
from ..motion.skeleton import JOINT, PARENTS, Skeleton
from .matrices import unit
from .rest_pose import AHEAD
from .soles import sole_capsules

_REACH = 0.25
"""Metres, on an adult, from a capsule's axis. What is further out is a prop, a cape or hair."""
_SLICE = 0.05
"""Metres, on an adult, above and below a capsule of the trunk, within which the mesh gives its girth."""
_FEWEST_VERTICES = 8
_BULK = (0.02, 0.98)
"""The quantiles of a part's vertices that are taken for its two sides."""
_LOW, _GIVE = 0.06, 0.001
"""Metres above the body's lowest point within which a part may touch the floor, and by how much it may pass it."""
_MOST_FRAMES, _GROWTH_STEPS = 400, 12


class Skin(NamedTuple):
    """`vertices` (V, 3) in the skeleton's rest space, and the joint (V,) that moves each the most."""

    vertices: np.ndarray
    joints: np.ndarray

    def on(self, *joints: int) -> np.ndarray:
        return self.vertices[np.isin(self.joints, joints)]


def fitted(motion: Motion, skin: Skin, toes_bend: tuple[bool, ...] = (True, True)) -> Motion:
    """The same motion, on a skeleton whose capsules follow `skin`. Parts that have no mesh keep the usual ones."""
    joints, size, capsules = motion.skeleton.joints.copy(), motion.skeleton.size, Body(motion.skeleton).capsules
    skin = _near_body(skin, capsules, _REACH * size)
    rows = np.array([_girth(capsule, skin, size) for capsule in capsules])
    names = [capsule.name for capsule in capsules]
    for side, outward, bends in zip(SIDES, (1, -1), toes_bend, strict=True):
        ankle, ball = JOINT[f"{side}_ankle"], JOINT[f"{side}_foot"]
        if len(shoe := skin.on(ankle, ball)) >= _FEWEST_VERTICES:
            parts = [names.index(f"{side}_{part}") for part in FOOT_PARTS]
            rows[parts] = sole_capsules(shoe, joints[ball], outward, size, bends)
            if not bends:
                joints[ball] = rows[parts[1], :6].reshape(2, 3).mean(0)
    rows[:, :6] -= np.tile(joints[[capsule.joint for capsule in capsules]], 2)
    return _covering(replace(motion, skeleton=Skeleton(joints, rows)), skin)


def _near_body(skin: Skin, capsules: tuple[Capsule, ...], reach: float) -> Skin:
    near = np.zeros(len(skin.joints), bool)
    for capsule in capsules:
        start, axis = capsule.ends[0], capsule.ends[1] - capsule.ends[0]
        along = np.clip((skin.vertices - start) @ axis / (axis @ axis), 0, 1)
        gaps = np.linalg.norm(skin.vertices - start - np.outer(along, axis), axis=1)
        near |= (gaps < reach) & _related(capsule.joint, skin.joints)
    return Skin(skin.vertices[near], skin.joints[near])


def _related(joint: int, others: np.ndarray) -> np.ndarray:
    """Which of `others` are the joint, its parent or its children."""
    return np.asarray((others == joint) | (others == PARENTS[joint]) | (np.take(PARENTS, others) == joint))


def _girth(capsule: Capsule, skin: Skin, size: float) -> list[float]:
    """Its two ends and its radius."""
    along = unit(capsule.ends[1] - capsule.ends[0])
    side = unit(np.cross(AHEAD, along))
    axes, middle = np.array([along, side, np.cross(along, side)]), capsule.ends.mean(0)
    is_limb = capsule.name.endswith(("thigh", "shin", "arm"))
    is_trunk = capsule.limb == "trunk" and capsule.name != "head"
    if is_trunk:
        part = skin.on(*(JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "left_hip", "right_hip")))
        part = part[np.abs(part[:, 1] - middle[1]) < _SLICE * size]
    else:
        part = skin.on(capsule.joint)
        if is_limb:  # it tapers, and meets the floor with its far end
            part = part[(part - middle) @ along > 0]
    if len(part) < _FEWEST_VERTICES or capsule.name.endswith(FOOT_PARTS):
        return [*capsule.ends.ravel(), capsule.radius]

    low, high = np.quantile((part - middle) @ axes.T, _BULK, axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    radius = half[2] if is_trunk else half[1:].min() if capsule.name.endswith("hand") else half[1:].mean()
    radius = max(radius, capsule.radius / 4)
    if is_limb:
        ends = capsule.ends + centre[1:] @ axes[1:]
    else:
        centre[1] *= not is_trunk
        ends = middle + centre @ axes + np.outer([-1, 1], along) * max(half[0] - radius, radius / 10)
    return [*ends.ravel(), radius]


def _covering(motion: Motion, skin: Skin) -> Motion:
    """Capsules grown until they are under the mesh wherever this motion brings that near the floor."""
    skeleton, body = motion.skeleton, Body(motion.skeleton)
    positions, rotations = motion[:: -(-len(motion) // _MOST_FRAMES)].in_world()
    heights, ups = positions[..., 2], rotations[..., 2, :]
    offsets, radii, owners = body.point_offsets.copy(), body.point_radii.copy(), body.point_joints
    low = body.heights(body.carry(positions, rotations)).min(1) + _LOW * skeleton.size
    for joint in np.setdiff1d(skin.joints, owners[body.foot_points]):
        bottom = heights[:, joint] + ((skin.on(joint) - skeleton.joints[joint]) @ ups[:, joint].T).min(0)
        own = np.flatnonzero(owners == (joint if joint in owners else PARENTS[joint]))
        for _ in range(_GROWTH_STEPS):
            under = heights[:, owners] + (ups[:, owners] * offsets).sum(-1) - radii
            bare = np.where(bottom < low, under[:, _related(joint, owners)].min(1) - bottom, 0)
            if bare[frame := bare.argmax()] < _GIVE:
                break
            point = own[under[frame, own].argmin()]
            # Half by swelling and half by moving, which leaves the far side where it was.
            offsets[point] -= bare[frame] / 2 * ups[frame, owners[point]]
            radii[own] += bare[frame] / 2
    return replace(motion, skeleton=Skeleton(skeleton.joints, np.column_stack([offsets.reshape(-1, 6), radii[::2]])))
