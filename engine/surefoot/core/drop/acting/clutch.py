"""Clutch: a hand goes to the place that was hit, and stays on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...scene.body import SIDES
from ..character.particles import normalise
from .arms import face_palm, reach_for
from .gesture import CHEST, OUTWARD, BentPose, Cue, Gesture


class Spot(NamedTuple):
    """A place on the body, written for the left hand. Directions are in the axes of the capsule's joint."""

    capsule: str  # `own` and `other` stand for the hand's side and the opposite one
    along: float  # share of the way from the capsule's first end to its second
    normal: tuple[float, float, float]
    fingers: tuple[float, float, float]
    elbow: tuple[float, float, float]  # in the chest's axes


CHEEK = Spot("head", 0.1, (0.8, -0.15, 0.55), (0, 1, -0.25), (0.35, -1, 0.35))
FACE = Spot("head", 0.2, (0.3, -0.1, 1), (-0.25, 1, 0), (0.55, -1, 0.2))
BROW = Spot("head", 1.0, (0.55, 0.2, 0.8), (-0.5, 1, -0.1), (0.7, -0.6, 0.6))
NAPE = Spot("head", 0.5, (0.8, 0.1, -0.55), (-0.4, 0.4, -1), (0.8, -0.1, 0.8))
BREAST = Spot("chest", 0.5, (0, -0.1, 1), (-1, 0.45, 0), (0.7, -1, 0))
RIBS = Spot("ribs", 0.5, (0, -0.1, 1), (-1, 0.1, 0), (1, -0.6, 0.2))
BELLY = Spot("belly", 0.5, (0, -0.35, 1), (-1, -0.25, 0), (1, -0.3, 0.1))
FLANK = Spot("belly", 1.0, (1, 0, 0.35), (-0.3, -0.4, 1), (1, 0, -0.8))
LOINS = Spot("belly", 1.0, (0.7, -0.2, -0.7), (-0.6, -1, -0.4), (0.8, 0, -1))
SHOULDER = Spot("other_upper_arm", 0.05, (0, 0.3, 1), (-1, 0.3, 0), (0.1, -1, 0.9))
UPPER_ARM = Spot("other_upper_arm", 0.65, (0, 0.3, 1), (-0.5, 1, 0), (0.4, -1, 0.9))
THIGH = Spot("own_thigh", 0.45, (0.45, 0, 1), (-0.2, -1, 0), (1, 0, -0.6))


@dataclass(frozen=True)
class Clutch(Gesture):
    side: int
    spot: Spot

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        if side != self.side or cue.now < self.start:
            return None
        shape, spot, mirror = cue.body.capsule_body, self.spot, np.array([OUTWARD[side], 1, 1])
        name = spot.capsule.replace("own", SIDES[side]).replace("other", SIDES[1 - side])
        first, last = shape.points_of(name)
        lies_across = side and shape.capsules[first // 2].limb == "trunk" and name != "head"
        along = 1 - spot.along if lies_across else spot.along
        joint, normal = shape.point_joints[first], normalise(mirror * spot.normal)
        depth = shape.point_radii[first] + shape.point_radii[cue.body.pin_points[side, 0]]
        place = (1 - along) * shape.point_offsets[first] + along * shape.point_offsets[last] + depth * normal
        turn = pose.world[joint]
        hand = turn @ face_palm(side, mirror * spot.fingers, normal)
        elbow = pose.world[CHEST] @ (mirror * spot.elbow)
        return reach_for(cue.body, pose, side, pose.positions[joint] + turn @ place, elbow, hand)
