"""Finds where the body rides a moving prop, and what the clip and its scene look like from there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.ndimage import median_filter

from ...core.motion.motion import Motion
from ...core.motion.rotations import yaw_matrix
from ...core.motion.transforms import make_transforms, transform_points
from ...core.scene.body import Body
from ...core.scene.colliders import Collider
from ...core.scene.contacts import Support
from ...core.scene.terrain import Terrain, place_vertices
from ..contacts.supports.unseen import list_spans
from ..props import Prop


@dataclass(frozen=True)
class RideSettings:
    """Lengths are an average adult's."""

    reach: float = 0.25  # m by which a capture may hover over the prop that it rides, or sink into it
    longest_jump: float = 1.0  # s off the prop, after which the same ride goes on
    low: float = 0.05  # m over the lowest point, within which a point may be the one that rests
    least_speed: float = 0.1  # m/s of a prop, from which it shows whether the body goes along
    surroundings: float = 1.5  # m around the path, within which a prop matters


RIDE_SETTINGS = RideSettings()


@dataclass(frozen=True)
class Ride:
    """A space in which whatever the body rests on stands still. Both arrays (T, 4, 4) lead from there to the world.

    body: it only moves and turns about the vertical, since a rider stays upright.
    ground: it also tilts.
    terrain: each ridden prop, and what is near the path between the rides, where the body finds them in that space.
    """

    body: np.ndarray
    ground: np.ndarray
    terrain: Terrain

    def remove_from(self, motion: Motion) -> Motion:
        return transform_motion(motion, np.linalg.inv(self.body))


def transform_motion(motion: Motion, transforms: np.ndarray) -> Motion:
    """By one of the rigid `transforms` (T, 4, 4) in each frame."""
    rotations = motion.rotations.copy()
    rotations[:, 0] = transforms[:, :3, :3] @ rotations[:, 0]
    return replace(motion, rotations=rotations, root=transform_points(transforms, motion.root))


def find_ridden_frames(
    motion: Motion, prop: Prop, still: Terrain, settings: RideSettings = RIDE_SETTINGS
) -> np.ndarray | None:
    """(T,) where the body is on the `prop`. None if that moves away under a body that does not go along."""
    body, frames, size = Body(motion.skeleton), np.arange(len(motion)), motion.skeleton.size
    points = body.points(motion)
    heights = body.heights(points)
    probes = points[frames, heights.argmin(1)] + [0, 0, settings.reach * size]
    own = prop.to_own(probes, frames)
    tops = probes[:, 2] - own[:, 2] + prop.shape.find_heights_below(own)
    is_on = (heights.min(1) - tops < settings.reach * size) & (tops > still.find_heights_below(probes) - 0.01)
    is_on, ridden = median_filter(is_on, round(motion.fps / 4) | 1, mode="nearest"), np.zeros(len(motion), bool)

    # Over a tenth of a second, so that a capture's jitter hardly counts.
    gap = min(max(round(motion.fps / 10), 1), len(motion) - 1)
    carried = prop.to_world(prop.to_own(points[:-gap], frames[:-gap, None]), frames[gap:, None])
    is_low = (heights < heights.min(1, keepdims=True) + settings.low * size)[:-gap]
    on_prop, in_world, speeds = (
        np.linalg.norm(moved, axis=2).min(1, where=is_low, initial=np.inf) * motion.fps / gap
        for moved in (points[gap:] - carried, points[gap:] - points[:-gap], carried - points[:-gap])
    )
    for start, stop in list_spans(is_on, motion.fps, settings.longest_jump):
        telling = start + np.flatnonzero(speeds[start:stop] > settings.least_speed * size)
        if len(telling) and np.median(on_prop[telling]) > np.median(in_world[telling]):
            return None
        ridden[start:stop] = True
    return ridden


def build_ride(
    motion: Motion, props: Sequence[Prop], ridden: np.ndarray, still: Terrain, settings: RideSettings = RIDE_SETTINGS
) -> Ride:
    """`ridden` (T,) is the index of the prop that the body is on, or -1."""
    body = Body(motion.skeleton)
    under = np.column_stack([motion.root[:, :2], body.heights(body.points(motion)).min(1)])
    carriage = np.tile(np.eye(4), (len(motion), 1, 1))
    for frame, index in enumerate(ridden[:-1]):
        step = np.eye(4)
        if index >= 0 and (poses := props[index].poses) is not None:
            move = poses[frame + 1] @ np.linalg.inv(poses[frame])
            turn = yaw_matrix(np.arctan2(move[1, 0] - move[0, 1], move[0, 0] + move[1, 1]))
            step = make_transforms(turn, transform_points(move, under[frame]) - turn @ under[frame])
        carriage[frame + 1] = step @ carriage[frame]
    carriage[:, 2, 3] -= carriage[:, 2, 3].max()  # so that no floor that the body comes to is under the real one

    ground, colliders, start = carriage.copy(), list[Collider](), 0
    for index, run in groupby(ridden.tolist()):
        frames = slice(start, start := start + len(list(run)))
        back = np.linalg.inv(carriage[frames.start])
        if index >= 0 and (poses := props[index].poses) is not None:
            frozen = back @ poses[frames.start]
            ground[frames] = poses[frames] @ np.linalg.inv(frozen)
            colliders.append(_transform_collider(props[index].shape.colliders[0], frozen))
        else:
            near = _list_surroundings(motion[frames], still, back[2, 3] > 0, settings)
            colliders += [_transform_collider(each, back) for each in near]
    occupied = [transform_points(np.linalg.inv(carriage[0]), point) for point in still.occupied]
    return Ride(carriage, ground, Terrain(colliders, still.floor_height, occupied))


def _list_surroundings(motion: Motion, still: Terrain, with_floor: bool, settings: RideSettings) -> Iterator[Collider]:
    reach = settings.surroundings * motion.skeleton.size
    low, high = motion.root.min(0) - reach, motion.root.max(0) + reach
    yield from (
        mesh
        for mesh, each in zip(still.colliders, still.meshes, strict=True)
        if (each.low < high).all() and (each.high > low).all()
    )
    if with_floor and low[2] < still.floor_height:
        (x, y, _), (length, width, _) = (low + high) / 2, high - low
        yield Support("step", (x, y, still.floor_height - reach / 20), (length, width, reach / 10)).collider()


def _transform_collider(collider: Collider, transform: np.ndarray) -> Collider:
    return replace(collider, vertices=transform_points(transform, place_vertices(collider)), transforms=None)
