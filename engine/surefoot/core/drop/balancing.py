"""The motion prior's energy: of a batch of next frames, the one nearest to where the body is going."""

import numpy as np

from ..motion.rotations import quaternion_to_matrix, rotate
from ..motion.skeleton import JOINT
from .drive import Drive
from .figure import Figure
from .footing import footed
from .ground import Ground
from .intent import intend
from .options import Options
from .particles import CARRIES, FEET, PARENT, SHARES, UP, capped, cross, unit
from .prior import NO_GOAL, Prior, Situation
from .state import State

PRIOR_PULL = 20.0
"""The prior's weight, in particles' masses."""
TEMPERATURE = 0.6
"""Of the codes that are drawn."""
HARDEST_ACCELERATION = 0.13
"""Metres a step squared, for an adult: a prior that is far from its data may ask for anything."""


def balance(
    figure: Figure,
    state: State,
    step: int,
    ground: Ground,
    shove: np.ndarray,
    prior: Prior,
    noise: np.ndarray,
    options: Options,
) -> Drive:
    """`shove` (22, 3) is how far pushes move each particle. Every sample takes it too, or the prior would absorb it."""
    size, tempo, intent = figure.size, figure.tempo, intend(figure, state, step)
    clearances = state.positions[FEET, 2] - figure.standing_heights - ground.heights + ground.moves[:, 2]
    positions = (state.positions - state.level * UP) / size
    velocities = (state.velocities - state.carried) / (size * tempo)
    guided = intent.goal is not NO_GOAL
    situation = Situation(
        positions, velocities, clearances / size, intent.velocity, np.array(intent.heading), intent.goal,
        np.array(float(guided)),
    )  # fmt: skip
    samples = prior.sample(situation, np.zeros_like(noise[:1]) if options.prior_mean else TEMPERATURE * noise)
    nearest = (np.einsum("nja,nja->nj", samples.accelerations, samples.accelerations) @ SHARES).argmin()
    acceleration = capped(samples.accelerations[nearest], HARDEST_ACCELERATION) * (size * tempo**2)
    sample = state.positions + state.velocities + shove + acceleration

    # Muscles make up for the share of the solve that inertia and gravity keep.
    targets = sample + (acceleration + figure.fall * UP) / PRIOR_PULL
    targets = _stiffened(figure, state, targets)
    down = samples.contacts[nearest] > 0.5
    if options.contact_and_range:
        targets, down = footed(figure, state, ground, figure.range_of_motion.project(targets, SHARES), down)
    track = figure.clip.around(step)
    guide = track.motion.rotations[step + 1 - track.first] if guided else state.held
    return Drive(figure.factored(PRIOR_PULL, True), targets, guide, down, sample)


def _stiffened(figure: Figure, state: State, targets: np.ndarray) -> np.ndarray:
    """A stiff joint keeps the angle that it had when the body was touched."""
    for name, stiffness in figure.character.joint_stiffness.items():
        joint, parent = JOINT[name], PARENT[JOINT[name]]
        if stiffness > 0 and joint:
            before, after = (unit(each[joint] - each[parent]) for each in (state.positions, targets))
            swing = quaternion_to_matrix(np.array([1 + 1e-9 + before @ after, *cross(before, after)]))
            held = swing @ state.world[parent] @ state.held[joint]
            for child in np.flatnonzero(joint == PARENT):
                place = targets[joint] + rotate(held, figure.body.skeleton.offsets[child])
                targets = targets + stiffness**2 * np.outer(CARRIES[child], place - targets[child])
    return targets
