"""A `Body` as a MuJoCo model, in MJCF text: a free pelvis, ball joints, and a motor about each joint's three axes.

This module only writes text and converts poses, so it needs no `mujoco`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import matrix_to_quaternion, quaternion_to_matrix, yaw_matrix
from ..motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from .anatomy import ADULT_MASS, PEAK_TORQUES
from .body import GRAVITY, Body
from .contacts import Support
from .overlap import SOFT_TISSUE_DEPTH


def _walk_depth_first(joint: int) -> list[int]:
    children = [child for child, parent in enumerate(PARENTS) if parent == joint]
    return [joint, *(descendant for child in children for descendant in _walk_depth_first(child))]


JOINT_ORDER = _walk_depth_first(0)
"""The skeleton's joints in MuJoCo's order."""
BODY_OF_JOINT = np.argsort(JOINT_ORDER) + 1
"""The MuJoCo body that each of the skeleton's joints moves. Body 0 is the world."""


class PerJoint(NamedTuple):
    """A number for each kind of joint. Left and right share one."""

    pelvis: float
    spine1: float
    spine2: float
    spine3: float
    neck: float
    head: float
    hip: float
    knee: float
    ankle: float
    foot: float
    collar: float
    shoulder: float
    elbow: float
    wrist: float

    def in_model_order(self) -> list[float]:
        """The number of each joint in `JOINT_ORDER`."""
        return [getattr(self, JOINT_NAMES[joint].split("_")[-1]) for joint in JOINT_ORDER]


_MOTOR_DAMPING = PerJoint(
    pelvis=0, spine1=20, spine2=20, spine3=20, neck=3.2, head=2,
    hip=19, knee=10, ankle=3.3, foot=0.85, collar=10, shoulder=6.3, elbow=4.1, wrist=1,
)  # fmt: skip


@dataclass(frozen=True)
class MjcfSettings:
    motor_damping: PerJoint = _MOTOR_DAMPING
    """N m s/rad."""
    armature_seconds: float = 0.0032
    """A motor's own inertia divided by its damping. It keeps light bones stable while the motor is at its limit."""
    friction: float = 1.0
    """The coefficient between the body and the ground."""
    friction_impedance_ratio: float = 10.0
    """MuJoCo's `impratio`. Above 1, planted feet creep less."""
    ground_contact_seconds: float = 0.005
    """The time constant of a contact with the ground."""
    self_contact_seconds: float = 0.02
    """The time constant of a contact between two limbs."""
    solver_tolerance: float = 1e-4


MJCF_SETTINGS = MjcfSettings()


def write_mjcf(
    body: Body, timestep: float, blocks: Sequence[Support] = (), settings: MjcfSettings = MJCF_SETTINGS
) -> str:
    """`body`, with an adult's mass and strength, on a floor at z = 0 on which `blocks` stand. `timestep` is in seconds.

    A motor gives `ctrl - damping * velocity`, clipped to a human's torque, so MuJoCo integrates the damping implicitly.
    Site `pointN` marks the body's point N. Each capsule has a sensor for the ground's net force on it and where that
    acts; the sensors are disabled, for speed.
    """
    model = Element("mujoco", model="surefoot")
    add_element(model, "size", memory="2M")
    option = add_element(
        model,
        "option",
        timestep=timestep,
        gravity=[0, 0, -GRAVITY],
        # Unlike the implicit integrators, this one lets contacts feel the motors' damping, so light feet do not slip.
        integrator="discrete",
        cone="elliptic",
        impratio=settings.friction_impedance_ratio,
        tolerance=settings.solver_tolerance,
    )
    add_element(option, "flag", autoreset="disable", sensor="disable")
    surface = {
        "friction": [settings.friction, 0, 0],
        "solref": [settings.ground_contact_seconds, 1],
        "solimp": [0.95, 0.99, 0.001, 0.5, 2],
    }
    world = add_element(model, "worldbody")
    _add_ground(world, blocks, surface)
    bones = _add_bones(world, add_element(model, "actuator"), body, settings)
    _add_capsules(bones, add_element(model, "sensor"), body, surface)
    pairs = add_element(model, "contact")
    for first, second in body.collision_pairs:
        names = {"geom1": body.capsules[first].name, "geom2": body.capsules[second].name}
        add_element(
            pairs, "pair", **names, condim=1, margin=-SOFT_TISSUE_DEPTH / 2, solref=[settings.self_contact_seconds, 1]
        )
    return tostring(model, encoding="unicode")


def add_element(parent: Element, tag: str, **attributes: Any) -> Element:
    """Numbers are written with all their digits, so that MuJoCo reads back the same values."""
    return SubElement(parent, tag, {name: _format(value) for name, value in attributes.items()})


def _format(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else " ".join(map(str, np.ravel(value).tolist()))


def _add_ground(world: Element, blocks: Sequence[Support], surface: dict[str, Any]) -> None:
    ground = {"contype": 0, "conaffinity": 1, **surface}
    add_element(world, "geom", type="plane", size=[0, 0, 1], **ground)
    for block in blocks:
        turn = matrix_to_quaternion(yaw_matrix(block.yaw))
        add_element(world, "geom", type="box", pos=block.centre, size=np.divide(block.size, 2), quat=turn, **ground)


def _add_bones(world: Element, motors: Element, body: Body, settings: MjcfSettings) -> dict[int, Element]:
    """Returns the MuJoCo body of each joint."""
    bones = {-1: world}
    for joint, damping in zip(JOINT_ORDER, settings.motor_damping.in_model_order(), strict=True):
        name = JOINT_NAMES[joint]
        bone = bones[joint] = add_element(bones[PARENTS[joint]], "body", name=name, pos=body.skeleton.offsets[joint])
        if not joint:
            add_element(bone, "freejoint")
            continue
        add_element(bone, "joint", name=name, type="ball", armature=settings.armature_seconds * damping)
        if joint not in body.point_joints:  # it has no capsule, and MuJoCo refuses a moving body without mass
            add_element(bone, "inertial", mass=0.01, diaginertia=[1e-5] * 3, pos=[0, 0, 0])
        damped = {"biastype": "affine", "biasprm": [0, 0, -damping]}
        for axis, torque in zip(np.eye(3), PEAK_TORQUES[joint], strict=True):
            add_element(motors, "general", joint=name, gear=axis, forcerange=[-torque, torque], **damped)
    return bones


def _add_capsules(bones: dict[int, Element], sensors: Element, body: Body, surface: dict[str, Any]) -> None:
    """Capsules collide with the ground by their `contype`, and with each other only as listed pairs."""
    for capsule, share in zip(body.capsules, body.point_shares[::2] * 2, strict=True):
        shape = {"fromto": capsule.ends - body.skeleton.joints[capsule.joint], "size": capsule.radius}
        matter = {"mass": ADULT_MASS * share, "contype": 1, "conaffinity": 0, **surface}
        add_element(bones[capsule.joint], "geom", name=capsule.name, type="capsule", **shape, **matter)
        add_element(sensors, "contact", body1="world", geom2=capsule.name, data="force pos", reduce="netforce")
    for point, (joint, offset) in enumerate(zip(body.point_joints, body.point_offsets, strict=True)):
        add_element(bones[joint], "site", name=f"point{point}", pos=offset)


def motion_to_qpos(motion: Motion) -> np.ndarray:
    """(T, 91): the pelvis's position, then a quaternion for each joint in `JOINT_ORDER`."""
    quaternions = matrix_to_quaternion(motion.rotations[:, JOINT_ORDER])
    return np.concatenate([motion.root, quaternions.reshape(len(motion), -1)], axis=1)


def qpos_to_motion(qpos: np.ndarray, fps: float, skeleton: Skeleton) -> Motion:
    quaternions = qpos[:, 3:].reshape(-1, JOINT_COUNT, 4)[:, BODY_OF_JOINT - 1]
    return Motion(quaternion_to_matrix(quaternions), qpos[:, :3].copy(), fps, skeleton)
