"""Fits boxes under the raised contacts, as large as they can be without the body passing through them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.rotations import yaw_matrix
from ....core.runs import find_runs
from ....core.scene.body import Body
from ....core.scene.contacts import Support
from ...trajopt.terms.obstacles import place_collision_spheres
from ..parts import FEET, HANDS, WHOLE_PARTS, list_part_points
from ..plan import ContactPlan

LOWEST_BOX, STEEPEST_BOX = 0.002, 0.01
"""Ground that is lower than these metres, or steeper than this slope, gets no box."""
MARGIN = 0.16
"""Metres around the places that bear weight."""
JOIN_DISTANCE = 0.6
"""Metres within which contacts at one height may share a box."""
GRAZE, ROOM = 0.03, 0.012
"""Metres: a limb more than `GRAZE` below a box's top would cut into it, so the box stops `ROOM` short of the limb."""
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
    return ~plan.down | (np.linalg.norm(plan.ground[..., :2], axis=2) < STEEPEST_BOX)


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
    raised = plan.down & is_on_level_ground(plan) & (plan.ground[..., 2] > LOWEST_BOX)
    raised[:, HANDS] &= ~plan.held_up[:, None]  # a hand that hangs needs no box
    if plan.braced_on is not None:
        raised[:, HANDS] &= ~plan.braced_on[:, members[list(HANDS)]].any(2)
    boxes: list[_Box] = []
    for start, stop, part in sorted((*span, each) for each in WHOLE_PARTS for span in find_runs(raised[:, each])):
        top, touching = plan.ground[start, part, 2], points[start:stop, members[part]]
        low = touching[..., 2] - body.point_radii[members[part]] < top + GRAZE
        low[low.sum(1) == 0, :] = True
        places = np.array([np.median(touching[low[:, k], k, :2], axis=0) for k in np.flatnonzero(low.any(0))])
        x, y = motion.rotations[start:stop, 0, :2, 0].mean(0)
        beside = boxes and np.linalg.norm(boxes[-1].places - places[0], axis=1).min() < JOIN_DISTANCE
        yaw = boxes[-1].yaw if beside else np.arctan2(y, x)
        _add_box(boxes, _Box(top, yaw, places, places.mean(0, keepdims=True), part not in FEET), spheres)
    return [_fit_box(box, spheres)[0] for box in boxes]


def measure_box_levels(boxes: Sequence[Support], points: np.ndarray) -> np.ndarray:
    """(T, N) the top of the highest box under each of `points` (T, N, 3), or 0."""
    levels = np.zeros(points.shape[:2])
    for box in boxes:
        within = np.abs((points - box.centre) @ yaw_matrix(box.yaw)[:, :2]) <= np.array(box.size[:2]) / 2
        levels = np.where(within.all(2) & (points[..., 2] > box.top), np.maximum(levels, box.top), levels)
    return levels


def _add_box(boxes: list[_Box], new: _Box, spheres: np.ndarray) -> None:
    for index, box in list(enumerate(boxes))[-_RECENT:]:
        near = np.linalg.norm(box.places - new.places[0], axis=1).min() < JOIN_DISTANCE
        if near and abs(box.top - new.top) < LOWEST_BOX and box.seat == new.seat:
            joined = box._replace(
                places=np.vstack([box.places, new.places]), middles=np.vstack([box.middles, new.middles])
            )
            if _fit_box(joined, spheres)[1] <= _fit_box(box, spheres)[1] + _fit_box(new, spheres)[1]:
                boxes[index] = joined
                return
    boxes.append(new)


def _fit_box(box: _Box, spheres: np.ndarray) -> tuple[Support, int]:
    """The box, and how many of the `spheres` (N, 4) are still in it."""
    axes = yaw_matrix(box.yaw)[:2, :2]
    sides = np.concatenate([axes, -axes], axis=1)
    below = spheres[spheres[:, 2] - spheres[:, 3] < box.top - GRAZE]
    # A sphere whose centre is above the top meets the box with less than its whole width.
    widths = np.sqrt(np.maximum(below[:, 3] ** 2 - np.maximum(below[:, 2] - box.top, 0) ** 2, 0))
    nears = below[:, :2] @ sides - widths[:, None] - ROOM
    reaches = (box.places @ sides).max(0) + MARGIN
    for places in (box.places, box.middles):  # heels and toes may overhang, if they must
        needed = (places @ sides).max(0)
        nears = nears[(nears < reaches).all(1)]
        clear = (nears >= needed).any(1)
        ways = (nears[clear] - needed).argmax(1)
        np.minimum.at(reaches, ways, nears[clear, ways])
    high, low = np.split(np.maximum(reaches, needed + ROOM), 2)
    x, y = axes @ (high - low) / 2
    width, depth = high + low
    support = Support("seat" if box.seat else "step", (x, y, box.top / 2), (width, depth, box.top), float(box.yaw))
    return support, int((~clear).sum())
