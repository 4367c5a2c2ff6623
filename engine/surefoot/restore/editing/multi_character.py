"""Several people on one floor, who do not pass through each other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.scene.body import Body
from ...core.scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps_between
from ..blending import blend_difference
from ..trajectory import Trajectory
from ..trajopt.problem import Neighbour
from .sidestep import plan_sidestep

MEETING_DISTANCE = 2.0
"""Metres between two adults' pelvises within which they may touch."""
DEEP, STUCK = 0.06, 0.02
"""Metres of overlap from which paths part: of trunks or legs at once, and of anything that a pose could not free."""


@dataclass(eq=False)
class Member:
    """One person: their clip as it now stands, from frame `start` of the shared clock.

    `prepared` is for its frames from `first` on, and is None once they are final.
    """

    motion: Motion
    start: int
    prepared: Trajectory | None = None
    first: int = 0

    def points(self) -> np.ndarray:
        """(T, 42, 3) in the world."""
        body = Body(self.motion.skeleton)
        points = body.points(self.motion)
        if self.prepared:
            piece = self.prepared.to_original(self.prepared.target)
            points[self.first : self.first + len(piece)] = body.points(piece)
        return points

    def meets(self, other: "Member") -> bool:
        apart = self.motion.root - self.seen(other, other.motion.root, np.arange(len(self.motion)))
        reach = MEETING_DISTANCE * (self.motion.skeleton.size + other.motion.skeleton.size) / 2
        return other is not self and bool((np.linalg.norm(apart[:, :2], axis=1) < reach).any())

    def seen(self, other: "Member", values: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """The `values` of the other's frames, at these of one's own. NaN where the other is not there."""
        frames = frames + self.start - other.start
        seen = sample_linearly(values, frames)
        seen[(frames < -0.5) | (frames > len(values) - 0.5)] = np.nan
        return seen

    def among(self, members: list["Member"]) -> Trajectory:
        """`prepared`, with the demand to keep out of the others as they now are."""
        assert self.prepared
        standard, neighbours = self.prepared.standard, []
        for other in filter(self.meets, members):
            if placement := standard.placement:
                points = placement.to_canonical(self.seen(other, other.points(), self.first + standard.times))
                neighbours.append(Neighbour(points, Body(other.motion.skeleton).point_radii / placement.size))
        return replace(self.prepared, constraints=replace(self.prepared.constraints, neighbours=tuple(neighbours)))


def resolve_overlaps(members: list[Member], report: Callable[[float], None]) -> None:
    """Change each one's target until none is in another: by the pose where that will do, and else by the path."""
    if not members[1:]:
        return
    for attempt, (depth, with_arms) in enumerate(((DEEP, False), (STUCK, True))):
        for one, other in combinations(members, 2):
            report(attempt / 2)
            if one.meets(other):
                _separate_paths(one, other, depth, with_arms)
        for share in (0.5, 1.0):  # both of a pair give way, so each first goes only half
            for member in (member for member in members if member.prepared):
                report(attempt / 2)
                prepared = member.among(members)
                if _measure_overlap(prepared) > SOFT_TISSUE_DEPTH:
                    old, new = prepared.target, prepared.refit(lambda done: None)
                    member.prepared = replace(
                        prepared, target=blend_difference(old, old, new, np.full(len(old), share))
                    )


def _measure_overlap(prepared: Trajectory) -> float:
    body = Body(prepared.target.skeleton)
    depths = (
        find_overlaps_between(body.points(prepared.target), body.point_radii, *other).depth
        for other in prepared.constraints.neighbours
    )
    return max((each.max(initial=0) for each in depths), default=0)


def _separate_paths(one: Member, other: Member, depth: float, with_arms: bool) -> None:
    ours, theirs = Body(one.motion.skeleton), Body(other.motion.skeleton)
    used = ours.points_of(*(each.name for each in ours.capsules if with_arms or not each.limb.endswith("arm")))
    seen = one.seen(other, other.points(), np.arange(len(one.motion)))
    pair = Neighbour(one.points()[:, used], ours.point_radii[used]), Neighbour(seen[:, used], theirs.point_radii[used])
    way = plan_sidestep(*pair, depth * one.motion.skeleton.size, one.motion.fps)
    share = 0.5 if one.prepared and other.prepared else 1.0
    for member, sign in ((one, 1), (other, -1)):
        if member.prepared and way.any():
            frames = member.first + member.prepared.standard.times + member.start - one.start
            member.prepared = member.prepared.shifted(sign * share * sample_linearly(way, frames))
