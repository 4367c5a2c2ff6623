"""The effects of `Character.joint_stiffness`, besides the `muscle_tone` and `splints` of `ParticleBody`."""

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
    SPINE,
    UP,
    clamp_norm,
    cross,
    is_planted,
    norm,
    normalise,
)

_CHEST = JOINT["spine3"]
_ABOVE_CHEST = IS_ANCESTOR[[*COLLARS, JOINT["neck"]]].sum(0)[:, None]


def hide_limp_parts(body: ParticleBody, observed: PriorInput) -> PriorInput:
    """Shows the prior a limp arm or neck where the goal has it, or it would twist the whole body to get it there."""
    if not body.character.joint_stiffness:
        return observed
    limpness, goal = _ABOVE_CHEST * body.limpness, observed.goal
    positions, velocities = (
        own + limpness * (wanted - wanted[_CHEST] + own[_CHEST] - own)
        for own, wanted in ((observed.positions, goal.positions), (observed.velocities, goal.velocities))
    )
    return observed._replace(positions=positions, velocities=velocities)


def set_splint_lengths(body: ParticleBody, state: CharacterState, system: FactoredSystem) -> FactoredSystem:
    """Makes the springs across stiff joints as long as they were when the body was touched."""
    if not body.splints:
        return system
    offsets, rest_lengths = body.skeleton.offsets, system.rest_lengths.copy()
    spans = [offsets[joint] + state.local_at_touch[joint] @ offsets[child] for joint, child, _ in body.splints]
    rest_lengths[-len(spans) :] = norm(np.array(spans))
    return system._replace(rest_lengths=rest_lengths)


def hold_stiff_knees(body: ParticleBody, state: CharacterState, local: np.ndarray) -> np.ndarray:
    """Undoes in `local` (22, 3, 3) the bend that the ground forced on a stiff knee. The hip keeps the foot in place."""
    for hip, knee in zip(HIPS, KNEES, strict=True):
        if (stiffness := body.character.joint_stiffness.get(JOINT_NAMES[knee], 0)) > 0:
            bend = matrix_to_rotvec(local[knee] @ state.local_at_touch[knee].T)
            excess = bend - clamp_norm(bend, body.settings.body.stiff_knee_play + np.pi * (1 - stiffness))
            local = local.copy()
            local[hip], local[knee] = local[hip] @ rotvec_to_matrix(excess / 2), rotvec_to_matrix(-excess) @ local[knee]
    return local


def apply_joint_stiffness(body: ParticleBody, state: CharacterState, targets: np.ndarray) -> np.ndarray:
    """`targets` (22, 3) in which a stiff joint keeps its angle, a limp leg sinks, and a limp spine sags."""
    for name, stiffness in body.character.joint_stiffness.items():
        joint, parent = JOINT[name], PARENT[JOINT[name]]
        if stiffness > 0 and joint and joint not in KNEES:  # a knee is left to its splint, or footsteps would miss
            before, after = (normalise(each[joint] - each[parent]) for each in (state.positions, targets))
            swing = quaternion_to_matrix(np.array([1 + 1e-9 + before @ after, *cross(before, after)]))
            held = swing @ state.world[parent] @ state.local_at_touch[joint]
            for child in np.flatnonzero(joint == PARENT):
                place = targets[joint] + rotate(held, body.skeleton.offsets[child])
                targets = targets + stiffness**2 * np.outer(IS_ANCESTOR[child], place - targets[child])
        elif stiffness < 0 and joint in (*HIPS, *KNEES):
            planted = is_planted(state.down)
            load = planted[int(name.startswith("right"))] / max(planted.sum(), 1)
            targets = targets + stiffness * body.settings.body.buckling * load * body.gravity * ABOVE_FEET * UP
        elif stiffness < 0 and joint in SPINE:
            targets = _sag(body, state, targets, joint, -stiffness)
    return targets


def _sag(body: ParticleBody, state: CharacterState, targets: np.ndarray, joint: int, limpness: float) -> np.ndarray:
    """What a joint of the spine carries is left to its momentum and weight, as far as the joint's range allows."""
    tuning, child = body.settings.body, JOINT["head"] if joint == SPINE[-1] else SPINE[SPINE.index(joint) + 1]
    bone, drift = state.positions[child] - state.positions[joint], state.velocities[child] - state.velocities[joint]
    straight = normalise(state.world[PARENT[joint]] @ body.skeleton.offsets[child])
    free = normalise(bone + tuning.sag_speed_kept * drift - body.gravity * UP / 2)
    way = normalise(straight + clamp_norm(free - straight, tuning.widest_sag))
    turn = limpness * cross(normalise(targets[child] - targets[joint]), way)
    arms = (targets - targets[joint]) * IS_ANCESTOR[joint][:, None]
    return np.asarray(targets + arms @ rotvec_to_matrix(turn).T - arms)
