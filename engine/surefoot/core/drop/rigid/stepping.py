"""One step of a character whose rigid body has taken over."""

import numpy as np

from ...motion.kinematics import world_to_local
from ..character.particle_body import ParticleBody
from ..state import CharacterState, RigidBehaviour, RigidInputs
from .body import Neighbours

_OFF_FEET = np.zeros(4, bool)


def step_rigid_body(
    body: ParticleBody, state: CharacterState, step: int, kicks: np.ndarray, neighbours: Neighbours
) -> CharacterState:
    """The state after `step`. `kicks` (22, 3) are the metres that pushes and other bodies move each joint in it."""
    assert isinstance(state.behaviour, RigidBehaviour)
    rigid = state.rigid or body.rigid.take_over(state.shown, state.root, state.velocities)
    drive = state.behaviour.drive(RigidInputs(body, state, rigid, step))
    frames = np.array([step, step + 1]) * body.frames_per_step
    rigid, positions, world, height, ground_velocity = body.rigid.step(rigid, drive, kicks, frames, neighbours)
    before = state.positions if state.rigid else state.root + body.fitter.locate_joints(state.world)
    return state._replace(
        rigid=rigid,
        correction=None,
        positions=positions,
        velocities=positions - before,
        local=world_to_local(world),
        world=world,
        root=positions[0],
        previous_local=state.shown,
        down=_OFF_FEET,
        ground_height=state.ground_height if height is None else height,
        ground_velocity=state.ground_velocity if height is None else ground_velocity,
        was_carried=bool(state.was_carried or ground_velocity.any()),
        prior_energy=np.nan,
    )
