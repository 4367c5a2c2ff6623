"""The rigid body's MuJoCo model, in MJCF text. Muscles are the joints' own springs and dampers, set in each step."""

from xml.etree.ElementTree import Element, tostring

import numpy as np

from ...motion.skeleton import PARENTS
from ...scene.anatomy import ADULT_MASS
from ...scene.body import GRAVITY, Body
from ...scene.mjcf import JOINT_ORDER, add_element
from ...scene.overlap import find_overlaps
from ...scene.pin_points import list_pin_points
from ..character.particles import SHOULDERS
from ..settings import RigidSettings
from .joints import AXES, LEAST, MOST, SHOULDER_CONE, STIFFNESS
from .obstacles import Obstacles

_WORLD = 1
"""The bit by which a capsule collides with the obstacles. Each capsule has one of the bits above it."""


def write_rigid_model(body: Body, mass: float, seconds: float, obstacles: Obstacles, tuning: RigidSettings) -> str:
    """`seconds` is the length of one of the simulation's steps."""
    size, timestep = body.skeleton.size, seconds / tuning.substeps
    model = Element("mujoco", model="surefoot")
    add_element(model, "compiler", angle="radian")
    add_element(model, "size", memory="4M")
    solver = {
        "integrator": "discrete",
        "jacobian": "sparse",
        "tolerance": tuning.solver_tolerance,
        "iterations": tuning.solver_iterations,
    }
    option = add_element(model, "option", timestep=timestep, gravity=[0, 0, -GRAVITY], **solver)
    # The midphase's tree would keep the obstacles where they were compiled.
    add_element(
        option,
        "flag",
        autoreset="disable",
        midphase="disable",
        island="disable",
        refsafe="disable",
        speculative="enable",
    )
    defaults, firm = add_element(model, "default"), [tuning.contact_substeps * timestep, 1]
    add_element(defaults, "geom", solref=firm, solimp=[0.95, 0.99, 0.002 * size, 0.5, 2], contype=0, conaffinity=_WORLD)
    add_element(defaults, "joint", solreflimit=firm, solimplimit=[0.95, 0.99, 0.01, 0.5, 2])

    bones = {-1: add_element(model, "worldbody")}
    obstacles.write_geoms(bones[-1], add_element(model, "asset"))
    inertia = mass / ADULT_MASS * size**2
    for joint in JOINT_ORDER:
        bone = bones[joint] = add_element(bones[PARENTS[joint]], "body", name=joint, pos=body.skeleton.offsets[joint])
        _add_joints(bone, joint, inertia * max(tuning.armature_seconds**2 * STIFFNESS[joint], tuning.least_armature))
        if joint not in body.point_joints:  # MuJoCo refuses a moving body without mass
            add_element(bone, "inertial", mass=1e-4 * mass, diaginertia=[1e-5 * inertia] * 3, pos=[0, 0, 0])
    pairs = _list_colliding_pairs(body)
    for index, (capsule, share) in enumerate(zip(body.capsules, body.point_shares[::2] * 2, strict=True)):
        shape = {"fromto": capsule.ends - body.skeleton.joints[capsule.joint], "size": capsule.radius}
        bits = {"contype": _WORLD | 2 << index, "conaffinity": sum(2 << other for own, other in pairs if own == index)}
        matter = {"mass": mass * share, "condim": 1, **bits}
        add_element(bones[capsule.joint], "geom", name=capsule.name, type="capsule", **shape, **matter)
    pins = add_element(model, "equality")
    for ends in list_pin_points(body):
        anchor = {"body1": body.point_joints[ends[0]], "anchor": body.point_offsets[ends].mean(0)}
        add_element(pins, "connect", **anchor, active="false", solref=firm, solimp=[0.99, 0.999, 0.001, 0.5, 2])
    return tostring(model, encoding="unicode")


def _list_colliding_pairs(body: Body) -> list[tuple[int, int]]:
    """The body's own pairs, less those that overlap at rest, as a bulky character's thighs may."""
    rest = np.concatenate([capsule.ends for capsule in body.capsules])
    overlapping = find_overlaps(body, rest[None]).capsules.tolist()
    return [(first, second) for first, second in body.collision_pairs.tolist() if [first, second] not in overlapping]


def _add_joints(bone: Element, joint: int, armature: float) -> None:
    if not joint:  # unlike a free joint, these can each have a spring of their own
        for axis in np.eye(3):
            add_element(bone, "joint", type="slide", axis=axis)
        add_element(bone, "joint", type="ball")
    elif joint in SHOULDERS:
        add_element(bone, "joint", type="ball", range=[0, SHOULDER_CONE], armature=armature)
    for axis, least, most in zip(AXES[joint], LEAST[joint], MOST[joint], strict=True):
        if least < most:
            add_element(bone, "joint", axis=np.eye(3)[axis], range=[least, most], armature=armature)
