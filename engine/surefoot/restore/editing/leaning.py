"""People who lean on, pull or carry each other.

One who cannot stay up alone is braced on the other, with the force that suits both best, and is simulated first. The
other is then balanced and simulated under the opposite of the force that this really took.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, gaussian_filter1d

from ...core.motion.resampling import sample_linearly
from ...core.motion.transforms import normalise
from ...core.runs import find_runs
from ...core.scene.friction import build_surface_rays, sum_wrench
from ...core.scene.overlap import find_overlaps_between
from ...core.scene.terrain import FLOOR_FRICTION
from ..contacts.parts import HANDS, list_part_points
from ..contacts.plan import ON_PERSON, ON_UNSEEN, ContactPlan
from ..contacts.supports.bearing import locate_bearings, measure_needed_wrench, measure_unexplained
from ..contacts.supports.carrying import GRIP, BracedPoint, add_braces, bear_on_braces
from ..contacts.supports.stances import PartPaths
from ..trajectory import Trajectory, refit_target
from ..trajopt.problem import Neighbour
from .multi_character import Link, Performer, add_neighbours, has_neighbours, locate_neighbours, sample_other
from .settings import EDITING_SETTINGS, EditingSettings
from .shared_weight import convert_forces, match_frames, share_weight


def link_performers(
    performers: Sequence[Performer], settings: EditingSettings = EDITING_SETTINGS
) -> tuple[list[Performer], list[int]]:
    """Also returns the order in which to simulate those who have a trajectory."""
    performers = list(performers)
    loaded_by: dict[int, set[int]] = {index: set() for index, each in enumerate(performers) if each.trajectory}
    needs = {index: _measure_need(performers, index, settings) for index in loaded_by}
    for index in sorted(needs, key=lambda index: -needs[index].sum()):
        if needs[index].any():
            free = set(needs) - _list_dependants(loaded_by, index)  # a force cannot go round in a circle
            performers[index] = _link(performers, index, free, needs[index] > 0, settings)
            for link in performers[index].links:
                loaded_by[link.other].add(index)
    return performers, list(TopologicalSorter(loaded_by).static_order())


def find_touching_frames(
    performers: Sequence[Performer], index: int, settings: EditingSettings = EDITING_SETTINGS
) -> np.ndarray | bool:
    """(T,) where performer `index` stays in touch with another, so that its balance says nothing of the floor."""
    performer, touching = performers[index], np.zeros(len(performers[index].motion), bool)
    if not has_neighbours(performers, index):
        return False
    paths, size = PartPaths(performer.motion), performer.motion.skeleton.size
    for other in (each for each in performers if each is not performer and not each.in_place):
        theirs = PartPaths(other.motion)
        lift = np.median(paths.heights.min(1)) - np.median(theirs.heights.min(1))  # they may not share a floor yet
        points = sample_other(performer, other, theirs.points + np.array([0, 0, lift]), np.arange(len(touching)))
        radii = paths.body.point_radii, theirs.body.point_radii
        touching[find_overlaps_between(paths.points, radii[0], points, radii[1], settings.link_reach * size).frames] = (
            True
        )
    return binary_opening(touching, np.ones(round(2 * settings.link_seconds * paths.fps)))


def _measure_need(performers: Sequence[Performer], index: int, settings: EditingSettings) -> np.ndarray:
    """(T,) body weights that the ground cannot give the performer as it was captured, where those are worth a link."""
    trajectory = performers[index].trajectory
    assert trajectory
    if not has_neighbours(performers, index):
        return np.zeros(len(trajectory.target))
    assumed, fps = trajectory.estimate.assumptions, trajectory.target.fps
    left = _measure_imbalance(PartPaths(trajectory.reference), trajectory.estimate.plan, settings)
    is_needy = assumed.carried | assumed.leaning | (left > settings.link_force)
    return np.maximum(left, settings.link_force) * binary_dilation(
        is_needy, iterations=round(settings.link_seconds * fps / 2)
    )


def _measure_imbalance(paths: PartPaths, plan: ContactPlan, settings: EditingSettings) -> np.ndarray:
    """(T,) body weights that the plan's contacts and loads leave unexplained over a step. Flights do not count."""
    down = binary_dilation(plan.down, np.ones((round(settings.link_seconds * paths.fps) | 1, 1)))
    touch, places, normals = locate_bearings(paths.body, paths.points, replace(plan, down=down))
    needed, centres = (
        measure_needed_wrench(paths.body, paths.points, paths.fps, settings.link_smoothing),
        paths.centre[:, None],
    )
    if plan.loads is not None:
        needed -= sum_wrench(paths.points - centres, plan.loads)
    left = measure_unexplained(needed, places - centres, build_surface_rays(normals, FLOOR_FRICTION), touch)
    return gaussian_filter1d(left * ~(plan.flight & ~plan.held_up), settings.link_seconds * paths.fps)


def _list_dependants(loaded_by: dict[int, set[int]], index: int) -> set[int]:
    return {index}.union(*(_list_dependants(loaded_by, other) for other in loaded_by[index]))


def _link(
    performers: list[Performer], index: int, free: set[int], needs: np.ndarray, settings: EditingSettings
) -> Performer:
    performer, trajectory = performers[index], add_neighbours(performers, index)
    paths, found = PartPaths(trajectory.target), list[tuple[float, Link, BracedPoint]]()
    for other, neighbour in locate_neighbours(performers, index).items():
        if other in free:
            frames = match_frames(performer, performers[other])
            found += _find_touches(paths, neighbour, other, needs & np.isfinite(frames), settings)
    hands = list_part_points(paths.body)[list(HANDS)]
    links, braces, counts = list[Link](), [], np.zeros(len(needs), int)
    for _, link, brace in sorted(found, key=lambda each: each[0]):
        limbs = [paths.body.capsules[each.point // 2].limb for each in (link, *links) if _overlap(each, link)]
        has_room = counts[link.frames].max() < settings.most_links and limbs.count(limbs[0]) <= 1 + (
            limbs[0] == "trunk"
        )
        # One who hangs is not carried by whoever steadies the legs.
        has_room &= link.point in hands or not trajectory.estimate.assumptions.hanging[link.frames].any()
        if has_room and not any(each.point == link.point and _overlap(each, link) for each in links):
            links.append(link)
            braces.append(brace)
            counts[link.frames] += 1
    alone = _remove_unseen_braces(trajectory.plan, counts > 0)
    if not links:
        return performer
    plan = bear_on_braces(
        paths, replace(alone, held_up=alone.held_up | ((counts > 0) & trajectory.estimate.plan.held_up)), braces
    )
    explained = (counts > 0) & ~plan.held_up
    if not explained.any():
        return performer
    trajectory = _explain(replace(trajectory, plan=plan), explained)
    shared = share_weight(performers, replace(performer, trajectory=trajectory, links=tuple(links)), settings)
    trajectory = replace(trajectory, plan=replace(plan, loads=shared))
    return replace(performer, trajectory=replace(trajectory, target=refit_target(trajectory)), links=tuple(links))


def _overlap(one: Link, other: Link) -> bool:
    return bool(one.frames.start < other.frames.stop and other.frames.start < one.frames.stop)


def _find_touches(
    paths: PartPaths, neighbour: Neighbour, other: int, needs: np.ndarray, settings: EditingSettings
) -> Iterator[tuple[float, Link, BracedPoint]]:
    """Each pair of capsules that stays together while the body `needs` (T,) a support, and how poor that one is."""
    body, points = paths.body, np.where(needs[:, None, None], paths.points, np.nan)
    near = find_overlaps_between(points, body.point_radii, *neighbour, settings.link_reach)
    hands = list_part_points(body)[list(HANDS)]
    for pair in np.unique(near.capsules, axis=0):
        rows, own = np.full(len(needs), -1), np.flatnonzero((near.capsules == pair).all(1))
        rows[near.frames[own]] = own
        for frames in (
            slice(*span) for span in find_runs(rows >= 0) if span[1] - span[0] >= settings.link_seconds * paths.fps
        ):
            point, other_point = (
                int(
                    2 * capsule
                    + np.linalg.norm(each[frames, 2 * capsule : 2 * capsule + 2] - nearest[:, None], axis=2)
                    .mean(0)
                    .argmin()
                )
                for capsule, each, nearest in zip(
                    pair, (points, neighbour.points), near.nearest[rows[frames]].swapaxes(0, 1), strict=True
                )
            )
            offsets, gaps = points[frames, point] - neighbour.points[frames, other_point], -near.depth[rows[frames]]
            if np.ptp(np.linalg.norm(offsets, axis=1)) > settings.link_wander:
                continue
            grips, normals = point in hands or other_point in hands, near.normals[rows[frames]]
            offsets, normals = (
                gaussian_filter1d(each, settings.link_smoothing * paths.fps, axis=0, mode="nearest")
                for each in (offsets - gaps.clip(0)[:, None] * normals, normals)
            )
            place = neighbour.points[frames, other_point] + offsets
            brace = BracedPoint(point, frames, ON_PERSON, GRIP if grips else normalise(normals), place)
            cost = np.median(gaps) / settings.link_reach - len(gaps) / needs.sum() - grips / 2
            yield float(cost), Link(point, frames, other, other_point), brace


def pass_loads(
    performers: Sequence[Performer], index: int, forces: np.ndarray, settings: EditingSettings = EDITING_SETTINGS
) -> list[Performer]:
    """Put the opposite of the `forces` (T, 42, 3) that held performer `index`, in its body weights, on the others."""
    performers, leaner = list(performers), performers[index]
    for other in {link.other for link in leaner.links}:
        bearer, trajectory = performers[other], add_neighbours(performers, other)
        assert leaner.trajectory
        ours, theirs = leaner.trajectory.clip.placement, trajectory.clip.placement
        assert ours and theirs
        loads = np.zeros_like(forces)
        for link in (link for link in leaner.links if link.other == other):
            loads[link.frames, link.other_point] -= forces[link.frames, link.point]
        frames = match_frames(bearer, leaner)
        loads = sample_linearly(loads @ convert_forces(ours, theirs), np.nan_to_num(frames))
        loads *= np.isfinite(frames)[:, None, None]
        performers[other] = bearer.with_trajectory(_bear(trajectory, loads, settings))
    return performers


def _bear(trajectory: Trajectory, loads: np.ndarray, settings: EditingSettings) -> Trajectory:
    """The loaded points stay where the other found them. An unseen wall goes, if the load explains the lean."""
    paths, plan, is_loaded = PartPaths(trajectory.target), trajectory.plan, np.asarray(loads.any(2))
    loads = loads if plan.loads is None else loads + plan.loads
    explained = binary_dilation(is_loaded.any(1), iterations=round(settings.link_seconds * paths.fps))
    explained &= trajectory.estimate.assumptions.leaning | trajectory.unmended
    left = _measure_imbalance(paths, replace(_remove_unseen_braces(plan, explained), loads=loads), settings)
    for start, stop in find_runs(explained):
        explained[start:stop] = np.median(left[start:stop]) < 2 * settings.link_force
    plan = _remove_unseen_braces(plan, explained)
    kept = [
        BracedPoint(point, slice(*span), 0, GRIP, paths.points[slice(*span), point])
        for point, frames in enumerate((is_loaded & (plan.braced_on is None or plan.braced_on == 0)).T)
        for span in find_runs(frames)
    ]
    plan = replace(add_braces(plan, kept, len(paths.body.point_radii)), held_up=plan.held_up & ~explained)
    smooth = gaussian_filter1d(loads, settings.link_smoothing * paths.fps / 2, axis=0, mode="nearest")
    target = refit_target(replace(trajectory, plan=replace(plan, loads=smooth)))
    return _explain(replace(trajectory, plan=replace(plan, loads=loads), target=target), explained)


def _remove_unseen_braces(plan: ContactPlan, frames: np.ndarray) -> ContactPlan:
    if plan.braced_on is None or plan.braces is None:
        return plan
    gone = (plan.braced_on == ON_UNSEEN) & frames[:, None]
    return replace(plan, braced_on=plan.braced_on * ~gone, braces=np.where(gone[..., None], np.nan, plan.braces))


def _explain(trajectory: Trajectory, frames: np.ndarray) -> Trajectory:
    """Nothing unseen is assumed in the `frames` (T,) any more, so they need no review."""
    assumed = trajectory.estimate.assumptions
    assumed = replace(assumed, carried=assumed.carried & ~frames, leaning=assumed.leaning & ~frames)
    return replace(
        trajectory, estimate=replace(trajectory.estimate, assumptions=assumed), unmended=trajectory.unmended & ~frames
    )
