"""Keeps several characters on one floor from passing through each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.scene.body import Body
from ...core.scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps_between
from ..blending import blend_difference
from ..trajectory import Trajectory, refit_target, shift_trajectory
from ..trajopt.problem import Neighbour
from .clip_setup import ClipSetup
from .settings import EDITING_SETTINGS, EditingSettings
from .sidestep import plan_sidestep


class Link(NamedTuple):
    """In the trajectory's `frames`, a performer's `point` leans on or holds `other_point` of performer `other`."""

    point: int
    frames: slice
    other: int
    other_point: int


@dataclass(frozen=True, eq=False)
class Performer:
    """One character, as the others must avoid it.

    motion: the whole clip, which begins at frame `start` of the shared timeline.
    trajectory: what is planned for the clip's frames from `first` on. None if the motion is final.
    in_place: its path is not its real one, so it meets nobody.
    links: where it needs another to bear its weight.
    """

    motion: Motion
    start: int
    first: int
    in_place: bool
    trajectory: Trajectory | None = None
    links: tuple[Link, ...] = ()

    def with_trajectory(self, trajectory: Trajectory) -> "Performer":
        return replace(self, trajectory=trajectory)

    def with_result(self, motion: Motion) -> "Performer":
        return replace(self, motion=motion, trajectory=None)


def make_performer(setup: ClipSetup) -> Performer:
    frames = setup.frames
    return Performer(frames.base or setup.motion, setup.options.start, frames.solved.start, setup.cycle.in_place)


def has_neighbours(performers: Sequence[Performer], index: int, settings: EditingSettings = EDITING_SETTINGS) -> bool:
    return any(_can_meet(performers[index], other, settings) for other in performers)


def add_neighbours(
    performers: Sequence[Performer], index: int, settings: EditingSettings = EDITING_SETTINGS
) -> Trajectory:
    """The trajectory of performer `index`, constrained to keep out of the others as they now are."""
    trajectory = performers[index].trajectory
    assert trajectory
    neighbours = tuple(locate_neighbours(performers, index, settings).values())
    return replace(trajectory, constraints=replace(trajectory.constraints, neighbours=neighbours))


def locate_neighbours(
    performers: Sequence[Performer], index: int, settings: EditingSettings = EDITING_SETTINGS
) -> dict[int, Neighbour]:
    """Those whom performer `index` can meet, by their own index, in the space and the frames of its trajectory."""
    performer, neighbours = performers[index], {}
    assert performer.trajectory
    placement, frames = performer.trajectory.clip.placement, performer.first + performer.trajectory.clip.times
    for number, other in enumerate(performers):
        if placement and _can_meet(performer, other, settings):
            points = placement.to_canonical(sample_other(performer, other, _locate_points(other), frames))
            neighbours[number] = Neighbour(points, Body(other.motion.skeleton).point_radii / placement.size)
    return neighbours


def resolve_overlaps(
    performers: Sequence[Performer], report: Callable[[float], None], settings: EditingSettings = EDITING_SETTINGS
) -> list[Performer]:
    """Change the trajectories until no two bodies overlap: by the pose where that is enough, or else by the path."""
    performers = list(performers)
    if sum(not each.in_place for each in performers) < 2:
        return performers
    for attempt, (depth, with_arms) in enumerate(((settings.deep_overlap, False), (settings.remaining_overlap, True))):
        for i, j in combinations(range(len(performers)), 2):
            report(attempt / 2)
            if _can_meet(performers[i], performers[j], settings):
                performers[i], performers[j] = _separate_paths(performers[i], performers[j], depth, with_arms, settings)
        for weight in (0.5, 1.0):  # both of a pair give way, so each first goes only half of the way
            for index in [index for index, each in enumerate(performers) if each.trajectory]:
                report(attempt / 2)
                trajectory = add_neighbours(performers, index, settings)
                if _measure_overlap(trajectory) > SOFT_TISSUE_DEPTH:
                    old = trajectory.target
                    target = blend_difference(old, old, refit_target(trajectory), np.full(len(old), weight))
                    performers[index] = performers[index].with_trajectory(replace(trajectory, target=target))
    return performers


def _can_meet(one: Performer, other: Performer, settings: EditingSettings) -> bool:
    if one is other or one.in_place or other.in_place:
        return False
    apart = one.motion.root - sample_other(one, other, other.motion.root, np.arange(len(one.motion)))
    reach = settings.meeting_distance * (one.motion.skeleton.size + other.motion.skeleton.size) / 2
    return bool((np.linalg.norm(apart[:, :2], axis=1) < reach).any())


def _locate_points(performer: Performer) -> np.ndarray:
    """(T, 42, 3) the body's points in the world, with the planned frames in place of the clip's."""
    body = Body(performer.motion.skeleton)
    points = body.points(performer.motion)
    if trajectory := performer.trajectory:
        planned = trajectory.to_original(trajectory.target)
        points[performer.first : performer.first + len(planned)] = body.points(planned)
    return points


def sample_other(one: Performer, other: Performer, values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """`values`, which has a row for each frame of `other`, at the `frames` of `one`. NaN outside the other's clip."""
    frames = frames + one.start - other.start
    sampled = sample_linearly(values, frames)
    sampled[(frames < -0.5) | (frames > len(values) - 0.5)] = np.nan
    return sampled


def _measure_overlap(trajectory: Trajectory) -> float:
    """Metres by which the target is inside a neighbour, at the worst."""
    body = Body(trajectory.target.skeleton)
    depths = (
        find_overlaps_between(body.points(trajectory.target), body.point_radii, *other).depth
        for other in trajectory.constraints.neighbours
    )
    return max((each.max(initial=0) for each in depths), default=0)


def _separate_paths(
    one: Performer, other: Performer, depth: float, with_arms: bool, settings: EditingSettings
) -> tuple[Performer, Performer]:
    """Move the two apart wherever they overlap by more than `depth` metres. A final motion does not move."""
    ours, theirs = Body(one.motion.skeleton), Body(other.motion.skeleton)
    used = ours.points_of(*(each.name for each in ours.capsules if with_arms or not each.limb.endswith("arm")))
    other_points = sample_other(one, other, _locate_points(other), np.arange(len(one.motion)))
    shift = plan_sidestep(
        Neighbour(_locate_points(one)[:, used], ours.point_radii[used]),
        Neighbour(other_points[:, used], theirs.point_radii[used]),
        depth * one.motion.skeleton.size,
        settings.sidestep_seconds * one.motion.fps,
    )
    share = 0.5 if one.trajectory and other.trajectory else 1.0

    def step_aside(performer: Performer, sign: int) -> Performer:
        if not (performer.trajectory and shift.any()):
            return performer
        frames = performer.first + performer.trajectory.clip.times + performer.start - one.start
        offsets = sign * share * sample_linearly(shift, frames)
        return performer.with_trajectory(shift_trajectory(performer.trajectory, offsets))

    return step_aside(one, 1), step_aside(other, -1)
