"""The base of the behaviours in which the rigid body has taken over."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ...motion.kinematics import local_to_world, world_to_local
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, HIPS, IS_ANCESTOR, SHOULDERS
from ..state import CharacterState, PassiveBehaviour
from .body import Neighbours, RigidDrive, RigidState, RigidStep

_OFF_FEET = np.zeros(4, bool)
_IS_FOOT = IS_ANCESTOR[ANKLES].any(0)
_SOCKETS = np.array([*SHOULDERS, *HIPS])


class RigidInputs(NamedTuple):
    """What a rigid behaviour knows in one step."""

    body: ParticleBody
    state: CharacterState
    rigid: RigidState
    step: int


class RigidBehaviour(PassiveBehaviour, ABC):
    """MuJoCo moves the rigid body, with muscles that the behaviour sets."""

    @abstractmethod
    def drive(self, inputs: RigidInputs) -> RigidDrive: ...

    def move(self, inputs: RigidInputs, kicks: np.ndarray, neighbours: Neighbours) -> RigidStep:
        body, state, rigid, step = inputs
        drive = self.drive(inputs)
        if state.held:  # a pinned limb does not fight its pin
            is_pinned = IS_ANCESTOR[_SOCKETS[[part for part, _ in state.held]]].any(0)
            drive = drive._replace(held=state.held, tone=np.where(is_pinned, np.minimum(drive.tone, 0.2), drive.tone))
        return body.rigid.step(rigid, drive, kicks, np.array([step, step + 1]) * body.frames_per_step, neighbours)

    def advance(
        self, body: ParticleBody, state: CharacterState, step: int, kicks: np.ndarray, neighbours: Neighbours
    ) -> CharacterState:
        rigid = state.rigid or body.rigid.take_over(state.shown, state.shown_root, state.velocities)
        inputs = RigidInputs(body, state, rigid, step)
        rigid, positions, world, height, ground_velocity = self.move(inputs, kicks, neighbours)
        before = (
            state.positions
            if state.rigid
            else state.shown_root + body.fitter.locate_joints(local_to_world(state.shown))
        )
        return state._replace(
            rigid=rigid,
            acted=None,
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


def touches_above_feet(body: ParticleBody, state: CharacterState) -> bool:
    """Whether any of the rigid body but its feet is on the floor or a collider."""
    return bool(state.rigid and state.rigid.touching[~_IS_FOOT[body.capsule_body.point_joints[::2]]].any())
