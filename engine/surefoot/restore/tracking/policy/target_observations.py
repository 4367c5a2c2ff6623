"""The part of an observation that describes the target's next 0.7 s. It depends only on the frame, so it is tabulated.

The order and the scales are part of what a trained policy's file means, so inputs may only be added, at the end.
"""

from functools import partial

import numpy as np

from ....core.motion.skeleton import JOINT
from ....core.nnls import solve_nnls
from ....core.scene.body import GRAVITY, Body
from ....core.scene.friction import build_friction_rays, compute_ray_wrenches
from ..controller.layout import POINTS, QPOS
from ..simulation.targets import TargetTable

FEET = [JOINT["left_foot"], JOINT["right_foot"]]

_HEAD_AND_HANDS = [JOINT["head"], JOINT["left_wrist"], JOINT["right_wrist"]]
_FOOT_LOOKAHEADS = (0, 3, 7, 14)
"""Frames ahead at which the feet's positions and contacts are observed."""
_FLIGHT_LOOKAHEADS = (0, 1, 2, 3, 4, 6, 9, 13, 18)
"""Frames ahead at which it is observed whether the body is in the air."""
_LOAD_WINDOWS = ((0, 3), (3, 6), (6, 12), (12, 21))
"""Ranges of frames ahead over which the loads are averaged."""
_LOAD_SCALES = np.array([0.5, 0.08, 0.05, 0.03, 0.008], np.float32)[:, None]
_FRAMES_AT_ONCE = 500


def world_to_heading(vectors: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """(N, 3 K) from world vectors (N, K, 3): all their leftward parts, then the backward ones, then the upward ones."""
    (cosine, sine), x, y = headings.T[..., None], vectors[..., 0], vectors[..., 1]
    return np.concatenate([cosine * x + sine * y, cosine * y - sine * x, vectors[..., 2]], axis=1)


def compute_target_observations(table: TargetTable) -> np.ndarray:
    """(frames, features), each scaled to about unit size."""
    frames, foot_points = table.frames, Body(table.targets[0].skeleton).foot_points
    points = frames["curves"][:, 0, QPOS:].reshape(-1, POINTS, 3)
    centre = frames["centre"][:, None].astype(np.float32)
    down = points[..., 2] - frames["resting"] < table.gains.down_height
    flying = ~down.any(1, keepdims=True)
    heels_and_balls = down[:, foot_points].reshape(-1, 2, 3, 2).any(3)[..., :2].reshape(-1, 4)
    contacts = np.column_stack([heels_and_balls, np.delete(down, foot_points, 1).any(1)]) - np.float32(0.5)
    ground = (frames["resting"] - frames["radii"])[:, foot_points.ravel()].min(1)[:, None]
    feet = frames["joints"][:, FEET] - np.concatenate([centre[..., :2], ground[..., None]], axis=2)
    batches = (slice(start, start + _FRAMES_AT_ONCE) for start in range(0, len(frames), _FRAMES_AT_ONCE))
    loads = np.concatenate(
        [_compute_loads(frames[each], points[each], down[each], table.gains.friction) for each in batches],
        dtype=np.float32,
    )

    look_ahead = partial(_look_ahead, table)
    mean_loads = (np.mean([look_ahead(loads, count) for count in range(*window)], 0) for window in _LOAD_WINDOWS)
    vectors = [
        2 * (frames["joints"][:, _HEAD_AND_HANDS] - centre),
        frames["momentum"].reshape(-1, 2, 3) * [[0.6], [4.0]],
        *(3 * look_ahead(feet, count) for count in _FOOT_LOOKAHEADS),
        *(np.arcsinh(mean / _LOAD_SCALES) for mean in mean_loads),
    ]
    scalars = [
        2 * (centre[..., 2] - ground) - 1.8,
        *(look_ahead(contacts, count) for count in _FOOT_LOOKAHEADS),
        *(look_ahead(flying, count) for count in _FLIGHT_LOOKAHEADS),
    ]
    turned = world_to_heading(np.concatenate(vectors, axis=1, dtype=np.float32), frames["heading"])
    return np.concatenate([turned, *scalars], axis=1, dtype=np.float32)


def compute_limb_observations(table: TargetTable) -> np.ndarray:
    """(frames, 16) which limbs are coming down, which hands bear weight, and the peaks of the ground's force."""
    frames, bearing = table.frames, table.frames["stands"][:, 2:]
    force = (frames["rate_before"][:, 2:3] + frames["rate_after"][:, 2:3]) / (4 * GRAVITY)
    parts = (
        *(_look_ahead(table, bearing, count) for count in (0, 3, 7)),
        *(_look_ahead(table, force, n) for n in range(6)),
    )
    return np.concatenate([frames["approach"], *parts], axis=1, dtype=np.float32)


def _look_ahead(table: TargetTable, values: np.ndarray, count: int) -> np.ndarray:
    return values[np.minimum(np.arange(len(values)) + count, table.ends[table.clips])]


def _compute_loads(frames: np.ndarray, points: np.ndarray, down: np.ndarray, friction: float) -> np.ndarray:
    """(T, 5, 3) in body weights.

    They are the target's net force and torque, the torque that it needs about the middle of its contacts, and the force
    and torque that those contacts cannot give.
    """
    used, rays = _select_active(down), build_friction_rays(friction)
    arms = _pick(points - frames["radii"][..., None] * [0, 0, 1], used) - frames["centre"][:, None]
    bearing = _pick(down, used)[..., None]
    net = (frames["rate_before"] + frames["rate_after"]) / (2 * GRAVITY)
    needed = net + np.eye(6)[2]
    wrenches = compute_ray_wrenches(arms, rays) * bearing.repeat(len(rays), axis=1)
    unmet = needed - np.einsum("tk,tkd->td", solve_nnls(wrenches, needed), wrenches)
    tipping = needed[:, 3:] - np.cross((arms * bearing).sum(1) / np.maximum(bearing.sum(1), 1), needed[:, :3])
    return np.concatenate([net, tipping, unmet], axis=1).reshape(-1, 5, 3)


def _select_active(weights: np.ndarray) -> np.ndarray:
    """(T, K) the columns of `weights` (T, N) that are not zero in each frame, padded with some that are."""
    return np.argsort(weights == 0, axis=1, kind="stable")[:, : max(np.count_nonzero(weights, axis=1).max(), 1)]


def _pick(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(T, K, ...) each frame's own `columns` (T, K) of `values` (T, N, ...)."""
    return values[np.arange(len(columns))[:, None], columns]
