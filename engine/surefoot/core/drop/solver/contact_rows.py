"""Finds a body's contacts in one step, as rows for the solver."""

import math
from typing import NamedTuple

import numpy as np

from ...motion.skeleton import JOINT_COUNT
from ...scene.terrain import FLOOR_FRICTION, WALKABLE_NORMAL_Z
from ..character.particle_body import ParticleBody
from ..character.particles import ABOVE_FEET, FEET, KNEES, UP, norm, normalise
from ..character.spheres import IS_LIMB_END, SPHERE_WEIGHTS
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .projective_dynamics import ContactRows

_AT = np.eye(JOINT_COUNT)
_IS_LOWER_LEG = np.isin(np.arange(JOINT_COUNT), [*KNEES, *FEET])


class Sweep(NamedTuple):
    """A character's travel in one step if nothing touches it. It starts at `state.positions`."""

    body: ParticleBody
    state: CharacterState
    end: np.ndarray  # (22, 3)
    offsets: np.ndarray  # (S, 3) of its spheres

    @property
    def end_centres(self) -> np.ndarray:
        return np.asarray(SPHERE_WEIGHTS.dot(self.end) + self.offsets)


def collide_with_ground(body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive) -> ContactRows:
    """Each row is one particle: a foot on whatever is under it, or any other on the floor."""
    assert drive.foot_floors is not None
    anchors = drive.targets[FEET]
    is_near = anchors[:, 2] < drive.foot_floors + 0.01 * body.size
    anchors[:, 2] = drive.foot_floors
    fields = _AT[FEET], ground.normals, anchors, ground.friction * drive.down, drive.down * body.weight
    found = [field.compress(is_near, 0) for field in fields]
    floors = body.floor_height + body.spheres.particle_radii
    if count := len(low := ((drive.targets[:, 2] < floors) & ABOVE_FEET[:, 0]).nonzero()[0]):
        anchors = np.column_stack([state.positions[low, :2], floors[low]])
        others = _AT[low], np.tile(UP, (count, 1)), anchors, np.full(count, FLOOR_FRICTION), np.zeros(count)
        found = [np.concatenate(both) for both in zip(found, others, strict=True)]
    return ContactRows._make([*found, np.zeros(len(found[0]), bool)])


def collide_with_obstacles(body: ParticleBody, state: CharacterState, surroundings: Surroundings) -> ContactRows | None:
    if (near := surroundings.obstacles) is None:
        return None
    tuning, rows = body.settings.contact, SPHERE_WEIGHTS[near.spheres]
    carried = rows @ state.positions + near.displacements
    gaps = ((carried - near.points) * near.normals).sum(1) - body.spheres.radii[near.spheres]
    anchors = carried - np.maximum(gaps, -tuning.separation_speed * body.size)[:, None] * near.normals
    friction = near.friction * tuning.brushing_friction
    return ContactRows(rows, near.normals, anchors, friction, np.zeros(len(rows)), np.zeros(len(rows), bool))


def can_lean_on(obstacles: ContactRows) -> np.ndarray:
    """(C,) whether each contact can hold the body up. A chest on a wall or a knee on a step can; a caught shin not."""
    return np.asarray((obstacles.normals[:, 2] > WALKABLE_NORMAL_Z) | ~obstacles.rows.any(1, where=_IS_LOWER_LEG))


def collide_characters(first: Sweep, second: Sweep) -> ContactRows | None:
    """The rows span the first character's particles, and then the second's."""
    tuning, size = first.body.settings.contact, (first.body.size + second.body.size) / 2
    behaviours = first.state.behaviour, second.state.behaviour
    if all(each.is_still for each in behaviours) or math.dist(first.end[0, :2], second.end[0, :2]) > 2.2 * size:
        return None
    centres, other_centres = first.end_centres, second.end_centres
    radii, other_radii, way = (
        first.body.spheres.radii,
        second.body.spheres.radii,
        normalise(second.end[0] - first.end[0]),
    )
    if (centres.dot(way) + radii).max() < (other_centres.dot(way) - other_radii).min():
        return None  # a plane lies between them
    reach = radii[:, None] + other_radii
    depths = reach - norm(centres[:, None] - other_centres)[..., 0]
    if all(each.is_on_feet for each in behaviours):  # two walkers would hook their limbs together
        depths[IS_LIMB_END], depths[:, IS_LIMB_END] = 0, 0
    is_simulated = first.state.is_simulated or second.state.is_simulated
    if depths.max() <= (0 if is_simulated else tuning.allowed_overlap * size):  # two clips may brush each other
        return None
    own, other = np.nonzero(depths > 0)
    deepest = np.argsort(-depths[own, other], kind="stable")[: tuning.most_rows_per_pair]
    own, other = own[deepest], other[deepest]
    rows = np.concatenate([SPHERE_WEIGHTS[own], -SPHERE_WEIGHTS[other]], axis=1)
    offsets, count = first.offsets[own] - second.offsets[other], len(rows)
    apart = rows @ np.concatenate([first.state.positions, second.state.positions]) + offsets
    distances = norm(apart)
    normals = np.where(distances > 1e-6, apart / distances, [1.0, 0, 0])
    # Spheres that already overlap part no faster than the separation speed.
    anchors = normals * np.minimum(reach[own, other, None], distances + tuning.separation_speed * size) - offsets
    friction = np.full(count, tuning.brushing_friction)
    return ContactRows(rows, normals, anchors, friction, np.zeros(count), np.ones(count, bool))
