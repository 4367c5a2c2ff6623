"""Falling: the rigid body tries a step or two, reaches for the ground, keeps its head from it, and then lets go."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...motion.rotations import matrix_to_quaternion, rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES
from ..acting.collapse import collapse, weigh_collapse
from ..acting.ground import act_on_ground
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ANKLES,
    COLLARS,
    ELBOWS,
    FEET,
    HIPS,
    HORIZONTAL,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    SHOULDERS,
    SPINE,
    UP,
    cross,
    norm,
    normalise,
)
from ..planning.gait import GaitState
from ..rigid.body import RigidDrive, RootHold
from ..rigid.joints import MIDDLES, mirror_angles, write_angles
from ..rigid.stepping import RigidBehaviour, RigidInputs, touches_above_feet
from ..state import CharacterState
from .tumbling import LEVEL, TUCKED, find_downhill, roll_downhill

# The poses in which a body meets the ground: on knees and hands, on its seat, and on its left hip.
_FRONT = write_angles(
    spine1=(2, 0, 0), spine2=(-4, 0, 0), collar=(0, -15, 5), elbow=(0, -35, 0),
    wrist=(0, 0, 50), left_hip=(-45, 5, 10), left_knee=(75, 0, 0), right_hip=(-25, 5, 8), right_knee=(50, 0, 0),
    ankle=(20, 0, 0),
)  # fmt: skip
_BACK = write_angles(
    spine1=(28, 0, 0), spine2=(15, 0, 0), spine3=(10, 0, 0), collar=(0, 12, 0),
    elbow=(0, -25, 0), wrist=(0, 0, 40), left_hip=(-60, 8, 12), left_knee=(80, 0, 0), right_hip=(-48, 8, 8),
    right_knee=(55, 0, 0), ankle=(5, 0, 0),
)  # fmt: skip
_LEFT = write_angles(
    spine1=(12, 8, 12), spine2=(6, 10, 10), spine3=(4, 10, 6), collar=(0, -8, 0),
    left_elbow=(0, -30, 0), right_elbow=(0, -55, 0), wrist=(0, 0, 45), left_hip=(-50, 10, 5), left_knee=(85, 0, 0),
    right_hip=(-35, 0, 5), right_knee=(55, 0, 0), ankle=(10, 0, 0),
)  # fmt: skip
_LANDINGS = np.array([_FRONT, _BACK, _LEFT, mirror_angles(_LEFT)])
_MIRRORED_LANDINGS = np.array([mirror_angles(_FRONT), mirror_angles(_BACK), *_LANDINGS[2:]])
_LYING = write_angles(
    head=(0, 25, 0), neck=(0, 15, 0), shoulder=(0, -5, -45), elbow=(0, -20, 0), left_hip=(-18, 20, 12),
    left_knee=(32, 0, 0), right_hip=(-6, 12, 6), right_knee=(12, 0, 0), ankle=(22, 0, 0),
)  # fmt: skip
_MIRRORED_LYING = mirror_angles(_LYING)
_TONES = {
    "spine2": 1.4,
    "spine3": 1.4,
    "neck": 2.5,
    "head": 2.0,
    "hip": 1.1,
    "knee": 0.7,
    "shoulder": 1.8,
    "elbow": 1.6,
}
_BRACED_TONE = np.array([_TONES.get(name.split("_")[-1], 1.0) for name in JOINT_NAMES])
_LYING_TONES = {"hip": 3, "knee": 3, "elbow": 2, "ankle": 4, "foot": 8, "wrist": 6}
_LYING_TONE = np.array([_LYING_TONES.get(name.split("_")[-1], 1.0) for name in JOINT_NAMES])
_CHEST = JOINT["spine3"]
_NECK = [JOINT["neck"], JOINT["head"]]
_YIELDING = np.isin(np.arange(JOINT_COUNT), [*SPINE, *_NECK]) * 0.5 + np.isin(np.arange(JOINT_COUNT), SHOULDERS) * 0.2
_IS_ARM = IS_ANCESTOR[SHOULDERS].any(0)[:, None]
_LEGS = [*HIPS, *KNEES]
_OUTWARD = np.array([[1.0], [-1.0]])


@dataclass(frozen=True)
class Falling(RigidBehaviour):
    first_step: int
    gait: GaitState | None  # that the fall interrupted
    first_leg: int  # that steps: 0 is the left
    agility: float  # from 0 to 1: how well it can still step. One that sits, or has already sunk, cannot
    uprightness: float  # when the fall began
    is_tripped: bool = False  # the `first_leg` is caught
    style: float | None = None  # from -1 to 1; the seed gives it after the first step
    slackness: float = 0.0  # from 0 to 1; it grows once the body is down and slow
    rolling: float = 0.0  # from 0 to 1; it grows while the body goes down a slope
    tuck: float = 0.0  # the most that it has been
    downhill: np.ndarray = field(default_factory=lambda: LEVEL)

    def drive(self, inputs: RigidInputs) -> RigidDrive:
        body, state, tuning = inputs.body, inputs.state, inputs.body.settings.fall
        present, seconds = inputs.rigid.angles, (inputs.step - self.first_step) / body.count_steps(1)
        velocity = (MASS_SHARES @ state.velocities - state.ground_velocity) * body.count_steps(1) / body.size
        lean = (state.positions[_CHEST] - state.positions[FEET].mean(0)) / body.size
        along = (0.3 * velocity + lean) * HORIZONTAL
        along /= max(norm(along)[0], 0.3)
        angles, tone = _LYING if self.first_leg else _MIRRORED_LYING, tuning.lying_tone * _LYING_TONE
        style, hold, forces = self.style or 0.0, None, None
        if effort := (1 - self.slackness) ** 2 * min(state.strength * 4, 0.6 + 0.4 * state.strength):
            landing, braced = self._blend_landings(state, along), _BRACED_TONE.copy()
            landing[SHOULDERS] = _reach_for_ground(body, state, along, style)
            # A nearly straight arm would snap shut in a hard landing.
            bend = np.interp(-velocity[2], tuning.hard_landing, (0, tuning.landing_elbow))
            landing[ELBOWS, 0] -= bend * _OUTWARD[:, 0]
            landing[_NECK] = _lift_head(state, along)
            if self.is_tripped and seconds < tuning.tripping_seconds:
                hold, forces = self._trip(inputs, along, landing, braced)
            else:
                hold = self._stumble(inputs, along, landing, braced)
            if hold is None and inputs.rigid.touching.any():  # it would roll faster than its neck can answer
                hold = RootHold(state.root, inputs.rigid.qpos[3:7], turning=effort * tuning.steadying)
            if self.tuck:
                landing += self.tuck * ((TUCKED if style > 0 else mirror_angles(TUCKED)) - landing)
            # The legs are laid out, but the arms only let go. On their way to a pose they would wave in the air.
            shares = np.where(_IS_ARM, effort / (effort + tone[:, None]), min(4 * effort, 1 - self.slackness))
            angles = angles + shares * (landing - angles)
            tone = tone + effort * braced
            # The trunk and the head are lowered, not dropped.
            yielding = _YIELDING * state.strength * math.sin(math.pi * self.slackness**2)
            angles, tone = _resist(angles, tone, present, yielding)
        elif settling := tuning.settling_tone * state.quiet_steps * body.tempo * (self.slackness == 1):
            # What little motion is left dies away, so that the body does not stop with a jerk.
            angles, tone = _resist(angles, tone, present, settling)
            hold = RootHold(state.root, inputs.rigid.qpos[3:7], turning=settling * tuning.righting)
        if share := self.uprightness * weigh_collapse(body, state.strength, seconds):
            pose, more, _, turning, *_ = collapse(inputs, along, seconds, style)
            angles, tone = _resist(angles, tone, pose, share * more)
            hold = turning and turning._replace(turning=share * turning.turning)
        if self.rolling and self.downhill.any():
            hold = roll_downhill(body, state, self.downhill, self.rolling, style)
        if self.slackness and not state.quiet_steps:  # nobody lies on their heels, or with their seat in the air
            tone = tone.copy()
            tone[_LEGS] += tuning.unfolding_tone * self.slackness * np.maximum(abs(present[_LEGS, 0]) - 1.4, 0)
        angles, tone = act_on_ground(body, state, inputs.step, angles, tone)
        angles, tone = _apply_joint_stiffness(body, angles, tone, present)
        return RigidDrive(angles, tone, hold=hold, forces=forces, grip=tuning.grip)

    def update(self, body: ParticleBody, state: CharacterState, step: int, style: float) -> "Falling":
        assert state.rigid
        tuning, second = body.settings.fall, body.count_steps(1)
        velocity = (MASS_SHARES @ state.velocities - state.ground_velocity) * second / body.size
        speed, uprightness, downhill = norm(velocity)[0], _measure_uprightness(body, state), self.downhill
        if body.terrain.colliders and step % 2 and (self.slackness < 1 or speed > tuning.tumbling_speed):
            downhill = find_downhill(body, state, step)
        has_landed = self.tuck or touches_above_feet(body, state)
        is_tumbling = bool(has_landed and downhill.any() and velocity @ normalise(downhill) > tuning.tumbling_speed)
        is_tumbling &= step < max(state.touch_step, self.first_step) + tuning.longest_tumble * second
        rolling = min(max(self.rolling + (1 if is_tumbling else -0.4) / (tuning.tucking_seconds * second), 0), 1)
        is_down = state.rigid.touching.any() and speed < 1.2 and step > state.touch_step and not is_tumbling
        is_down &= uprightness < 0.3 or step > self.first_step + 0.8 * second
        change = (1 if is_down else -2 * bool(speed > 1.5 or is_tumbling)) / (tuning.slackening_seconds * second)
        return replace(
            self,
            style=style if self.style is None else self.style,
            slackness=min(max(self.slackness + change, 0), 1),
            rolling=rolling,
            tuck=max(self.tuck, rolling),
            downhill=downhill,
        )

    def has_ended(self, body: ParticleBody, state: CharacterState, step: int, mean_speed: float) -> bool:
        """`mean_speed` is the joints', in an adult's metres a step."""
        tuning, seconds = body.settings.fall, (step - max(self.first_step, state.touch_step)) / body.count_steps(1)
        is_nearly_quiet = mean_speed < 3 * body.settings.transitions.quiet_speed
        is_nearly_quiet &= state.direction.lying_steps > body.count_steps(tuning.quiet_seconds)
        if self.slackness == 1 and body.character.gets_up and seconds > tuning.longest_seconds and is_nearly_quiet:
            return True
        return self.slackness == 1 and (
            state.quiet_steps >= body.count_steps(tuning.quiet_seconds) or seconds > tuning.endless_seconds
        )

    def _blend_landings(self, state: CharacterState, along: np.ndarray) -> np.ndarray:
        """(22, 3) angles for the side of the trunk that leads the fall, or faces the ground."""
        left, _, front = (along - UP) @ (state.world[0] + state.world[_CHEST])
        weights = np.maximum([front, -front, left, -left], 0) ** 2 + 1e-6
        return np.tensordot(weights / weights.sum(), _MIRRORED_LANDINGS if self.first_leg else _LANDINGS, 1)

    def _trip(
        self, inputs: RigidInputs, along: np.ndarray, angles: np.ndarray, tone: np.ndarray
    ) -> tuple[RootHold, np.ndarray]:
        """Writes a caught leg and a late lunge into `angles` and `tone`. Returns what pitches the body over them."""
        state, tuning, style = inputs.state, inputs.body.settings.fall, self.style or 0.0
        caught, free, lunge = self.first_leg, 1 - self.first_leg, abs(style)
        angles[[HIPS[caught], KNEES[caught], HIPS[free], KNEES[free]], 0] = (
            0.15,
            0.8,
            -0.4 - 0.6 * lunge,
            0.7 + 0.7 * lunge,
        )
        tone[_LEGS] = 1.2
        forces = np.zeros((JOINT_COUNT, 3))
        forces[KNEES[caught]] = -tuning.tripping_force * along
        turn = 0.2 * cross(UP, along) + 0.12 * style * state.world[0, :, 1]
        pitched = matrix_to_quaternion(rotvec_to_matrix(turn) @ state.world[0])
        return RootHold(state.root, pitched, turning=tuning.righting), forces

    def _stumble(self, inputs: RigidInputs, along: np.ndarray, angles: np.ndarray, tone: np.ndarray) -> RootHold | None:
        """Writes catch steps into `angles` and `tone`, while the body is upright enough to take them."""
        body, state, tuning = inputs.body, inputs.state, inputs.body.settings.fall
        seconds = (inputs.step - self.first_step) / body.count_steps(1)
        # A person who is thrown backward takes one step and folds at the hips, to land seat first.
        pelvis, style = state.world[0], self.style or 0.0
        pace = math.sin(7 * style)
        backward = min(max(-1.25 * along @ pelvis[:, 2] / norm(pelvis[:2, 2])[0], 0), 1)
        left = tuning.stumble_seconds * self.agility * (1 - 0.55 * backward) * (1 + 0.3 * pace) - seconds
        share = min(left / 0.15, 2 * _measure_uprightness(body, state), 1)
        if share <= 0:
            return None
        strides, phase = divmod(seconds / tuning.stride_seconds, 1)
        swing = (self.first_leg + int(strides)) % 2
        for side in (0, 1):
            is_swinging = side == swing
            bend = (1.2 * math.sin(math.pi * min(phase + 0.3, 1)) + 0.35) if is_swinging else 0.7 + 1.6 * seconds
            x, y, z = (
                normalise((0.75 - 0.35 * backward if is_swinging else -0.1 - 0.8 * backward) * along - UP) @ pelvis
            )
            hip = math.atan2(-z, -y) - bend / 2, math.asin(x), 0
            for joint, wanted in ((HIPS[side], hip), (KNEES[side], (bend, 0, 0)), (ANKLES[side], (-0.15, 0, 0))):
                angles[joint] += share * (wanted - angles[joint])
                tone[joint] += share * ((2.0 if is_swinging else 0.7) - tone[joint])
        height = (state.positions[FEET, 2].min() - state.ground_height) / body.size
        axis = cross(pelvis[:, 1], normalise(UP + math.tan(tuning.stumble_lean) * (1 - 1.3 * backward) * along))
        # One that is thrown sideways turns to face the ground. Any other is free to turn a little, by the seed.
        sideways = along @ pelvis[:, 0]
        axis += (0.7 * sideways * max(1 - 1.8 * backward, 0) + 0.2 * style * max(1 - 2 * abs(sideways), 0)) * UP
        righted = matrix_to_quaternion(rotvec_to_matrix(axis) @ pelvis)
        return RootHold(
            state.root, righted, turning=share * left / tuning.stumble_seconds * tuning.righting * (-0.1 < height < 0.3)
        )


def start_falling(
    body: ParticleBody, state: CharacterState, step: int, gait: GaitState | None, is_tripped: bool = False
) -> CharacterState:
    """The foot that is further behind the fall steps first, or is caught, unless the other is already in the air."""
    behind = state.positions[ANKLES] @ normalise(MASS_SHARES @ state.velocities * HORIZONTAL)
    first_leg, uprightness = int((behind - 3 * state.positions[ANKLES, 2]).argmin()), _measure_uprightness(body, state)
    agility = state.strength * min(max(2.5 * uprightness - 1, 0), 1) * (not is_tripped)
    falling = Falling(step, gait, first_leg, agility, uprightness, is_tripped)
    return state._replace(behaviour=falling, quiet_steps=0, mishaps=state.mishaps + 1)


def is_missing_a_step(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """Whether a stagger carries the body over ground that is too far down for the prior to step onto."""
    tuning, travel = body.settings.transitions, (MASS_SHARES @ state.velocities - state.ground_velocity) * HORIZONTAL
    if state.ground_height < body.floor_height + tuning.missed_step[1] * body.size:
        return False
    if norm(travel)[0] * body.count_steps(1) < tuning.missed_step_speed * body.size:
        return False
    ahead = MASS_SHARES @ state.positions + np.outer([0, 0.45 * body.size], normalise(travel))
    drops = state.ground_height - body.terrain.find_heights_below(ahead, step * body.frames_per_step)
    return bool((drops > np.multiply(tuning.missed_step, body.size)).all())


def _measure_uprightness(body: ParticleBody, state: CharacterState) -> float:
    """1 for a body that stands, and 0 once its hips are halfway down or its trunk is level."""
    hips = (state.root[2] - state.positions[FEET, 2].min()) / body.size
    return float(min(max(min((hips - 0.45) / 0.35, state.world[0, 2, 1] / 0.6), 0), 1))


def _resist(
    angles: np.ndarray, tone: np.ndarray, present: np.ndarray, more: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Adds `more` tone toward the `present` angles, which slows the joints and does not hold them, or toward a pose."""
    return angles + (more / (more + tone))[:, None] * (present - angles), tone + more


def _lift_head(state: CharacterState, along: np.ndarray) -> np.ndarray:
    """(2, 3) the angles of the neck and the head that bend them away from the ground."""
    left, _, front = (UP - 0.5 * along) @ state.world[_CHEST]
    return np.outer([1, 0.7], [0.55 * front, -0.4 * left, 0])


def _reach_for_ground(body: ParticleBody, state: CharacterState, along: np.ndarray, style: float) -> np.ndarray:
    """(2, 3) the shoulders' angles that point the arms at the ground ahead, clear of the trunk."""
    chest = state.world[_CHEST]
    x, y, z = normalise(body.settings.fall.reach_lead * along - UP) @ chest
    outward = _OUTWARD[:, 0] * x + 0.3 + 0.35 * max(-z, 0)
    # An arm on the far side of the fall goes across the front of the chest.
    ways = np.column_stack(
        [
            _OUTWARD[:, 0] * np.maximum(outward, -0.35),
            [y, y],
            np.maximum(z, -2 * outward) if z < 0 else z + 1.2 * np.maximum(-outward, 0),
        ]
    )
    ways[:, 1] += 0.22 * style * _OUTWARD[:, 0]  # one hand leads
    ways = normalise(ways) @ chest.T
    ways[:, 2] = np.minimum(ways[:, 2], -0.2)  # on a body that lies, it rests there and does not point at the sky
    ways = normalise(ways[:, None] @ state.world[COLLARS] @ MIDDLES[SHOULDERS])[:, 0]
    bones = normalise(body.skeleton.offsets[ELBOWS])
    axes = cross(bones, ways)
    return np.asarray(normalise(axes) * np.arctan2(norm(axes), (bones * ways).sum(1, keepdims=True)))


def _apply_joint_stiffness(
    body: ParticleBody, angles: np.ndarray, tone: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A limp joint loses its tone, and a stiff one keeps the angle that it has."""
    if not body.character.joint_stiffness:
        return angles, tone
    stiffness = np.zeros(JOINT_COUNT)
    stiffness[[JOINT[name] for name in body.character.joint_stiffness]] = list(body.character.joint_stiffness.values())
    stiff = np.maximum(stiffness, 0) ** 2
    return angles + stiff[:, None] * (present - angles), tone * (1 + np.minimum(stiffness, 0)) ** 2 + 6 * stiff
