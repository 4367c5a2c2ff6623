"""From the solver's particles to a character's next state: exact contacts, soft correction, and what it stands on."""

import numpy as np

from ...motion.skeleton import JOINT_COUNT
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, CONTACT_DISTANCE, FEET, MASS_SHARES, UP, clamp_norm, is_planted, norm
from ..character.posing import posed
from ..drive import Drive
from ..planning.foot_placement import HEEL_BEHIND
from ..state import CharacterState, Mode
from ..surroundings import Surroundings
from .projective_dynamics import ContactRows
from .soft_correction import cancel_wrench, find_residual_wrench

STURDY_HELP, FEEBLE_HELP = 0.25, 0.03
"""Body weights that may come from nowhere, at a strength of 1 and of 0. Studio capture has 0.13 on average."""
SURE_FRICTION = 0.6
"""On less, the help is less, or it would stand in for grip on ice."""
LEVEL_ENOUGH = 0.998
"""The upward part of a normal."""
FASTEST_PARTICLE = 1.2
"""Metres a step, for an adult."""
REALIGNMENT, REALIGNS_BEYOND = 0.5, 0.04
"""The share of the way in a step, and metres."""
_SOLE = np.array([[0, -HEEL_BEHIND], [0.025, 0.04], [-0.025, 0.04]] * 2)
"""Each foot's corners: metres to the left and ahead, of the ankle for the first and of the ball for the others."""
_SOLE_ENDS, _SOLE_SIDES = np.array([0, 2, 2, 1, 3, 3]), np.repeat(ANKLES, 3)


def snapped(positions: np.ndarray, touches: ContactRows, stuck: np.ndarray) -> np.ndarray:
    """A few iterations leave contacts a little off. Those of single particles with the ground are made exact."""
    misses = touches.anchors - touches.rows @ positions
    depths = (misses * touches.normals).sum(1)
    planted = touches.preloads > 0
    moves = np.where(planted, depths, np.maximum(depths, 0))[:, None] * touches.normals
    return np.asarray(positions + touches.rows.T @ np.where((planted & stuck)[:, None], misses, moves))


def softly_corrected(
    figure: ParticleBody,
    state: CharacterState,
    ground: Surroundings,
    drive: Drive,
    positions: np.ndarray,
    impulses: np.ndarray,
    leaning: tuple[np.ndarray, np.ndarray, np.ndarray] | None,
) -> np.ndarray:
    """`impulses` (22, 3) came from pushes and other bodies. `leaning` are places, normals and friction of obstacles."""
    weight, centre = figure.weight, MASS_SHARES @ state.positions
    forces = (figure.masses * (positions - state.positions - state.velocities + figure.fall * UP) - impulses) / weight
    bearing = (drive.down | state.down)[_SOLE_ENDS]
    ends, axes = _SOLE_ENDS[bearing], state.world[_SOLE_SIDES[bearing]]
    corners = state.positions[FEET[ends]] + figure.size * (axes[:, :, ::2] @ _SOLE[bearing, :, None])[..., 0]
    corners[:, 2] = ground.heights[ends]
    places, normals, friction = corners, ground.normals[ends], ground.friction[ends]
    if leaning is not None:
        places, normals, friction = map(np.concatenate, zip((places, normals, friction), leaning, strict=True))
    arms, allowed = (state.positions - centre) / figure.size, FEEBLE_HELP + (STURDY_HELP - FEEBLE_HELP) * state.strength
    allowed *= min(ground.friction.max() / SURE_FRICTION, 1)
    residual = find_residual_wrench(arms, forces, ((places - centre) / figure.size, normals, friction), allowed)
    if residual @ residual <= allowed**2:
        return positions
    movable = np.ones(JOINT_COUNT)
    movable[FEET] = ~is_planted(drive.down)[[0, 1, 0, 1]]
    return positions + figure.fall * cancel_wrench(arms, residual - clamp_norm(residual, allowed), movable)


def settled(
    figure: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray, solid: bool
) -> CharacterState:
    """The state that has these particles. Unless the body is `solid`, it has neither contact nor range of motion."""
    velocities = clamp_norm(positions - state.positions, FASTEST_PARTICLE * figure.size)
    positions, level, carried = state.positions + velocities, state.level, state.carried
    bearing = drive.down if drive.upright else ground.clearances(figure, positions) < CONTACT_DISTANCE * figure.size
    if bearing.any():
        level, carried = ground.heights[bearing].mean(), ground.moves[bearing].sum(0) / bearing.sum()
    elif drive.upright:
        level = min(level, ground.heights.max())
    local, world, root = posed(figure, state, ground, drive, positions, solid)
    if state.mode is Mode.FALLING:  # a limb whose particles left its range is put where it is shown, without a jolt
        shape = figure.bones.shape(world)
        astray = shape - positions - MASS_SHARES @ (shape - positions)
        positions = positions + REALIGNMENT * (astray - clamp_norm(astray, REALIGNS_BEYOND * figure.size))
    energy = np.nan if drive.sample is None else float(MASS_SHARES @ norm(positions - drive.sample)[:, 0] ** 2)
    return state._replace(
        positions=positions, velocities=velocities, local=local, world=world, root=root, down=drive.down, level=level,
        ridden=bool(state.ridden or carried.any()), sloped=bool(ground.normals[:, 2].min() < LEVEL_ENOUGH),
        aloft=(state.aloft + 1) * ~is_planted(drive.down), earlier=state.local, carried=carried, energy=energy,
    )  # fmt: skip
