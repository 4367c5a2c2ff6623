"""The capsule body that the optimiser, MuJoCo, DROP and the metrics all use."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import rotate
from ..motion.skeleton import JOINT, Skeleton

GRAVITY = 9.81
"""m/s^2."""
SIDES = ("left", "right")
FOOT_PARTS = ("heel", "ball", "toes")
SOLE_DEPTH = 0.02
"""Metres from the ball joints down to the soles, on an average adult."""
_AXIS_SAMPLES = 5


class Capsule(NamedTuple):
    """`ends` (2, 3) are in the skeleton's rest space, and `share` is its part of the body's mass."""

    name: str
    limb: str
    joint: int
    ends: np.ndarray
    radius: float
    share: float


def _build_capsules(skeleton: Skeleton) -> tuple[Capsule, ...]:
    """Lengths below are an average adult's, in metres, and grow with the skeleton."""
    size = skeleton.size
    at = {name: skeleton.joints[index] / size for name, index in JOINT.items()}
    left, up, ahead = np.eye(3)
    sole = (at["left_foot"][1] + at["right_foot"][1]) / 2 - SOLE_DEPTH
    capsules = []

    def add(name: str, limb: str, joint: str, start: np.ndarray, end: np.ndarray, radius: float, share: float) -> None:
        capsules.append(Capsule(name, limb, JOINT[joint], size * np.array([start, end]), size * radius, share))

    for name, joint, middle, half_width, radius, share in (
        ("pelvis", "pelvis", (at["left_hip"] + at["right_hip"]) / 2 + 0.03 * up, 0.06, 0.095, 0.112),
        ("belly", "spine1", at["spine1"] + 0.03 * ahead, 0.04, 0.09, 0.11),
        ("ribs", "spine2", at["spine2"], 0.045, 0.095, 0.09),
        ("chest", "spine3", at["spine3"] + 0.07 * up, 0.06, 0.095, 0.123),
    ):
        add(name, "trunk", joint, middle - half_width * left, middle + half_width * left, radius, share)
    add("head", "trunk", "head", at["head"] + 0.01 * up, at["head"] + 0.065 * up, 0.085, 0.069)

    for side, outward in zip(SIDES, (left, -left), strict=True):
        for name, limb, start, end, (first, last), radius, share in (
            ("thigh", "leg", "hip", "knee", (0.2, 1.0), 0.055, 0.142),
            ("shin", "leg", "knee", "ankle", (0.0, 0.85), 0.042, 0.043),
            ("upper_arm", "arm", "shoulder", "elbow", (0.0, 1.0), 0.04, 0.027),
            ("forearm", "arm", "elbow", "wrist", (0.0, 1.0), 0.03, 0.016),
        ):
            origin, bone = at[f"{side}_{start}"], at[f"{side}_{end}"] - at[f"{side}_{start}"]
            ends = origin + first * bone, origin + last * bone
            add(f"{side}_{name}", f"{side}_{limb}", f"{side}_{start}", *ends, radius, share)
        wrist = at[f"{side}_wrist"]
        palm = wrist + 0.03 * outward, wrist + 0.12 * outward
        add(f"{side}_hand", f"{side}_arm", f"{side}_wrist", *palm, 0.022, 0.006)
        for name, joint, above, forward, half_width, radius, share in (
            ("heel", "ankle", "ankle", -0.03, 0.01, 0.03, 0.008),
            ("ball", "ankle", "foot", 0.0, 0.025, 0.02, 0.004),
            ("toes", "foot", "foot", 0.045, 0.015, 0.02, 0.002),
        ):
            middle = at[f"{side}_{above}"] * (1 - up) + (sole + radius) * up + forward * ahead
            ends = middle - half_width * outward, middle + half_width * outward
            add(f"{side}_{name}", f"{side}_leg", f"{side}_{joint}", *ends, radius, share)
    return tuple(capsules)


@dataclass(frozen=True, eq=False)
class Body:
    """A skeleton in 21 capsules. Its 42 *points* are the centres of their end caps: capsule c has 2c and 2c + 1."""

    skeleton: Skeleton

    @cached_property
    def capsules(self) -> tuple[Capsule, ...]:
        capsules, joints = _build_capsules(self.skeleton), self.skeleton.joints
        if self.skeleton.capsules is None:
            return capsules
        return tuple(
            capsule._replace(ends=joints[capsule.joint] + fitted[:6].reshape(2, 3), radius=float(fitted[6]))
            for capsule, fitted in zip(capsules, self.skeleton.capsules, strict=True)
        )

    @cached_property
    def point_joints(self) -> np.ndarray:
        return np.repeat([capsule.joint for capsule in self.capsules], 2)

    @cached_property
    def point_offsets(self) -> np.ndarray:
        """(42, 3) from the joint that carries each point to it, at rest."""
        return np.concatenate([capsule.ends for capsule in self.capsules]) - self.skeleton.joints[self.point_joints]

    @cached_property
    def point_radii(self) -> np.ndarray:
        return np.repeat([capsule.radius for capsule in self.capsules], 2)

    @cached_property
    def point_shares(self) -> np.ndarray:
        """The body's mass spread over its points; they sum to 1."""
        shares = np.repeat([capsule.share for capsule in self.capsules], 2)
        return shares / shares.sum()

    @cached_property
    def foot_points(self) -> np.ndarray:
        """(2, 6): for each foot, the inner and outer point of its heel, ball and toes."""
        return np.array([self.points_of(*(f"{side}_{part}" for part in FOOT_PARTS)) for side in SIDES])

    @cached_property
    def collision_pairs(self) -> np.ndarray:
        """(pairs, 2) capsules that must stay apart. Thighs and upper arms may overlap the trunk.

        So may the parts of a stout body that overlap in its rest pose.
        """
        axes = np.linspace(*np.stack([capsule.ends for capsule in self.capsules], axis=1), _AXIS_SAMPLES, axis=1)
        radii = self.point_radii[::2]
        gaps = (
            np.linalg.norm(axes[:, None, :, None] - axes[None, :, None], axis=-1).min((2, 3)) - radii - radii[:, None]
        )
        is_clear = (gaps > 0) | (self.skeleton.capsules is None)

        def apart(first: Capsule, second: Capsule) -> bool:
            socket = first.limb == "trunk" and second.name.endswith(("thigh", "upper_arm"))
            return first.limb != second.limb and not socket

        pairs = combinations(range(len(self.capsules)), 2)
        return np.array([(i, j) for i, j in pairs if is_clear[i, j] and apart(self.capsules[i], self.capsules[j])])

    def points_of(self, *capsule_names: str) -> np.ndarray:
        names = [capsule.name for capsule in self.capsules]
        return np.array([2 * names.index(name) + end for name in capsule_names for end in (0, 1)])

    def carry(self, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
        """The points (T, 42, 3) for joints as `Motion.in_world` gives them."""
        return positions[:, self.point_joints] + rotate(rotations[:, self.point_joints], self.point_offsets)

    def points(self, motion: Motion) -> np.ndarray:
        return self.carry(*motion.in_world())

    def heights(self, points: np.ndarray) -> np.ndarray:
        """(T, 42) how far the skin under each point is above z = 0."""
        return points[..., 2] - self.point_radii

    def centre_of_mass(self, points: np.ndarray) -> np.ndarray:
        return self.point_shares @ points
