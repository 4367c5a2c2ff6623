"""Meet a retarget's goals by damped least squares on every joint, frame by frame, with the corrections kept smooth."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...motion.leg_ik import ANKLES, HIPS, KNEES, smooth_peaks
from ...motion.motion import Motion
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES
from ...scene.anatomy import JOINT_RANGES
from ...scene.body import Body
from ..incremental import Incremental, join_frames
from .goals import IS_ARM, GoalRows, PosedBody, TransferGoals, list_ground_rows, list_self_rows, measure_arm
from .settings import TransferSettings

_FRAMES_AT_ONCE = 256
_CARRIERS = np.vstack([ANCESTRY, np.zeros(JOINT_COUNT)])
"""`ANCESTRY`, and a last row for the world, which no joint carries."""
_SHOULDERS = [JOINT["left_shoulder"], JOINT["right_shoulder"]]
_IS_LEG = ANCESTRY[:, HIPS].any(1)


def smooth_frames(values: np.ndarray, fps: float, settings: TransferSettings) -> np.ndarray:
    """`values` (T, ...) under a Hann window."""
    reach = round(settings.smoothing_seconds * fps)
    window = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return np.einsum("...w,w->...", sliding_window_view(padded, len(window), axis=0), window / window.sum())


def solve_goals(
    motion: Motion, goals: TransferGoals, rigid: Collection[int], settings: TransferSettings
) -> Incremental[Motion]:
    """The last iteration is not smoothed, and has only the ground's goals, so that planted feet stay still."""
    body, free_ankles = Body(motion.skeleton), [side for side, ankle in enumerate(ANKLES) if ankle not in rigid]
    compliances = np.array([settings.compliances[name.split("_")[-1]] for name in JOINT_NAMES])
    compliances[list(rigid)] = 0
    scales = np.tile(np.vstack([compliances, settings.root_compliance]), (len(motion), 1, 1))

    # A correction takes no joint out of its range, or further out, and never bends a knee backwards.
    rotvecs = yield from join_frames(len(motion), lambda rows: matrix_to_rotvec(motion.rotations[rows]))
    lowest = JOINT_RANGES[..., 0].copy()
    lowest[KNEES, 0] = 0
    limits = np.minimum(lowest - rotvecs, 0), np.maximum(JOINT_RANGES[..., 1] - rotvecs, 0)
    corrections = np.zeros((len(motion), JOINT_COUNT + 1, 3))  # each joint's rotation vector, and the root's shift

    def correct(rows: slice) -> Motion:
        rotations = motion.rotations[rows] @ rotvec_to_matrix(corrections[rows, :-1])
        shins = rotations[:, :1] @ rotations[:, HIPS] @ rotations[:, KNEES]
        rotations[:, np.take(ANKLES, free_ankles)] = (transpose(shins) @ goals.feet[rows])[:, free_ankles]
        return replace(motion, rotations=rotations, root=motion.root[rows] + corrections[rows, -1])

    for is_last in [False] * (settings.iterations - 1) + [True]:
        for rows in (slice(start, start + _FRAMES_AT_ONCE) for start in range(0, len(motion), _FRAMES_AT_ONCE)):
            yield
            posed, wanted = PosedBody.from_motion(correct(rows), body), goals[rows]
            demands = list_ground_rows(posed, wanted, settings) + (
                [] if is_last else list_self_rows(posed, wanted, settings)
            )
            corrections[rows] += _solve_step(posed, _select_rows(demands, settings), scales[rows], settings)
        yield
        allowed = corrections[:, :-1].clip(*limits)
        scales[:, :-1] /= 1 + np.abs(allowed - corrections[:, :-1]) / settings.limit_softness  # others must give way
        corrections[:, :-1] = allowed
        if not is_last:
            turns = np.linalg.norm(corrections[:, _SHOULDERS], axis=-1, keepdims=True)
            corrections[:, _SHOULDERS] /= np.maximum(turns / settings.most_turn, 1)
            corrections = smooth_frames(corrections, motion.fps, settings)
    # What the joints' ranges leave in the ground is lifted out of it.
    rotations = yield from join_frames(len(motion), lambda rows: correct(rows).rotations)
    solved = replace(motion, rotations=rotations, root=motion.root + corrections[:, -1])
    bottoms = yield from join_frames(len(motion), lambda rows: body.heights(body.points(solved[rows])).min(1))
    sunk = goals.ground - bottoms - settings.allowed_depth
    return solved.shifted(
        np.outer(smooth_peaks(sunk.clip(0), round(settings.smoothing_seconds * motion.fps)), [0, 0, 1])
    )


def _select_rows(demands: list[GoalRows], settings: TransferSettings) -> GoalRows:
    """The rows of each frame that count most."""
    rows = GoalRows(*(np.concatenate(field, axis=1) for field in zip(*demands, strict=True)))
    count = min(max((rows.weights > 0).sum(1).max(), 1), settings.most_goals)
    chosen = np.arange(len(rows.weights))[:, None], np.argsort(-rows.weights, axis=1, kind="stable")[:, :count]
    return GoalRows(*(field[chosen] for field in rows))


def _solve_step(posed: PosedBody, rows: GoalRows, scales: np.ndarray, settings: TransferSettings) -> np.ndarray:
    """(T, 23, 3) the smallest change, in units of `scales` (T, 23, 3), that moves the points as `rows` ask."""
    # Turning joint j about the axis a moves a point p along n by a . ((p - x_j) x n) = a . (p x n) + (x_j x a) . n.
    axes = transpose(posed.rotations)
    screws = np.concatenate([axes, np.cross(posed.joints[:, :, None], axes)], axis=-1).reshape(len(axes), -1, 6)
    jacobian = np.zeros((*rows.errors.shape, JOINT_COUNT + 1, 3))
    for end, sign in enumerate((1, -1)):
        lines = sign * np.concatenate([np.cross(rows.points[:, :, end], rows.directions), rows.directions], axis=-1)
        jacobian[:, :, :-1] += (lines @ transpose(screws)).reshape(*rows.errors.shape, -1, 3) * _CARRIERS[
            rows.joints[..., end], :, None
        ]
    # Where the body meets itself, the trunk and the head keep the performance. An arm gives way, or else a leg.
    in_world = rows.joints[..., 1:] < 0
    jacobian[:, :, :-1] *= (in_world | np.where(IS_ARM[rows.joints].any(-1, keepdims=True), IS_ARM, _IS_LEG))[..., None]
    jacobian[:, :, -1] = rows.directions * in_world
    roots = np.sqrt(rows.weights)
    jacobian = (jacobian * scales[:, None]).reshape(*roots.shape, -1) * roots[..., None]
    most = settings.most_step * measure_arm(posed.body)
    errors = roots * np.minimum(rows.weights, 1) * rows.errors.clip(-most, most)
    normal = jacobian @ transpose(jacobian) + settings.damping**2 * np.eye(roots.shape[1])
    return np.asarray(
        (transpose(jacobian) @ np.linalg.solve(normal, errors[..., None])).reshape(len(axes), -1, 3) * scales
    )
