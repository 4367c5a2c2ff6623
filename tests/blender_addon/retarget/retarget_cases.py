"""One click puts a motion on another character, through the real engine."""

import subprocess
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from characters import build, resized
from observing import action_names, at_frames, curves, heads, inventory, keys, poses
from retargeting import measure_retarget, read_limbs

from blender_addon.bake.takes import load_report
from blender_addon.core.formats import read_capture, save
from blender_addon.core.motion.skeleton import ANCESTRY, JOINT, Skeleton
from blender_addon.preferences import get_preferences
from blender_addon.retarget.run import retarget
from tests.blender_addon.restore.control_cases import lift_early, spans

FRAMES, ROOT = range(1, 31), Path(__file__).parents[3]
SIT = """
import sys, surefoot, tests.props, tools.sample_clip
surefoot.save(tests.props.sitting_down(tools.sample_clip.make_sample_clip(5))[0], sys.argv[1])
"""  # it needs scipy, which Blender lacks


@pytest.fixture(scope="session")
def steps(stroll_path):
    return read_capture(stroll_path).motion[25:55]


@pytest.fixture
def source(steps, tmp_path):
    save(steps, tmp_path / "steps.npz")
    bpy.ops.surefoot.import_motion(filepath=str(tmp_path / "steps.npz"))
    return bpy.context.view_layer.objects.active


def build_target(kind, motion, size=1.0, legs=1.0, **style):
    """It has an action of its own."""
    offsets = motion.skeleton.offsets
    offsets[[JOINT[f"{side}_{part}"] for side in ("left", "right") for part in ("knee", "ankle")]] *= legs
    return build(kind, resized(replace(motion[:2], skeleton=Skeleton(ANCESTRY @ offsets)), size), **style)


def measure_travel(armature):
    hips = read_limbs(armature, [FRAMES[0], FRAMES[-1]])[:, ::2, 0].mean(1)
    return np.linalg.norm(hips[1, :2] - hips[0, :2])


@pytest.mark.parametrize(("kind", "size", "legs"), [("mixamo", 1.0, 1.2), ("least_vrm", 0.6, 0.7)])
def test_shoes_are_planted_and_the_path_scales_with_the_legs(kind, size, legs, source, steps):
    target = build_target(kind, steps, size, legs, centimetres=kind == "mixamo")
    own, played = target.animation_data.action, keys(curves(source))
    assert bpy.ops.surefoot.retarget(source=source.name) == {"FINISHED"}
    figures, _ = measure_retarget(read_limbs(source, FRAMES), target, FRAMES)
    assert max(figures.sunk_standing, figures.floating) < 0.3 and figures.slide_mm < 0.5 and figures.limb_degrees < 8
    assert measure_travel(target) / measure_travel(source) == pytest.approx(size * legs, rel=0.12)
    assert keys(curves(source)) == played and own.use_fake_user

    first, names = poses(target, FRAMES), action_names()
    source.select_set(False)
    bpy.ops.surefoot.restore()
    np.testing.assert_allclose(poses(target, FRAMES), first, atol=1e-4)
    assert action_names() == names


def test_the_floor_and_edited_contacts_carry_over(source, steps, scene):
    source.location.z = scene.surefoot.floor_height = 2
    bpy.ops.surefoot.restore()
    last = lift_early(source, 3)
    target = build_target("unreal_4", steps, skinned=False)
    bpy.ops.surefoot.retarget()
    assert spans(target, "left_foot")[0][1] == last
    assert heads(target, FRAMES, ["ball_l", "ball_r"])[..., 2].min() == pytest.approx(2.02, abs=0.01)


def test_inferred_supports_carry_over(steps, tmp_path):
    subprocess.run(
        [get_preferences(bpy.context).engine_python, "-c", SIT, tmp_path / "seated.npz"], cwd=ROOT, check=True
    )
    bpy.ops.surefoot.import_motion(filepath=str(tmp_path / "seated.npz"))
    target = build_target("vroid", steps, 0.7, skinned=False)
    bpy.ops.surefoot.retarget()
    (seat,) = load_report(target.animation_data.action).supports
    assert seat.kind == "seat" and 0.2 < seat.centre[2] + seat.size[2] / 2 < 0.4


def test_fingers_carry_over(steps):
    def read_curls(armature, hand, tip):
        bones = armature.pose.bones
        rest = bones[hand].bone.matrix_local.inverted() @ bones[tip].bone.matrix_local
        return at_frames(
            range(1, 13),
            lambda: (bones[hand].matrix.inverted() @ bones[tip].matrix @ rest.inverted()).to_quaternion().angle,
        )

    source = build("mixamo", steps[:12], skinned=False)
    target = build_target("vroid", steps, skinned=False)
    bpy.ops.surefoot.retarget(source=source.name)
    wanted = read_curls(source, "mixamorig12:LeftHand", "mixamorig12:LeftHandThumb2")
    assert np.ptp(wanted) > 0.3
    np.testing.assert_allclose(read_curls(target, "J_Bip_L_Hand", "J_Bip_L_Thumb2"), wanted, atol=0.02)


def test_twist_bones_in_a_cycle_with_ik_do_not_lag_and_return_with_the_own_action(source, steps):
    target = build_target("daz", steps, skinned=False)
    bones = target.pose.bones
    for name, followed in (("lShldrBend", "lShldrTwist"), ("lForearmBend", "lForearmTwist")):
        copy = bones[name].constraints.new("COPY_ROTATION")
        copy.target, copy.subtarget, copy.owner_space, copy.target_space = target, followed, "LOCAL", "LOCAL"
    ik = bones["lForearmTwist"].constraints.new("IK")
    ik.target, ik.chain_count = bpy.data.objects.new("Goal", None), 4
    own = target.animation_data.action
    bpy.ops.surefoot.retarget(source=source.name)
    np.testing.assert_allclose(read_limbs(target, [20, 5])[1], read_limbs(target, [3, 4, 5])[2], atol=1e-4)

    result = target.animation_data.action
    for action, expected in ((own, (1, "lForearmTwist")), (result, (0, "")), (own, (1, "lForearmTwist"))):
        target.animation_data.action = action
        bpy.context.view_layer.update()
        assert (ik.influence, copy.subtarget) == expected


def cut_an_arm(source, target):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = target.data.edit_bones
    for bone in (*bones["J_Bip_L_UpperArm"].children_recursive, bones["J_Bip_L_UpperArm"]):
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")


def choose_a_later_range(source, target):
    settings = bpy.context.scene.surefoot
    settings.use_range, settings.first_frame, settings.last_frame = True, 90, 99


FAULTS = {
    "both the source and the target": lambda source, target: target.name,
    "no armature named Nobody": lambda source, target: "Nobody",
    "has no animation": lambda source, target: source.animation_data_clear(),
    "Character: .*two arms": cut_an_arm,
    "frame range is outside": choose_a_later_range,
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named_and_changes_nothing(words, source, steps):
    name = FAULTS[words](source, build_target("vroid", steps, skinned=False)) or source.name
    before = inventory()
    with pytest.raises(RuntimeError, match=words) as refusal:
        bpy.ops.surefoot.retarget(source=name)
    assert len(str(refusal.value).strip().splitlines()) == 1 and inventory() == before


def test_a_cancel_leaves_the_character_as_it_was(source, steps):
    target = build_target("vroid", steps, skinned=False)
    played, before = poses(target, [1, 2]), inventory()
    running = retarget(bpy.context, source, target, lambda: False)
    while not target.animation_data.action.name.startswith("steps on"):
        next(running)
    running.close()
    assert inventory() == before
    np.testing.assert_allclose(poses(target, [1, 2]), played, atol=1e-6)
