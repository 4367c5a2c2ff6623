"""From the solver's particles to a character's next state."""

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import MASS_SHARES, clamp_norm, is_planted, norm
from ..character.posing import fit_pose
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .projective_dynamics import ContactRows


def snap_to_ground(positions: np.ndarray, contacts: ContactRows, stuck: np.ndarray) -> np.ndarray:
    """Makes the contacts of single particles with the ground exact. The solver's few iterations leave small errors."""
    errors = contacts.anchors - contacts.rows @ positions
    depths = (errors * contacts.normals).sum(1)
    planted = contacts.preloads > 0
    moves = np.where(planted, depths, np.maximum(depths, 0))[:, None] * contacts.normals
    return np.asarray(positions + contacts.rows.T @ np.where((planted & stuck)[:, None], errors, moves))


def update_state(
    body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> CharacterState:
    """The state after `state` in which the particles are at `positions` (22, 3)."""
    tuning, size = body.settings, body.size
    velocities = clamp_norm(positions - state.positions, tuning.contact.fastest_particle * size)
    positions, height, ground_velocity = state.positions + velocities, state.ground_height, state.ground_velocity
    if (bearing := drive.down).any():
        height, ground_velocity = ground.heights[bearing].mean(), ground.velocities[bearing].sum(0) / bearing.sum()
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
        was_carried=bool(state.was_carried or (bearing.any() and ground.carries)),
        is_on_slope=bool(ground.normals[:, 2].min() < tuning.contact.level_normal_z),
        swing_steps=(state.swing_steps + 1) * ~is_planted(drive.down),
        rigid=None,
        prior_energy=np.nan if sample is None else float(MASS_SHARES @ norm(positions - sample)[:, 0] ** 2),
    )
