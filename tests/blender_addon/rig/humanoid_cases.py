"""Other tools' rigs are mapped automatically, take keys exactly, and put their shoes on the floor."""

from dataclasses import replace

import addon_utils
import bpy
import numpy as np
import pytest
from baking import bake_chosen
from characters import build, lowest_skin, resized
from observing import assert_same_motion, at_frames, heads, poses, reopened

from blender_addon.core.formats import read_capture
from blender_addon.core.motion.metrics import measure
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.core.motion.skeleton import ANCESTRY, JOINT, JOINT_NAMES, Skeleton
from blender_addon.io.exporting import read_played_motion
from tests.humanoids import COMPLETE, KINDS, links_of

LIMB_ENDS = [f"{side}_{part}" for side in ("left", "right") for part in ("ankle", "wrist")]


@pytest.fixture(scope="session")
def stroll(stroll_path):
    return read_capture(stroll_path).motion


def frames_of(motion):
    return range(1, len(motion) + 1)


def bones_of(kind, joints=JOINT_NAMES):
    by_joint = {link.joint: link.name for link in links_of(kind, JOINT_NAMES)}
    return [by_joint[joint] for joint in joints]


def nudged(motion):
    turns = rotvec_to_matrix(np.random.default_rng(0).normal(0, 0.05, (len(motion), 22, 3)))
    return replace(motion, rotations=motion.rotations @ turns).shifted(np.array([0.3, 0.1, 0.2]))


@pytest.mark.parametrize("kind", COMPLETE)
def test_rig_is_read_and_keyed_exactly(kind, walk, scene):
    armature, frames = build(kind, walk, a_posed=False, centimetres=len(kind) % 2, skinned=False), frames_of(walk)
    assert_same_motion(read_played_motion(armature, scene), walk)
    finger = next(link.name for link in links_of(kind, JOINT_NAMES) if link.start == "left_wrist" and not link.joint)
    fingers = at_frames(frames, lambda: armature.pose.bones[finger].matrix_basis)
    motion = bake_chosen(armature)
    np.testing.assert_allclose(heads(armature, frames, bones_of(kind)), motion.in_world()[0], atol=3e-4)
    np.testing.assert_allclose(at_frames(frames, lambda: armature.pose.bones[finger].matrix_basis), fingers, atol=1e-6)


@pytest.mark.parametrize("kind", list(KINDS)[len(COMPLETE) :])
def test_a_rig_that_lacks_joints_still_puts_its_hands_and_feet_in_place(kind, walk):
    armature = build(kind, walk)
    motion = bake_chosen(armature, nudged)
    wanted = motion.in_world()[0][:, [JOINT[joint] for joint in LIMB_ENDS]]
    np.testing.assert_allclose(heads(armature, frames_of(walk), bones_of(kind, LIMB_ENDS)), wanted, atol=0.003)


def test_the_same_body_is_restored_alike_on_any_rig(walk):
    results = []
    for kind, a_posed, centimetres in (("mixamo", False, True), ("character_creator", True, False)):
        armature = build(kind, walk, a_posed, centimetres, skinned=False)
        bpy.ops.surefoot.restore()
        results.append(heads(armature, frames_of(walk), bones_of(kind)))
    assert np.abs(results[0] - walk.in_world()[0]).max() > 0.02
    assert np.linalg.norm(results[0] - results[1], axis=-1).mean() < 0.002


@pytest.mark.parametrize(("kind", "size"), [("mixamo", 1), ("unreal_5", 2.5), ("least_vrm", 0.6)])
def test_shoes_meet_the_floor(kind, size, stroll):
    motion = resized(stroll[20:60], size)
    build(kind, motion, centimetres=kind == "mixamo")
    assert lowest_skin(frames_of(motion)).min() < -0.02 * size
    bpy.ops.surefoot.restore()
    lowest = lowest_skin(frames_of(motion))
    assert lowest.min() > -0.005 and np.median(lowest) < 0.005


def test_a_stock_mixamo_character_is_restored(shared, scene, monkeypatch):
    monkeypatch.setitem(vars(np), "bool", bool)  # Blender 3.4's importer needs it
    addon_utils.enable("io_scene_fbx")
    bpy.ops.import_scene.fbx(filepath=str(shared / "files/characters/mixamo_kick.fbx"))
    armature = bpy.context.view_layer.objects.active = next(each for each in scene.objects if each.type == "ARMATURE")
    action, before = armature.animation_data.action, read_played_motion(armature, scene)
    assert bpy.ops.surefoot.restore() == {"FINISHED"}
    after = read_played_motion(armature, scene)
    assert armature.animation_data.action != action and measure(after).penetration_mm < 0.5
    joints = [motion.in_world()[0] - motion.root[:, None] for motion in (before, after)]
    assert np.linalg.norm(joints[0] - joints[1], axis=-1).mean() < 0.04


def test_longer_legs_get_planted_feet(stroll, scene):
    offsets = stroll.skeleton.offsets
    offsets[[JOINT[f"{side}_{part}"] for side in ("left", "right") for part in ("knee", "ankle")]] *= 1.1
    leggy = replace(stroll[20:60], skeleton=Skeleton(ANCESTRY @ offsets)).shifted(np.array([0, 0, 0.075]))
    armature = build("mixamo", leggy, skinned=False)
    assert measure(read_played_motion(armature, scene)).skate_mm > 2
    bpy.ops.surefoot.restore()
    after = measure(read_played_motion(armature, scene))
    assert after.skate_mm < 0.5 and after.penetration_mm < 0.5 and after.float_mm < 2


def test_a_pushed_character_keeps_its_shoes_on_the_floor(stroll, scene):
    armature = build("mixamo", stroll.shifted(np.array([0, 0, 0.034])), centimetres=True)
    before = poses(armature, frames_of(stroll))
    bpy.ops.surefoot.add_push(frame=20)
    bpy.ops.surefoot.bake()
    after = poses(armature, frames_of(stroll))
    np.testing.assert_allclose(after[:19], before[:19], atol=1e-4)
    assert np.abs(after - before).max() > 0.05
    lowest = lowest_skin(range(20, len(stroll)))
    assert lowest.min() > -0.005 and np.median(lowest) < 0.008


def test_only_the_meshes_that_show_are_fitted(walk, scene):
    armature = build("vroid", walk)

    def sole():
        capsules = read_played_motion(armature, scene).skeleton.capsules
        return capsules[10, 1] - capsules[10, 6]

    shoes = sole()
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=heads(armature, [1], bones_of("vroid", ["left_ankle"]))[0, 0])
    boot, bone = bpy.context.object, armature.pose.bones["J_Bip_L_Foot"]
    boot.parent, boot.parent_type, boot.parent_bone = armature, "BONE", bone.name
    boot.matrix_world = armature.matrix_world @ bone.matrix @ bone.bone.matrix_local.to_3x3().inverted().to_4x4()
    boot.scale = (1.5,) * 3
    assert sole() == pytest.approx(-0.15, abs=1e-3) and shoes > -0.12
    boot.hide_set(True)
    assert sole() == shoes


def test_a_heel_that_is_skinned_to_the_shin_is_part_of_the_sole(walk, scene):
    armature, body = build("vroid", walk[:2]), bpy.data.objects["Body"]
    before = read_played_motion(armature, scene).skeleton.capsules
    heel = range(len(body.data.vertices) - 48, len(body.data.vertices) - 44)  # the back of the left shoe
    body.vertex_groups["J_Bip_L_Foot"].remove(heel)
    body.vertex_groups["J_Bip_L_LowerLeg"].add(heel, 1, "REPLACE")
    after = read_played_motion(armature, scene).skeleton.capsules
    np.testing.assert_allclose(after[10:13, 1] - after[10:13, 6], before[10:13, 1] - before[10:13, 6], atol=1e-3)


def test_the_mannequin_and_a_bare_armature_keep_the_usual_body(character, walk, scene):
    assert read_played_motion(character, scene).skeleton.capsules is None
    assert read_played_motion(build("mixamo", walk, skinned=False), scene).skeleton.capsules is None


def test_unknown_names_are_found_and_chosen_bones_are_saved(walk, scene, tmp_path):
    armature = build("unreal_4", walk, a_posed=False, skinned=False)
    for number, name in enumerate(bones_of("unreal_4")):
        armature.data.bones[name].name = f"骨{number}"
    assert_same_motion(read_played_motion(armature, scene), walk)
    armature.surefoot_bones.left_knee = "骨4"
    armature = reopened(tmp_path / "mapped.blend")
    assert_same_motion(read_played_motion(armature, bpy.context.scene), walk)
    armature.data.bones["骨4"].name = "Knie"
    with pytest.raises(RuntimeError, match="骨4 is chosen for left_knee"):
        bpy.ops.surefoot.restore()


def test_live_ik_is_off_in_the_result_and_on_in_the_original(walk, scene):
    armature, frames = build("mixamo", walk, skinned=False), frames_of(walk)
    ik = armature.pose.bones["mixamorig12:LeftLeg"].constraints.new("IK")
    ik.target, ik.chain_count = bpy.data.objects.new("Target", None), 2
    ik.target.location = walk.in_world()[0][8, JOINT["left_ankle"]] + [0, 0, 0.1]
    scene.collection.objects.link(ik.target)
    before = poses(armature, frames)
    motion = bake_chosen(armature)
    np.testing.assert_allclose(heads(armature, frames, bones_of("mixamo")), motion.in_world()[0], atol=3e-4)
    bpy.ops.surefoot.show()
    np.testing.assert_allclose(poses(armature, frames), before, atol=1e-4)


def test_squash_and_stretch_is_left_out_of_the_result(walk):
    armature, frames = build("mixamo", walk, skinned=False), frames_of(walk)
    for frame, stretch in ((1, 1.0), (8, 1.08), (16, 0.95)):
        for name in ("mixamorig12:Spine", "mixamorig12:LeftUpLeg"):
            armature.pose.bones[name].scale = stretch**-0.5, stretch, stretch**-0.5
            armature.pose.bones[name].keyframe_insert("scale", frame=frame)
    motion = bake_chosen(armature)
    np.testing.assert_allclose(heads(armature, frames, bones_of("mixamo")), motion.in_world()[0], atol=0.003)


def test_a_linked_character_works_through_an_override(walk, scene, tmp_path):
    build("mixamo", walk).name = "Hero"
    bpy.data.libraries.write(str(tmp_path / "library.blend"), set(scene.objects))
    bpy.data.batch_remove(list(scene.objects))
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Hero", "Body"]
    armature, body = (obj.override_create(remap_local_usages=True) for obj in wanted.objects)
    body.parent = body.modifiers[0].object = armature
    for obj in (armature, body):
        scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = armature
    bake_chosen(armature)
    motion = bake_chosen(armature)
    assert motion.skeleton.capsules is not None
    armature = reopened(tmp_path / "shot.blend")
    np.testing.assert_allclose(heads(armature, frames_of(walk), bones_of("mixamo")), motion.in_world()[0], atol=3e-4)
