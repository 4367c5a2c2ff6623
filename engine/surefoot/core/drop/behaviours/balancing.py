"""The motion prior's energy: of a batch of next frames, the one nearest to where the body is going."""

import numpy as np

from ..character.joint_stiffness import apply_joint_stiffness, hide_limp_arms, set_splint_lengths
from ..character.particle_body import ParticleBody
from ..character.particles import ABOVE_FEET, ANKLES, FEET, HORIZONTAL, MASS_SHARES, UP, clamp_norm, is_planted, norm
from ..drive import Drive
from ..planning.foot_placement import lift_caught_feet, place_feet
from ..planning.goals import compute_goal
from ..prior import Prior, PriorInput
from ..state import CharacterState
from ..surroundings import Surroundings
from ..tuning import DropSettings

PRIOR_PULL = 20.0
"""The prior's weight, in particles' masses."""
SHOVE_TAKEN = 0.88
"""The share of a push that every sample takes. The stance resists the rest."""
BRAKES_FROM, BRAKES_FULLY, BRAKING = 0.02, 0.04, 0.15
"""Metres a step off the goal's pace, twice; then body weights."""
CAPTURE_STEPS = 10
"""Of its present travel, to where an adult would have to stand to come to rest."""
EASY_BALANCE, EASY_STANCE = 0.09, 0.38
"""Metres: from there to the line between its feet, and between its ankles."""
TEMPERATURE = 0.35
"""Of the codes that are drawn."""
HARDEST_ACCELERATION = 0.13
"""Metres a step squared, for an adult: a prior that is far from its data may ask for anything."""


def balance(
    figure: ParticleBody,
    state: CharacterState,
    step: int,
    ground: Surroundings,
    shove: np.ndarray,
    prior: Prior,
    noise: np.ndarray,
    options: DropSettings,
) -> Drive:
    """`shove` (22, 3) is how far pushes move each particle. Every sample takes it too, or the prior would absorb it."""
    size, tempo, (goal, guide) = figure.size, figure.tempo, compute_goal(figure, state, step)
    clearances = ground.clearances(figure, state.positions) + ground.moves[:, 2]
    positions = (state.positions - state.level * UP) / size
    velocities = (state.velocities - state.carried) / (size * tempo)
    situation = PriorInput(positions, velocities, clearances / size, goal)
    samples = prior.sample(
        hide_limp_arms(figure, situation), np.zeros_like(noise[:1]) if options.prior_mean else TEMPERATURE * noise
    )
    nearest = (np.einsum("nja,nja->nj", samples.accelerations, samples.accelerations) @ MASS_SHARES).argmin()
    acceleration = clamp_norm(samples.accelerations[nearest], HARDEST_ACCELERATION) * (size * tempo**2)
    sample = state.positions + state.velocities + SHOVE_TAKEN * shove + acceleration

    # Muscles make up for the share of the solve that inertia and gravity keep.
    targets = sample + (acceleration + figure.fall * UP) / PRIOR_PULL
    if step >= state.touched:
        targets = targets + _braking(situation) * (state.strength * figure.fall * ABOVE_FEET)
    targets = apply_joint_stiffness(figure, state, targets)
    down, floors = samples.contacts[nearest] > 0.5, None
    if state.pace and not state.pace.speed and _at_ease(situation, state):
        down = np.ones_like(down)
    if options.contact_and_range:
        targets, down = lift_caught_feet(figure, ground, figure.range_of_motion.project(targets, MASS_SHARES), down)
        targets, down, floors = place_feet(figure, state, ground, targets, down)
    return Drive(
        set_splint_lengths(figure, state, figure.factored(PRIOR_PULL, impaired=True)),
        targets,
        guide,
        down,
        upright=True,
        floors=floors,
        sample=sample,
    )


def _at_ease(situation: PriorInput, state: CharacterState) -> bool:
    """Whether it stands well enough as it is. The prior would fidget for ever over a stance that is a little off."""
    capture = MASS_SHARES @ (situation.positions + CAPTURE_STEPS * situation.velocities)
    ankles, (left, right) = situation.positions[ANKLES], situation.positions[FEET].reshape(2, 2, 3).mean(0)
    supported = norm((capture - np.linspace(left, right, 5)) * HORIZONTAL).min() < EASY_BALANCE
    return bool(supported and is_planted(state.down).all() and norm(ankles[0] - ankles[1])[0] < EASY_STANCE)


def _braking(situation: PriorInput) -> np.ndarray:
    """(3,) in body weights. Left alone, a long stagger runs on for metres. Soft correction bounds this too."""
    excess = MASS_SHARES @ (situation.velocities - situation.goal.velocities) * HORIZONTAL
    speed = norm(excess)[0]
    return np.asarray(-BRAKING * min(max((speed - BRAKES_FROM) / (BRAKES_FULLY - BRAKES_FROM), 0), 1) * excess / speed)
