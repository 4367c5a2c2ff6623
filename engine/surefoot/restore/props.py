"""Which of the user's colliders Restore uses, and where they put the floor."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate, transpose
from ..core.motion.skeleton import JOINT
from ..core.motion.transforms import transform_points
from ..core.options import Options
from ..core.scene.colliders import SphereContacts
from ..core.scene.terrain import Terrain, evaluate_planes, is_moving, place_vertices

_BODY_REACH = 2.0
"""Metres from an adult's pelvis, beyond which nothing touches the body."""


@dataclass(frozen=True)
class Prop:
    """One collider, as a `shape` that stands still. If it moves, `poses` (T, 4, 4) take that to each frame's world."""

    shape: Terrain
    poses: np.ndarray | None = None

    def __getitem__(self, frames: slice) -> "Prop":
        return self if self.poses is None else replace(self, poses=self.poses[frames])

    def to_own(self, places: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """`places` (..., 3) of the world in `frames` (...,), in the shape's space."""
        if self.poses is None:
            return places
        return rotate(transpose(self.poses[frames, :3, :3]), places - self.poses[frames, :3, 3])

    def to_world(self, places: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return places if self.poses is None else transform_points(self.poses[frames], places)

    def find_near_frames(self, pelvis: np.ndarray, size: float = 1.0) -> np.ndarray:
        """Those in which a body of this `size` could touch it from `pelvis` (T, 3)."""
        (mesh,), own = self.shape.meshes, self.to_own(pelvis, np.arange(len(pelvis)))
        return np.flatnonzero((np.abs(own - own.clip(mesh.low, mesh.high)) < _BODY_REACH * size).all(1))

    def find_contacts(self, centres: np.ndarray, radii: np.ndarray, margin: float) -> SphereContacts:
        """As `Terrain.find_contacts`, for `radii` (N,) at `centres` (T, N, 3). Displacements lead to the next frame."""
        near, count = self.find_near_frames(centres[:, 0]), len(radii)
        own = self.to_own(centres[near], near[:, None])
        found = self.shape.find_contacts(own.reshape(-1, 3), np.tile(radii, len(near)), margin)
        frames = near[found.spheres // count]
        found = found._replace(spheres=frames * count + found.spheres % count)
        if self.poses is None:
            return found
        earlier = np.minimum(frames, len(centres) - 2)
        return found._replace(
            points=self.to_world(found.points, frames),
            normals=rotate(self.poses[frames, :3, :3], found.normals),
            displacements=self.to_world(found.points, earlier + 1) - self.to_world(found.points, earlier),
        )


def resolve_props(motion: Motion, options: Options, in_place: bool) -> tuple[Options, Terrain | None]:
    """Returns the options with the floor height that the still colliders imply, and those that are more than it."""
    colliders = [each for each in options.colliders if not is_moving(each)]
    options = replace(options, infer_supports=options.infer_supports and not (in_place or options.slide))
    if not colliders:
        return options, None
    head = motion[:1].in_world()[0][0, JOINT["head"]]
    bottom = min(place_vertices(each)[:, 2].min() for each in colliders) - 1
    everything = Terrain(colliders, bottom, [head])
    tops = evaluate_planes(everything.find_surfaces(motion.root[:1, :2])[1], motion.root[0])
    under = tops[(tops > bottom + 0.5) & (tops < motion.root[0, 2])]
    ground = float(under.max()) if len(under) else options.floor_height
    if in_place or (len(under) and _is_only_a_floor(everything, ground, motion)):
        return replace(options, floor_height=ground), None
    if ground < options.floor_height - 0.01:  # the floor would hide it
        options = replace(options, floor_height=float(bottom + 1))
    return options, Terrain(colliders, options.floor_height, [head])


def _is_only_a_floor(terrain: Terrain, height: float, motion: Motion) -> bool:
    """Whether there is level ground at `height` all along the path, and nothing else within reach of it."""
    reach = np.array([1, 1, 2]) * motion.skeleton.size
    low, high = np.append(motion.root[:, :2].min(0) - reach[:2], height + 1e-3), motion.root.max(0) + reach
    for corners in (place_vertices(each)[each.triangles] for each in terrain.colliders):
        if ((corners.max(1) > low) & (corners.min(1) < high)).all(1).any():
            return False
    places = motion.root[:: round(motion.fps / 4), None, :2]
    return all(
        (np.abs(evaluate_planes(terrain.find_surfaces(place)[1], place) - height) < 1e-3).any() for place in places
    )
