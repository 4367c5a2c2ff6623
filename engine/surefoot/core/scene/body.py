"""The capsule body that the optimiser, MuJoCo, DROP and the metrics all use."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import rotate
from ..motion.skeleton import JOINT, Skeleton
from ..motion.transforms import normalise

GRAVITY = 9.81
"""m/s^2."""
SIDES = ("left", "right")
FOOT_PARTS = ("heel", "ball", "toes")
SOLE_DEPTH = 0.02
"""Metres from the ball joints down to the soles, on an average adult."""
_AXIS_SAMPLES = 5
_SOCKETS = {
    f"{side}_{limb}": f"{side}_{joint}" for side in SIDES for limb, joint in (("leg", "hip"), ("arm", "shoulder"))
}
_DIRECTIONS = normalise(np.array(list(product(np.linspace(-1, 1, 4), repeat=3))))
_MOST_FILLED_REACH = 0.15
"""The share of the directions that a limb can point in. An average adult's largest is under a tenth."""


class Capsule(NamedTuple):
    """`ends` (2, 3) are in the skeleton's rest space, and `share` is its part of the body's mass."""

    name: str
    limb: str
    joint: int
    ends: np.ndarray
    radius: float
    share: float


@lru_cache(maxsize=8)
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
    def clear_pairs(self) -> np.ndarray:
        """(pairs, 2) capsules that can be apart. Thighs and upper arms overlap the trunk, and a stout body has more."""

        def apart(first: Capsule, second: Capsule) -> bool:
            socket = first.limb == "trunk" and second.name.endswith(("thigh", "upper_arm"))
            return first.limb != second.limb and not socket

        pairs = combinations(range(len(self.capsules)), 2)
        found = np.array([(i, j) for i, j in pairs if apart(self.capsules[i], self.capsules[j])])
        if self.skeleton.capsules is None:
            return found
        starts, ends = np.stack([capsule.ends for capsule in self.capsules], axis=1)
        axes = np.linspace(starts, ends, _AXIS_SAMPLES, axis=1)
        return found[~self._find_touching(axes, found).any(1)]

    @cached_property
    def collision_pairs(self) -> np.ndarray:
        """(pairs, 2) the `clear_pairs` that physics keeps apart.

        A huge head or belly fills much of a short limb's reach. To keep those apart would distort the whole pose.
        """
        pairs = self.clear_pairs
        if self.skeleton.capsules is None:
            return pairs
        sockets = [JOINT[_SOCKETS.get(capsule.limb, "pelvis")] for capsule in self.capsules]
        origins, middles = self.skeleton.joints[sockets], np.array([each.ends.mean(0) for each in self.capsules])
        reached = origins[:, None] + np.linalg.norm(middles - origins, axis=1)[:, None, None] * _DIRECTIONS
        return pairs[self._find_touching(reached, pairs).mean(1) < _MOST_FILLED_REACH]

    def _find_touching(self, places: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """(pairs, N) whether each pair's second capsule, as a sphere at its `places` (21, N, 3), overlaps the first."""
        ends = np.array([capsule.ends for capsule in self.capsules])[pairs[:, 0]]
        offsets, axes = places[pairs[:, 1]] - ends[:, :1], np.diff(ends, axis=1)
        along = np.clip((offsets * axes).sum(-1) / (axes * axes).sum(-1), 0, 1)
        distances = np.linalg.norm(offsets - along[..., None] * axes, axis=-1)
        return np.asarray(distances < self.point_radii[2 * pairs].sum(1, keepdims=True))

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
