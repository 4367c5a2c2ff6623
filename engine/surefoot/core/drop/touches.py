"""Whether the scene disturbs a character that is on its clip, or on a plan. The clip's own contacts are no touch."""

import numpy as np

from ..scene.colliders import SphereContacts
from ..scene.terrain import WALKABLE_NORMAL_Z
from .character.particle_body import ParticleBody
from .character.particles import FEET, UP, is_planted, norm
from .character.spheres import IS_FOOT, IS_TOE, SPHERE_WEIGHTS
from .solver.contact_rows import Sweep
from .state import CharacterState


def is_touched_by_collider(sweep: Sweep, step: int, only_moving: bool) -> bool:
    """Whether a collider is in the body's way in `step`, or moves under it."""
    body, state, _, offsets = sweep
    tuning, size, scenery, frames = body.settings.contact, body.size, body.scenery, body.frames_per_step
    if not scenery.colliders or (only_moving and scenery.is_still):
        return False
    starts, ends, allowed = (
        SPHERE_WEIGHTS.dot(state.positions) + offsets,
        sweep.end_centres,
        tuning.allowed_overlap * size,
    )
    margin = -allowed if scenery.is_still else allowed
    near = scenery.find_contacts(ends, body.spheres.radii, margin, (step + 1) * frames, starts, frames)
    if not len(near.spheres):
        return False
    is_level, is_moving = near.normals[:, 2] > WALKABLE_NORMAL_Z, norm(near.displacements)[:, 0] * frames > 1e-4 * size
    underfoot = is_level & IS_FOOT[near.spheres]
    sunk = (near.gaps < -allowed) & ~(is_level & IS_TOE[near.spheres])  # toes bend on the ground
    if (is_moving & (sunk | underfoot)).any():
        return True
    sunk &= ~underfoot | (near.gaps < -tuning.allowed_overlap_underfoot * size)
    if only_moving or not sunk.any():
        return False
    # Its supports may have been added to the scene, and it is right to brush those.
    sunk &= ~np.isin(near.spheres, body.supports.find_contacts(ends, body.spheres.radii).spheres)
    return sunk.any() and not _are_own_contacts(body, near.select(sunk), ends - starts, step)


def _are_own_contacts(body: ParticleBody, sunk: SphereContacts, travel: np.ndarray, step: int) -> bool:
    """Whether the clip bears on what it has sunk into: each such part is shallow, and leaves or comes to rest there."""
    tuning, size, clip = body.settings.contact, body.size, body.clip.get_block(step + 1)
    if sunk.gaps.min() < -tuning.deepest_own_contact * size or (IS_FOOT | IS_TOE)[sunk.spheres].any():
        return False  # a foot has an allowance of its own
    path = SPHERE_WEIGHTS[sunk.spheres] @ clip.positions[step + 1 - clip.first :][: tuning.settling_steps]
    is_slow = norm(np.diff(path, axis=0))[..., 0] < tuning.resting_speed * size
    settles = (is_slow & (norm(path[1:] - path[0])[..., 0] < tuning.settling_distance * size)).any(0)
    return bool((settles | ((travel[sunk.spheres] * sunk.normals).sum(1) > 0)).all())


def is_inside_collider(body: ParticleBody, step: int) -> bool:
    """Whether the clip is deeper in a collider at `step` than any contact of its own would be."""
    clip, deepest = body.clip.get_block(step), body.settings.contact.deepest_own_contact * body.size
    centres = SPHERE_WEIGHTS @ clip.positions[step - clip.first] + body.spheres.turn_offsets(
        clip.world[step - clip.first]
    )
    near = body.scenery.find_contacts(centres, body.spheres.radii, frame=step * body.frames_per_step)
    return bool(near.gaps.min(initial=0) < -deepest)


def find_footing(body: ParticleBody, state: CharacterState, last: float, step: int) -> float | None:
    """The height of the collider that a kinematic `state` stands on, or else the `last` such height.

    None if it plants a foot at that same height where the collider has ended. A clip that climbs what nobody modelled
    is left alone.
    """
    tuning, size, planted = body.settings.contact, body.size, is_planted(state.down)
    if (
        not (body.scenery.colliders and planted.any())
        or state.ground_height < body.floor_height + tuning.least_drop * size
    ):
        return last
    below = body.terrain.find_heights_below(state.positions[FEET] + 0.05 * size * UP, step * body.frames_per_step)
    drops = (state.ground_height - np.maximum(below[:2], below[2:]))[planted]
    if drops.max() < tuning.least_drop * size:
        return state.ground_height
    return None if abs(state.ground_height - last) < tuning.allowed_overlap_underfoot * size else last
