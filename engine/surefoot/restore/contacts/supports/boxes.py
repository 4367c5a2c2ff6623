"""Boxes under the raised contacts, as large as the body's own passage leaves room for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.rotations import yaw_matrix
from ....core.runs import find_runs
from ....core.scene.body import Body
from ....core.scene.contacts import Support
from ...trajopt.terms.obstacles import place_collision_spheres
from ..parts import FEET, WHOLE_PARTS, list_part_points
from ..plan import ContactPlan

LOWEST_BLOCK, STEEPEST_BLOCK = 0.002, 0.01
"""Metres, and a slope."""
MARGIN = 0.16
"""Metres around the places that bear weight."""
JOIN_DISTANCE = 0.6
"""Metres within which contacts at one height may share a box."""
GRAZE, ROOM = 0.03, 0.012
"""Metres below a box's top from which a limb cuts into it, and those left between the two."""
_RECENT = 12


class _Box(NamedTuple):
    top: float
    yaw: float
    places: np.ndarray  # (N, 2) that it should cover
    middles: np.ndarray  # and those that it must
    seat: bool


def is_on_level_ground(plan: ContactPlan) -> np.ndarray:
    """(T, parts) False where a part is down on a slope."""
    if plan.ground is None:
        return np.ones_like(plan.down)
    return ~plan.down | (np.linalg.norm(plan.ground[..., :2], axis=2) < STEEPEST_BLOCK)


def fit_boxes(motion: Motion, plan: ContactPlan) -> list[Support]:
    if plan.ground is None:
        return []
    body = Body(motion.skeleton)
    points, members = body.points(motion), list_part_points(body)
    centres, owners = place_collision_spheres(body, points)
    spheres = np.concatenate(
        [centres, np.broadcast_to(body.point_radii[owners, None], (*centres.shape[:2], 1))], axis=2
    )
    spheres = np.unique(spheres.reshape(-1, 4).round(2), axis=0)
    raised = plan.down & is_on_level_ground(plan) & (plan.ground[..., 2] > LOWEST_BLOCK)
    blocks: list[_Box] = []
    for start, stop, part in sorted((*span, each) for each in WHOLE_PARTS for span in find_runs(raised[:, each])):
        top, touching = plan.ground[start, part, 2], points[start:stop, members[part]]
        low = touching[..., 2] - body.point_radii[members[part]] < top + GRAZE
        low[low.sum(1) == 0, :] = True
        places = np.array([np.median(touching[low[:, k], k, :2], axis=0) for k in np.flatnonzero(low.any(0))])
        x, y = motion.rotations[start:stop, 0, :2, 0].mean(0)
        beside = blocks and np.linalg.norm(blocks[-1].places - places[0], axis=1).min() < JOIN_DISTANCE
        yaw = blocks[-1].yaw if beside else np.arctan2(y, x)
        _add_box(blocks, _Box(top, yaw, places, places.mean(0, keepdims=True), part not in FEET), spheres)
    return [_fit_box(block, spheres)[0] for block in blocks]


def measure_box_levels(blocks: Sequence[Support], points: np.ndarray) -> np.ndarray:
    """(T, N) the top of the highest block under each of `points` (T, N, 3), or 0."""
    levels = np.zeros(points.shape[:2])
    for block in blocks:
        within = np.abs((points - block.centre) @ yaw_matrix(block.yaw)[:, :2]) <= np.array(block.size[:2]) / 2
        levels = np.where(within.all(2) & (points[..., 2] > block.top), np.maximum(levels, block.top), levels)
    return levels


def _add_box(blocks: list[_Box], new: _Box, spheres: np.ndarray) -> None:
    for index, block in list(enumerate(blocks))[-_RECENT:]:
        near = np.linalg.norm(block.places - new.places[0], axis=1).min() < JOIN_DISTANCE
        if near and abs(block.top - new.top) < LOWEST_BLOCK and block.seat == new.seat:
            joined = block._replace(
                places=np.vstack([block.places, new.places]), middles=np.vstack([block.middles, new.middles])
            )
            if _fit_box(joined, spheres)[1] <= _fit_box(block, spheres)[1] + _fit_box(new, spheres)[1]:
                blocks[index] = joined
                return
    blocks.append(new)


def _fit_box(block: _Box, spheres: np.ndarray) -> tuple[Support, int]:
    """The box, and how many of the `spheres` (N, 4) are still in it."""
    axes = yaw_matrix(block.yaw)[:2, :2]
    sides = np.concatenate([axes, -axes], axis=1)
    below = spheres[spheres[:, 2] - spheres[:, 3] < block.top - GRAZE]
    # A sphere whose centre is above the top meets the box with less than its whole width.
    widths = np.sqrt(np.maximum(below[:, 3] ** 2 - np.maximum(below[:, 2] - block.top, 0) ** 2, 0))
    nears = below[:, :2] @ sides - widths[:, None] - ROOM
    reaches = (block.places @ sides).max(0) + MARGIN
    for places in (block.places, block.middles):  # heels and toes may overhang, if they must
        needed = (places @ sides).max(0)
        nears = nears[(nears < reaches).all(1)]
        clear = (nears >= needed).any(1)
        ways = (nears[clear] - needed).argmax(1)
        np.minimum.at(reaches, ways, nears[clear, ways])
    high, low = np.split(np.maximum(reaches, needed + ROOM), 2)
    x, y = axes @ (high - low) / 2
    width, depth = high + low
    support = Support(
        "seat" if block.seat else "step", (x, y, block.top / 2), (width, depth, block.top), float(block.yaw)
    )
    return support, int((~clear).sum())
