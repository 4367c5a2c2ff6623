"""A body that has lost its balance. Its joints resist, stay in range, brace for the ground, and then let go."""

import numpy as np

from ..motion.anatomy import JOINT_RANGES
from ..motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ..motion.skeleton import JOINT, JOINT_COUNT
from .bones import to_world
from .drive import Drive
from .figure import Figure
from .options import Options
from .particles import ELBOWS, KNEES, SHARES, both
from .range_of_motion import laid_over
from .state import State

SHAPE_PULL = 2.0
"""The weight of the joints' own will, in particles' masses."""
SPEED_KEPT = 0.8
"""Of a joint's, from one step to the next."""
BRACING, SLACK = 0.07, 0.012
"""The share of the way to the braced pose that a step takes, at first and once it lies."""
BRACING_SECONDS = 0.9
COMFORT = 0.7
"""The share of an athlete's range that a falling body uses."""


def _mirrored(left: tuple[float, float, float]) -> np.ndarray:
    return np.radians([left, np.multiply(left, [1, -1, -1])])


_BRACED = np.zeros((JOINT_COUNT, 3))
for _part, _turn in {"hip": (-25, 0, 8), "knee": (40, 0, 0), "shoulder": (0, -35, -35), "elbow": (0, -50, 0)}.items():
    _BRACED[both(_part)] = _mirrored(_turn)
_BRACED[[JOINT["spine1"], JOINT["neck"]], 0] = np.radians(8)
_LEAST, _MOST = np.moveaxis(COMFORT * JOINT_RANGES, 2, 0)
_LEAST[KNEES], _MOST[KNEES] = np.radians([3, -10, -5]), np.radians([130, 10, 5])
_LEAST[ELBOWS, 2], _MOST[ELBOWS, 2] = np.radians([-15, 15])


def within_range(local: np.ndarray) -> np.ndarray:
    """A pose's rotations (22, 3, 3), none past what an athlete's joint can do."""
    return rotvec_to_matrix(np.clip(matrix_to_rotvec(local), JOINT_RANGES[..., 0], JOINT_RANGES[..., 1]))


def fall(figure: Figure, state: State, step: int, coasting: np.ndarray, options: Options) -> Drive:
    earlier, now = matrix_to_rotvec(np.array([state.earlier, state.local]))
    tone = SLACK + BRACING * state.strength * max(1 - (step - state.since) / figure.steps(BRACING_SECONDS), 0)
    turns = now + SPEED_KEPT * np.clip(now - earlier, -0.4, 0.4) + tone * (_BRACED - now)
    if options.contact_and_range:
        turns = np.clip(turns, _LEAST, _MOST)
    guide = rotvec_to_matrix(turns)
    shape = figure.bones.shape(to_world(guide))
    if options.contact_and_range:
        shape = figure.range_of_motion.project(shape, SHARES)
    return Drive(figure.factored(SHAPE_PULL, False), laid_over(shape, coasting, SHARES), guide)
