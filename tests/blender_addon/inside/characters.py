"""Skinned characters on other tools' rigs, in shoes. Their keys share no maths with the add-on."""

from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix, Vector
from observing import at_frames

from blender_addon.core.motion.motion import Motion
from blender_addon.core.motion.rotations import Y_UP_TO_Z_UP, rotate, rotvec_to_matrix
from blender_addon.core.motion.skeleton import JOINT, JOINT_NAMES, PARENTS
from blender_addon.rig.character.mannequin_parts import build_mannequin_parts
from tests.humanoids import a_pose, laid_out, links_of

SOLE = 0.05
"""Metres from the ball joints to the soles, on an adult: 3 cm more than bare feet."""
_CORNERS = np.array([[x, y] for x, y in ((-1, 0), (1, 0), (1, 1), (-1, 1))])


def resized(motion, factor):
    return replace(motion, root=motion.root * factor, skeleton=motion.skeleton.scaled(factor))


def build(kind, motion, a_posed=True, centimetres=False, skinned=True):
    """An armature of `kind` that performs `motion`, selected. With `centimetres` it is as an FBX file brings it."""
    links = links_of(kind, JOINT_NAMES)
    pose = rotvec_to_matrix(a_pose(JOINT_NAMES) * a_posed)
    pose[0] = np.eye(3) if centimetres else Y_UP_TO_Z_UP
    at_rest = Motion(pose[None], pose[:1] @ [0, motion.skeleton.size, 0], 30, motion.skeleton).in_world()
    rest_heads, rest_turns = (part[0] for part in laid_out(links, JOINT_NAMES, *at_rest))
    scale = 100 if centimetres else 1
    armature = _armature(links, rest_heads * scale, 0.05 * scale * motion.skeleton.size)
    if centimetres:
        armature.matrix_world = Matrix(Y_UP_TO_Z_UP / 100).to_4x4()
    if skinned:
        bones = {link.joint: link.name for link in links if link.joint}
        add_skin(armature, motion.skeleton, at_rest[0][0] * scale, at_rest[1][0] * scale, bones)

    to_armature = np.array(armature.matrix_world.inverted().to_3x3())
    heads, turns = laid_out(links, JOINT_NAMES, *motion.in_world())
    turns = to_armature / scale @ turns @ rest_turns.swapaxes(1, 2)
    for row in range(len(motion)):
        _key_pose(armature, links, row + 1, heads[row] @ to_armature.T, turns[row])
    return armature


def _armature(links, heads, short):
    armature = bpy.data.objects.new("Character", bpy.data.armatures.new("Character"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [armature.data.edit_bones.new(link.name) for link in links]
    for index, (bone, link) in enumerate(zip(bones, links, strict=True)):
        bone.head, bone.tail, bone.roll = heads[index], heads[index] + short, index
        if link.parent is not None:
            bone.parent = bones[link.parent]
    for index, bone in enumerate(bones):  # as importers do, a bone reaches for its first child and holds it
        child = next((child for child in bone.children if (child.head - bone.head).length > short / 4), None)
        if child and links[index].joint:
            bone.tail, child.use_connect = child.head, True
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _key_pose(armature, links, frame, heads, turns):
    bones, poses = [armature.pose.bones[link.name] for link in links], []
    for bone, link, head, turn in zip(bones, links, heads, turns, strict=True):
        rest, parent = bone.bone.matrix_local, Matrix()
        if link.parent is not None:
            parent = poses[link.parent] @ bones[link.parent].bone.matrix_local.inverted()
        pose = Matrix.Translation(Vector(head)) @ (Matrix(turn) @ rest.to_3x3()).to_4x4()
        location, bone.rotation_quaternion, _ = ((parent @ rest).inverted() @ pose).decompose()
        if link.start.endswith("wrist") and not link.joint:  # a finger
            bone.rotation_quaternion = Vector((1, 0.3 * np.sin(frame), 0, 0)).normalized()
        bone.keyframe_insert("rotation_quaternion", frame=frame)
        if link.start == "pelvis":
            bone.location = location
            bone.keyframe_insert("location", frame=frame)
        poses.append(parent @ rest @ bone.matrix_basis)


def add_skin(armature, skeleton, heads, turns, bones):
    """A stout body in square shoes. `heads` and `turns` put each joint in the armature, and `bones` name theirs."""
    vertices, faces, weights = [], [], []
    parts = [(*part.shape, part.weights) for part in build_mannequin_parts(skeleton)]
    for points, polygons, shares in [*parts, _shoe(skeleton, "left"), _shoe(skeleton, "right")]:
        faces += [[len(vertices) + corner for corner in face] for face in polygons]
        if not any(joint.endswith(("ankle", "foot")) for joint in shares):
            points = points + 0.012 * skeleton.size * _outwards(points)
        moved = (rotate(turns[JOINT[j]], points - skeleton.joints[JOINT[j]]) + heads[JOINT[j]] for j in shares)
        weights += [(joint, len(vertices), share) for joint, share in shares.items()]
        vertices += sum(place * share[:, None] for place, share in zip(moved, shares.values(), strict=True)).tolist()
    body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    body.data.from_pydata(vertices, [], faces)
    for joint, start, shares in weights:
        while joint not in bones:
            joint = JOINT_NAMES[PARENTS[JOINT[joint]]]
        group = body.vertex_groups.get(bones[joint]) or body.vertex_groups.new(name=bones[joint])
        for share in np.unique(shares[shares > 0]):
            group.add((start + np.flatnonzero(shares == share)).tolist(), share, "ADD")
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.scene.collection.objects.link(body)
    return body


def _outwards(points):
    away = points - points.mean(0)
    return away / np.linalg.norm(away, axis=1, keepdims=True)


def _shoe(skeleton, side):
    size, ankle, ball = skeleton.size, *(skeleton.joints[JOINT[f"{side}_{part}"]] for part in ("ankle", "foot"))
    sole = skeleton.joints[[JOINT["left_foot"], JOINT["right_foot"]], 1].mean() - SOLE * size
    # Where along the foot, the half-width, the height, and the toes' share.
    sections = [(ankle, -0.08, 0.042, 0.13, 0), (ankle, 0.04, 0.046, 0.13, 0), (ball, -0.03, 0.052, 0.085, 0),
                (ball, 0, 0.054, 0.078, 0.5), (ball, 0.03, 0.054, 0.072, 1), (ball, 0.09, 0.04, 0.06, 1)]  # fmt: skip
    points = [
        (joint[0] + x * width * size, sole + y * height * size, joint[2] + ahead * size)
        for joint, ahead, width, height, _ in sections
        for x, y in _CORNERS
    ]
    faces = [(4 * ring + at, 4 * ring + (at + 1) % 4, 4 * ring + 4 + (at + 1) % 4, 4 * ring + 4 + at)
             for ring in range(5) for at in range(4)]  # fmt: skip
    toes = np.repeat([section[4] for section in sections], 4)
    return np.array(points), [*faces, (3, 2, 1, 0), (20, 21, 22, 23)], {f"{side}_ankle": 1 - toes, f"{side}_foot": toes}


def lowest_skin(frames, name="Body"):
    """(T,) the world height of the evaluated mesh's lowest vertex."""

    def lowest():
        body = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.empty((len(body.data.vertices), 3), np.float32)
        body.data.vertices.foreach_get("co", points.ravel())
        return (points @ body.matrix_world[2][:3]).min() + body.matrix_world[2][3]

    return at_frames(frames, lowest)


def rigify_metarig(kind="basic_human"):
    if "rigify" not in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_enable(module="rigify")
    getattr(bpy.ops.object, f"armature_{kind}_metarig_add")()
    return bpy.context.object
