"""A `Body` as a MuJoCo model, in MJCF text: a free pelvis, ball joints, and a motor about each joint's three axes.

This module only writes text and converts poses, so it needs no `mujoco`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import matrix_to_quaternion, quaternion_to_matrix
from ..motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from .anatomy import ADULT_MASS, PEAK_TORQUES
from .body import GRAVITY, Body
from .mesh import OrientedBox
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
    hold_stiffness: float = 4e4
    """N/m, between a point that holds on and the place where it took hold."""
    hold_damping: float = 1000.0
    """N s/m."""
    prop_stiffness: float = 1e8
    """N/m and N m/rad, of the servos that drive a moving prop. A body's weight hardly moves it."""
    prop_damping: float = 1e6


MJCF_SETTINGS = MjcfSettings()


class Solid(NamedTuple):
    """A box, or the hull of some vertices (V, 3). It collides with the body's `capsules`, or with all if None."""

    shape: OrientedBox | np.ndarray
    friction: float
    capsules: Sequence[int] | None = None


class WorldModel(NamedTuple):
    """What a model has besides the body and the floor. Its actuators follow the body's motors, in this order:

    props: the solids of each moving prop. Six servos drive its place and its turns about Z, Y and X.
    holds: points of the body. Each has a force along the world's three axes, and then for each axis the switch of a
        spring to the origin. Together they make a spring to any place, which `ctrl` alone can close, move and open.

    With a `floor_depth`, the floor's plane lies so many metres down, and solids take its place.
    """

    solids: Sequence[Solid] = ()
    props: Sequence[Sequence[Solid]] = ()
    holds: Sequence[int] = ()
    floor_depth: float = 0.0


BARE_FLOOR = WorldModel()
_FIRM_IMPEDANCE = [0.995, 0.999, 0.001, 0.5, 2]
"""Of a solid. A loaded toe sinks 8 mm into the floor, which would take it through a thin prop or off an edge."""


def write_mjcf(
    body: Body, timestep: float, world: WorldModel = BARE_FLOOR, settings: MjcfSettings = MJCF_SETTINGS
) -> str:
    """`body`, with an adult's mass and strength, in a `world` whose floor is at z = 0. `timestep` is in seconds.

    A motor gives `ctrl - damping * velocity`, clipped to a human's torque, so MuJoCo integrates the damping implicitly.
    Site `pointN` marks the body's point N. Each capsule has a sensor for the world's net force on it and where that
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
    root, actuators, assets = (add_element(model, tag) for tag in ("worldbody", "actuator", "asset"))
    bones = _add_bones(root, actuators, body, settings)
    # A sensor can name one subtree, and the world's includes the body itself.
    ground = add_element(root, "body", name="ground") if world.props else root
    add_element(
        ground,
        "geom",
        type="plane",
        size=[0, 0, 1],
        pos=[0, 0, -world.floor_depth],
        contype=0,
        conaffinity=1,
        **surface,
    )
    _add_solids(ground, assets, world.solids, surface)
    for index, solids in enumerate(world.props):
        _add_solids(_add_prop(ground, actuators, f"prop{index}", settings), assets, solids, surface)
    source = {"subtree1": "ground"} if world.props else {"body1": "world"}
    _add_capsules(bones, add_element(model, "sensor"), source, body, surface)
    _add_holds(root, actuators, world.holds, settings)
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


def _add_solids(parent: Element, assets: Element, solids: Sequence[Solid], surface: dict[str, Any]) -> None:
    firm = {**surface, "solimp": _FIRM_IMPEDANCE, "priority": 1, "contype": 0}
    for shape, friction, capsules in solids:
        bits = 1 if capsules is None else sum(2 << int(capsule) for capsule in capsules)
        matter = {**firm, "friction": [friction, 0, 0], "conaffinity": bits}
        if isinstance(shape, OrientedBox):
            turn = matrix_to_quaternion(shape.axes)
            add_element(parent, "geom", type="box", pos=shape.centre, size=shape.halves, quat=turn, **matter)
        else:  # about its own middle, since MuJoCo keeps vertices in single precision
            name, middle = f"hull{len(assets)}", shape.mean(0)
            add_element(assets, "mesh", name=name, vertex=(shape - middle).round(6))
            add_element(parent, "geom", type="mesh", mesh=name, pos=middle, **matter)


def _add_prop(parent: Element, actuators: Element, name: str, settings: MjcfSettings) -> Element:
    prop = add_element(parent, "body", name=name, gravcomp=1)
    add_element(prop, "inertial", mass=50, diaginertia=[10] * 3, pos=[0, 0, 0])
    servo = {"biastype": "affine", "biasprm": [0, -settings.prop_stiffness, -settings.prop_damping]}
    for kind, axes in (("slide", (0, 1, 2)), ("hinge", (2, 1, 0))):
        for axis in axes:
            joint = f"{name}_{kind}{axis}"
            add_element(prop, "joint", name=joint, type=kind, axis=np.eye(3)[axis], armature=1)
            add_element(actuators, "general", joint=joint, gainprm=settings.prop_stiffness, **servo)
    return prop


def _add_holds(root: Element, actuators: Element, points: Sequence[int], settings: MjcfSettings) -> None:
    if points:
        add_element(root, "site", name="origin")
    force = {"gainprm": settings.hold_stiffness}  # so `ctrl` is in metres, and stays within what MuJoCo accepts
    spring = {"gaintype": "affine", "gainprm": [0, -settings.hold_stiffness, -settings.hold_damping]}
    for point in points:
        for gain in (force, spring):
            for axis in np.eye(3):
                add_element(actuators, "general", site=f"point{point}", refsite="origin", gear=axis, **gain)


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


def _add_capsules(
    bones: dict[int, Element], sensors: Element, source: dict[str, str], body: Body, surface: dict[str, Any]
) -> None:
    """Capsules collide with the ground by their `contype`, and with each other only as listed pairs."""
    for index, (capsule, share) in enumerate(zip(body.capsules, body.point_shares[::2] * 2, strict=True)):
        shape = {"fromto": capsule.ends - body.skeleton.joints[capsule.joint], "size": capsule.radius}
        matter = {"mass": ADULT_MASS * share, "contype": 1 | 2 << index, "conaffinity": 0, **surface}
        add_element(bones[capsule.joint], "geom", name=capsule.name, type="capsule", **shape, **matter)
        add_element(sensors, "contact", **source, geom2=capsule.name, data="force pos", reduce="netforce")
    for point, (joint, offset) in enumerate(zip(body.point_joints, body.point_offsets, strict=True)):
        add_element(bones[joint], "site", name=f"point{point}", pos=offset)


def motion_to_qpos(motion: Motion) -> np.ndarray:
    """(T, 91): the pelvis's position, then a quaternion for each joint in `JOINT_ORDER`."""
    quaternions = matrix_to_quaternion(motion.rotations[:, JOINT_ORDER])
    return np.concatenate([motion.root, quaternions.reshape(len(motion), -1)], axis=1)


def qpos_to_motion(qpos: np.ndarray, fps: float, skeleton: Skeleton) -> Motion:
    quaternions = qpos[:, 3:].reshape(-1, JOINT_COUNT, 4)[:, BODY_OF_JOINT - 1]
    return Motion(quaternion_to_matrix(quaternions), qpos[:, :3].copy(), fps, skeleton)
