"""From the solver's particles to a character's next state."""

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import MASS_SHARES, clamp_norm, is_planted
from ..character.posing import fit_pose
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .projective_dynamics import ContactRows


def snap_to_ground(positions: np.ndarray, contacts: ContactRows, stuck: np.ndarray) -> np.ndarray:
    """Makes the contacts of single particles with the ground exact. The solver's few iterations leave small errors."""
    errors = contacts.anchors - contacts.rows.dot(positions)
    depths, planted = (errors * contacts.normals).sum(1, keepdims=True), contacts.preloads[:, None] > 0
    moves = depths * (planted | (depths > 0)) * contacts.normals
    return np.asarray(positions + contacts.rows.T.dot(np.where(planted & stuck[:, None], errors, moves)))


def update_state(
    body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> CharacterState:
    """The state after `state` in which the particles are at `positions` (22, 3)."""
    tuning, size = body.settings, body.size
    velocities = clamp_norm(positions - state.positions, tuning.contact.fastest_particle * size)
    positions, height, ground_velocity = state.positions + velocities, state.ground_height, state.ground_velocity
    if bearing := np.count_nonzero(drive.down):
        shares = drive.down / bearing
        height, ground_velocity = shares.dot(ground.heights), shares.dot(ground.velocities)
    else:
        height = min(height, ground.heights.max())

    local, world, root = fit_pose(body, state, ground, drive, positions)
    sample = drive.prior_sample
    return state._replace(
        positions=positions,
        velocities=velocities,
        local=local,
        world=world,
        root=root,
        down=drive.down,
        ground_height=height,
        previous_local=state.local,
        ground_velocity=ground_velocity,
        was_carried=bool(state.was_carried or (bearing and ground.carries)),
        is_on_slope=bool(min(ground.normals[:, 2].tolist()) < tuning.contact.level_normal_z),
        swing_steps=(state.swing_steps + 1) * ~is_planted(drive.down),
        rigid=None,
        prior_energy=np.nan if sample is None else sum(MASS_SHARES.dot((positions - sample) ** 2).tolist()),
    )
