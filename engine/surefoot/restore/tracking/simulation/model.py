"""The capsule body as a MuJoCo model: a free pelvis, ball joints, and a motor about each joint's three axes.

A MuJoCo model's structure, as the controller reads it.
"""

from collections.abc import Sequence

import mujoco
import numpy as np

from ....core.motion.motion import Motion
from ....core.motion.rotations import matrix_to_quaternion, quaternion_to_matrix, yaw_matrix
from ....core.motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ....core.scene.anatomy import ADULT_MASS, PEAK_TORQUES
from ....core.scene.body import GRAVITY, Body
from ....core.scene.contacts import Support
from ....core.scene.overlap import SOFT_TISSUE_DEPTH
from ..controller import gains
from ..controller.layout import DOF_TREE, DOFS, POINTS


def _depth_first(joint: int) -> list[int]:
    children = [child for child, parent in enumerate(PARENTS) if parent == joint]
    return [joint, *(descendant for child in children for descendant in _depth_first(child))]


JOINT_ORDER = _depth_first(0)
"""The skeleton's joints as MuJoCo numbers them."""
BODY_OF_JOINT = np.argsort(JOINT_ORDER) + 1

# N m s/rad.
_DAMPING = {
    "spine1": 20, "spine2": 20, "spine3": 20, "neck": 3.2, "head": 2,
    "hip": 19, "knee": 10, "ankle": 3.3, "foot": 0.85, "collar": 10, "shoulder": 6.3, "elbow": 4.1, "wrist": 1,
}  # fmt: skip
ARMATURE_SECONDS = 0.0032
"""A motor's own inertia over its damping. It keeps light bones stable while the motor is at its limit."""
FRICTION = 1.0
CONTACT_SECONDS = 0.005
"""The floor's time constant."""
FLESH_SECONDS = 0.02
"""The same for one limb against another."""
FRICTION_HARDNESS = 10
"""Friction's impedance over that of the normal force. Above 1, planted feet creep less."""
_FLOOR_SENSOR = {
    "type": mujoco.mjtSensor.mjSENS_CONTACT,
    "objtype": mujoco.mjtObj.mjOBJ_BODY,
    "objname": "world",
    "reftype": mujoco.mjtObj.mjOBJ_GEOM,
    # Its fields; 3 sums the contacts; one slot.
    "intprm": [
        1 << mujoco.mjtConDataField.mjCONDATA_FORCE.value | 1 << mujoco.mjtConDataField.mjCONDATA_POS.value,
        3,
        1,
    ],
}


def build_model(body: Body, timestep: float, blocks: Sequence[Support] = ()) -> mujoco.MjModel:
    """Site `pointN` marks the body's point N. Sensors, once enabled, give the floor's force on each capsule, and where.

    A motor gives `ctrl - damping * velocity`, clipped to a human's torque, so MuJoCo integrates the damping implicitly.
    """
    spec = mujoco.MjSpec()
    spec.memory = 2**21
    spec.option.timestep = timestep
    spec.option.gravity = [0, 0, -GRAVITY]
    # Unlike the implicit integrators, this one lets contacts feel the motors' damping, so light feet do not slip.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = FRICTION_HARDNESS
    spec.option.tolerance = 1e-4
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET | mujoco.mjtDisableBit.mjDSBL_SENSOR
    surface = {"friction": [FRICTION, 0, 0], "solref": [CONTACT_SECONDS, 1], "solimp": [0.95, 0.99, 0.001, 0.5, 2]}
    ground = {"contype": 0, "conaffinity": 1, **surface}
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], **ground)
    for block in blocks:
        box = {
            "pos": block.centre,
            "size": np.divide(block.size, 2),
            "quat": matrix_to_quaternion(yaw_matrix(block.yaw)),
        }
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, **box, **ground)

    bones = {-1: spec.worldbody}
    for joint in JOINT_ORDER:
        name = JOINT_NAMES[joint]
        bone = bones[joint] = bones[PARENTS[joint]].add_body(name=name, pos=body.skeleton.offsets[joint])
        if not joint:
            bone.add_freejoint()
            continue
        damping = _DAMPING[name.split("_")[-1]]
        bone.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_BALL, armature=ARMATURE_SECONDS * damping)
        if joint not in body.point_joints:
            bone.explicitinertial, bone.mass, bone.inertia, bone.ipos = True, 0.01, [1e-5] * 3, [0, 0, 0]
        for axis, torque in enumerate(PEAK_TORQUES[joint]):
            motor = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, gear=np.eye(6)[axis])
            motor.biastype = mujoco.mjtBias.mjBIAS_AFFINE
            motor.biasprm[2] = -damping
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
        spec.add_sensor(**_FLOOR_SENSOR, refname=capsule.name)
    for point, (joint, offset) in enumerate(zip(body.point_joints, body.point_offsets, strict=True)):
        bones[joint].add_site(pos=offset, name=f"point{point}")
    for first, second in body.collision_pairs:
        names = {"geomname1": body.capsules[first].name, "geomname2": body.capsules[second].name}
        spec.add_pair(**names, condim=1, margin=-SOFT_TISSUE_DEPTH / 2, solref=[FLESH_SECONDS, 1])
    return spec.compile()


def motion_to_qpos(motion: Motion) -> np.ndarray:
    return np.concatenate(
        [motion.root, matrix_to_quaternion(motion.rotations[:, JOINT_ORDER]).reshape(len(motion), -1)], axis=1
    )


def qpos_to_motion(qpos: np.ndarray, fps: float, skeleton: Skeleton) -> Motion:
    return Motion(
        quaternion_to_matrix(qpos[:, 3:].reshape(-1, JOINT_COUNT, 4)[:, BODY_OF_JOINT - 1]),
        qpos[:, :3].copy(),
        fps,
        skeleton,
    )


def read_dof_tree(model: mujoco.MjModel, skeleton: Skeleton) -> np.ndarray:
    """One record, which is the same for every body."""
    trees = np.zeros(1, DOF_TREE)
    tree = trees[0]
    tree["depth"], tree["address"] = model.M_rownnz - 1, model.M_rowadr
    for dof in range(DOFS):
        tree["chain"][dof, : model.M_rownnz[dof]] = model.M_colind[model.M_rowadr[dof] :][: model.M_rownnz[dof]]
    tree["point_site"] = [model.site(f"point{point}").id for point in range(POINTS)]
    tree["point_dof"] = (model.body_dofadr + model.body_dofnum - 1)[model.site_bodyid[tree["point_site"]]]
    tree["point_foot"] = -1
    tree["point_foot"][Body(skeleton).foot_points] = [[0], [1]]
    kinds = [JOINT_NAMES[joint].split("_")[-1] for joint in np.repeat(JOINT_ORDER, 3)]
    tree["weight"][3:] = [gains.JOINT_WEIGHTS[kind] for kind in kinds]
    tree["stiffness"][3:] = [gains.JOINT_SPRINGS[kind] for kind in kinds]
    tree["limit"][6:], tree["damping"][6:] = model.actuator_forcerange[:, 1], -model.actuator_biasprm[:, 2]
    return trees
