"""Rising: the rigid body tracks a planned get-up, so it collides with whatever the plan overlooked.

Where nothing is in the way it follows the plan exactly, since tracking drags its hands and feet.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.kinematics import world_to_local
from ...motion.motion import Motion
from ...motion.resampling import sample_motion
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_COUNT
from ..character.particle_body import ParticleBody
from ..character.particles import FEET, MASS_SHARES, norm, normalise
from ..planning.gait import GaitState
from ..planning.get_up import move_to_pin, plan_stand_up, propose_get_ups
from ..planning.get_up_place import place_get_up
from ..rigid.body import Neighbours, RigidDrive, RigidState, RigidStep, RootHold
from ..rigid.joints import JointPose, split_pose
from ..rigid.stepping import RigidBehaviour, RigidInputs, touches_above_feet
from ..state import CharacterState
from ..stepped_motion import SteppedMotion

_GROGGY = {"spine2": (0.08, 0.0, 0.07), "neck": (0.4, 0.12, 0.08), "head": (0.25, 0.2, 0.05)}
"""Radians by which each joint droops, shakes and sways."""


@dataclass(frozen=True)
class Rising(RigidBehaviour):
    plan: SteppedMotion
    poses: JointPose  # the plan's
    lying: RigidState  # how the body lay when it began
    gathering_steps: float  # in which it gets from there into the plan
    gait: GaitState | None  # that the fall interrupted
    carried: np.ndarray  # (3,) metres that its ground has moved since
    level: float | None  # the height of the plan's ground, if that is level and stands still

    def move(self, inputs: RigidInputs, kicks: np.ndarray, neighbours: Neighbours) -> RigidStep:
        body, state, rigid, step = inputs
        frame, tuning, positions = step - self.plan.first, body.settings.rise, self.plan.positions
        is_free = self.level is not None and frame >= self.gathering_steps and not (kicks.any() or state.held)
        if is_free and norm(state.positions - positions[frame]).max() < tuning.farthest_followed * body.size:
            poses = JointPose(*(each[frame : frame + 2] for each in self.poses))
            moved = body.rigid.follow(rigid, poses, positions[frame : frame + 2, 0], tuning.offset_kept)
            local, when = world_to_local(moved.world), (step + 1) * body.frames_per_step
            found = body.rigid.find_intrusions(local, moved.positions[0], when, neighbours)
            if (found.depths < np.where(found.joints.min(1) < 0, *tuning.deepest_followed) * body.size).all():
                return moved._replace(ground_height=self.level)
        return super().move(inputs, kicks, neighbours)

    def drive(self, inputs: RigidInputs) -> RigidDrive:
        tuning, frame = inputs.body.settings.rise, inputs.step + 1 - self.plan.first
        share = (1 - np.cos(np.pi * min(frame / self.gathering_steps, 1))) / 2
        ahead = min(frame + 1, len(self.plan.positions) - 1)  # damping makes the body lag by about a step
        angles = self.poses.angles[ahead] + (1 - share) * (self.lying.angles - self.poses.angles[0])
        root = self.plan.positions[ahead, 0] + (1 - share) * (self.lying.qpos[:3] - self.plan.positions[0, 0])
        turn, lay = self.poses.mounts[ahead, 0], self.lying.qpos[3:7]
        turn = normalise(share * turn + (1 - share) * np.copysign(1, turn @ lay) * lay)
        effort = 0.02 + 0.98 * share
        springs = effort * np.array([tuning.level_hold, tuning.vertical_hold, tuning.turning_hold, tuning.lift])
        hold = RootHold(root + self.carried + 2 * inputs.state.ground_velocity, turn, *springs)
        tone = np.full(JOINT_COUNT, effort * tuning.tone)
        grip = np.interp(frame / self.gathering_steps, (1, 1.5), (tuning.grip, tuning.planted_grip))
        return RigidDrive(angles, tone, self.poses.mounts[ahead], hold, grip=float(grip), effort=tuning.effort)

    def has_failed(self, body: ParticleBody, state: CharacterState, step: int) -> bool:
        """Whether, at the plan's end, something has kept the body from standing."""
        if step < self.plan.last:
            return False
        planned, actual = (each[JOINT["head"]] - each[0] for each in (self.plan.positions[-1], state.positions))
        is_low = state.root[2] < self.plan.positions[-1, 0, 2] + self.carried[2] - 0.3 * body.size
        # A cartoon's big head may be held aside by its own arm, which the scene has no part in.
        is_blocked = touches_above_feet(body, state)
        farthest = body.settings.rise.farthest_off_plan * (1 if is_blocked else 2)
        return bool(is_low or norm(actual - planned)[0] > farthest * body.size)


def _add_grogginess(motion: Motion, grogginess: float, style: float) -> Motion:
    """The head hangs and shakes slowly, and the trunk sways, until the body is nearly up."""
    progress, seconds = np.linspace(0, 1, len(motion)), np.arange(len(motion)) / motion.fps
    amount = grogginess * np.minimum(np.minimum(progress / 0.3, (1 - progress) / 0.15), 1)[:, None]
    shake, sway, rotations = (
        np.sin(4.5 * seconds + 3 * style),
        np.sin(2.3 * seconds - 2 * style),
        motion.rotations.copy(),
    )
    for name, (nod, turn, tilt) in _GROGGY.items():
        turns = amount * np.column_stack([np.full(len(motion), nod), turn * shake, tilt * sway])
        rotations[:, JOINT[name]] = rotations[:, JOINT[name]] @ rotvec_to_matrix(turns)
    return replace(motion, rotations=rotations)


def plan_rising(
    body: ParticleBody, state: CharacterState, step: int, style: float, gait: GaitState | None
) -> Rising | None:
    """None if there is no room. `style`, from -1 to 1, chooses among the ways of getting up."""
    assert state.rigid
    frame, clip = step * body.frames_per_step, body.clip.get_block(step)
    grounds = body.terrain.find_heights_below(state.positions, frame)
    order = np.argsort(grounds)
    level = float(grounds[order[np.searchsorted(np.cumsum(MASS_SHARES[order]), 0.5)]])
    goal = None if body.character.free or state.held else clip.positions[step - clip.first, 0]
    grogginess, positions, skeleton = body.character.grogginess, state.positions, body.skeleton
    underfoot = float(grounds[FEET].min())
    motion = None
    is_low = positions[0, 2] - underfoot < body.settings.rise.highest_step * body.size
    if not state.held and (is_low or level - underfoot < 0.4 * body.size):
        get_ups = propose_get_ups(positions, skeleton, level, style, grogginess)
        motion = place_get_up(body, get_ups, level, goal, frame)
    for ground in (underfoot, level):
        if motion is None:
            stand_up = plan_stand_up(positions, skeleton, ground, style)
            for part, place in state.held:
                stand_up = move_to_pin(stand_up, clip.positions[step - clip.first], part % 2, place)
            motion = place_get_up(body, [(0.0, stand_up)], ground, goal, frame)
    if motion is None:
        return None
    lowest = body.capsule_body.heights(body.capsule_body.points(motion[::4])).min(1)
    is_level = bool(np.ptp(lowest) < 1e-3 * body.size) and all(mesh.is_still for mesh in body.terrain.meshes)
    motion = _add_grogginess(motion, grogginess, style)
    if body.tempo != 1:
        motion = sample_motion(motion, np.arange(0, len(motion) - 1, body.tempo), 1 / body.step_seconds)
    plan = SteppedMotion.from_motion(motion, step, body.capsule_body, level)
    misfit = float(MASS_SHARES @ norm(plan.positions[0] - positions)[:, 0]) / body.size
    gathering = body.count_steps(
        min(body.settings.rise.gathering_seconds + 1.5 * misfit, 0.6 * motion.seconds / body.size**0.5)
    )
    return Rising(
        plan, split_pose(motion.rotations), state.rigid, gathering, gait, np.zeros(3), lowest[0] if is_level else None
    )
