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
from ....core.scene.body import GRAVITY
from ....core.scene.friction import build_friction_rays, build_surface_rays, build_tangents
from ....core.scene.terrain import FLOOR_FRICTION, Terrain
from ..parts import FEET, HANDS, PART_NAMES, SEAT, list_part_points
from ..plan import ON_PROP, ON_UNSEEN, ContactPlan
from .bearing import locate_bearings, mark_points, measure_needed_wrench, measure_unexplained
from .stances import ANKLES, PartPaths

UP, GRIP = np.array([0.0, 0.0, 1.0]), np.zeros(3)
_BACK = PART_NAMES.index("back")


@dataclass(frozen=True)
class CarryingSettings:
    """Lengths are an average adult's."""

    finger_reach: float = 0.09  # m; a hand can grip a prop that ends this near it
    still_speed: tuple[float, float] = (0.3, 0.1)  # m/s of a point at rest, in a capture and in a sound clip
    shortest_seconds: float = 0.2  # of such a rest
    wander: tuple[float, float] = (0.08, 0.03)  # m that it may stray from one place, likewise
    wall_wander: tuple[float, float] = (0.22, 0.03)  # m, the same on a wall, where a swaying capture moves it further
    mattress: float = 0.08  # m over the lowest part, within which the others sink into a bed too
    lowest_lean: float = 0.45  # m over the feet
    wall_reach: float = 0.08  # m behind the outermost point, within which others touch the wall too
    pulling_reach: float = 0.3  # m from the centre of mass to hands that pull
    foothold_depth: float = 0.15  # m under the centre of mass, from which a foot can carry the body
    foothold_travel: float = 0.05  # m that the body moves over a still foot
    smoothing: float = 0.12  # s, of the force that the motion needs
    unexplained: float = 0.07  # body weights that may be left of it
    unexplained_share: float = 0.25  # or this share of what the ground alone leaves
    shortest_balance: float = 0.7  # s that are worth balancing next to frames that stay held up
    largest_bulge: float = 0.04  # m by which a span without support may have to move, to become a free flight
    grip_reach: float = 0.12  # m from where a hand held on, within which it still does while the body is carried
    sole_slope: float = 0.85  # the least upward part of a sole's normal, for it to lie on a slope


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

    def rest(point: int, frames: np.ndarray, normal: np.ndarray, wander: float) -> Iterator[BracedPoint]:
        for span in _find_rests(paths, point, frames & still[:, point], wander, settings):
            yield BracedPoint(point, span, ON_UNSEEN, normal, np.median(paths.points[span, point], axis=0))

    for hand, holds in zip(HANDS, holding.T, strict=True):
        for span in _extend_holds(paths.points[:, members[hand, 0]], holds, carried, settings):
            point = members[hand, speeds[span, members[hand]].mean(0).argmin()]
            place = np.median(paths.points[span, point], axis=0)
            stays = np.linalg.norm(paths.points[span, point] - place, axis=1).max() < 2 * settings.wander[is_sound]
            yield BracedPoint(point, span, ON_UNSEEN, GRIP, np.where(stays, place, np.nan))
    climbing = carried & binary_dilation(holding.any(1), iterations=round(paths.fps / 2))
    for foot in FEET:
        yield from _find_footholds(paths, foot, carried, speeds, settings.wander[is_sound], settings)
    for point, frames in _list_lying_points(paths, carried & ~climbing, still, settings):
        yield from rest(point, frames, UP, settings.wander[is_sound])
    for start, stop in find_runs(leaning):
        frames = np.zeros_like(leaning)
        frames[start:stop] = True
        points, normal = _choose_wall(paths, plan, slice(start, stop), settings)
        for point in points:
            yield from rest(point, frames, normal, settings.wall_wander[is_sound])


def _extend_holds(
    places: np.ndarray, holds: np.ndarray, carried: np.ndarray, settings: CarryingSettings
) -> list[slice]:
    """The runs of `holds` (T,). A hand at `places` (T, 3) that seems to let go, and stays where it was, has not."""
    extended = holds.copy()
    for start, stop in find_runs(holds):
        stays = carried & (np.linalg.norm(places - np.median(places[start:stop], axis=0), axis=1) < settings.grip_reach)
        extended[start - np.cumprod(stays[:start][::-1]).sum() : stop + np.cumprod(stays[stop:]).sum()] = True
    return [slice(*span) for span in find_runs(extended)]


def _find_footholds(
    paths: PartPaths, foot: int, carried: np.ndarray, speeds: np.ndarray, wander: float, settings: CarryingSettings
) -> Iterator[BracedPoint]:
    """Where the body moves over a still foot. A sole that stays as it is lies on a slope; any other is on a rung."""
    heel, ball = paths.body.foot_points[foot, :4].reshape(2, 2)
    stands = carried & (speeds[:, ball[0]] < max(settings.still_speed))
    stands &= paths.centre[:, 2] - paths.points[:, ball[0], 2] > settings.foothold_depth
    for span in _find_rests(paths, ball[0], stands, wander, settings):
        if np.ptp(paths.centre[span] - paths.points[span, ball[0]], axis=0).max() > settings.foothold_travel:
            normal = normalise(paths.rotations[span, ANKLES[foot], :, 1].mean(0))
            is_flat = normal[2] > settings.sole_slope and np.ptp(paths.points[span, heel[0]] @ normal) < wander
            for point in (ball[0], heel[1])[: 1 + is_flat]:
                place = np.median(paths.points[span, point], axis=0)
                yield BracedPoint(point, span, ON_UNSEEN, normal if is_flat else UP, place)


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
    count, window = paths.points.shape[1], round(paths.fps / 2) | 1
    braced = add_braces(plan, braces, count) if braces else plan
    left = np.linalg.norm(measure_needed_wrench(paths.body, paths.points, paths.fps, 0.02)[:, :3], axis=1)
    explained = np.zeros_like(plan.held_up)
    if braced.braced_on is not None and len(frames := np.flatnonzero(braced.braced_on.any(1) & plan.held_up)):
        needed = measure_needed_wrench(paths.body, paths.points, paths.fps, settings.smoothing)[frames]
        down = binary_dilation(plan.down, np.ones((window, 1)))  # a walker is balanced over a step, not over one foot
        down[:, HANDS] = plan.down[:, HANDS] & ~braced.braced_on[:, list_part_points(paths.body)[list(HANDS)]].any(2)

        def measure(plan: ContactPlan) -> np.ndarray:
            bearings = locate_bearings(paths.body, paths.points, replace(plan, down=down))
            touch, places, normals = (each[frames] for each in bearings)
            rays = build_surface_rays(normals, FLOOR_FRICTION)
            return median_filter(measure_unexplained(needed, places - paths.centre[frames, None], rays, touch), window)

        left[frames], unaided = measure(braced), measure(replace(plan, braced_on=None))
        explained[frames] = left[frames] < np.maximum(settings.unexplained, settings.unexplained_share * unaided)
    # What is left between them may be a fall, or so brief that physics hardly moves the body.
    for start, stop in find_runs(plan.held_up & ~explained):
        if start > 0 and stop < len(left) and (plan.flight[start:stop].all() or explained[start - 1 : stop + 1].any()):
            bulge = left[start:stop].mean() * GRAVITY / 8 * ((stop - start + 1) / paths.fps) ** 2
            explained[start:stop] = bulge < settings.largest_bulge
    # Where the unexplained force begins is not sharp, and to balance its first frames would throw the body.
    explained &= ~binary_dilation(plan.held_up & ~explained, iterations=round(2 * settings.smoothing * paths.fps))
    # A few balanced frames among others that are not would only jolt the body.
    for start, stop in find_runs(explained):
        borders_held = (plan.held_up & ~explained)[max(start - 1, 0) : stop + 1].any()
        explained[start:stop] = stop - start > settings.shortest_balance * paths.fps or not borders_held
    kept = [each for each in braces if each.on == ON_PROP or (explained | ~plan.held_up)[each.frames].any()]
    return replace(add_braces(plan, kept, count) if kept else plan, held_up=plan.held_up & ~explained)
