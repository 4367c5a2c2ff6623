"""What a retarget keeps of the source: where it met the ground and itself. And what the new body must keep out of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...motion.leg_ik import ANKLES, KNEES
from ...motion.motion import Motion
from ...motion.rotations import rotate, transpose
from ...motion.skeleton import ANCESTRY, JOINT
from ...motion.transforms import normalise
from ...scene.body import SIDES, Body
from ...scene.overlap import SOFT_TISSUE_DEPTH, Overlaps, find_overlaps
from ..incremental import Incremental
from .settings import Fade, TransferSettings

IS_ARM = ANCESTRY[:, [JOINT["left_collar"], JOINT["right_collar"]]].sum(1) > 0
_WORLD = -1
_FRAMES_AT_ONCE = 1000


class PosedBody(NamedTuple):
    """A body in T frames: `joints` (T, 22, 3), their `rotations`, and the `points` (T, 42, 3) and their `heights`."""

    body: Body
    joints: np.ndarray
    rotations: np.ndarray
    points: np.ndarray
    heights: np.ndarray

    @classmethod
    def from_motion(cls, motion: Motion, body: Body | None = None) -> "PosedBody":
        body, (joints, rotations) = body or Body(motion.skeleton), motion.in_world()
        points = body.carry(joints, rotations)
        return cls(body, joints, rotations, points, body.heights(points))


class GoalRows(NamedTuple):
    """In each of T frames, R demands that a point move along a direction, relative to another point.

    joints: (T, R, 2) that carry the two `points` (T, R, 2, 3). The second is -1 for the world.
    directions: (T, R, 3).
    errors, weights: (T, R) the metres to move, and how much that counts, where 1 is fully.
    """

    joints: np.ndarray
    points: np.ndarray
    directions: np.ndarray
    errors: np.ndarray
    weights: np.ndarray


class Touches(NamedTuple):
    """For each frame and hand (T, 2): the capsule that it touches, and how.

    capsules, shares: (T, 2, 2) the hand's and the other, and how far along the axis of each they are nearest.
    normals: (T, 2, 3) towards the hand, in the frame of the other capsule's joint.
    """

    capsules: np.ndarray
    shares: np.ndarray
    normals: np.ndarray
    gaps: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class TransferGoals:
    """
    ankles, feet: (T, 2, 3) the ankles' places, and (T, 2, 3, 3) their rotations in the world.
    hands: (T, 2, 3) the places of the hands' middles, of which only x and y count.
    foot_weights, hand_weights: (T, 2).
    part_heights, part_weights: (T, P) for the lowest point of each of `_list_parts`.
    ground: (T,) the height that no point goes below.
    source_points: (T, 42, 3) which tell on which side of a part each other part belongs.
    """

    ankles: np.ndarray
    feet: np.ndarray
    foot_weights: np.ndarray
    hands: np.ndarray
    hand_weights: np.ndarray
    part_heights: np.ndarray
    part_weights: np.ndarray
    ground: np.ndarray
    source_points: np.ndarray
    touches: Touches

    def __getitem__(self, frames: slice) -> "TransferGoals":
        cut = {name: values[frames] for name, values in vars(self).items() if name != "touches"}
        return TransferGoals(**cut, touches=Touches(*(values[frames] for values in self.touches)))


def _fade(values: np.ndarray, fade: Fade) -> np.ndarray:
    share = np.clip((fade[1] - values) / (fade[1] - fade[0]), 0, 1)
    return np.asarray(share**2 * (3 - 2 * share))


def _list_hand_points(body: Body) -> np.ndarray:
    return np.array([body.points_of(f"{side}_hand") for side in SIDES])


def _list_parts(body: Body) -> np.ndarray:
    """(P, 2) the points of the parts that can bear weight besides the feet. The hands come first."""
    hinges = [body.points_of(f"{side}_{name}")[[1, 1]] for side in SIDES for name in ("thigh", "upper_arm")]
    return np.array([*_list_hand_points(body), *hinges, *map(body.points_of, ("pelvis", "chest", "head"))])


def plan_goals(
    source: PosedBody,
    target: PosedBody,
    heights: np.ndarray,
    air: np.ndarray,
    stride: float,
    fps: float,
    settings: TransferSettings,
) -> Incremental[TransferGoals]:
    """`target` is the new body in the source's pose. `heights` (T, 42) are the source's, scaled for it.

    `air` (T,) is how high the source flies, and `stride` scales its path.
    """
    touches = yield from _find_touches(source, fps, settings)
    yield
    feet, hands, parts = target.body.foot_points, _list_hand_points(target.body), _list_parts(target.body)
    above = source.heights - source.heights.min(1, keepdims=True) + air[:, None]
    ankles = target.joints[:, ANKLES] + _hold_in_place(source, target, feet, stride, settings)
    ankles[..., 2] += heights[:, feet].min(2) - target.heights[:, feet].min(2)
    yield
    palms = target.points[:, hands].mean(2) + _hold_in_place(source, target, hands, stride, settings)
    yield
    part_weights = _fade(above[:, parts].min(2), settings.part_height)
    return TransferGoals(
        ankles=ankles,
        feet=target.rotations[:, ANKLES],
        foot_weights=_fade(above[:, feet].min(2) + air[:, None], settings.foot_height),
        hands=palms,
        hand_weights=part_weights[:, :2],
        part_heights=heights[:, parts].min(2),
        part_weights=part_weights,
        ground=np.minimum(heights.min(1), stride * (source.heights.min(1) - air)),
        source_points=source.points,
        touches=_drop_unreachable(touches, target, settings),
    )


def _hold_in_place(
    source: PosedBody, target: PosedBody, parts: np.ndarray, stride: float, settings: TransferSettings
) -> np.ndarray:
    """(T, 2, 3) horizontal shifts with which the lowest point of each of `parts` (2, n) moves as the source's does.

    A shift builds up while the part is planted, and fades as it travels. Forward and backward passes are averaged.
    """
    heights = source.heights[1:, parts] + source.heights[:-1, parts]
    weights = np.exp((heights.min(2, keepdims=True) - heights) / settings.standing_band)
    weights /= weights.sum(2, keepdims=True)
    wanted, actual = (
        np.einsum("tsn,tsnd->tsd", weights, np.diff(each.points[:, parts], axis=0)) * [1, 1, 0]
        for each in (source, target)
    )
    kept = np.exp(-np.linalg.norm(wanted, axis=-1, keepdims=True) / settings.release_travel)
    slips = stride * wanted - actual
    steps, shares = np.stack([slips, -slips[::-1]], 1), np.stack([kept, kept[::-1]], 1)
    shifts = np.zeros((len(steps) + 1, *steps.shape[1:]))
    for row, (step, share) in enumerate(zip(steps, shares, strict=True)):
        shifts[row + 1] = share * (shifts[row] + step)
    return np.asarray(shifts[:, 0] + shifts[::-1, 1]) / 2


def _locate_on_axes(points: np.ndarray, overlaps: Overlaps) -> np.ndarray:
    """(N, 2) how far along the axis of each capsule the two are nearest."""
    starts, ends = (points[overlaps.frames[:, None], 2 * overlaps.capsules + end] for end in (0, 1))
    return np.asarray(((overlaps.nearest - starts) * (ends - starts)).sum(-1) / ((ends - starts) ** 2).sum(-1))


def _find_touches(source: PosedBody, fps: float, settings: TransferSettings) -> Incremental[Touches]:
    yield
    body, count, hands = source.body, len(source.points), _list_hand_points(source.body)[:, 0] // 2
    touches = Touches(
        np.zeros((count, 2, 2), int), np.zeros((count, 2, 2)), np.zeros((count, 2, 3)), *np.zeros((2, count, 2))
    )
    pairs = body.clear_pairs[np.isin(body.clear_pairs, hands).any(1)]
    velocities = np.gradient(source.points[:, ::2] + source.points[:, 1::2], axis=0) * fps / 2
    for start in range(0, count, _FRAMES_AT_ONCE):
        yield
        near = find_overlaps(body, source.points[start : start + _FRAMES_AT_ONCE], settings.hands_gap[1], pairs)
        frames, is_hand = start + near.frames, np.isin(near.capsules, hands)
        order = np.arange(len(frames))[:, None], np.where(is_hand[:, :1], [0, 1], [1, 0])  # the hand first
        capsules, gaps = near.capsules[order], np.maximum(-near.depth, 0)
        speeds = np.linalg.norm(np.diff(velocities[frames[:, None], capsules], axis=1)[:, 0], axis=1)
        on_body = _fade(gaps, settings.touch_gap) * _fade(speeds, settings.touch_speed)
        weights = np.where(is_hand.all(1), _fade(gaps, settings.hands_gap), on_body)
        shares = _locate_on_axes(source.points[start:], near)[order]
        to_local = transpose(source.rotations[frames, body.point_joints[2 * capsules[:, 1]]])
        normals = rotate(to_local, np.where(is_hand[:, :1], near.normals, -near.normals))
        rows = np.lexsort((-gaps, is_hand.all(1) & (weights > 0.5), weights.round(1)))  # the best is written last
        place = frames[rows], np.searchsorted(hands, capsules[rows, 0])
        for field, values in zip(touches, (capsules, shares, normals, gaps, weights), strict=True):
            field[place] = values[rows]
    return touches


def list_ground_rows(posed: PosedBody, goals: TransferGoals, settings: TransferSettings) -> list[GoalRows]:
    body, frames, axes = posed.body, np.arange(len(posed.points))[:, None], np.eye(3)
    ankles, hands, parts = posed.joints[:, ANKLES], _list_hand_points(body), _list_parts(body)
    middles = posed.points[:, hands].mean(2)
    lowest = parts[np.arange(len(parts)), posed.heights[:, parts].argmin(2)]
    rows = [_pull(KNEES, ankles, axis, (goals.ankles - ankles) @ axis, goals.foot_weights) for axis in axes]
    rows += [
        _pull(body.point_joints[hands[:, 0]], middles, axis, (goals.hands - middles) @ axis, goals.hand_weights)
        for axis in axes[:2]
    ]
    errors = goals.part_heights - posed.heights[frames, lowest]
    rows.append(_pull(body.point_joints[lowest], posed.points[frames, lowest], axes[2], errors, goals.part_weights))

    # Each capsule's lower end keeps out of the ground. A foot keeps its rotation, so its shin must lift it.
    ends = 2 * np.arange(len(body.capsules)) + posed.heights.reshape(len(frames), -1, 2).argmin(2)
    carriers, points = body.point_joints[ends], posed.points[frames, ends]
    for side, foot in enumerate(body.foot_points[:, ::2] // 2):
        carriers[:, foot], points[:, foot] = KNEES[side], ankles[:, side, None]
    depths = goals.ground[:, None] - posed.heights[frames, ends]
    weights = settings.obstacle_weight * _fade(-depths, (-SOFT_TISSUE_DEPTH, 0))
    return [*rows, _pull(carriers, points, axes[2], depths, weights)]


def _pull(
    joints: np.ndarray, points: np.ndarray, direction: np.ndarray, errors: np.ndarray, weights: np.ndarray
) -> GoalRows:
    """Rows that move `points` (T, R, 3) in the world."""
    pairs = np.stack(np.broadcast_arrays(joints, np.full(errors.shape, _WORLD)), axis=-1)
    return GoalRows(
        pairs, np.stack([points, points], axis=2), np.broadcast_to(direction, points.shape), errors, weights
    )


def _measure_touches(posed: PosedBody, touches: Touches) -> tuple[np.ndarray, np.ndarray]:
    """The two points (T, 2, 2, 3) of each touch, and how far the hand's has to move (T, 2, 3). It may be nearer."""
    body, frames = posed.body, np.arange(len(posed.points))[:, None, None]
    starts, ends = (posed.points[frames, 2 * touches.capsules + end] for end in (0, 1))
    nearest, apart = (
        starts + touches.shares[..., None] * (ends - starts),
        body.point_radii[2 * touches.capsules].sum(-1),
    )
    normals = rotate(posed.rotations[frames[..., 0], body.point_joints[2 * touches.capsules[..., 1]]], touches.normals)
    actual = nearest[:, :, 0] - nearest[:, :, 1]
    return nearest, normals * (actual * normals).sum(-1).clip(apart, apart + touches.gaps)[..., None] - actual


def _drop_unreachable(touches: Touches, target: PosedBody, settings: TransferSettings) -> Touches:
    """A short arm cannot get to the far side of a huge head."""
    distances = np.linalg.norm(_measure_touches(target, touches)[1], axis=-1) / measure_arm(target.body)
    return touches._replace(weights=touches.weights * _fade(distances, settings.touch_reach))


def measure_arm(body: Body) -> float:
    return float(np.linalg.norm(body.skeleton.offsets[[JOINT["left_elbow"], JOINT["left_wrist"]]], axis=1).sum())


def list_self_rows(posed: PosedBody, goals: TransferGoals, settings: TransferSettings) -> list[GoalRows]:
    """Hands go where they touched. Arms keep out of all that they can, and legs out of what physics keeps them from."""
    body, touches, frames = posed.body, goals.touches, np.arange(len(posed.points))
    nearest, errors = _measure_touches(posed, touches)
    joints = body.point_joints[2 * touches.capsules]
    errors, directions = np.linalg.norm(errors, axis=-1), normalise(errors)
    errors -= np.where(IS_ARM[joints[..., 1]], *settings.touch_slack)
    rows = [GoalRows(joints, nearest, directions, errors, touches.weights * (errors > 0))]

    with_arms = body.clear_pairs[IS_ARM[body.point_joints[2 * body.clear_pairs]].any(1)]
    overlaps = find_overlaps(body, posed.points, pairs=np.unique(np.vstack([with_arms, body.collision_pairs]), axis=0))
    order = np.lexsort((-overlaps.depth, overlaps.frames))
    ranks = np.arange(len(order)) - np.searchsorted(overlaps.frames[order], overlaps.frames[order])
    order, ranks, shape = (
        order[ranks < settings.most_overlaps],
        ranks[ranks < settings.most_overlaps],
        (len(frames), settings.most_overlaps),
    )
    pushes = GoalRows(
        np.zeros((*shape, 2), int), np.zeros((*shape, 2, 3)), np.zeros((*shape, 3)), *np.zeros((2, *shape))
    )
    # The nearest way out of a large part may be its far side, so the source's side counts too.
    shares, corners = _locate_on_axes(posed.points, overlaps), (overlaps.frames[:, None], 2 * overlaps.capsules)
    sides = goals.source_points[corners] + shares[..., None] * np.diff(goals.source_points, axis=1)[corners]
    found = (
        body.point_joints[2 * overlaps.capsules],
        overlaps.nearest,
        normalise(overlaps.normals + settings.side_weight * normalise(sides[:, 0] - sides[:, 1])),
        overlaps.depth,
        _fade(-overlaps.depth, (-SOFT_TISSUE_DEPTH, 0)),
    )
    for field, values in zip(pushes, found, strict=True):
        field[overlaps.frames[order], ranks] = values[order]
    return [*rows, pushes]
