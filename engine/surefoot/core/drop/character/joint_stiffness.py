"""Stiff and limp joints. A limp one also lets go of what it carries: see `ParticleBody.tone`."""

import numpy as np

from ...motion.rotations import matrix_to_rotvec, quaternion_to_matrix, rotate, rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_NAMES
from ..prior import PriorInput
from ..solver.projective_dynamics import FactoredSystem
from ..state import CharacterState
from .particle_body import ParticleBody
from .particles import (
    ABOVE_FEET,
    COLLARS,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    PARENT,
    UP,
    clamp_norm,
    cross,
    is_planted,
    norm,
    normalise,
)

STIFF_PLAY = 0.15
"""Radians that a wholly stiff knee may give."""
BUCKLING = 0.45
"""The share of the body's weight that a wholly limp hip or knee fails to carry."""
_CHEST = JOINT["spine3"]
_ARMS = IS_ANCESTOR[COLLARS].any(0)[:, None]


def hide_limp_arms(figure: ParticleBody, situation: PriorInput) -> PriorInput:
    """The prior is shown a limp arm where it wants it, or it would wring the whole body to get it there."""
    if not figure.character.joint_stiffness:
        return situation
    numb, goal = _ARMS * (1 - figure.tone), situation.goal
    positions, velocities = (
        own + numb * (wanted - wanted[_CHEST] + own[_CHEST] - own)
        for own, wanted in ((situation.positions, goal.positions), (situation.velocities, goal.velocities))
    )
    return situation._replace(positions=positions, velocities=velocities)


def set_splint_lengths(figure: ParticleBody, state: CharacterState, factored: FactoredSystem) -> FactoredSystem:
    """With the springs across its stiff joints as long as they were when the body was touched."""
    if not figure.splints:
        return factored
    offsets, rest_lengths = figure.body.skeleton.offsets, factored.rest_lengths.copy()
    spans = [offsets[joint] + state.held[joint] @ offsets[child] for joint, child, _ in figure.splints]
    rest_lengths[-len(spans) :] = norm(np.array(spans))
    return factored._replace(rest_lengths=rest_lengths)


def hold_stiff_knees(figure: ParticleBody, state: CharacterState, local: np.ndarray) -> np.ndarray:
    """`local` (22, 3, 3) less what the ground forced on a stiff knee. The hip makes up for it, so the foot stays."""
    for hip, knee in zip(HIPS, KNEES, strict=True):
        if (stiffness := figure.character.joint_stiffness.get(JOINT_NAMES[knee], 0)) > 0:
            bend = matrix_to_rotvec(local[knee] @ state.held[knee].T)
            excess, local = bend - clamp_norm(bend, STIFF_PLAY + np.pi * (1 - stiffness)), local.copy()
            local[hip], local[knee] = local[hip] @ rotvec_to_matrix(excess / 2), rotvec_to_matrix(-excess) @ local[knee]
    return local


def apply_joint_stiffness(figure: ParticleBody, state: CharacterState, targets: np.ndarray) -> np.ndarray:
    """A stiff joint keeps the angle that it had when the body was touched, and a limp leg gives under its load."""
    for name, stiffness in figure.character.joint_stiffness.items():
        joint, parent = JOINT[name], PARENT[JOINT[name]]
        if stiffness > 0 and joint and joint not in KNEES:  # a knee is left to its spring, or the steps would miss
            before, after = (normalise(each[joint] - each[parent]) for each in (state.positions, targets))
            swing = quaternion_to_matrix(np.array([1 + 1e-9 + before @ after, *cross(before, after)]))
            held = swing @ state.world[parent] @ state.held[joint]
            for child in np.flatnonzero(joint == PARENT):
                place = targets[joint] + rotate(held, figure.body.skeleton.offsets[child])
                targets = targets + stiffness**2 * np.outer(IS_ANCESTOR[child], place - targets[child])
        elif stiffness < 0 and joint in (*HIPS, *KNEES):
            planted = is_planted(state.down)
            load = planted[int(name.startswith("right"))] / max(planted.sum(), 1)
            targets = targets + stiffness * BUCKLING * load * figure.fall * ABOVE_FEET * UP
    return targets
