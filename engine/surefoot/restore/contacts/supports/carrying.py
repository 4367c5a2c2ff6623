"""Finds what carries a body that the floor alone cannot: grips, walls and beds, whether they were given or not.

Frames that those explain are balanced and simulated like any other. The rest stay held up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, median_filter

from ....core.motion.transforms import normalise
from ....core.runs import find_runs
from ....core.scene.friction import build_friction_rays, build_surface_rays, build_tangents
from ....core.scene.terrain import FLOOR_FRICTION, Terrain
from ..parts import FEET, HANDS, PART_NAMES, SEAT, list_part_points
from ..plan import ON_PROP, ON_UNSEEN, ContactPlan
from .bearing import locate_bearings, mark_points, measure_needed_wrench, measure_unexplained
from .stances import PartPaths

UP, GRIP = np.array([0.0, 0.0, 1.0]), np.zeros(3)
_BACK = PART_NAMES.index("back")


@dataclass(frozen=True)
class CarryingSettings:
    """Lengths are an average adult's."""

    finger_reach: float = 0.09  # m; a hand can grip a prop that ends this near it
    still_speed: tuple[float, float] = (0.3, 0.1)  # m/s of a point at rest, in a capture and in a sound clip
    shortest_seconds: float = 0.2  # of such a rest
    wander: tuple[float, float] = (0.08, 0.03)  # m that it may stray from one place, likewise
    mattress: float = 0.08  # m over the lowest part, within which the others sink into a bed too
    lowest_lean: float = 0.45  # m over the feet
    wall_reach: float = 0.05  # m behind the outermost point, within which others touch the wall too
    pulling_reach: float = 0.3  # m from the centre of mass to hands that pull
    foothold_depth: float = 0.15  # m under the centre of mass, from which a foot can carry a climber
    foothold_travel: float = 0.05  # m that a climber moves over a still foot
    smoothing: float = 0.12  # s, of the force that the motion needs
    unexplained: float = 0.07  # body weights that may be left of it
    unexplained_share: float = 0.25  # or this share of what the ground alone leaves
    longest_release: float = 0.7  # s between one support and the next, in which the body falls freely


CARRYING_SETTINGS = CarryingSettings()


class BracedPoint(NamedTuple):
    """`point` bears `on` something in `frames`. `normal` and `place` are (3,) or (frames, 3); a NaN place is free."""

    point: int
    frames: slice
    on: int
    normal: np.ndarray
    place: np.ndarray


def read_given_braces(
    paths: PartPaths,
    plan: ContactPlan,
    terrain: Terrain,
    settings: CarryingSettings = CARRYING_SETTINGS,
) -> Iterator[BracedPoint]:
    """The plan's braces, with the normals of their props. A hand near an edge, or on a bar, grips."""
    if plan.braces is None:
        return
    hands, ring = list_part_points(paths.body)[list(HANDS)], build_friction_rays(settings.finger_reach, 8)[:, :2]
    unread = np.isfinite(plan.braces[..., 0]) & (plan.braced_on is None or plan.braced_on == 0)
    for point, radius in enumerate(paths.body.point_radii):
        for frames in (slice(*span) for span in find_runs(unread[:, point])):
            place = plan.braces[frames.start, point]
            if len(normals := terrain.find_contacts(place[None], np.array([radius]), 2 * radius).normals):
                around = place + ring @ build_tangents(normals[0])
                grips = point in hands and len(terrain.find_contacts(around, np.full(8, radius), radius).spheres) < 8
                yield BracedPoint(point, frames, ON_PROP, GRIP if grips else normals[0], plan.braces[frames, point])


def infer_braces(
    paths: PartPaths,
    plan: ContactPlan,
    carried: np.ndarray,
    leaning: np.ndarray,
    is_sound: bool,
    settings: CarryingSettings = CARRYING_SETTINGS,
) -> Iterator[BracedPoint]:
    """Unseen supports for the frames (T,) in which the body is `carried`, or is `leaning`."""
    if not (carried | leaning).any():
        return
    members, speeds = list_part_points(paths.body), np.linalg.norm(paths.rate(paths.points, 0.1), axis=2)
    still, holding = speeds < settings.still_speed[is_sound], plan.down[:, HANDS] & carried[:, None]

    def rest(point: int, frames: np.ndarray, normal: np.ndarray) -> Iterator[BracedPoint]:
        for span in _find_rests(paths, point, frames & still[:, point], settings.wander[is_sound], settings):
            yield BracedPoint(point, span, ON_UNSEEN, normal, np.median(paths.points[span, point], axis=0))

    for hand, holds in zip(HANDS, holding.T, strict=True):
        for span in _join_holds(paths.points[:, members[hand, 0]], holds, paths.fps, settings):
            point = members[hand, speeds[span, members[hand]].mean(0).argmin()]
            place = np.median(paths.points[span, point], axis=0)
            stays = np.linalg.norm(paths.points[span, point] - place, axis=1).max() < 2 * settings.wander[is_sound]
            yield BracedPoint(point, span, ON_UNSEEN, GRIP, np.where(stays, place, np.nan))
    climbing = carried & binary_dilation(holding.any(1), iterations=round(paths.fps / 2))
    for foot in members[list(FEET), 2]:
        stands = climbing & (speeds[:, foot] < max(settings.still_speed))
        stands &= paths.centre[:, 2] - paths.points[:, foot, 2] > settings.foothold_depth
        for span in _find_rests(paths, foot, stands, settings.wander[is_sound], settings):
            if np.ptp(paths.centre[span] - paths.points[span, foot], axis=0).max() > settings.foothold_travel:
                yield BracedPoint(foot, span, ON_UNSEEN, UP, np.median(paths.points[span, foot], axis=0))
    for point, frames in _list_lying_points(paths, carried & ~climbing, still, settings):
        yield from rest(point, frames, UP)
    for start, stop in find_runs(leaning):
        frames = np.zeros_like(leaning)
        frames[start:stop] = True
        points, normal = _choose_wall(paths, plan, slice(start, stop), settings)
        for point in points:
            yield from rest(point, frames, normal)


def _join_holds(places: np.ndarray, holds: np.ndarray, fps: float, settings: CarryingSettings) -> list[slice]:
    """The runs of `holds` (T,). A hand that seems to let go, and stays in its place, has not."""
    spans: list[slice] = []
    for start, stop in find_runs(holds):
        between = places[spans[-1].stop - 1 : start + 1] if spans else places[:0]
        if 0 < len(between) < settings.longest_release * fps and np.ptp(between, axis=0).max() < 2 * max(
            settings.wander
        ):
            start = spans.pop().start
        spans.append(slice(start, stop))
    return spans


def _find_rests(
    paths: PartPaths, point: int, still: np.ndarray, wander: float, settings: CarryingSettings
) -> Iterator[slice]:
    for start, stop in find_runs(still):
        places = paths.points[start:stop, point]
        for first, last in find_runs(np.linalg.norm(places - np.median(places, axis=0), axis=1) < wander):
            if last - first >= settings.shortest_seconds * paths.fps:
                yield slice(start + first, start + last)


def _list_lying_points(
    paths: PartPaths, carried: np.ndarray, still: np.ndarray, settings: CarryingSettings
) -> Iterator[tuple[int, np.ndarray]]:
    """The lower end of each capsule that lies on a bed or a seat, and its frames (T,). An upright body is on wires."""
    heights, trunk = paths.body.heights(paths.points), list_part_points(paths.body)[[SEAT, _BACK]].ravel()
    for start, stop in find_runs(carried & still[:, trunk].any(1)):
        typical, frames = np.median(heights[start:stop], axis=0), np.zeros_like(carried)
        is_level = np.abs(typical - typical[trunk].min()) < settings.mattress
        frames[start:stop] = is_level[paths.body.points_of("left_thigh", "right_thigh")[1::2]].any() or (
            typical[trunk].min() < typical.min() + settings.mattress
        )
        for point in np.arange(0, len(typical), 2) + typical.reshape(-1, 2).argmin(1):
            if is_level[point]:
                yield point, frames


def _choose_wall(
    paths: PartPaths, plan: ContactPlan, frames: slice, settings: CarryingSettings
) -> tuple[list[int], np.ndarray]:
    """The points that are outermost on the side that the body leans to, and the wall's normal; or hands that pull."""
    body, points, centre = paths.body, np.median(paths.points[frames], axis=0), np.median(paths.centre[frames], axis=0)
    feet = np.average(points, axis=0, weights=mark_points(body, plan.down[frames]).mean(0) + 1e-9)
    normal = normalise((feet - centre) * [1, 1, 0])
    out, hands = (centre - points) @ normal + body.point_radii, body.points_of("left_hand", "right_hand")[1::2]
    if out[hands].max() < 0 and (pulling := hands[out[hands] < -settings.pulling_reach]).size:
        return pulling.tolist(), GRIP
    out[points[:, 2] < feet[2] + settings.lowest_lean] = -np.inf
    out[body.points_of("head")] -= 2 * settings.wall_reach  # it hangs forward, but seldom bears
    outer = np.arange(0, len(out), 2) + out.reshape(-1, 2).argmax(1)
    return outer[out[outer] > out.max() - settings.wall_reach].tolist(), normal


def add_braces(plan: ContactPlan, braces: list[BracedPoint], points: int) -> ContactPlan:
    shape = len(plan.down), points
    places = np.full((*shape, 3), np.nan) if plan.braces is None else plan.braces.copy()
    braced_on = np.zeros(shape, np.int8) if plan.braced_on is None else plan.braced_on.copy()
    normals = np.zeros((*shape, 3)) if plan.brace_normals is None else plan.brace_normals.copy()
    for point, frames, on, normal, place in braces:
        places[frames, point], braced_on[frames, point], normals[frames, point] = place, on, normal
    return replace(plan, braces=places, braced_on=braced_on, brace_normals=normals)


def bear_on_braces(
    paths: PartPaths, plan: ContactPlan, braces: list[BracedPoint], settings: CarryingSettings = CARRYING_SETTINGS
) -> ContactPlan:
    """The plan with the `braces` that help to explain its held-up frames. Frames that they explain are freed."""
    if not braces:
        return plan
    braced = add_braces(plan, braces, paths.points.shape[1])
    assert braced.braced_on is not None
    is_braced, window = braced.braced_on.any(1), round(paths.fps / 2) | 1
    frames = np.flatnonzero(is_braced & plan.held_up)
    if not len(frames):
        return braced
    needed = measure_needed_wrench(paths.body, paths.points, paths.fps, settings.smoothing)[frames]

    def measure(plan: ContactPlan, down: np.ndarray) -> np.ndarray:
        down = binary_dilation(down, np.ones((window, 1)))  # a walker is balanced over a step, not over one foot
        touch, places, normals = (
            each[frames] for each in locate_bearings(paths.body, paths.points, replace(plan, down=down))
        )
        rays = build_surface_rays(normals, FLOOR_FRICTION)
        return median_filter(measure_unexplained(needed, places - paths.centre[frames, None], rays, touch), window)

    on_ground = plan.down.copy()
    on_ground[:, HANDS] &= ~braced.braced_on[:, list_part_points(paths.body)[list(HANDS)]].any(2)
    allowed = np.maximum(settings.unexplained, settings.unexplained_share * measure(plan, on_ground))
    explained = np.zeros_like(is_braced)
    explained[frames] = measure(braced, on_ground) < allowed
    for start, stop in find_runs(plan.held_up & ~explained):
        is_brief = stop - start < settings.longest_release * paths.fps
        is_next_to_one = explained[max(start - 1, 0) : stop + 1].any()
        explained[start:stop] = (is_brief and is_next_to_one) or stop - start < settings.shortest_seconds * paths.fps
    kept = [each for each in braces if each.on == ON_PROP or (explained | ~plan.held_up)[each.frames].any()]
    return replace(add_braces(plan, kept, paths.points.shape[1]), held_up=plan.held_up & ~explained) if kept else plan
