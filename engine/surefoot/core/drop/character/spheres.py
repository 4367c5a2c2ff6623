"""The collision spheres of a character, laid along the capsules of its `Body`.

The solver needs contacts that are linear in the particles. So a sphere's centre is a fixed weighted sum of particles,
plus an offset onto its capsule's axis. The offset turns with the pose, and is held constant during a step.
"""

from typing import NamedTuple

import numpy as np

from ...motion.kinematics import BonePoints
from ...motion.skeleton import JOINT
from ...scene.body import SIDES, Body
from .particles import ELBOWS, FEET, KNEES, WRISTS, measure_standing_heights, norm


class _Sphere(NamedTuple):
    weights: dict[str, float]  # of the particles, by joint name; they sum to 1
    capsule: str  # that gives the radius
    along: float | None = None  # the centre's place on the capsule's axis, from 0 to 1; None for no offset


def _list_spheres() -> dict[str, _Sphere]:
    spheres = {
        "pelvis": _Sphere({"pelvis": 0.3, "left_hip": 0.35, "right_hip": 0.35}, "pelvis", 0.5),
        "belly": _Sphere({"spine1": 1}, "belly", 0.5),
        "ribs": _Sphere({"spine2": 1}, "ribs", 0.5),
        "chest": _Sphere({"spine3": 0.6, "neck": 0.4}, "chest", 0.5),
        "neck": _Sphere({"neck": 0.5, "head": 0.5}, "head"),
        "head": _Sphere({"head": 1}, "head", 0.5),
    }
    for side, trunk_end in zip(SIDES, (1.0, 0.0), strict=True):  # the trunk's capsules run from right to left
        hip, knee, ankle, ball = (f"{side}_{joint}" for joint in ("hip", "knee", "ankle", "foot"))
        collar, shoulder, elbow, wrist = (f"{side}_{joint}" for joint in ("collar", "shoulder", "elbow", "wrist"))
        on_this_side = {
            "hip": _Sphere({hip: 1}, "pelvis", trunk_end),
            "belly": _Sphere({"spine1": 1}, "belly", trunk_end),
            "ribs": _Sphere({"spine2": 1}, "ribs", trunk_end),
            "chest": _Sphere({collar: 1}, "chest", trunk_end),
            "upper_thigh": _Sphere({hip: 0.64, knee: 0.36}, f"{side}_thigh", 0.2),
            "lower_thigh": _Sphere({hip: 0.32, knee: 0.68}, f"{side}_thigh", 0.6),
            "knee": _Sphere({knee: 1}, f"{side}_thigh", 1.0),
            "upper_shin": _Sphere({knee: 0.66, ankle: 0.34}, f"{side}_shin", 0.4),
            "lower_shin": _Sphere({knee: 0.32, ankle: 0.68}, f"{side}_shin", 0.8),
            "ankle": _Sphere({ankle: 1}, f"{side}_heel"),
            "ball": _Sphere({ball: 1}, f"{side}_ball"),
            # Toes lie ahead of the ball. The knee's weight lifts them level with it.
            "toes": _Sphere({ball: 1.38, ankle: -0.44, knee: 0.06}, f"{side}_toes", 0.5),
            "shoulder": _Sphere({shoulder: 1}, f"{side}_upper_arm", 0.0),
            "upper_arm": _Sphere({shoulder: 0.5, elbow: 0.5}, f"{side}_upper_arm", 0.5),
            "elbow": _Sphere({elbow: 1}, f"{side}_upper_arm", 1.0),
            "forearm": _Sphere({elbow: 0.5, wrist: 0.5}, f"{side}_forearm", 0.5),
            "wrist": _Sphere({wrist: 1}, f"{side}_forearm", 1.0),
        }
        spheres |= {f"{side}_{name}": sphere for name, sphere in on_this_side.items()}
    return spheres


_SPHERES = _list_spheres()


def _find(*names: str, sides: tuple[str, ...] = ()) -> list[int]:
    """The indices of these spheres. With `sides`, each name stands for that part on each of them."""
    full_names = [f"{side}_{name}" for name in names for side in sides] or names
    return [list(_SPHERES).index(name) for name in full_names]


SPHERE_WEIGHTS = np.array([[sphere.weights.get(joint, 0.0) for joint in JOINT] for sphere in _SPHERES.values()])
"""(S, 22) from the particles to the spheres' centres, before their offsets."""
FOOT_SPHERES, TOE_SPHERES = _find("ankle", "ball", sides=SIDES), _find("toes", sides=SIDES)
"""The first are centred on the `FEET` particles, in their order."""
IS_FOOT, IS_TOE = (np.isin(np.arange(len(_SPHERES)), some) for some in (FOOT_SPHERES, TOE_SPHERES))
IS_LIMB_END = SPHERE_WEIGHTS[:, [*KNEES, *FEET, *ELBOWS, *WRISTS]].sum(1) > 0.55
"""(S,) whether a sphere is past the middle of a thigh or an upper arm."""


class CollisionSpheres:
    """The spheres of one body. `margin` metres are added to each radius above the feet."""

    def __init__(self, body: Body, margin: float) -> None:
        by_name, joints = {capsule.name: capsule for capsule in body.capsules}, body.skeleton.joints
        capsules, centres = [by_name[sphere.capsule] for sphere in _SPHERES.values()], SPHERE_WEIGHTS @ joints
        offsets = np.zeros_like(centres)
        for index, (sphere, capsule) in enumerate(zip(_SPHERES.values(), capsules, strict=True)):
            if sphere.along is not None:
                offsets[index] = np.array([1 - sphere.along, sphere.along]) @ capsule.ends - centres[index]
        self._offsets = BonePoints(np.array([capsule.joint for capsule in capsules]), offsets)

        self.radii = np.array([capsule.radius for capsule in capsules]) + margin
        """(S,) metres."""
        self.radii[TOE_SPHERES] -= margin
        self.radii[FOOT_SPHERES] = measure_standing_heights(body.skeleton)  # so that they rest on the sole
        self.particle_radii = self.radii[norm(joints[:, None] - centres)[..., 0].argmin(1)]
        """(22,) the radius of the sphere nearest to each particle."""

    def turn_offsets(self, world: np.ndarray) -> np.ndarray:
        """(S, 3) to add to `SPHERE_WEIGHTS @ positions`, for the joints' world rotations (22, 3, 3)."""
        return self._offsets.locate(world)
