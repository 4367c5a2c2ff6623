"""Finds a body's contacts in one step, as rows for the solver."""

from typing import NamedTuple

import numpy as np

from ...motion.skeleton import JOINT_COUNT
from ...scene.terrain import FLOOR_FRICTION, WALKABLE_NORMAL_Z
from ..character.particle_body import ParticleBody
from ..character.particles import FEET, HORIZONTAL, KNEES, UP, norm
from ..character.spheres import IS_LIMB_END, SPHERE_WEIGHTS
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .projective_dynamics import ContactRows

_AT = np.eye(JOINT_COUNT)


class Sweep(NamedTuple):
    """A character's travel in one step if nothing touches it. It starts at `state.positions`."""

    body: ParticleBody
    state: CharacterState
    end: np.ndarray  # (22, 3)
    offsets: np.ndarray  # (S, 3) of its spheres

    @property
    def end_centres(self) -> np.ndarray:
        return np.asarray(SPHERE_WEIGHTS @ self.end + self.offsets)


def collide_with_ground(body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive) -> ContactRows:
    """Each row is one particle: a foot on whatever is under it, or any other on the floor."""
    targets, anchors, normals = drive.targets, state.positions.copy(), np.empty((JOINT_COUNT, 3))
    normals[:], friction, preloads = UP, np.full(JOINT_COUNT, FLOOR_FRICTION), np.zeros(JOINT_COUNT)
    normals[FEET], friction[FEET], preloads[FEET] = (
        ground.normals,
        ground.friction * drive.down,
        drive.down * body.weight,
    )
    anchors[:, 2] = body.floor_height + body.spheres.particle_radii
    anchors[FEET] = targets[FEET]
    anchors[FEET, 2] = drive.foot_floors
    near = targets[:, 2] < anchors[:, 2]
    near[FEET] = targets[FEET, 2] < anchors[FEET, 2] + 0.01 * body.size
    rows = _AT[near]
    return ContactRows(rows, normals[near], anchors[near], friction[near], preloads[near], np.zeros(len(rows), bool))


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
    return np.asarray((obstacles.normals[:, 2] > WALKABLE_NORMAL_Z) | ~obstacles.rows[:, [*KNEES, *FEET]].any(1))


def collide_characters(first: Sweep, second: Sweep) -> ContactRows | None:
    """The rows span the first character's particles, and then the second's."""
    tuning, size = first.body.settings.contact, (first.body.size + second.body.size) / 2
    behaviours = first.state.behaviour, second.state.behaviour
    if all(each.is_still for each in behaviours) or norm((first.end[0] - second.end[0]) * HORIZONTAL)[0] > 2.2 * size:
        return None
    reach = first.body.spheres.radii[:, None] + second.body.spheres.radii
    depths = reach - norm(first.end_centres[:, None] - second.end_centres)[..., 0]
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
