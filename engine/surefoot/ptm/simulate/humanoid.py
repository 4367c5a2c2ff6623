"""The capsule body as a MuJoCo model: a free pelvis, ball joints, and a motor about each joint's three axes."""

import mujoco
import numpy as np

from ...core.motion.anatomy import ADULT_MASS, PEAK_TORQUES
from ...core.motion.body import GRAVITY, Body
from ...core.motion.motion import Motion
from ...core.motion.overlap import FLESH_GIVE
from ...core.motion.rotations import matrix_to_quaternion, quaternion_to_matrix
from ...core.motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton


def _depth_first(joint: int) -> list[int]:
    children = [child for child, parent in enumerate(PARENTS) if parent == joint]
    return [joint, *(descendant for child in children for descendant in _depth_first(child))]


JOINT_ORDER = _depth_first(0)
"""The skeleton's joints as MuJoCo numbers them."""
BODY_OF_JOINT = np.argsort(JOINT_ORDER) + 1

# N m/rad.
_STIFFNESS = {
    "spine1": 3200, "spine2": 3200, "spine3": 3200, "neck": 500, "head": 320,
    "hip": 3000, "knee": 1600, "ankle": 520, "foot": 135, "collar": 1600, "shoulder": 1000, "elbow": 650, "wrist": 160,
}  # fmt: skip
STIFFNESS = np.repeat([_STIFFNESS[JOINT_NAMES[joint].split("_")[-1]] for joint in JOINT_ORDER[1:]], 3).astype(float)
DAMPING_SECONDS = 0.012
"""Damping over stiffness."""
ARMATURE = 2e-5
"""kg m^2 for each N m/rad of stiffness. It keeps light bones stable while their motor is at its limit."""
FRICTION = 1.0
CONTACT_SECONDS = 0.005
"""The floor's time constant."""
FLESH_SECONDS = 0.02
"""The same for one limb against another."""
FRICTION_HARDNESS = 10
"""Friction's impedance over that of the normal force. Above 1, planted feet creep less."""


def build_model(body: Body, timestep: float) -> mujoco.MjModel:
    """Site `pointN` marks the body's point N.

    A motor gives `ctrl - damping * velocity`, clipped to a human's torque, so MuJoCo integrates the damping implicitly.
    """
    spec = mujoco.MjSpec()
    spec.option.timestep = timestep
    spec.option.gravity = [0, 0, -GRAVITY]
    # Unlike the implicit integrators, this one lets contacts feel the motors' damping, so light feet do not slip.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = FRICTION_HARDNESS
    spec.option.tolerance = 1e-5
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    surface = {"friction": [FRICTION, 0, 0], "solref": [CONTACT_SECONDS, 1], "solimp": [0.95, 0.99, 0.001, 0.5, 2]}
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0, conaffinity=1, **surface)

    bones = {-1: spec.worldbody}
    for joint in JOINT_ORDER:
        name = JOINT_NAMES[joint]
        bone = bones[joint] = bones[PARENTS[joint]].add_body(name=name, pos=body.skeleton.offsets[joint])
        if not joint:
            bone.add_freejoint()
            continue
        stiffness = _STIFFNESS[name.split("_")[-1]]
        bone.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_BALL, armature=ARMATURE * stiffness)
        if joint not in body.point_joints:
            bone.explicitinertial, bone.mass, bone.inertia, bone.ipos = True, 0.01, [1e-5] * 3, [0, 0, 0]
        for axis, torque in enumerate(PEAK_TORQUES[joint]):
            motor = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, gear=np.eye(6)[axis])
            motor.biastype = mujoco.mjtBias.mjBIAS_AFFINE
            motor.biasprm[2] = -DAMPING_SECONDS * stiffness
            motor.forcerange = [-torque, torque]

    for capsule, share in zip(body.capsules, body.point_shares[::2] * 2, strict=True):
        bones[capsule.joint].add_geom(
            name=capsule.name,
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=(capsule.ends - body.skeleton.joints[capsule.joint]).ravel(),
            size=[capsule.radius, 0, 0],
            mass=ADULT_MASS * share,
            contype=1,
            conaffinity=0,
            **surface,
        )
    for point, (joint, offset) in enumerate(zip(body.point_joints, body.point_offsets, strict=True)):
        bones[joint].add_site(pos=offset, name=f"point{point}")
    for first, second in body.collision_pairs:
        names = {"geomname1": body.capsules[first].name, "geomname2": body.capsules[second].name}
        spec.add_pair(**names, condim=1, margin=-FLESH_GIVE / 2, solref=[FLESH_SECONDS, 1])
    return spec.compile()


def to_qpos(motion: Motion) -> np.ndarray:
    return np.concatenate(
        [motion.root, matrix_to_quaternion(motion.rotations[:, JOINT_ORDER]).reshape(len(motion), -1)], axis=1
    )


def from_qpos(qpos: np.ndarray, fps: float, skeleton: Skeleton) -> Motion:
    return Motion(
        quaternion_to_matrix(qpos[:, 3:].reshape(-1, JOINT_COUNT, 4)[:, BODY_OF_JOINT - 1]),
        qpos[:, :3].copy(),
        fps,
        skeleton,
    )
