"""Clips and scenes for DROP's tests. Every clip starts at the origin and faces -Y."""

from functools import cache

import numpy as np

from surefoot.core.drop.character.particles import MASS_SHARES
from surefoot.core.drop.simulation import Simulation
from surefoot.core.drop.walk import generate_walk
from surefoot.core.scene.colliders import Collider, make_box_mesh
from surefoot.core.scene.description import Character, Push, Scene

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


def box(size, centre, **settings):
    vertices, triangles = make_box_mesh(size)
    return Collider(vertices + centre, triangles, **settings)
