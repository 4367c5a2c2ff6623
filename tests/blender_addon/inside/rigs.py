"""Test rigs, as other tools make them. Blender itself works out their keys, so they share no maths with the add-on."""

from dataclasses import dataclass, field
from math import pi

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

from blender_addon.core.motion.skeleton import JOINT_NAMES, PARENTS

SHORT_NAMES = tuple(name.title().replace("Left", "L").replace("Right", "R") for name in JOINT_NAMES)
_PHC = {"Spine1": "Torso", "Spine2": "Spine", "Spine3": "Chest"}
PHC_NAMES = tuple(_PHC.get(name, name).replace("Foot", "Toe").replace("Collar", "Thorax") for name in SHORT_NAMES)


def placed(location=(0, 0, 0), rotation=(0, 0, 0), scale=1.0):
    return Matrix.LocRotScale(location, Euler(rotation), (scale,) * 3)


Z_UP = placed(rotation=(pi / 2, 0, 0))


@dataclass(frozen=True)
class Style:
    """`space` takes SMPL's rest space to the armature's, and `metres` is the length of one unit of the world."""

    names: tuple = JOINT_NAMES
    root: str | None = "root"
    space: Matrix = field(default_factory=Z_UP.copy)
    placement: Matrix = field(default_factory=placed)
    metres: float = 1.0
    scene_unit: float = 1.0
    tails: str = "up"
    modes: tuple = ("QUATERNION",)
    root_turn: float = 0.0
    travel_on: str = "pelvis"
    first_frame: int = 1
    connected: tuple = ()
    hinged: tuple = ()
    twist_bones: bool = False
    bone_scale: float = 1.0


def _prefixed(prefix):
    return {"names": tuple(prefix + name for name in SHORT_NAMES), "root": prefix + "root"}


_CENTIMETRES = {"space": placed(scale=100), "placement": placed(rotation=(pi / 2, 0, 0), scale=0.01)}

AS_THEY_ARRIVE = {
    "smplx_addon": Style(root_turn=-pi / 2),
    "smplx_fbx": Style(space=placed(), placement=Z_UP),
    "smplx_fbx_for_unreal": Style(space=placed(scale=100), placement=Z_UP, metres=0.01),
    "meshcapade": Style(**_CENTIMETRES, root_turn=-pi / 2, travel_on="object"),
    "smpl_fbx": Style(**_prefixed("f_avg_"), **_CENTIMETRES),
    "hubmocap": Style(
        **_prefixed("m_avg_"),
        space=placed(rotation=(pi, 0, pi / 2), scale=0.01),
        placement=placed(scale=100),
        tails="odd",
        first_frame=0,
    ),
    "smpl_to_fbx": Style(names=SHORT_NAMES, **_CENTIMETRES, modes=("XYZ",), travel_on="root"),
    "phc": Style(names=PHC_NAMES, root=None, space=placed(rotation=(pi / 2, 0, pi / 2)), tails="odd"),
}
AS_ANIMATORS_LEAVE_THEM = {
    "moved_turned_scaled": Style(space=placed(scale=1 / 1.7), placement=placed((3, -2, 1), (0.3, -0.8, 2), 1.7)),
    "centimetre_scene": Style(space=placed(scale=100), metres=0.01, scene_unit=0.01),
    "tiny": Style(placement=placed(scale=0.01), metres=100),
    "every_rotation_mode": Style(modes=("ZXY", "AXIS_ANGLE", "XZY", "YXZ", "QUATERNION", "YZX", "ZYX"), tails="odd"),
    "connected_limbs": Style(connected=("left_knee", "left_ankle", "right_elbow", "spine2")),
    "connected_pelvis": Style(connected=("pelvis",), travel_on="root"),
    "hinges": Style(hinged=("pelvis", "head", "left_shoulder"), root_turn=0.5, tails="odd"),
    "twist_bones": Style(twist_bones=True),
    "scaled_root_bone": Style(space=placed(scale=0.5), bone_scale=2),
    "negative_frames": Style(first_frame=-8),
    "late_start": Style(first_frame=1001),
    "quoted_names": Style(names=tuple(f'Zoë "B".1:{name}' for name in JOINT_NAMES)),
}


def build(style, motion):
    """An armature in `style` that performs `motion`, selected."""
    bpy.context.scene.unit_settings.scale_length = style.scene_unit
    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    armature.matrix_world = style.placement
    _add_bones(armature, style, motion.skeleton)
    for joint, name in enumerate(style.names):
        armature.pose.bones[name].rotation_mode = style.modes[joint % len(style.modes)]
    if style.root:
        root = armature.pose.bones[style.root]
        root.rotation_quaternion, root.scale = Euler((style.root_turn, 0, 0)).to_quaternion(), [style.bone_scale] * 3
        root.keyframe_insert("rotation_quaternion", frame=0)
    for row, (positions, rotations) in enumerate(zip(*motion.in_world(), strict=True)):
        _key_pose(armature, style, style.first_frame + row, positions / style.metres, rotations)
    return armature


def _add_bones(armature, style, skeleton):
    bpy.ops.object.mode_set(mode="EDIT")
    bones, random = armature.data.edit_bones, np.random.default_rng(0)

    def add(name, head, parent):
        bone = bones.new(name)
        along = random.normal(size=3) if style.tails == "odd" else np.array([0, 1, 0])
        bone.head, bone.tail = style.space @ Vector(head), style.space @ Vector(head + 0.1 * along)
        bone.roll, bone.parent = random.normal() * (style.tails == "odd"), parent
        return bone

    root = add(style.root, np.zeros(3), None) if style.root else None
    for joint, (name, head) in enumerate(zip(style.names, skeleton.joints, strict=True)):
        parent = bones[style.names[PARENTS[joint]]] if joint else root
        if style.twist_bones and name.endswith(("wrist", "knee")):
            parent = add(f"{name}_twist", head - skeleton.offsets[joint] / 2, parent)
        bone = add(name, head, parent)
        if name in style.connected:
            parent.tail, bone.use_connect = bone.head, True
        bone.use_inherit_rotation = bone.use_local_location = name not in style.hinged
    add("left_index1", skeleton.joints[20] + [0.1, 0, 0], bones[style.names[20]])
    bpy.ops.object.mode_set(mode="OBJECT")


def _key_pose(armature, style, frame, positions, rotations):
    update, bones = bpy.context.view_layer.update, armature.pose.bones
    bpy.context.scene.frame_set(frame)
    if style.travel_on == "object":
        armature.location = positions[0] * [0.5, 0.5, 0]
        armature.keyframe_insert("location", frame=frame)
    elif style.travel_on == "root":
        away = armature.matrix_world.inverted() @ Vector(positions[0]) - bones[style.names[0]].head
        bones[style.root].matrix = Matrix.Translation(away) @ bones[style.root].matrix
        bones[style.root].keyframe_insert("location", frame=frame)
    bones["left_index1"].rotation_quaternion = Euler((0, 0, np.sin(frame))).to_quaternion()
    bones["left_index1"].keyframe_insert("rotation_quaternion", frame=frame)

    for joint, name in enumerate(style.names):
        if twist := bones.get(f"{name}_twist"):
            twist.rotation_quaternion = Euler((0.1 * np.sin(frame), 0.3, 0)).to_quaternion()
            twist.keyframe_insert("rotation_quaternion", frame=frame)
        update()
        bone, to_armature = bones[name], armature.matrix_world.inverted()
        turn = Matrix(rotations[joint]).to_quaternion() @ style.space.to_quaternion().inverted()
        turn = to_armature.to_quaternion() @ turn @ bone.bone.matrix_local.to_quaternion()
        bone.matrix = Matrix.LocRotScale(to_armature @ Vector(positions[joint]), turn, bone.matrix.to_scale())
        channel = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(bone.rotation_mode, "euler")
        if channel == "euler" and frame % 3 == 0:
            bone.rotation_euler.x += 2 * pi
        bone.keyframe_insert(f"rotation_{channel}", frame=frame)
        if twist or (joint == 0 and style.travel_on != "root"):
            bone.keyframe_insert("location", frame=frame)
