"""One character's rigid body. It keeps nothing between calls, so any step can be taken again from its state."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from ...motion.rotations import matrix_to_quaternion, rotate, rotvec_to_quaternion
from ...motion.skeleton import CAPSULE_COUNT, JOINT_COUNT
from ...scene.anatomy import ADULT_MASS
from ...scene.body import GRAVITY, Body
from ...scene.mjcf import BODY_OF_JOINT, JOINT_ORDER
from ...scene.terrain import Terrain
from ..character.particles import MASS_SHARES, SHOULDERS, UP, clamp_norm, norm, normalise
from ..settings import RigidSettings
from .joints import LEAST, MOST, PLAIN_MOUNTS, STIFFNESS, JointPose, clamp_angles, split_pose
from .model import write_rigid_model
from .obstacles import Obstacles

Neighbours = Sequence[tuple[np.ndarray, np.ndarray]]
"""Other characters' points (42, 3) and their radii."""
Held = tuple[tuple[int, np.ndarray], ...]
"""Pinned parts, as places in `PIN_PARTS`, each with where (3,) the middle of its capsule is held."""
_JOINTS_BELOW_PELVIS = np.array(JOINT_ORDER[1:])
"""In the order of their bodies, which follow the world's and the pelvis's."""
_FOOT_MARGIN = 0.02
"""Metres within which what is near a foot is listed among the intrusions, with a negative depth."""


class RigidState(NamedTuple):
    qpos: np.ndarray
    qvel: np.ndarray
    warm_start: np.ndarray
    mounts: np.ndarray  # (22, 4) as in `JointPose`
    angles: np.ndarray  # (22, 3) as in `JointPose`
    touching: np.ndarray  # (21,) whether each capsule is on the floor or a collider


class RootHold(NamedTuple):
    """Springs on the pelvis. They stand in for the balance that joint springs alone do not have."""

    position: np.ndarray  # (3,)
    rotation: np.ndarray  # (4,) a quaternion
    level: float = 0.0  # N/m, horizontally, for an adult
    vertical: float = 0.0  # N/m
    turning: float = 0.0  # N m/rad
    lift: float = 0.0  # the share of the body's weight that is carried


class RigidDrive(NamedTuple):
    """What a behaviour asks of the rigid body in one step."""

    angles: np.ndarray  # (22, 3) that the muscles pull toward; see `joints.write_angles` and `joints.split_pose`
    tone: np.ndarray  # (22,) 0 is limp, 1 is braced, and about 6 follows a pose closely
    mounts: np.ndarray = PLAIN_MOUNTS  # (22, 4) that the joints' mounts ease toward
    hold: RootHold | None = None
    forces: np.ndarray | None = None  # (22, 3) body weights on the bone after each joint, in the world
    grip: float = 1.0  # the share of the surfaces' friction that acts
    effort: float = 1.0  # the share of `RigidSettings.greatest_effort` that the muscles may use
    held: Held = ()


class RigidStep(NamedTuple):
    state: RigidState
    positions: np.ndarray  # (22, 3) of the joints
    world: np.ndarray  # (22, 3, 3)
    ground_height: float | None  # of its lowest contact
    ground_velocity: np.ndarray  # (3,) metres a step, there


class Intrusions(NamedTuple):
    """Where a pose is inside itself or the scene. Moving the second joint's bone along the normal clears each."""

    joints: np.ndarray  # (K, 2) that carry the two shapes; -1 for the scene
    places: np.ndarray  # (K, 3)
    normals: np.ndarray  # (K, 3)
    depths: np.ndarray  # (K,) metres


class RigidBody:
    def __init__(
        self, body: Body, mass: float, terrain: Terrain, step_seconds: float, neighbours: int, tuning: RigidSettings
    ) -> None:
        self._body, self._mass, self._seconds, self._tuning = body, mass, step_seconds, tuning
        self._size = size = body.skeleton.size
        self._obstacles = obstacles = Obstacles(terrain, size, neighbours, tuning)
        self._model = model = mujoco.MjModel.from_xml_string(
            write_rigid_model(body, mass, step_seconds, obstacles, tuning)
        )
        obstacles.prepare(model)
        model.body_sameframe[1:], model.body_simple[1:] = 0, 0
        self._data, self._rest_qpos = mujoco.MjData(model), model.qpos0.copy()
        self._has_meshes = any(not mesh.box for mesh in terrain.meshes)

        joint_of_body = np.array([-1, *JOINT_ORDER])
        self._joint_of_geom, self._joint_of_dof = joint_of_body[model.geom_bodyid], joint_of_body[model.dof_bodyid]
        self._joint_of_spring = joint_of_body[model.jnt_bodyid]
        self._capsule_of_geom = np.full(model.ngeom, -1)
        self._capsule_of_geom[[model.geom(capsule.name).id for capsule in body.capsules]] = range(CAPSULE_COUNT)
        self._foot_geoms = np.flatnonzero(np.isin(self._capsule_of_geom, body.foot_points // 2))
        self._hinges = np.array([3 * j + k for j in JOINT_ORDER for k in range(3) if LEAST[j, k] < MOST[j, k]])
        self._hinge_qpos = model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE]
        self._ball_qpos = model.jnt_qposadr[model.body_jntadr[BODY_OF_JOINT[SHOULDERS]], None] + np.arange(4)
        self._quaternions = np.vstack([np.arange(3, 7), self._ball_qpos])
        self._masses = model.body_mass[BODY_OF_JOINT, None]
        self._fastest = (
            np.where(np.arange(model.nv) < 3, tuning.fastest_pelvis * size, tuning.fastest_joint) / step_seconds
        )
        self._torque_scale = mass / ADULT_MASS * size

    def take_over(self, local: np.ndarray, root: np.ndarray, velocities: np.ndarray) -> RigidState:
        """The state in this pose that has the momentum of the joints' `velocities` (22, 3), in metres a step."""
        model, data, (angles, mounts) = self._model, self._data, split_pose(local)
        qpos = self._build_qpos(angles, root, mounts[0])
        self._load(qpos, mounts)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        jacobian = np.zeros((JOINT_COUNT, 3, model.nv))
        for rows, index in zip(jacobian, BODY_OF_JOINT, strict=True):
            mujoco.mj_jacBody(model, data, rows, None, index)
        jacobian, weights = jacobian.reshape(-1, model.nv), np.repeat(MASS_SHARES, 3)
        # The joints do not show every hinge's speed, so those are kept small.
        slowness = np.diag(np.where(self._joint_of_dof > 0, 2e-4, 1e-9)) * self._size**2
        normal = jacobian.T * weights
        qvel = np.linalg.solve(normal @ jacobian + slowness, normal @ velocities.ravel() / self._seconds)
        qvel = qvel.clip(-self._fastest, self._fastest)
        return RigidState(qpos, qvel, np.zeros(model.nv), mounts, angles, np.zeros(CAPSULE_COUNT, bool))

    def step(
        self, state: RigidState, drive: RigidDrive, kicks: np.ndarray, frames: np.ndarray, neighbours: Neighbours
    ) -> RigidStep:
        """`kicks` (22, 3) are metres that pushes move each joint in this step. `frames` (2,) are its start and end."""
        model, data, tuning, obstacles = self._model, self._data, self._tuning, self._obstacles
        goal = _align_signs(drive.mounts, state.mounts)
        mounts = normalise(state.mounts + tuning.mount_rate * (goal - state.mounts))
        self._load(state.qpos, mounts)
        data.qvel[:], data.qacc_warmstart[:] = state.qvel, state.warm_start
        self._set_muscles(state, drive)
        self._set_forces(drive, kicks)
        for part, place in drive.held:
            data.eq_active[part], model.eq_data[part, 3:6] = True, place
        self._place_obstacles(frames[1], neighbours, state.qvel[:3] * self._seconds)
        model.geom_friction[: obstacles.count, 0] = np.maximum(drive.grip * obstacles.friction, mujoco.mjMINMU)
        if obstacles.is_moving:
            for frame in np.linspace(frames[0], frames[1], tuning.substeps + 1)[1:]:
                obstacles.move(model, frame, (frames[1] - frames[0]) / self._seconds)
                mujoco.mj_step(model, data)
        else:
            mujoco.mj_step(model, data, tuning.substeps)
        if drive.held:
            data.eq_active[:] = False
        touching, height, velocity = self._read_ground()
        mujoco.mj_kinematics(model, data)
        qpos, qvel = data.qpos.copy(), np.minimum(np.maximum(data.qvel, -self._fastest), self._fastest)
        after = RigidState(qpos, qvel, data.qacc_warmstart.copy(), mounts, self._read_angles(qpos), touching)
        return RigidStep(after, data.xpos[BODY_OF_JOINT], data.xmat[BODY_OF_JOINT].reshape(-1, 3, 3), height, velocity)

    def follow(self, state: RigidState, poses: JointPose, roots: np.ndarray, kept: float) -> RigidStep:
        """A step from the first of two `poses` to the second, with no physics. It keeps `kept` of how far off it is."""
        model, data = self._model, self._data
        planned = np.array([self._build_qpos(a, root, m[0]) for a, m, root in zip(*poses, roots, strict=True)])
        planned[:, self._quaternions] = _align_signs(planned[:, self._quaternions], state.qpos[self._quaternions])
        qpos, qvel = planned[1] + kept * (state.qpos - planned[0]), np.empty(model.nv)
        qpos[self._quaternions] = normalise(qpos[self._quaternions])
        before, after = _align_signs(poses.mounts, state.mounts)
        mounts = normalise(after + kept * (state.mounts - before))
        mujoco.mj_differentiatePos(model, qvel, self._seconds, state.qpos, qpos)
        self._load(qpos, mounts)
        mujoco.mj_kinematics(model, data)
        moved = state._replace(qpos=qpos, qvel=qvel, mounts=mounts, angles=self._read_angles(qpos))
        return RigidStep(moved, data.xpos[BODY_OF_JOINT], data.xmat[BODY_OF_JOINT].reshape(-1, 3, 3), None, np.zeros(3))

    def find_intrusions(self, local: np.ndarray, root: np.ndarray, frame: float, neighbours: Neighbours) -> Intrusions:
        """For any pose, in range or not."""
        model, data, mounts = self._model, self._data, matrix_to_quaternion(local)
        self._load(np.concatenate([root, mounts[0], self._rest_qpos[7:]]), mounts)
        data.qvel[:] = 0
        self._place_obstacles(frame, neighbours, np.zeros(3))
        self._obstacles.move(model, frame, 0)
        mujoco.mj_kinematics(model, data)
        model.geom_margin[self._foot_geoms] = _FOOT_MARGIN * self._size
        mujoco.mj_collision(model, data)
        model.geom_margin[self._foot_geoms] = 0
        found = data.contact
        return Intrusions(
            self._joint_of_geom.take(found.geom), found.pos.copy(), found.frame[:, :3].copy(), -found.dist
        )

    def _load(self, qpos: np.ndarray, mounts: np.ndarray) -> None:
        self._data.qpos[:], self._model.body_quat[2:] = qpos, mounts.take(_JOINTS_BELOW_PELVIS, 0)

    def _build_qpos(self, angles: np.ndarray, root: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        qpos = np.empty(len(self._rest_qpos))
        qpos[:3], qpos[3:7], qpos[self._hinge_qpos] = root, rotation, angles.ravel()[self._hinges]
        qpos[self._ball_qpos] = rotvec_to_quaternion(angles[SHOULDERS])
        return qpos

    def _read_angles(self, qpos: np.ndarray) -> np.ndarray:
        angles = np.zeros((JOINT_COUNT, 3))
        angles.ravel()[self._hinges] = qpos[self._hinge_qpos]
        for shoulder, turn in zip(SHOULDERS, qpos[self._ball_qpos], strict=True):
            mujoco.mju_quat2Vel(angles[shoulder], turn, 1)
        return angles

    def _set_muscles(self, state: RigidState, drive: RigidDrive) -> None:
        model, tuning, scale, size = self._model, self._tuning, self._torque_scale, self._size
        # A target is never far off, so a joint that something blocks pushes no harder than a person can.
        farthest = drive.effort * tuning.greatest_effort / np.maximum(drive.tone, 1e-6)[:, None]
        angles = state.angles + clamp_norm(clamp_angles(drive.angles) - state.angles, farthest)
        damping = STIFFNESS * (tuning.limp_damping + tuning.damping_seconds * drive.tone**0.75) * size**0.5
        model.jnt_stiffness[:] = (scale * STIFFNESS * drive.tone)[self._joint_of_spring]
        model.dof_damping[:] = scale * damping[self._joint_of_dof]
        root, rotation = state.qpos[:3], state.qpos[3:7]
        if hold := drive.hold:
            root, rotation = root + clamp_norm(hold.position - root, tuning.farthest_hold * size), hold.rotation
            springs = scale * np.array([hold.level, hold.level, hold.vertical, hold.turning * size**2]) / size**2
            model.jnt_stiffness[:4] = springs
            model.dof_damping[:6] = springs[[0, 1, 2, 3, 3, 3]] * tuning.hold_damping_seconds * size**0.5
        model.qpos_spring[:] = self._build_qpos(angles, root, rotation)

    def _set_forces(self, drive: RigidDrive, kicks: np.ndarray) -> None:
        if kicks.any():  # the body takes all their momentum, but no more of their unevenness than its joints can
            tuning, whole = self._tuning, MASS_SHARES @ kicks
            uneven = clamp_norm(kicks - whole, tuning.most_uneven_kick * self._size)
            uneven -= self._masses[:, 0] @ uneven / self._masses.sum()
            kicks = clamp_norm(whole, tuning.fastest_pelvis * self._size) + uneven
        forces = self._masses * (kicks / self._seconds**2 + (drive.hold.lift * GRAVITY * UP if drive.hold else 0))
        if drive.forces is not None:
            forces += drive.forces * self._mass * GRAVITY
        self._data.xfrc_applied[BODY_OF_JOINT, :3] = forces

    def _place_obstacles(self, frame: float, neighbours: Neighbours, travel: np.ndarray) -> None:
        self._obstacles.place_neighbours(self._model, neighbours)
        if self._has_meshes:
            body, data = self._body, self._data
            mujoco.mj_kinematics(self._model, data)
            points = body.carry(data.xpos[None, BODY_OF_JOINT], data.xmat[None, BODY_OF_JOINT].reshape(1, -1, 3, 3))[0]
            points = np.concatenate([points + travel, (points[::2] + points[1::2]) / 2])
            reaches = np.append(body.point_radii, body.point_radii[::2]) + self._tuning.prism_reach * self._size
            self._obstacles.place_prisms(self._model, points, reaches + norm(travel), frame)

    def _read_ground(self) -> tuple[np.ndarray, float | None, np.ndarray]:
        """Which capsules touch the terrain, and the height and velocity of the lowest place where one does."""
        found, touching = self._data.contact, np.zeros(CAPSULE_COUNT, bool)
        geoms = np.sort(found.geom, axis=1)
        rows = np.flatnonzero((geoms[:, 0] < self._obstacles.first_capsule) & (found.dist < 0.002 * self._size))
        if not len(rows):
            return touching, None, np.zeros(3)
        touching[self._capsule_of_geom[geoms[rows, 1]]] = True
        lowest = rows[found.pos[rows, 2].argmin()]
        place, geom, velocity = found.pos[lowest], geoms[lowest, 0], np.zeros(3)
        if self._obstacles.is_moving:
            linear, angular = rotate(
                self._data.geom_xmat[geom].reshape(3, 3), self._model.geom_surfacevel[geom].reshape(2, 3)
            )
            velocity = (linear + np.cross(angular, place - self._data.geom_xpos[geom])) * self._seconds
        return touching, float(place[2] - found.dist[lowest] / 2), velocity


def _align_signs(quaternions: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.asarray(quaternions * np.copysign(1, (quaternions * others).sum(-1, keepdims=True)))
