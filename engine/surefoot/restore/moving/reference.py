"""Adds the moving props to a reference: the ride that was taken out of it, and the braces on them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation, RotationSpline

from ...core.motion.resampling import sample_spline
from ...core.motion.rotations import rotate
from ...core.motion.transforms import make_transforms, transform_points
from ...core.scene.terrain import Terrain
from ..canonical import CanonicalClip
from ..contacts.supports.braces import find_braces
from ..contacts.supports.carrying import BracedPoint, bear_on_braces, read_given_braces
from ..contacts.supports.stances import PartPaths
from ..props import Prop
from ..reference.estimation import Reference
from ..reference.grounding import ground_motion
from .rides import Ride, transform_motion
from .selection import MovingScene


def add_moving_props(reference: Reference, moving: MovingScene, still: Terrain | None) -> Reference:
    """`reference` is of the whole clip, and in the space of the ride if there is one. `still` are the other props."""
    clip, size = reference.clip, reference.clip.original.skeleton.size
    if moving.ride:
        terrain = clip.find_placement(clip.motion).terrain_to_canonical(still or Terrain())
        reference = replace(_add_ride(reference, moving.ride), terrain=terrain)
    props = []
    for prop in moving.props:
        (collider,), occupied = prop.shape.colliders, [point / size for point in prop.shape.occupied]
        assert prop.poses is not None
        shape = Terrain([replace(collider, vertices=collider.vertices / size)], -np.inf, occupied)
        props.append(Prop(shape, _to_canonical(clip, prop.poses)))
    braces = [brace for prop in props for brace in _find_braces_on(prop, reference)]
    plan, assumed = bear_on_braces(PartPaths(reference.motion), reference.plan, braces), reference.assumptions
    assumed = replace(assumed, carried=assumed.carried & plan.held_up, leaning=assumed.leaning & plan.held_up)
    return replace(reference, plan=plan, assumptions=assumed, moving_props=tuple(props), is_physical=False)


def _to_canonical(clip: CanonicalClip, poses: np.ndarray) -> np.ndarray:
    """From `poses` in the world at the original's frames. They then apply to shapes that are scaled as the body is."""
    placement, turns = clip.find_placement(clip.motion), Rotation.from_matrix(poses[:, :3, :3])
    turns = RotationSpline(np.arange(len(poses)), turns)(clip.times).as_matrix()
    return make_transforms(placement.turn.T @ turns, placement.to_canonical(sample_spline(poses[:, :3, 3], clip.times)))


def _add_ride(reference: Reference, ride: Ride) -> Reference:
    clip, plan = reference.clip, reference.plan
    origin = np.linalg.inv(_to_canonical(clip, np.broadcast_to(np.eye(4), ride.body.shape))[0])
    body, ground = (_to_canonical(clip, each) @ origin for each in (ride.body, ride.ground))
    planes = np.zeros((*plan.down.shape, 3)) if plan.ground is None else plan.ground
    # A plane is the row (a, b, -1, c) that is zero at its places, and rows transform by the inverse.
    rows = np.insert(planes, 2, -1, axis=2) @ np.linalg.inv(ground)
    planes = np.delete(rows / -rows[..., 2:3], 2, axis=2) * (plan.down | planes.any(2))[..., None]
    moves = ground[1:] @ np.linalg.inv(ground[:-1])
    is_level = np.isclose(ground, body).all((1, 2))
    moves[is_level[1:]] = (body[1:] @ np.linalg.inv(body[:-1]))[is_level[1:]]  # a ride may end while it is tilted
    plan = replace(
        plan,
        ground=planes.round(9),
        ground_moves=np.concatenate([moves, moves[-1:]]),
        braces=None if plan.braces is None else transform_points(ground[:, None], plan.braces),
    )
    motion = transform_motion(reference.motion, body)
    motion = motion if is_level.all() else ground_motion(motion, plan, keeps_flights=True)
    return replace(reference, level=transform_motion(reference.level, body), motion=motion, plan=plan)


def _find_braces_on(prop: Prop, reference: Reference) -> Iterator[BracedPoint]:
    """They are found in the prop's own space, where a hand that holds it is still."""
    assert prop.poses is not None
    paths = PartPaths(transform_motion(reference.motion, np.linalg.inv(prop.poses)))
    plan = replace(reference.plan, braces=find_braces(paths, prop.shape, reference.plan.held_up), braced_on=None)
    for brace in read_given_braces(paths, plan, prop.shape):
        poses = prop.poses[brace.frames]
        yield brace._replace(normal=rotate(poses[:, :3, :3], brace.normal), place=transform_points(poses, brace.place))
