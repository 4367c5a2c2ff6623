"""Falling: the body has lost its balance. Its joints are viscous and stay in range; they brace, and then go slack."""

from dataclasses import dataclass

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_COUNT
from ...scene.anatomy import JOINT_RANGES
from ..character.particle_body import ParticleBody
from ..character.particles import ELBOWS, HIPS, KNEES, MASS_SHARES, SHOULDERS, WRISTS, find_joint_pair
from ..planning.gait import GaitState
from ..range_of_motion import align_rigidly
from ..state import CharacterState, Drive, SimulatedBehaviour, StepInputs

SHAPE_PULL = 2.0
"""The weight of the targets, in particle masses."""
LOOSE_BONE_STIFFNESS = 10.0
"""For the first solve, in particle masses."""
SPEED_KEPT = 0.55
"""The share of a joint's speed that it keeps from one step to the next."""
LIMIT_RETURN = 0.25
"""The share of the way back into range that a step takes. With more, joints bounce off their limits."""
BRACING_RATE, SLACK_RATE = 0.07, 0.003
"""The share of the way to the braced pose that a step takes, at first and after `BRACING_SECONDS`."""
BRACING_SECONDS = 0.9
PUSH_EVENING = 0.6
"""The share of a push that is spread evenly over a falling body. A local push would spin it head over heels."""
RANGE_USED = 0.75
"""The share of an athlete's range of motion that a falling body uses."""
QUIET_SECONDS, LONGEST_SECONDS = 0.35, 2.6
"""A fall ends when the body has been quiet for the first, or is nearly quiet after the second."""


def _make_braced_pose() -> np.ndarray:
    """(22, 3) rotation vectors: knees and hips bent, arms forward, chin down."""
    pose = np.zeros((JOINT_COUNT, 3))
    left_side = {"hip": (-25, 0, 8), "knee": (40, 0, 0), "shoulder": (0, -35, -35), "elbow": (0, -50, 0)}
    for part, degrees in left_side.items():
        pose[find_joint_pair(part)] = np.radians(np.array(degrees) * [[1, 1, 1], [1, -1, -1]])
    pose[[JOINT["spine1"], JOINT["neck"]], 0] = np.radians(8)
    return pose


_BRACED = _make_braced_pose()
_SLACK_RATES = np.full((JOINT_COUNT, 1), SLACK_RATE)
_SLACK_RATES[HIPS] *= 5  # or the body may end folded over its legs
_ARMS = np.array([*ELBOWS, *WRISTS])
_LEAST, _MOST = np.moveaxis(RANGE_USED * JOINT_RANGES, 2, 0)
_LEAST[KNEES], _MOST[KNEES] = np.radians([3, -10, -5]), np.radians([130, 10, 5])
_LEAST[SHOULDERS], _MOST[SHOULDERS] = np.moveaxis(0.95 * JOINT_RANGES[SHOULDERS], 2, 0)
_LEAST[HIPS, 0] = np.radians(-95)
_LEAST[ELBOWS, 2], _MOST[ELBOWS, 2] = np.radians([-15, 15])


@dataclass(frozen=True)
class Falling(SimulatedBehaviour):
    first_step: int
    gait: GaitState | None  # that the fall interrupted

    is_limp = True

    def drive(self, inputs: StepInputs) -> Drive:
        body, state = inputs.body, inputs.state
        push = inputs.push + PUSH_EVENING * (MASS_SHARES @ inputs.push - inputs.push)
        bracing = max(1 - (inputs.step - self.first_step) / body.count_steps(BRACING_SECONDS), 0)
        turns = matrix_to_rotvec(state.local)
        turns = turns + (_SLACK_RATES + BRACING_RATE * state.strength * bracing) * (_BRACED - turns)
        if body.settings.contact_and_range:
            turns += LIMIT_RETURN * (0.3 + 0.7 * bracing) * (np.clip(turns, _LEAST, _MOST) - turns)
        braced, guide = rotvec_to_matrix(np.array([turns, np.clip(turns, _LEAST, _MOST)]))
        # Only the rotations' change is used. They never quite match the particles, and would drive them for ever.
        change = body.fitter.locate_joints(local_to_world(braced) - state.world)  # linear in the rotations
        shape = state.positions + (SPEED_KEPT + (1 - SPEED_KEPT) * bracing / 2) * state.velocities + push + change
        if body.settings.contact_and_range:
            shape += LIMIT_RETURN * bracing * (body.range_of_motion.project(shape, MASS_SHARES) - shape)
        shape[_ARMS, 2] -= (1 - bracing) * body.gravity / 2  # arms are too light to overcome the joints' viscosity
        return Drive(
            body.factorise(SHAPE_PULL, trussed=True),
            align_rigidly(shape, state.coast(body, push), MASS_SHARES),
            guide,
            push,
            loose_system=body.factorise(SHAPE_PULL, bone_stiffness=LOOSE_BONE_STIFFNESS, trussed=True),
        )

    def has_ended(self, body: ParticleBody, state: CharacterState, step: int, mean_speed: float) -> bool:
        """`mean_speed` is the particles', in an adult's metres a step."""
        is_overdue = step - max(self.first_step, state.touch_step) > body.count_steps(LONGEST_SECONDS)
        is_nearly_quiet = mean_speed < 3 * body.settings.transitions.quiet_speed
        return state.quiet_steps >= body.count_steps(QUIET_SECONDS) or (is_overdue and is_nearly_quiet)
