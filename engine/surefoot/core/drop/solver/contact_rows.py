"""The contacts of one step, as rows for the solver."""

from itertools import product

import numpy as np

from ...motion.skeleton import JOINT, JOINT_COUNT
from ..character.particle_body import SPHERES, TOES, ParticleBody
from ..character.particles import ANKLES, BALLS, ELBOWS, FEET, HIPS, HORIZONTAL, KNEES, SHOULDERS, UP, WRISTS, norm
from ..drive import Drive
from ..state import CharacterState, Mode
from ..surroundings import FLOOR_FRICTION, MARGIN, WALKABLE, Surroundings
from .projective_dynamics import ContactRows

SKIN_FRICTION = 0.3
"""Between a ball and a body."""
SLIDING_FRICTION = 0.8
"""Of a fallen body, as a share of a sole's."""
BRUSHING_FRICTION = 0.15
"""The same, of a body that is on its feet."""
PARTING_SPEED = 0.015
"""Metres a step at which an adult's spheres leave what they were already inside."""
MOST_BETWEEN_TWO = 10
_TRUNK = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "head")]
_FOREARMS = range(len(SPHERES) - 2, len(SPHERES))
_LEGS = [[KNEES[side], ANKLES[side], BALLS[side], *(TOES[side] + np.array([4, 6, 8]))] for side in range(2)]
_OWN_PAIRS = np.array(
    [*product(*_LEGS), *product([*ELBOWS, *WRISTS, *_FOREARMS], [*_TRUNK, *HIPS]), *product(KNEES, _TRUNK[2:])]
).T
_OWN_ROWS = np.concatenate([SPHERES[_OWN_PAIRS[0]] - SPHERES[_OWN_PAIRS[1]], SPHERES[WRISTS] - SPHERES[SHOULDERS]])
_TIGHTEST_ELBOW = 0.2
"""Metres from an adult's wrist to its shoulder."""
_ON_FOOT = Mode.BALANCING, Mode.RETURNING
_ENDS_OF_LIMBS = SPHERES[:, [*KNEES, *FEET, *ELBOWS, *WRISTS]].sum(1) > 0.55
_OWN_GIVE = 0.9
"""The share of their radii to which two of its own spheres can be pressed."""


def on_ground(figure: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive) -> ContactRows:
    """Of single particles."""
    ahead = drive.targets
    anchors, normals, friction = state.positions.copy(), np.empty((JOINT_COUNT, 3)), np.empty(JOINT_COUNT)
    normals[:], friction[:], preloads = UP, FLOOR_FRICTION * SLIDING_FRICTION, np.zeros(JOINT_COUNT)
    normals[FEET], friction[FEET] = ground.normals, ground.friction
    anchors[FEET] += ground.moves
    if drive.upright:
        anchors[:, 2] = figure.floor_height + figure.radii[:JOINT_COUNT]
        anchors[FEET] = drive.targets[FEET]  # `footed` has placed them
        anchors[FEET, 2] = drive.floors
        friction[FEET] *= drive.down
        preloads[FEET] = drive.down * figure.weight
        near = ahead[:, 2] < anchors[:, 2]
        near[FEET] = ahead[FEET, 2] < anchors[FEET, 2] + 0.01 * figure.size
    else:
        depths = figure.depths(state.world)
        anchors[:, 2] = figure.floor_height + depths
        anchors[FEET, 2] = ground.heights + depths[FEET]
        near = np.minimum(ahead, state.positions + state.velocities)[:, 2] < anchors[:, 2] + MARGIN * figure.size
        friction *= state.mode is Mode.FALLING or 0.1  # or the hands could not be gathered
    rows = SPHERES[:JOINT_COUNT][near]
    return ContactRows(rows, normals[near], anchors[near], friction[near], preloads[near], np.zeros(len(rows), bool))


def on_obstacles(figure: ParticleBody, state: CharacterState, ground: Surroundings) -> ContactRows | None:
    if (near := ground.obstacles) is None:
        return None
    rows = SPHERES[near.spheres]
    carried = rows @ state.positions + near.displacements
    gaps = ((carried - near.points) * near.normals).sum(1) - figure.radii[near.spheres]
    anchors = carried - np.maximum(gaps, -PARTING_SPEED * figure.size)[:, None] * near.normals
    friction = near.friction * (SLIDING_FRICTION if state.mode is Mode.FALLING else BRUSHING_FRICTION)
    return ContactRows(rows, near.normals, anchors, friction, np.zeros(len(rows)), np.zeros(len(rows), bool))


def can_lean(obstacles: ContactRows) -> np.ndarray:
    """(C,) A chest can rest against a wall, and a knee on a step. A shin that is caught holds nothing up."""
    return np.asarray((obstacles.normals[:, 2] > WALKABLE) | ~obstacles.rows[:, [*KNEES, *FEET]].any(1))


def on_itself(figure: ParticleBody, state: CharacterState, ahead: np.ndarray) -> ContactRows | None:
    """A body that is getting up keeps only its elbows from folding shut: its limbs must be free to untangle."""
    apart = (
        _OWN_GIVE * figure.radii[_OWN_PAIRS].sum(0)
        if state.mode is Mode.FALLING
        else np.full(_OWN_PAIRS.shape[1], -np.inf)
    )
    reach = np.append(apart, [_TIGHTEST_ELBOW * figure.size] * 2)
    near = norm(_OWN_ROWS @ ahead)[:, 0] < reach + PARTING_SPEED * figure.size
    if not near.any():
        return None
    rows = _OWN_ROWS[near]
    return _parted(rows, rows @ state.positions, reach[near], figure.size, 0.0, False)


def between(
    figures: tuple[ParticleBody, ParticleBody],
    states: tuple[CharacterState, CharacterState],
    aheads: list[np.ndarray],
    spared: float,
) -> ContactRows | None:
    """Rows have the first character's particles, then the second's. Overlaps up to `spared` metres are no touch."""
    size = (figures[0].size + figures[1].size) / 2
    if norm((aheads[0][0] - aheads[1][0]) * HORIZONTAL)[0] > 2.2 * size:
        return None
    reach = figures[0].radii[:, None] + figures[1].radii
    depths = reach - norm((SPHERES @ aheads[0])[:, None] - SPHERES @ aheads[1])[..., 0]
    if states[0].mode in _ON_FOOT and states[1].mode in _ON_FOOT:  # two who walk would hook their limbs together
        depths[_ENDS_OF_LIMBS], depths[:, _ENDS_OF_LIMBS] = 0, 0
    if depths.max() <= spared * size:
        return None
    first, second = np.nonzero(depths > 0)
    deepest = np.argsort(-depths[first, second], kind="stable")[:MOST_BETWEEN_TWO]
    first, second = first[deepest], second[deepest]
    rows = np.concatenate([SPHERES[first], -SPHERES[second]], axis=1)
    apart = rows @ np.concatenate([state.positions for state in states])
    return _parted(rows, apart, reach[first, second], size, BRUSHING_FRICTION, True)


def _parted(
    rows: np.ndarray, apart: np.ndarray, reach: np.ndarray, size: float, friction: float, blows: bool
) -> ContactRows:
    distances, count = norm(apart), len(rows)
    normals = np.where(distances > 1e-6, apart / distances, [1.0, 0, 0])
    anchors = normals * np.minimum(reach[:, None], distances + PARTING_SPEED * size)
    return ContactRows(rows, normals, anchors, np.full(count, friction), np.zeros(count), np.full(count, blows))
