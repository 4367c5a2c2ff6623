"""Keeps the pose of a character on its feet in range, and its limbs out of each other and of the scene.

Particles have no twist and no hands, and a planned blend meets nothing at all. So the pose that is shown is moved a
little from theirs. Each step starts from the last one's correction, so a limb stays on the side that it came from.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.leg_ik import Legs
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES
from ...scene.terrain import WALKABLE_NORMAL_Z
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ANKLES,
    BALLS,
    ELBOWS,
    FEET,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    SHOULDERS,
    SPINE,
    UP,
    WRISTS,
    clamp_norm,
    cross,
    is_planted,
    norm,
)
from ..character.posing import measure_lift
from ..state import CharacterState, Correction
from .body import Intrusions, Neighbours
from .bounded_qp import solve_bounded_qp
from .joints import AXES, LEAST, MIDDLES, MOST, WidenedRange, clamp_angles, compose_angles, measure_angles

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
# A long or crossing step takes a leg further than it goes by itself, and to hold it back would drag a planted foot.
_UNLIMITED[HIPS], _UNLIMITED[ANKLES] = (0.3, 0.42, 0.2), (0.12, 0.12, 0)
_IS_ARM = IS_ANCESTOR[SHOULDERS].sum(0)[:, None, None] > 0
_LEGS = np.array([*HIPS, *KNEES])
_BEARING = np.array([*_LEGS, *SPINE[:-1]])
_IS_LEG = IS_ANCESTOR[HIPS].T
_BY_AXIS = AXES.argsort(1) + 3 * np.arange(JOINT_COUNT)[:, None]
_PIN_AXES = np.tile(np.eye(3)[:2], (2, 1))
_CARRIES = np.vstack([ANCESTRY, np.zeros(JOINT_COUNT)])
"""(23, 22) whether the column's joint carries the row's. The last row is the scene's."""


def correct_pose(
    body: ParticleBody, before: CharacterState, state: CharacterState, step: int, others: Neighbours, share: float
) -> CharacterState:
    """`state` with `share` of the correction that it needs, given the state one step `before`."""
    if not body.settings.contact_and_range:
        return state
    # The rigid body takes over the corrected pose, so that correction must not be added again.
    last = None if state.rigid and not before.rigid else before.correction
    own, own_root = (state.acted.local, state.acted.root) if state.acted else (state.local, state.root)
    tuning, size, planted = body.settings.clearance, body.size, is_planted(state.down)
    local, root, turns = own, own_root, None
    if last and max(abs(last.turns).max(), 5 * max(map(abs, last.shift.tolist())) / size) > 2e-3:
        # A planted leg hardly springs back, since its foot would slide.
        turns = np.where(_IS_LEG.dot(planted)[:, None], tuning.kept_planted, tuning.kept) * last.turns
        local = local @ rotvec_to_matrix(turns)
        root = root + last.shift * (tuning.kept_planted, tuning.kept_planted, tuning.kept)
        if state.rigid is None and abs(turns[_IS_LEG.dot(planted)]).max(initial=0) > tuning.lifting_turn:
            (local, root), turns = _keep_feet_planted(body, before, state, local, root), None
    cleared = _clear_pose(body, state, local, root, step, others)
    if cleared.local is own:
        return state._replace(correction=None) if state.correction else state
    if last and cleared.excess_in_scene > tuning.allowed_in_itself * size:
        # An arm that has gone through a wall is pushed from both sides. It starts again from where it was last shown.
        held = np.where(_IS_ARM, last.local, cleared.local)
        again = _clear_pose(body, state, held, cleared.root, step, others)
        if again.local is held or not _has_failed(body, again, _measure_turns(held, again.local), cleared.root):
            cleared = again._replace(depth_in_scene=None, meets_scene=cleared.meets_scene)
    if (agreement := _measure_agreement(before.shown, cleared.local)) < 1 + 2 * math.cos(tuning.fastest_joint):
        # One joint has taken it all at once. From nearer to where it was last shown, the others take their share.
        slowed = clamp_norm(_measure_turns(before.shown, cleared.local), tuning.fastest_joint / 2)
        again = _clear_pose(body, state, before.shown @ rotvec_to_matrix(slowed), cleared.root, step, others)
        is_clear = again.excess_in_scene < max(cleared.excess_in_scene, tuning.allowed_in_scene * size)
        if is_clear and _measure_agreement(before.shown, again.local) > agreement:
            cleared = again
    if turns is None or cleared.local is not local:
        turns = _measure_turns(own, cleared.local)
    local, shift, has_failed = cleared.local, cleared.root - own_root, _has_failed(body, cleared, turns, own_root)
    # A limb that can no longer be held on its side goes through the other over a few steps, and does not pop.
    change = (turns - last.turns if last else turns).take(_LEGS, 0)
    is_sudden = not cleared.meets_scene and norm(change).max() > tuning.fastest_change
    if is_sudden:
        turns[_LEGS] += clamp_norm(change, tuning.fastest_change) - change
    if is_sudden or share < 1:
        turns, shift = share * turns, share * shift
        local = own @ rotvec_to_matrix(turns)
    if body.skeleton.capsules is not None and state.rigid is None:
        shift = shift + measure_lift(body, local_to_world(local), own_root + shift)
    return state._replace(correction=Correction(turns, shift, local, has_failed))


def _keep_feet_planted(
    body: ParticleBody, before: CharacterState, state: CharacterState, local: np.ndarray, root: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`local` and `root`, with each planted foot on the ground where it was last shown, but for a slow return.

    A leg that was turned aside in its swing keeps that turn, which would lift the foot as the body passes over it.
    """
    world, locate, uncorrected = local_to_world(local), body.fitter.locate_joints, state.acted or state
    now, own = root + locate(world), uncorrected.root + locate(local_to_world(uncorrected.local))
    held = before.shown_root + locate(local_to_world(before.shown))[BALLS] + state.velocities[BALLS]
    moves = held + (1 - body.settings.clearance.kept_planted) * (own[BALLS] - held) - now[BALLS]
    moves[:, 2] = np.minimum((own - now)[FEET, 2].reshape(2, 2).max(0), 0)
    ankles, legs = now[ANKLES] + moves * is_planted(state.down)[:, None], Legs(local, root, body.skeleton.offsets)
    drop = legs.measure_drop(ankles) * UP
    return legs.reach(ankles + drop, world[ANKLES]), root - drop


class _ClearedPose(NamedTuple):
    local: np.ndarray  # (22, 3, 3) the array that was given, if it needed no change
    root: np.ndarray  # (3,)
    meets_scene: bool  # whether the scene moved it, other than by the ground's small push
    depth_in_scene: float | None  # metres, of the deepest part; None if no part is at the scene
    excess_in_scene: float  # the most metres by which any part is deeper than it may be


def _clear_pose(
    body: ParticleBody, state: CharacterState, local: np.ndarray, root: np.ndarray, step: int, others: Neighbours
) -> _ClearedPose:
    """Turns a pose into range and out of what it is inside. `state` says how its feet stand and move."""
    tuning, size, planted = body.settings.clearance, body.size, is_planted(state.down)
    on_ground, compliance, meets_scene = _list_ground_allowances(body, state, planted), None, False
    for tries_left in range(tuning.iterations, -1, -1):
        local, beyond_range = _keep_in_range(body, local, step)
        found = body.rigid.find_intrusions(local, root, step * body.frames_per_step, others)
        # There are only a few, and most are feet on the ground.
        excesses, in_scene, is_pushed = [], [], False
        contacts = zip(found.joints.tolist(), found.normals[:, 2].tolist(), found.depths.tolist(), strict=True)
        for joints, rise, depth in contacts:
            if min(joints) >= 0:
                excesses.append(depth - tuning.allowed_in_itself * size)
                continue
            is_level = abs(rise) > WALKABLE_NORMAL_Z
            excesses.append(depth - (on_ground[max(joints)] if is_level else tuning.allowed_in_scene) * size)
            in_scene.append((depth, excesses[-1]))
            is_pushed |= excesses[-1] > is_level * tuning.allowed_in_itself * size
        if not tries_left or max(excesses, default=0) <= tuning.tolerance * size:
            break
        if compliance is None:  # a planted leg hardly gives way
            compliance = COMPLIANCE * np.where(_IS_LEG.dot(planted)[:, None], tuning.planted_compliance, 1)
        if beyond_range is not None:
            compliance = np.where(beyond_range.take(_BY_AXIS), 0.02, 1) * compliance
        found, meets_scene = found._replace(depths=np.array(excesses)), meets_scene or is_pushed
        turns, shift = solve_change(body, local, root, found, compliance, BALLS[planted])
        local, root = local @ rotvec_to_matrix(turns), root + shift
    depth, excess = map(max, zip(*in_scene, strict=True)) if in_scene else (None, 0.0)
    return _ClearedPose(local, root, meets_scene, depth, excess)


def _measure_turns(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return matrix_to_rotvec(transpose(before) @ after)


def _measure_agreement(first: np.ndarray, second: np.ndarray) -> float:
    """1 + twice the cosine of the largest angle between two poses' joints."""
    return float(np.einsum("jab,jab->j", first, second).min())


def _has_failed(body: ParticleBody, cleared: _ClearedPose, turns: np.ndarray, root: np.ndarray) -> bool:
    """Whether it is still inside the scene, or had to give way far to it, by `turns` (22, 3) and from `root`."""
    tuning = body.settings.clearance
    return cleared.depth_in_scene is not None and bool(
        max(cleared.depth_in_scene / 2, math.dist(cleared.root, root) / 6) > tuning.allowed_in_scene * body.size
        or norm(turns.take(_BEARING, 0)).max() > tuning.largest_give
    )


def _list_ground_allowances(body: ParticleBody, state: CharacterState, planted: np.ndarray) -> list[float]:
    """An adult's metres that each bone may sink into the ground. A swinging foot must clear it, or it drags."""
    tuning = body.settings.clearance
    allowances = [tuning.allowed_in_scene] * JOINT_COUNT
    for ankle, ball, is_down in zip(ANKLES.tolist(), BALLS.tolist(), planted.tolist(), strict=True):
        if not is_down and state.is_simulated and state.rigid is None:
            travel = math.dist(state.velocities[ball, :2], state.ground_velocity[:2]) / body.size
            allowances[ankle] = allowances[ball] = max(tuning.allowed_in_scene - travel, -tuning.swing_clearance)
    return allowances


def _keep_in_range(body: ParticleBody, local: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray | None]:
    """`local` (22, 3, 3) in range, and (22, 3) which hinges were not. If all were, `local` itself and None.

    The range widens to whatever the clip does.
    """
    tuning = body.settings.clearance
    if (ranges := _widen_range(tuning.range_slack, tuning.locked_slack)).holds(local):
        return local, None
    angles, own, slack = measure_angles(local), body.measure_clip_excess(step), ranges.slack
    excess = angles - clamp_angles(angles)
    excess -= np.minimum(np.maximum(excess, np.minimum(own, 0) - slack), np.maximum(own, 0) + slack)
    if not np.count_nonzero(excess):
        return local, None
    return np.where(excess.any(1)[:, None, None], MIDDLES @ compose_angles(angles - excess), local), excess != 0


@cache
def _widen_range(hinged: float, locked: float) -> WidenedRange:
    return WidenedRange(np.where(LEAST < MOST, hinged, locked) + _UNLIMITED)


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
    torques = cross(places - positions[:, None], normals) * (carries.T[..., None] / body.size)
    rows = (torques @ world).swapaxes(0, 1).copy()
    rows[:, 0] = carries[:, :1] * normals  # the pelvis shifts, and does not turn
    yielding = rows * compliance
    yielding[:, 0] = rows[:, 0] * tuning.pelvis_compliance
    rows, yielding = rows.reshape(len(depths), -1), yielding.reshape(len(depths), -1)
    is_pin = np.arange(len(depths)) >= near.sum()
    coupling = yielding @ rows.T + np.diag(np.where(is_pin, tuning.pin_softness, tuning.softness))
    multipliers = solve_bounded_qp(coupling, depths / body.size, np.where(is_pin, -np.inf, 0))  # only pins pull
    change = (multipliers @ yielding).reshape(JOINT_COUNT, 3)
    change *= min(tuning.largest_turn / norm(change).max(), 1)
    return change * (np.arange(JOINT_COUNT) > 0)[:, None], change[0] * body.size
