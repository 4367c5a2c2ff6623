"""From the solver's particles to a character's next state: exact contacts, soft correction, and rotations."""

import numpy as np

from ..motion.skeleton import JOINT_COUNT
from .bones import slowed, to_world
from .drive import Drive
from .falling import within_range
from .figure import Figure
from .footing import HEEL_BEHIND, SWING_CLEARANCE
from .ground import Ground
from .particles import ANKLES, FEET, SHARES, UP, capped, either_end, lengths
from .soft_correction import correction, unexplained
from .solver import Touches
from .state import Mode, State

STURDY_HELP, FEEBLE_HELP = 0.25, 0.03
"""Body weights that may come from nowhere, at a strength of 1 and of 0. Studio capture has 0.13 on average."""
SURE_FRICTION = 0.6
LEVEL_ENOUGH = 0.998
"""The upward part of a normal."""
FASTEST_PARTICLE = 1.2
"""Metres a step, for an adult."""
FASTEST_JOINT = 0.5
"""Radians a step. A nearly straight knee would snap for a few millimetres of its particles."""
DEEPEST_SKIN = 0.004
"""Metres that an adult may be shown below the floor."""
_SOLE = np.array([[0, -HEEL_BEHIND], [0.025, 0.04], [-0.025, 0.04]] * 2)
"""Each foot's corners: metres to the left and ahead, of the ankle for the first and of the ball for the others."""
_SOLE_ENDS, _SOLE_SIDES = np.array([0, 2, 2, 1, 3, 3]), np.repeat(ANKLES, 3)


def snapped(positions: np.ndarray, touches: Touches, stuck: np.ndarray) -> np.ndarray:
    """A few iterations leave contacts a little off. Those of single particles with the ground are made exact."""
    misses = touches.anchors - touches.rows @ positions
    depths = (misses * touches.normals).sum(1)
    planted = touches.preloads > 0
    moves = np.where(planted, depths, np.maximum(depths, 0))[:, None] * touches.normals
    return np.asarray(positions + touches.rows.T @ np.where((planted & stuck)[:, None], misses, moves))


def softly_corrected(
    figure: Figure,
    state: State,
    ground: Ground,
    drive: Drive,
    positions: np.ndarray,
    impulses: np.ndarray,
    leaning: tuple[np.ndarray, np.ndarray, np.ndarray] | None,
) -> np.ndarray:
    """`impulses` (22, 3) came from pushes and other bodies. `leaning` are places, normals and friction of obstacles."""
    weight, centre = figure.weight, SHARES @ state.positions
    forces = (figure.masses * (positions - state.positions - state.velocities + figure.fall * UP) - impulses) / weight
    bearing = (drive.down | state.down)[_SOLE_ENDS]
    ends, axes = _SOLE_ENDS[bearing], state.world[_SOLE_SIDES[bearing]]
    corners = state.positions[FEET[ends]] + figure.size * (axes[:, :, ::2] @ _SOLE[bearing, :, None])[..., 0]
    corners[:, 2] = ground.heights[ends]
    places, normals, friction = corners, ground.normals[ends], ground.friction[ends]
    if leaning is not None:
        places, normals, friction = map(np.concatenate, zip((places, normals, friction), leaning, strict=True))
    arms, allowed = (state.positions - centre) / figure.size, FEEBLE_HELP + (STURDY_HELP - FEEBLE_HELP) * state.strength
    allowed *= min(ground.friction.max() / SURE_FRICTION, 1)  # or the help would stand in for grip on ice
    residual = unexplained(arms, forces, ((places - centre) / figure.size, normals, friction), allowed)
    if residual @ residual <= allowed**2:
        return positions
    movable = np.ones(JOINT_COUNT)
    movable[FEET] = ~either_end(drive.down)[[0, 1, 0, 1]]
    return positions + figure.fall * correction(arms, residual - capped(residual, allowed), movable)


def settled(figure: Figure, state: State, ground: Ground, drive: Drive, positions: np.ndarray, solid: bool) -> State:
    """The state that has these particles. Unless the body is `solid`, it has neither contact nor range of motion."""
    size, down, upright = figure.size, drive.down, drive.upright
    velocities = capped(positions - state.positions, FASTEST_PARTICLE * size)
    positions = state.positions + velocities
    level, carried, under_tips = state.level, state.carried, np.full(5, max(state.level, figure.floor_height))
    clearances = positions[FEET, 2] - figure.standing_heights - ground.heights
    bearing = down if upright else clearances < 0.01 * size
    if bearing.any():
        level, carried = ground.heights[bearing].mean(), ground.moves[bearing].sum(0) / bearing.sum()
    elif upright:
        level = min(level, ground.heights.max())
    under_tips[:2] = ground.heights[2:] + upright * SWING_CLEARANCE * size * ~down[2:]
    near = np.clip(1.2 - np.minimum(clearances[:2], clearances[2:]) / (0.1 * size), 0.1, 1) * (
        state.mode is not Mode.FALLING
    )
    if not upright:
        near *= np.maximum(state.world[ANKLES, 2, 1], 0) ** 2  # only soles that face the ground
    soles = ground.normals[2:] * near[:, None]
    local, world = figure.bones.fit(positions, (state.local, state.world), drive.guide, soles, under_tips)
    if upright:
        root, hasty = figure.bones.root(positions, world), local
        if (local := slowed(hasty, state.local, FASTEST_JOINT)) is not hasty:
            world = to_world(local)
    else:
        local = slowed(local, state.local, FASTEST_JOINT)
        if solid:  # a pose that starts out of range comes into it at the same pace
            local = slowed(within_range(local), state.local, FASTEST_JOINT)
        world = to_world(local)
        shape = figure.bones.shape(world)
        root = SHARES @ (positions - shape)
        lowest = figure.body.heights(figure.body.carry((root + shape)[None], world[None])).min()
        root = root + solid * max(figure.floor_height - DEEPEST_SKIN * size - lowest, 0) * UP
    energy = np.nan if drive.sample is None else float(SHARES @ lengths(positions - drive.sample)[:, 0] ** 2)
    return state._replace(
        positions=positions, velocities=velocities, local=local, world=world, root=root, down=down, level=level,
        ridden=bool(state.ridden or carried.any()), sloped=bool(ground.normals[:, 2].min() < LEVEL_ENOUGH),
        earlier=state.local, carried=carried, energy=energy,
    )  # fmt: skip
