"""Keeps the pose of a character on its feet in range, and its limbs out of each other and of the scene.

Particles have no twist and no hands, and a planned blend meets nothing at all. So the pose that is shown is turned a
little from theirs. Each step starts from the last one's correction, so a limb stays on the side that it came from.
"""

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ELBOWS,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    SHOULDERS,
    SPINE,
    WRISTS,
    clamp_norm,
    cross,
    is_planted,
    norm,
)
from ..state import CharacterState, Correction
from .body import Intrusions, Neighbours
from .joints import LEAST, MIDDLES, MOST, clamp_angles, compose_angles, measure_angles

# How readily each joint gives way about its own x, y and z.
_COMPLIANCE = {
    "pelvis": (0, 0, 0), "spine1": (0.03, 0.03, 0.03), "spine2": (0.03, 0.03, 0.03), "spine3": (0.03, 0.03, 0.03),
    "neck": (0.5, 0.3, 0.5), "head": (0.5, 0.3, 0.5), "hip": (0.15, 0.3, 0.15), "knee": (0.3, 0, 0),
    "ankle": (2, 1, 0.5), "foot": (4, 0, 0), "collar": (0, 0.15, 0.15), "shoulder": (1, 1, 1), "elbow": (0, 1.5, 0),
    "wrist": (0, 1.5, 5),
}  # fmt: skip
COMPLIANCE = np.array([_COMPLIANCE[name.split("_")[-1]] for name in JOINT_NAMES], float)
_UNLIMITED = np.zeros((JOINT_COUNT, 3))
"""Radians more. The pelvis has no range, and particles say little about the twist of an arm."""
_UNLIMITED[0], _UNLIMITED[[*ELBOWS, *WRISTS], 1:], _UNLIMITED[SHOULDERS] = np.inf, 0.6, 0.15
_BEARING = [*HIPS, *KNEES, *SPINE[:-1]]
_CARRIES = np.vstack([ANCESTRY, np.zeros(JOINT_COUNT)])
"""(23, 22) whether the column's joint carries the row's. The last row is the scene's."""


def locate_capsules(body: ParticleBody, state: CharacterState) -> tuple[np.ndarray, np.ndarray]:
    """The points (42, 3) of the pose that is shown, and their radii."""
    world = local_to_world(state.shown) if state.correction else state.world
    joints = state.root + body.fitter.locate_joints(world)
    return body.capsule_body.carry(joints[None], world[None])[0], body.capsule_body.point_radii


def correct_pose(
    body: ParticleBody, state: CharacterState, last: Correction | None, step: int, others: Neighbours, share: float
) -> CharacterState:
    """`state` with `share` of the correction that it needs, given the `last` step's."""
    tuning, local = body.settings.clearance, state.local
    if not body.settings.contact_and_range:
        return state
    # A planted leg hardly gives way or springs back, since its foot would slide.
    is_bearing = (is_planted(state.down) @ IS_ANCESTOR[HIPS])[:, None]
    if last and abs(last.turns).max() > 2e-3:
        local = local @ rotvec_to_matrix(np.where(is_bearing, tuning.kept_planted, tuning.kept) * last.turns)
    for tries_left in range(tuning.iterations, -1, -1):
        local = _keep_in_range(body, local, step)
        found = body.rigid.find_intrusions(local, state.root, step * body.frames_per_step, others)
        is_in_scene = found.joints.min(1) < 0
        allowed = np.where(is_in_scene, tuning.allowed_in_scene, tuning.allowed_in_itself) * body.size
        if not (tries_left and (found.depths > 1.5 * allowed).any()):
            break
        compliance = COMPLIANCE * np.where(is_bearing, tuning.planted_compliance, 1)
        turns = _solve_turns(body, local, state.root, found._replace(depths=found.depths - allowed), compliance)
        local = local @ rotvec_to_matrix(clamp_norm(turns, tuning.largest_turn))
    if local is state.local:
        return state._replace(correction=None)
    turns = matrix_to_rotvec(transpose(state.local) @ local)
    has_failed = is_in_scene.any() and (
        found.depths[is_in_scene].max() > 2 * tuning.allowed_in_scene * body.size
        or norm(turns[_BEARING]).max() > tuning.largest_give
    )
    if share < 1:
        turns = share * turns
        local = state.local @ rotvec_to_matrix(turns)
    return state._replace(correction=Correction(turns, local, bool(has_failed)))


def _keep_in_range(body: ParticleBody, local: np.ndarray, step: int) -> np.ndarray:
    """`local` (22, 3, 3) itself, if it is in range. The range widens to whatever the clip does."""
    tuning, angles = body.settings.clearance, measure_angles(local)
    slack = np.where(LEAST < MOST, tuning.range_slack, tuning.locked_slack) + _UNLIMITED
    excess = angles - clamp_angles(angles)
    if (abs(excess) <= slack).all():
        return local
    clip = body.clip.get_block(step)
    own = measure_angles(clip.motion.rotations[step - clip.first])
    own -= clamp_angles(own)
    excess -= excess.clip(np.minimum(own, 0) - slack, np.maximum(own, 0) + slack)
    return np.where(excess.any(1)[:, None, None], MIDDLES @ compose_angles(angles - excess), local)


def _solve_turns(
    body: ParticleBody, local: np.ndarray, root: np.ndarray, found: Intrusions, compliance: np.ndarray
) -> np.ndarray:
    """(22, 3) the least turns of the joints that clear the intrusions, by damped least squares."""
    joints, places, normals, depths = (column[found.depths > 0] for column in found)
    world = local_to_world(local)
    levers = cross(places[:, None] - root - body.fitter.locate_joints(world), normals[:, None]) / body.size
    rows = np.einsum("kj,kja,jab->kjb", _CARRIES[joints[:, 1]] - _CARRIES[joints[:, 0]], levers, world)
    rows = rows.reshape(len(depths), -1)
    yielding = rows * compliance.ravel()
    multipliers = np.linalg.solve(yielding @ rows.T + 2e-4 * np.eye(len(depths)), depths / body.size)
    return np.asarray(multipliers @ yielding).reshape(JOINT_COUNT, 3)
