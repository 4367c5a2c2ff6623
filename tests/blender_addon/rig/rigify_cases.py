"""Rigify's metarig, and the rig that it really generates."""

import bpy
import numpy as np
import pytest
from baking import bake_chosen
from characters import add_skin, lowest_skin, rigify_metarig
from observing import at_frames, curves, heads, poses

from blender_addon.bake.clip import ArmatureClip
from blender_addon.core.motion.rotations import transpose
from blender_addon.core.motion.skeleton import JOINT, JOINT_NAMES
from blender_addon.rig.rig import Rig
from blender_addon.steps import run_to_end
from tests.blender_addon.restore.refusal_cases import assert_refused

FRAMES = range(1, 17)
LIMBS = {"left_ankle": "foot.L", "right_knee": "shin.R", "left_foot": "toe.L", "right_wrist": "hand.R"}


def swayed(armature, moves):
    """Keys a swell of each `(bone, property, component, amount)`."""
    for name, channel, component, amount in moves:
        bone = armature.pose.bones[name]
        for frame, share in ((FRAMES[0], 0), (8, 1), (FRAMES[-1], 0.5)):
            getattr(bone, channel)[component] = amount * share
            bone.keyframe_insert(channel, frame=frame)
    return armature


def generated(kind="basic_human"):
    """A crouch on IK legs, with a bent back, one FK arm, and a head that does not follow the chest."""
    rigify_metarig(kind)
    bpy.ops.pose.rigify_generate()
    armature = bpy.context.object
    armature.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    turn = "rotation_quaternion"
    moves = [("torso", "location", 2, -0.1), ("chest", turn, 1, 0.1), ("hips", turn, 3, 0.08), ("head", turn, 2, 0.1),
             ("foot_ik.L", "location", 2, -0.03), ("hand_ik.R", "location", 0, 0.15), ("root", "location", 0, 0.02),
             ("forearm_fk.L", turn, 1, 0.3)]  # fmt: skip
    return swayed(armature, moves)


def dressed(armature, scene):
    reading = run_to_end(ArmatureClip(armature, scene).read())
    binding, bones = reading.binding, [name.replace("ORG-", "DEF-") for name in reading.rig.joint_names]
    turns = transpose(binding.to_t_pose)
    places = binding.hierarchy.heads[binding.carriers] + np.einsum("jab,jb->ja", turns, binding.shifts)
    add_skin(armature, reading.motion.skeleton, places, turns, dict(zip(JOINT_NAMES, bones, strict=True)))
    return armature


def assert_limbs_play(armature, motion, prefix):
    wanted = motion.in_world()[0][:, [JOINT[joint] for joint in LIMBS]]
    np.testing.assert_allclose(heads(armature, FRAMES, [prefix + name for name in LIMBS.values()]), wanted, atol=1e-3)


def test_the_metarig_is_mapped_and_keyed():
    turn = "rotation_quaternion"
    armature = swayed(rigify_metarig("human"), [("spine", "location", 1, 0.1), ("thigh.L", turn, 1, 0.2)])
    names = dict(zip(JOINT_NAMES, Rig.from_armature(armature).joint_names, strict=True))
    assert [names[joint] for joint in ("pelvis", "spine3", "neck", "head")] == [
        f"spine{number}" for number in ("", ".003", ".004", ".006")
    ]
    assert_limbs_play(armature, bake_chosen(armature), "")


def test_a_generated_rig_plays_the_result_through_its_controls():
    armature = swayed(generated("human"), [("f_index.01.L", "rotation_quaternion", 1, 0.4)])
    before, bones = poses(armature, FRAMES), armature.pose.bones

    def finger():
        return at_frames(FRAMES, lambda: bones["DEF-hand.L"].matrix.inverted() @ bones["DEF-f_index.02.L"].matrix)

    fingers = finger()
    assert_limbs_play(armature, bake_chosen(armature), "DEF-")
    np.testing.assert_allclose(finger(), fingers, atol=1e-3)
    assert not any("ORG-" in curve.data_path for curve in curves(armature))
    bpy.ops.surefoot.show(restored=False)
    np.testing.assert_allclose(poses(armature, FRAMES), before, atol=1e-4)


def test_an_unchanged_motion_leaves_a_generated_rig_as_it_looked():
    armature = generated()
    # Its IK squashes the limbs, and knees and elbows make up for that.
    limbs = ("thigh", "shin", "upper_arm", "forearm")
    deforming = [b.name for b in armature.data.bones if b.use_deform and not b.name[4:].startswith(limbs)]
    before = heads(armature, FRAMES, deforming)
    bake_chosen(armature, lambda motion: motion)
    np.testing.assert_allclose(heads(armature, FRAMES, deforming), before, atol=5e-4)


def test_a_generated_rig_is_restored_onto_its_shoes_and_pushed(scene):
    armature = dressed(generated(), scene)
    assert lowest_skin(FRAMES).min() < -0.03
    bpy.ops.surefoot.restore()
    assert np.abs(lowest_skin(FRAMES)).max() < 0.005
    restored = heads(armature, FRAMES, ["DEF-spine.006"])
    bpy.ops.surefoot.add_push(frame=4)
    bpy.ops.surefoot.bake()
    assert np.abs(heads(armature, FRAMES, ["DEF-spine.006"]) - restored).max() > 0.03


def test_a_constraint_on_a_control_is_named():
    generated().pose.bones["torso"].constraints.new("LIMIT_LOCATION").name = "Leash"
    assert_refused("Leash controls torso")


@pytest.mark.parametrize(("animal", "words"), [("wolf", "not a biped"), ("cat", "four legs")])
def test_an_animal_is_refused(animal, words):
    swayed(rigify_metarig(animal), [("thigh.L", "rotation_quaternion", 1, 0.2)])
    assert_refused(words)
