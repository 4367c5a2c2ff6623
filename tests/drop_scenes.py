"""Clips and scenes for DROP's tests. Every clip starts at the origin and faces -Y."""

from functools import cache

import numpy as np

from surefoot.core.drop.character.particles import ANKLES, MASS_SHARES
from surefoot.core.drop.simulation import Simulation, react
from surefoot.core.drop.walk import generate_walk
from surefoot.core.motion.rotations import matrix_to_rotvec, transpose
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.anatomy import JOINT_RANGES
from surefoot.core.scene.body import Body
from surefoot.core.scene.colliders import Collider, make_box_mesh
from surefoot.core.scene.description import Character, Push, Scene
from surefoot.core.scene.overlap import find_overlaps
from surefoot.core.scene.terrain import Terrain

PUSHED_AT = 20


@cache
def standing(seconds=10):
    return generate_walk(seconds, target=(0, 0), stands_for=seconds)


@cache
def walking():
    """Ten seconds, already under way."""
    walk = generate_walk(12, stands_for=0)[60:]
    return walk.shifted(-walk.root[0] * [1, 1, 0])


def pushed(clip, force, joint="spine3", seed=0, **settings):
    return Scene([Character(clip, **settings)], [Push(PUSHED_AT, joint, force)], seed=seed)


def simulated(scene, frames):
    simulation = Simulation(scene)
    simulation.advance(frames - 1)
    return simulation


def response(scene, frames, character=0):
    return simulated(scene, frames).build_motion(character, 0, frames)


def centres(motion):
    return MASS_SHARES @ motion.in_world()[0]


def pose_errors(motion, clip):
    apart = motion.in_world()[0] - clip[: len(motion)].in_world()[0]
    return np.linalg.norm(apart - apart[:, :1], axis=-1).mean(1)


def fell(motion):
    return motion.root[:, 2].min() < 0.45 * motion.skeleton.size


def react_fully(scene):
    reaction = react(scene, extend=True)
    return reaction.motions[0], reaction.notes


def assert_sound(motion, colliders=(), floor_height=0.0):
    """In range, never through itself or the scene, with no pop and at most one fall."""
    body, turns = Body(motion.skeleton), matrix_to_rotvec(motion.rotations)
    points, along = body.points(motion), np.linspace(0, 1, 4)[:, None, None, None]
    assert np.degrees(abs(turns - turns.clip(JOINT_RANGES[..., 0], JOINT_RANGES[..., 1]))).max() < 12
    assert find_overlaps(body, points).depth.max(initial=0) < 0.05
    on_axes = np.concatenate((1 - along) * points[:, ::2] + along * points[:, 1::2])
    assert Terrain(colliders, floor_height).measure_clearances(on_axes, body.point_radii[::2]).min() > -0.03
    steps = matrix_to_rotvec(transpose(motion.rotations[:-1]) @ motion.rotations[1:])
    assert np.degrees(np.linalg.norm(steps, axis=-1)).max() < 60
    statures = measure_statures(motion)
    is_up = statures[(statures > 0.9) | (statures < 0.3)] > 0.5
    assert (is_up[:-1] & ~is_up[1:]).sum() <= 1


def measure_statures(motion):
    """(T,) the head's height above the lower ankle: 1 for a body that stands."""
    heights = motion.in_world()[0][..., 2]
    return (heights[:, JOINT["head"]] - heights[:, ANKLES].min(1)) / (1.5 * motion.skeleton.size)


def box(size, centre, **settings):
    vertices, triangles = make_box_mesh(size)
    return Collider(vertices + centre, triangles, **settings)
