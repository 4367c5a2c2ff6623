"""Hold: a pinned hand or foot keeps its place, and holds the body back."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.resampling import sample_linearly
from ...motion.skeleton import JOINT_COUNT
from ...scene.pin_points import locate_pin_points
from ...scene.pins import PIN_PARTS
from ..behaviours.playing import Playing
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, HIPS, SHOULDERS, UP, WRISTS, clamp_norm, norm, normalise
from ..state import CharacterState
from .arms import locate_palm, measure_reach, reach_for
from .gesture import CHEST, OUTWARD, BentPose, Cue, Gesture, ease


@dataclass(frozen=True)
class Hold(Gesture):
    pin: int  # its place among the character's pins
    part: int  # its place in `PIN_PARTS`
    places: np.ndarray  # (1, 3), or one for each of the pin's frames
    turn: np.ndarray  # (3, 3) of the hand when it took hold
    elbow: np.ndarray  # (3,) where the elbow then pointed, in the chest's axes
    is_eased: bool  # whether it has some way to go to its place
    distance: float = 0.0  # from the shoulder or hip to the part, when it took hold
    is_met: bool = True  # whether the clip itself has kept the pin, so that there is nothing to do

    rank = 3

    @property
    def is_foot(self) -> bool:
        return self.part > 1

    @property
    def side(self) -> int:
        return self.part % 2

    def measure_reaching(self) -> float:
        return self.reaching_seconds * self.is_eased

    def update(self, cue: Cue) -> "Hold | None":
        body = cue.body
        if (cue.step - 1) * body.frames_per_step >= body.character.pins[self.pin].last:
            return None
        is_met = (
            self.is_met
            and isinstance(cue.state.behaviour, Playing)
            and (norm(self.measure_miss(cue, cue.state))[0] < body.settings.direction.unnoticed_miss * body.size)
        )
        is_eased = self.is_eased and not is_met and cue.now < self.start + self.reaching_seconds
        return replace(self, is_met=is_met, is_eased=is_eased)

    def locate(self, cue: Cue) -> np.ndarray:
        if len(self.places) == 1:
            return np.asarray(self.places[0])
        frame = cue.step * cue.body.frames_per_step - cue.body.character.pins[self.pin].first
        return np.asarray(sample_linearly(self.places, np.clip([frame], 0, len(self.places) - 1))[0])

    def locate_next(self, cue: Cue) -> tuple[int, np.ndarray]:
        """Its entry in `CharacterState.held`."""
        sole = cue.body.capsule_body.point_radii[cue.body.pin_points[self.part, 0]] * self.is_foot
        return self.part, self.locate(cue._replace(step=cue.step + 1)) + sole * UP

    def measure_miss(self, cue: Cue, state: CharacterState) -> np.ndarray:
        """(3,) from the part, as `state` shows it, to its place."""
        return np.asarray(self.locate(cue) - locate_shown_parts(cue.body, state)[0][self.part])

    def weigh(self, cue: Cue) -> float:
        return ease((cue.now - self.start) / self.reaching_seconds) if self.is_eased else float(not self.is_met)

    def measure_shortfall(self, cue: Cue, positions: np.ndarray, stretch: float) -> np.ndarray:
        """(3,) how far the shoulder or hip must move, for the limb to reach at this share of its length."""
        body = cue.body
        if self.is_foot:
            length = body.leg_lengths[self.side] + body.standing_heights[self.side] + 0.03 * body.size
        else:
            length = measure_reach(body, self.side) + 0.5 * norm(locate_palm(body, self.side))[0]
        way = self.locate(cue) - positions[self._get_socket()]
        return np.asarray(way - clamp_norm(way, max(stretch * length, self.distance)))

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        if self.is_foot or self.is_met or side != self.side:
            return None
        return reach_for(cue.body, pose, side, self.locate(cue), pose.world[CHEST] @ self.elbow, self.turn)

    def exert(self, cue: Cue) -> np.ndarray | None:
        body, state, socket = cue.body, cue.state, self._get_socket()
        shortfall = self.measure_shortfall(cue, state.positions + state.velocities, 0.95)
        if self.is_eased or not shortfall.any():
            return None
        impulses, leaving = np.zeros((JOINT_COUNT, 3)), max(-state.velocities[socket] @ normalise(shortfall), 0)
        wanted = 0.06 * shortfall + 0.5 * min(leaving, norm(shortfall)[0]) * normalise(shortfall)
        firmest = body.settings.direction.holding_force * body.weight
        impulses[socket] = clamp_norm(wanted / body.push_spread[socket, socket], firmest)
        return impulses

    def _get_socket(self) -> int:
        return int((HIPS if self.is_foot else SHOULDERS)[self.side])


def locate_shown_parts(body: ParticleBody, state: CharacterState) -> tuple[np.ndarray, BentPose]:
    """(4, 3) where the `PIN_PARTS` are in the pose that is shown, and that pose."""
    world = state.world if state.shown is state.local else local_to_world(state.shown)
    joints = state.shown_root + body.fitter.locate_joints(world)
    points = body.capsule_body.carry(joints[None], world[None])
    return locate_pin_points(body.capsule_body, points)[0], BentPose(joints, world)


def start_hold(cue: Cue, shown: CharacterState, index: int) -> Hold | None:
    """The hold on a pin from the pose that is `shown`, or None while the pin is out of reach."""
    body, pin = cue.body, cue.body.character.pins[index]
    part, (parts, pose) = PIN_PARTS.index(pin.part), locate_shown_parts(body, shown)
    side, places = part % 2, np.reshape(parts[part] if pin.place is None else pin.place, (-1, 3))
    shoulder, elbow, wrist = pose.positions[[SHOULDERS[side], WRISTS[side] - 2, WRISTS[side]]]
    bent = (elbow - (shoulder + wrist) / 2) / body.size @ pose.world[CHEST]
    turn = pose.world[(ANKLES if part > 1 else WRISTS)[side]]
    elbow = normalise(bent + 0.06 * np.array([0.8 * OUTWARD[side], -0.5, -0.6]))
    hold = Hold(cue.now, math.inf, index, part, places, turn, elbow, pin.place is not None)
    hold = replace(hold, distance=norm(parts[part] - pose.positions[(HIPS if part > 1 else SHOULDERS)[side]])[0])
    shortfall = hold.measure_shortfall(cue, pose.positions, 1)
    return (
        hold
        if max(norm(shortfall)[0], 5 * shortfall @ UP) < body.settings.direction.farthest_lean * body.size
        else None
    )
