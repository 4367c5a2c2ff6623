"""Which of the moving colliders Restore uses."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT
from ...core.motion.transforms import make_transforms
from ...core.options import Options
from ...core.scene.colliders import Collider
from ...core.scene.terrain import Terrain, is_moving, place_vertices
from ..props import Prop
from .rides import Ride, build_ride, find_ridden_frames


class MovingScene(NamedTuple):
    """In the world, with a pose for each of the clip's frames."""

    props: tuple[Prop, ...]
    ride: Ride | None


def cut_colliders(options: Options, count: int) -> Options:
    """The options, with each collider's movement cut down to the `count` frames of this clip."""

    def cut(collider: Collider) -> Collider:
        if collider.transforms is None or len(collider.transforms) == 1:
            return collider
        frames = np.arange(options.start, options.start + count).clip(0, len(collider.transforms) - 1)
        return replace(collider, transforms=collider.transforms[frames])

    return replace(options, colliders=tuple(map(cut, options.colliders)))


def select_moving_props(
    motion: Motion, options: Options, still: Terrain | None, is_cycle: bool
) -> tuple[MovingScene | None, list[str]]:
    """Of `options` whose colliders were cut. Also returns a note for each one that is left out."""
    props, notes, ridden = list[Prop](), [], np.full(len(motion), -1)
    head = motion[:1].in_world()[0][0, JOINT["head"]]
    still = still or Terrain((), options.floor_height, [head])
    for collider in filter(is_moving, options.colliders):
        prop, name = _make_prop(collider, head), collider.name or "A collider"
        if not prop.find_near_frames(motion.root, motion.skeleton.size).size:
            continue
        frames = None if is_cycle else find_ridden_frames(motion, prop, still)
        if frames is None or (frames.any() and options.is_directed):
            cause = "the clip is a cycle" if is_cycle else "the body does not go along with it"
            cause = cause if frames is None else "the clip has key poses or pins"
            notes.append(f"{name} moves and {cause}, so Restore left it out.")
        else:
            ridden[frames] = len(props)
            props.append(prop)
    ride = build_ride(motion, props, ridden, still) if (ridden >= 0).any() else None
    return (MovingScene(tuple(props), ride) if props else None), notes


def _make_prop(collider: Collider, head: np.ndarray) -> Prop:
    """Its own space is the world of the first frame, about its middle."""
    assert collider.transforms is not None
    vertices = place_vertices(collider)
    middle = vertices.mean(0)
    shape = Terrain([replace(collider, vertices=vertices - middle, transforms=None)], -np.inf, [head - middle])
    return Prop(shape, collider.transforms @ np.linalg.inv(collider.transforms[0]) @ make_transforms(np.eye(3), middle))
