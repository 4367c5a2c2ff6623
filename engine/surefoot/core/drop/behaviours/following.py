"""Following: the character stays on its clip, and gives a little, as if each joint were on a damped spring.

It takes a touch that is too light to need a step. It also takes all that it can where the motion prior knows nothing:
on a seat, on stairs, on the hands, or on the floor.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import cross_matrix, rotvec_to_matrix
from ...motion.skeleton import ANCESTRY, JOINT_COUNT
from ..character.particle_body import ParticleBody
from ..character.particles import FEET, MASS_SHARES, UP, WRISTS, clamp_norm, norm
from ..rigid.body import Neighbours
from ..rigid.clearance import COMPLIANCE
from ..state import CharacterState, PassiveBehaviour, read_state
from ..stepped_motion import SteppedMotion

_LEAST_MOBILITY = np.full((JOINT_COUNT, 1), 0.35)
"""Flesh rolls on what it lies on. Hands and feet do not."""
_LEAST_MOBILITY[[*FEET, *WRISTS]] = 0
_GIVE = np.append(np.where(np.arange(JOINT_COUNT)[:, None], np.minimum(COMPLIANCE, 0.3), 0.1), np.ones(3))
"""(69,) how readily each joint turns about each axis, and then how readily the pelvis moves."""
_SHIFT_ROWS = np.tile(np.eye(3), (JOINT_COUNT, 1))


@dataclass(frozen=True)
class Following(PassiveBehaviour):
    plan: SteppedMotion | None  # of the return that it was on; otherwise it is on the clip
    offsets: np.ndarray  # (22, 3) metres from there
    speeds: np.ndarray  # (22, 3) metres a step, relative to that

    def advance(
        self, body: ParticleBody, state: CharacterState, step: int, kicks: np.ndarray, neighbours: Neighbours
    ) -> CharacterState:
        tuning, size, tempo = body.settings.follow, body.size, body.tempo
        plan = self.plan if self.plan and (step < self.plan.last or step >= body.clip.last_step) else None
        own = (
            read_state(self, plan, min(step + 1, plan.last))
            if plan
            else read_state(self, body.clip.get_block(step + 1), step + 1)
        )
        speeds = (1 - tuning.damping * tempo) * self.speeds - tuning.stiffness * tempo**2 * self.offsets + kicks
        offsets = clamp_norm(self.offsets + speeds, tuning.farthest * size)
        mobility = _measure_mobility(body, own, step + 1)
        local, world, positions = _reach(body, own, own.positions + mobility * offsets, mobility)
        return state._replace(
            behaviour=replace(self, plan=plan, offsets=offsets, speeds=speeds),
            positions=positions,
            # Where it is let go, it takes all the momentum that it was given, and not only what its supports allowed.
            velocities=own.velocities + clamp_norm(speeds, body.settings.contact.fastest_particle * size),
            local=local,
            world=world,
            root=positions[0],
            previous_local=state.local,
            down=own.down,
            ground_height=own.ground_height,
            ground_velocity=own.ground_velocity,
        )

    def measure_strain(self, body: ParticleBody) -> float:
        """The speed, in an adult's m/s, of the one blow that would have thrown the whole body this far off."""
        tuning, rate = body.settings.follow, body.count_steps(1) / body.size
        return float(norm(MASS_SHARES @ (self.speeds + tuning.damping * body.tempo * self.offsets))[0] * rate)

    def measure_distance(self, body: ParticleBody) -> float:
        """An adult's metres by which the farthest joint is off, or soon will be."""
        return float((norm(self.offsets) + 4 * norm(self.speeds)).max() / body.size)


def _measure_mobility(body: ParticleBody, own: CharacterState, step: int) -> np.ndarray:
    """(22, 1) from 0 for a joint that bears weight, to 1 for one that is well clear of whatever is under it."""
    skin = own.positions[:, 2] - body.spheres.particle_radii
    below = body.terrain.find_heights_below(own.positions + 0.02 * body.size * UP, step * body.frames_per_step)
    clearances = np.minimum(skin - below, skin - skin.min())[:, None] / body.size
    return np.asarray(np.clip((clearances - 0.03) / body.settings.follow.free_clearance, _LEAST_MOBILITY, 1))


def _reach(
    body: ParticleBody, own: CharacterState, targets: np.ndarray, mobility: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Local and world rotations, and positions, of the pose near `own` that best reaches `targets` (22, 3)."""
    local, world, positions = own.local, own.world, own.positions
    weights = np.repeat(1 + 300 * (1 - mobility) ** 16, 3)
    for _ in range(3):
        errors = (targets - positions) / body.size
        if abs(errors).max() < 2e-5:
            break
        levers = cross_matrix((positions - positions[:, None]) / body.size) * ANCESTRY[..., None, None]
        rows = np.hstack([(levers @ world).swapaxes(1, 2).reshape(3 * JOINT_COUNT, -1), _SHIFT_ROWS]) * _GIVE**0.5
        weighted = rows.T * weights
        change = _GIVE**0.5 * np.linalg.solve(weighted @ rows + 0.01 * np.eye(len(_GIVE)), weighted @ errors.ravel())
        local = local @ rotvec_to_matrix(clamp_norm(change[:-3].reshape(-1, 3), 0.3))
        world = local_to_world(local)
        positions = positions[0] + body.size * change[-3:] + body.fitter.locate_joints(world)
    return local, world, positions
