"""Several people on one floor, who do not pass through each other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..core.motion.body import Body
from ..core.motion.motion import Motion
from ..core.motion.overlap import FLESH_GIVE, overlaps_between
from .joining import nudged
from .optimise.demands import Neighbour
from .preparation import Preparation
from .runs import runs
from .spline import sample_linearly

MEETING_DISTANCE = 2.0
"""Metres between two adults' pelvises within which they may touch."""
DEEP = 0.06
"""Metres. Trunks or legs that overlap by more are parted by the path, since no change of pose could."""
SIDESTEP_SECONDS = 0.45
_SIDESTEPS = np.arange(1, 21) * 0.04


@dataclass(eq=False)
class Member:
    """One person: their clip as it now stands, from frame `start` of the shared clock.

    `prepared` is for its frames from `first` on, and is None once they are final.
    """

    motion: Motion
    start: int
    prepared: Preparation | None = None
    first: int = 0

    def points(self) -> np.ndarray:
        """(T, 42, 3) in the world."""
        body = Body(self.motion.skeleton)
        points = body.points(self.motion)
        if self.prepared:
            piece = self.prepared.like_original(self.prepared.target)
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

    def among(self, members: list["Member"]) -> Preparation:
        """`prepared`, with the demand to keep out of the others as they now are."""
        assert self.prepared
        standard, neighbours = self.prepared.standard, []
        for other in filter(self.meets, members):
            if placement := standard.placement:
                points = placement.to_standard(self.seen(other, other.points(), self.first + standard.times))
                neighbours.append(Neighbour(points, Body(other.motion.skeleton).point_radii / placement.size))
        return replace(self.prepared, demands=replace(self.prepared.demands, neighbours=tuple(neighbours)))


def make_way(members: list[Member], report: Callable[[float], None]) -> None:
    """Change each one's target until none is in another. Both of a pair give way, so each first goes only half."""
    for one, other in combinations(members, 2):
        if one.meets(other) and (free := [each for each in (one, other) if each.prepared]):
            way = _sidestep(one, other) / len(free)
            for each in free if way.any() else ():
                assert each.prepared
                frames = each.first + each.prepared.standard.times + each.start - one.start
                each.prepared = each.prepared.shifted(sample_linearly(way, frames) * (1 if each is one else -1))
    turns = [(share, member) for share in (0.5, 1.0) for member in members if member.prepared]
    for done, (share, member) in enumerate(turns):
        prepared = member.among(members)
        if _deepest(prepared) > FLESH_GIVE:
            target = prepared.refitted(lambda part, done=done: report((done + part) / len(turns)))  # type: ignore[misc]
            target = nudged(prepared.target, prepared.target, target, np.full(len(target), share))
            member.prepared = replace(prepared, target=target)


def _deepest(prepared: Preparation) -> float:
    body = Body(prepared.target.skeleton)
    points = body.points(prepared.target)
    depths = (overlaps_between(points, body.point_radii, *other).depth for other in prepared.demands.neighbours)
    return max((each.max(initial=0) for each in depths), default=0)


def _sidestep(one: Member, other: Member) -> np.ndarray:
    """(T, 3) how far `one` must move against `other`, across their line of passing, for their bodies to get by."""
    bodies = Body(one.motion.skeleton), Body(other.motion.skeleton)
    solid = bodies[0].points_of(*(capsule.name for capsule in bodies[0].capsules if not capsule.limb.endswith("arm")))
    ours, theirs = one.points()[:, solid], one.seen(other, other.points(), np.arange(len(one.motion)))[:, solid]

    def deep(frames: slice, shift: np.ndarray, depth: float) -> np.ndarray:
        radii = [body.point_radii[solid] for body in bodies]
        found = overlaps_between(ours[frames] + shift, radii[0], theirs[frames], radii[1], -depth).frames
        return np.isin(np.arange(len(ours[frames])), found)

    way, reach = np.zeros((len(ours), 3)), SIDESTEP_SECONDS * one.motion.fps
    for start, stop in runs(maximum_filter1d(deep(slice(None), way[0], DEEP), round(reach))):
        frames = slice(start, stop)
        apart = (ours[frames] - theirs[frames]).mean(1) * [1, 1, 0]
        apart = apart[np.isfinite(apart).all(1)]
        side, passing = apart.mean(0), apart[-1] - apart[0]
        if apart[0] @ apart[-1] <= 0:  # they change sides
            across = np.cross(passing, [0, 0, 1])
            side = across * np.copysign(1, across @ side)
        side = side / np.linalg.norm(side) if side.any() else np.array([1.0, 0, 0])
        needed = np.zeros(len(ours))
        for distance in _SIDESTEPS:
            still = deep(frames, (distance - _SIDESTEPS[0]) * side, DEEP / 2)
            needed[frames][still] = distance
            if not still.any():
                break
        way += np.outer(gaussian_filter1d(maximum_filter1d(needed, round(3 * reach)), reach, mode="nearest"), side)
    return way
