"""A body that has lost its balance. Its joints resist, stay in range, brace for the ground, and then let go."""

import numpy as np

from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_COUNT
from ...scene.anatomy import JOINT_RANGES
from ..character.particle_body import ParticleBody
from ..character.particles import ELBOWS, HIPS, KNEES, MASS_SHARES, SHOULDERS, WRISTS, clamp_norm, find_joint_pair, norm
from ..character.rotation_fitting import to_world
from ..drive import Drive
from ..range_of_motion import align_rigidly
from ..state import CharacterState
from ..tuning import DropSettings

SHAPE_PULL = 2.0
"""The weight of the joints' own will, in particles' masses."""
LOOSE_BONES = 10.0
"""Their stiffness in the first solve, in particles' masses."""
SPEED_KEPT = 0.55
"""Of a joint's, from one step to the next."""
LIMIT_RETURN = 0.25
"""The share of the way back into range that a step takes. With more, joints bounce off their limits."""
BRACING, SLACK = 0.07, 0.003
"""The share of the way to the braced pose that a step takes, at first and once it lies."""
BRACING_SECONDS = 0.9
EVENED = 0.6
"""The share of a push that a falling body takes as a whole."""
COMFORT = 0.75
"""The share of an athlete's range that a falling body uses."""


def _mirrored(left: tuple[float, float, float]) -> np.ndarray:
    return np.radians(np.array(left) * [[1, 1, 1], [1, -1, -1]])


_BRACED = np.zeros((JOINT_COUNT, 3))
for _part, _turn in {"hip": (-25, 0, 8), "knee": (40, 0, 0), "shoulder": (0, -35, -35), "elbow": (0, -50, 0)}.items():
    _BRACED[find_joint_pair(_part)] = _mirrored(_turn)
_BRACED[[JOINT["spine1"], JOINT["neck"]], 0] = np.radians(8)
_SLACK = np.full((JOINT_COUNT, 1), SLACK)
_SLACK[HIPS] *= 5  # or it may end folded over its legs
_ARMS = np.array([*ELBOWS, *WRISTS])
_LEAST, _MOST = np.moveaxis(COMFORT * JOINT_RANGES, 2, 0)
_LEAST[KNEES], _MOST[KNEES] = np.radians([3, -10, -5]), np.radians([130, 10, 5])
_LEAST[SHOULDERS], _MOST[SHOULDERS] = np.moveaxis(0.95 * JOINT_RANGES[SHOULDERS], 2, 0)
_LEAST[HIPS, 0] = np.radians(-95)
_LEAST[ELBOWS, 2], _MOST[ELBOWS, 2] = np.radians([-15, 15])


def within_range(local: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A pose's rotations (22, 3, 3), none past what an athlete's joint can do, or further past than in `last`."""
    turns, before = matrix_to_rotvec(np.array([local, last]))
    # Past half a turn a rotation vector flips, and would be stopped by the limit on the other side.
    flipped = (turns * before).sum(1, keepdims=True) < -(np.pi**2) / 3
    turns = np.where(flipped, turns * (1 - 2 * np.pi / norm(turns)), turns)
    turns = np.clip(turns, np.minimum(JOINT_RANGES[..., 0], before), np.maximum(JOINT_RANGES[..., 1], before))
    turns[1:] = clamp_norm(turns[1:], 0.97 * np.pi)
    return rotvec_to_matrix(turns)


def evened(shove: np.ndarray) -> np.ndarray:
    """A push (22, 3) is spread so that the trunk gives. Off its feet, that would spin a body head over heels."""
    return np.asarray(shove + EVENED * (MASS_SHARES @ shove - shove))


def fall(figure: ParticleBody, state: CharacterState, step: int, shove: np.ndarray, options: DropSettings) -> Drive:
    now, fresh = matrix_to_rotvec(state.local), max(1 - (step - state.since) / figure.steps(BRACING_SECONDS), 0)
    turns = now + (_SLACK + BRACING * state.strength * fresh) * (_BRACED - now)
    if options.contact_and_range:
        turns += LIMIT_RETURN * (0.3 + 0.7 * fresh) * (np.clip(turns, _LEAST, _MOST) - turns)
    guide, posed = rotvec_to_matrix(turns), figure.bones.shape(state.world)
    # Only the change is taken from the rotations: they never quite match the particles, and would drive them for ever.
    change = figure.bones.shape(to_world(guide)) - posed
    shape = state.positions + (SPEED_KEPT + (1 - SPEED_KEPT) * fresh / 2) * state.velocities + shove + change
    if options.contact_and_range:
        shape += LIMIT_RETURN * fresh * (figure.range_of_motion.project(shape, MASS_SHARES) - shape)
    shape[_ARMS, 2] -= (1 - fresh) * figure.fall / 2  # they are too light to overcome the joints' viscosity
    guide = rotvec_to_matrix(np.clip(turns, _LEAST, _MOST))
    loose = figure.factored(SHAPE_PULL, bones=LOOSE_BONES, trussed=True)
    return Drive(
        figure.factored(SHAPE_PULL, trussed=True),
        align_rigidly(shape, figure.coasting(state, shove), MASS_SHARES),
        guide,
        loose=loose,
    )
