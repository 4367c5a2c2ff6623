"""Brace: a hand goes out to the wall or the table that the body staggers toward, and takes some of its speed."""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.skeleton import JOINT_COUNT
from ...scene.terrain import WALKABLE_NORMAL_Z
from ..character.particles import HORIZONTAL, MASS_SHARES, SHOULDERS, UP, norm, normalise
from .arms import face_palm, measure_reach, reach_for
from .gesture import CHEST, OUTWARD, BentPose, Cue, Gesture


@dataclass(frozen=True)
class Brace(Gesture):
    side: int
    place: np.ndarray  # (3,) on the surface
    normal: np.ndarray  # (3,)
    is_behind: bool  # the hand is then held low, with its fingers down
    has_touched: bool = False

    rank = 2
    reaching_seconds = 0.2

    def update(self, cue: Cue) -> "Brace | None":
        stretch = self._measure_stretch(cue)
        way = (self.place - cue.state.positions[SHOULDERS[self.side]]) * HORIZONTAL / cue.body.size
        gap, is_upright = -way @ self.normal, self.normal[2] < WALKABLE_NORMAL_Z
        has_passed = is_upright and norm(way + gap * self.normal)[0] > 0.4
        has_no_room = is_upright and gap < 0.13 and not self.is_behind
        has_left = stretch > 1.15 and (self.has_touched or cue.now > self.start + 0.7)
        if has_passed or has_no_room or has_left or not super().update(cue):
            return None
        return replace(self, has_touched=True) if stretch < 1 and not self.has_touched else self

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        if side != self.side:
            return None
        body, (left, _, ahead) = cue.body, pose.world[CHEST].T
        outward = OUTWARD[side] * left
        fingers = (-UP if self.is_behind else UP) + 0.3 * outward + self.normal[2] * ahead
        elbow = 0.6 * outward - 0.6 * ahead + (0.0 if self.is_behind else -1.0) * UP
        palm = self.place + body.capsule_body.point_radii[body.pin_points[side, 0]] * self.normal
        return reach_for(body, pose, side, palm, elbow, face_palm(side, fingers, self.normal))

    def exert(self, cue: Cue) -> np.ndarray | None:
        body, shoulder = cue.body, SHOULDERS[self.side]
        approach = -cue.state.velocities[shoulder] @ self.normal
        if not self.has_touched or self.is_behind or approach <= 0:
            return None
        impulses = np.zeros((JOINT_COUNT, 3))
        firmest = body.settings.acting.bracing_force * cue.state.strength * body.weight
        impulses[shoulder] = min(0.15 * body.character.mass * approach, firmest) * self.normal
        return impulses

    def _measure_stretch(self, cue: Cue) -> float:
        """The distance to its place, as a share of the arm's reach."""
        way = self.place - cue.state.positions[SHOULDERS[self.side]]
        return float(norm(way)[0] / (1.12 * measure_reach(cue.body, self.side)))


def find_braces(cue: Cue, sides: list[int], least_speed: float) -> list[Brace]:
    """One for each of the hands that the body's travel is about to bring within reach of a still surface."""
    body, state, tuning = cue.body, cue.state, cue.body.settings.acting
    travel = MASS_SHARES @ state.velocities * HORIZONTAL
    speed, size = norm(travel)[0] * body.count_steps(1) / body.size, body.size
    if speed < least_speed:
        return []
    way, (left, _, ahead) = normalise(travel), state.world[CHEST].T
    is_behind = bool(way @ ahead < -0.5)
    lower, wider = (0.52, 0.17) if is_behind else (0.1, 0.07)
    beside = state.positions[SHOULDERS] + size * (np.outer(OUTWARD, wider * left) - lower * UP)
    probes = (beside + size * min(0.2 + 0.15 * speed, 0.5) * way)[sides]
    frame = cue.step * body.frames_per_step
    near = body.terrain.find_contacts(probes, np.full(len(sides), 0.03 * size), 0.55 * size, frame, beside[sides], 0)
    braces = []
    for row, place, normal, moved in zip(near.spheres, near.points, near.normals, near.displacements, strict=True):
        side = sides[row]
        is_in_way = normal @ way < -0.7 or (normal[2] > WALKABLE_NORMAL_Z and not is_behind)
        is_across = OUTWARD[side] * (place - state.positions[CHEST]) @ left < -0.05 * size
        is_across |= OUTWARD[side] * normal @ left > 0.6
        if is_in_way and not (is_across or moved.any()) and place[2] > state.ground_height + 0.55 * size:
            braces.append(
                Brace(cue.now, tuning.bracing_seconds * (0.65 if is_behind else 1), side, place, normal, is_behind)
            )
    return [brace for brace in braces if brace.update(cue)]
