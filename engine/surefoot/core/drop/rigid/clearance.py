"""Keeps the pose of a character on its feet in range, and its limbs out of each other and of the scene.

Particles have no twist and no hands, and a planned blend meets nothing at all. So the pose that is shown is moved a
little from theirs. Each step starts from the last one's correction, so a limb stays on the side that it came from.
"""

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES
from ...scene.terrain import WALKABLE_NORMAL_Z
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ANKLES,
    BALLS,
    ELBOWS,
    HIPS,
    HORIZONTAL,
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
from .joints import AXES, LEAST, MIDDLES, MOST, clamp_angles, compose_angles, measure_angles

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
_IS_ARM = IS_ANCESTOR[SHOULDERS].sum(0)[:, None, None] > 0
_LEGS = [*HIPS, *KNEES]
_BEARING = [*_LEGS, *SPINE[:-1]]
_BY_AXIS = AXES.argsort(1) + 3 * np.arange(JOINT_COUNT)[:, None]
_PIN_AXES = np.tile(np.eye(3)[:2], (2, 1))
_CARRIES = np.vstack([ANCESTRY, np.zeros(JOINT_COUNT)])
"""(23, 22) whether the column's joint carries the row's. The last row is the scene's."""


def locate_capsules(body: ParticleBody, state: CharacterState) -> tuple[np.ndarray, np.ndarray]:
    """The points (42, 3) of the pose that is shown, and their radii."""
    world = local_to_world(state.shown) if state.correction or state.acted else state.world
    joints = state.shown_root + body.fitter.locate_joints(world)
    return body.capsule_body.carry(joints[None], world[None])[0], body.capsule_body.point_radii


def correct_pose(
    body: ParticleBody, state: CharacterState, last: Correction | None, step: int, others: Neighbours, share: float
) -> CharacterState:
    """`state` with `share` of the correction that it needs, given the `last` step's."""
    if state.acted:
        acted = state._replace(local=state.acted.local, root=state.acted.root, acted=None)
        return state._replace(correction=correct_pose(body, acted, last, step, others, share).correction)
    tuning, local = body.settings.clearance, state.local
    if not body.settings.contact_and_range:
        return state
    root, planted = state.root, is_planted(state.down)
    # A planted leg hardly gives way or springs back, since its foot would slide.
    is_bearing = (planted @ IS_ANCESTOR[HIPS])[:, None]
    if last and max(abs(last.turns).max(), 5 * abs(last.shift).max() / body.size) > 2e-3:
        local = local @ rotvec_to_matrix(np.where(is_bearing, tuning.kept_planted, tuning.kept) * last.turns)
        root = root + last.shift * [tuning.kept_planted, tuning.kept_planted, tuning.kept]
    allowances = _list_ground_allowances(body, state, planted)
    compliance = COMPLIANCE * np.where(is_bearing, tuning.planted_compliance, 1)
    meets_scene = False
    for tries_left in range(tuning.iterations, -1, -1):
        local, is_at_limit = _keep_in_range(body, local, step)
        compliance = np.where(is_at_limit, 0.02, 1) * compliance
        found = body.rigid.find_intrusions(local, root, step * body.frames_per_step, others)
        is_in_scene, is_level = found.joints.min(1) < 0, abs(found.normals[:, 2]) > WALKABLE_NORMAL_Z
        in_scene = np.where(is_level, allowances[found.joints.max(1)], tuning.allowed_in_scene)
        excess = found.depths - np.where(is_in_scene, in_scene, tuning.allowed_in_itself) * body.size
        if not (tries_left and (excess > tuning.tolerance * body.size).any()):
            break
        meets_scene |= (is_in_scene & (excess > is_level * tuning.allowed_in_itself * body.size)).any()
        turns, shift = solve_change(body, local, root, found._replace(depths=excess), compliance, BALLS[planted])
        local, root = local @ rotvec_to_matrix(turns), root + shift
    if local is state.local:
        return state._replace(correction=None)
    if last and (is_in_scene & (excess > tuning.allowed_in_itself * body.size)).any():
        # An arm that has gone through a wall is pushed from both sides. It starts again from where it was last shown.
        held = np.where(_IS_ARM, last.local, local)
        if again := _clear_again(body, state, held, root, step, others):
            (local, root), is_in_scene = again, np.zeros_like(is_in_scene)
    turns, shift = matrix_to_rotvec(transpose(state.local) @ local), root - state.root
    has_failed = is_in_scene.any() and (
        max(found.depths[is_in_scene].max() / 2, norm(shift)[0] / 6) > tuning.allowed_in_scene * body.size
        or norm(turns[_BEARING]).max() > tuning.largest_give
    )
    # A limb that can no longer be held on its side goes through the other over a few steps, and does not pop.
    change = turns - last.turns if last else turns
    is_sudden = not meets_scene and norm(change[_LEGS]).max() > tuning.fastest_change
    if is_sudden:
        turns[_LEGS] += clamp_norm(change[_LEGS], tuning.fastest_change) - change[_LEGS]
    if is_sudden or share < 1:
        turns, shift = share * turns, share * shift
        local = state.local @ rotvec_to_matrix(turns)
    return state._replace(correction=Correction(turns, shift, local, bool(has_failed)))


def _clear_again(
    body: ParticleBody, state: CharacterState, local: np.ndarray, root: np.ndarray, step: int, others: Neighbours
) -> tuple[np.ndarray, np.ndarray] | None:
    """This other pose, corrected, or None if that fails too."""
    other = correct_pose(body, state._replace(local=local, root=root), None, step, others, 1)
    return None if other.correction and other.correction.has_failed else (other.shown, other.shown_root)


def _list_ground_allowances(body: ParticleBody, state: CharacterState, planted: np.ndarray) -> np.ndarray:
    """(22,) an adult's metres that each bone may sink into the ground. A swinging foot must clear it, or it drags."""
    tuning = body.settings.clearance
    allowances = np.full(JOINT_COUNT, tuning.allowed_in_scene)
    if state.is_simulated and state.rigid is None:
        travel = norm((state.velocities[BALLS] - state.ground_velocity) * HORIZONTAL)[:, 0] / body.size
        lifts = np.minimum(travel * ~planted, tuning.allowed_in_scene + tuning.swing_clearance)
        allowances[ANKLES] = allowances[BALLS] = tuning.allowed_in_scene - lifts
    return allowances


def _keep_in_range(body: ParticleBody, local: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """`local` (22, 3, 3), itself if it is in range, and (22, 3) the axes about which it was not.

    The range widens to whatever the clip does.
    """
    tuning, angles = body.settings.clearance, measure_angles(local)
    excess, slack = angles - clamp_angles(angles), np.where(LEAST < MOST, tuning.range_slack, tuning.locked_slack)
    own, slack = body.measure_clip_excess(step), slack + _UNLIMITED
    excess -= np.minimum(np.maximum(excess, np.minimum(own, 0) - slack), np.maximum(own, 0) + slack)
    if excess.any():
        local = np.where(excess.any(1)[:, None, None], MIDDLES @ compose_angles(angles - excess), local)
    return local, (excess != 0).ravel()[_BY_AXIS]


def solve_change(
    body: ParticleBody,
    local: np.ndarray,
    root: np.ndarray,
    found: Intrusions,
    compliance: np.ndarray,
    pinned: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The least turns (22, 3) and shift (3,) that clear the intrusions and do not slide the `pinned` joints."""
    world, tuning = local_to_world(local), body.settings.clearance
    positions, pinned = root + body.fitter.locate_joints(world), np.repeat(pinned, 2)
    pins = np.column_stack([np.full(len(pinned), -1), pinned]), positions[pinned], _PIN_AXES[: len(pinned)], 0 * pinned
    near = found.depths > -tuning.allowed_in_itself * body.size  # so that clearing one place does not sink another
    columns: list[np.ndarray] = [np.concatenate([column[near], more]) for column, more in zip(found, pins, strict=True)]
    joints, places, normals, depths = columns
    carries = _CARRIES[joints[:, 1]] - _CARRIES[joints[:, 0]]
    rows = np.einsum(
        "kj,kja,jab->kjb", carries, cross(places[:, None] - positions, normals[:, None]) / body.size, world
    )
    rows[:, 0] = carries[:, :1] * normals  # the pelvis shifts, and does not turn
    yielding = rows * compliance
    yielding[:, 0] = rows[:, 0] * tuning.pelvis_compliance
    rows, yielding = rows.reshape(len(depths), -1), yielding.reshape(len(depths), -1)
    is_pin = np.arange(len(depths)) >= near.sum()
    coupling = yielding @ rows.T + np.diag(np.where(is_pin, tuning.pin_softness, tuning.softness))
    multipliers = _solve_pushing_only(coupling, depths / body.size, is_pin)
    change = (multipliers @ yielding).reshape(JOINT_COUNT, 3)
    change *= min(tuning.largest_turn / norm(change).max(), 1)
    return change * (np.arange(JOINT_COUNT) > 0)[:, None], change[0] * body.size


def _solve_pushing_only(coupling: np.ndarray, depths: np.ndarray, may_pull: np.ndarray) -> np.ndarray:
    """The multipliers with which no contact is left deep and none pulls, by an active set."""
    is_active = may_pull | (depths > 0)
    for _ in range(6):
        multipliers, rows = np.zeros(len(depths)), np.flatnonzero(is_active)
        multipliers[rows] = np.linalg.solve(coupling[rows[:, None], rows], depths[rows])
        wanted = may_pull | np.where(is_active, multipliers > 0, coupling @ multipliers < depths)
        if (wanted == is_active).all():
            break
        is_active = wanted
    return multipliers
