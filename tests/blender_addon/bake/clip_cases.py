"""Poses that are worked out from the keys, against Blender's own playback, and work that is cut into steps."""

import bpy
import numpy as np
import pytest
from observing import curves, inventory

from blender_addon.bake.clip import ArmatureClip
from blender_addon.core.formats import read_capture
from blender_addon.io.importing import add_captures
from blender_addon.rig.keyed_poses import compute_keyed_poses, is_only_keyed
from blender_addon.rig.rig import Rig
from blender_addon.rig.sampling import sample_poses
from blender_addon.rig.skin import MANNEQUIN_KEY, read_skin
from blender_addon.steps import run_to_end

FRAMES = range(-2, 20)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YXZ"])
def test_keyed_poses_are_blenders(mode, character, scene):
    random = np.random.default_rng(0)
    for owner in (character, character.pose.bones["left_knee"]):
        owner.rotation_mode = mode
        for frame in (2, 9.5, 15):
            for name in ("location", "scale", "rotation_quaternion", "rotation_axis_angle", "rotation_euler"):
                setattr(owner, name, random.uniform(0.5, 1.5, len(getattr(owner, name))))
                owner.keyframe_insert(name, frame=frame)
    curves(character)[0].mute = True
    curves(character)[8].modifiers.new("NOISE")
    rig = Rig.from_armature(character)
    assert is_only_keyed(character, rig)
    assert sample_poses(character, scene, rig, FRAMES).is_close_to(compute_keyed_poses(character, rig, FRAMES))
    curves(character)[20].group.mute = True
    assert not is_only_keyed(character, rig)


def test_a_constraint_of_one_frame_is_read(walker, scene):
    """No spot check falls on it."""
    lift = walker.constraints.new("LIMIT_LOCATION")
    lift.use_min_z, lift.min_z = True, 1
    for frame, influence in ((2, 0), (3, 1), (4, 0)):
        lift.influence = influence
        lift.keyframe_insert("influence", frame=frame)
    heights = run_to_end(ArmatureClip(walker, scene).read()).motion.root[:, 2]
    assert np.flatnonzero(heights > 1.5).tolist() == [2]


@pytest.mark.parametrize("steps_taken", [2, 40])
def test_a_cancelled_import_leaves_the_scene_the_selection_and_the_mode(steps_taken, character, clip_path):
    bpy.ops.object.mode_set(mode="POSE")
    before, steps = inventory(), add_captures([("Other", read_capture(clip_path))], None, True, True)
    for _ in range(steps_taken):
        next(steps)
    steps.close()
    assert inventory() == before
    assert bpy.context.object == character and character.select_get() and character.mode == "POSE"


def test_shape_keys_are_mixed_as_blender_mixes_them(character, scene):
    (body,) = character.children
    del body.data[MANNEQUIN_KEY]
    body.location.x, random = 0.2, np.random.default_rng(0)
    blocks = [body.shape_key_add() for _ in range(4)]
    for block, value in zip(blocks, (0.9, 0.3, 0.7, 1), strict=True):
        block.data.foreach_set("co", random.normal(size=3 * len(block.data)))
        block.value = value
    blocks[2].relative_key, blocks[3].mute = blocks[1], True
    bpy.context.view_layer.update()
    mixed = run_to_end(read_skin(character, scene, Rig.from_armature(character)))
    body.modifiers.new("Nothing", "DISPLACE").strength = 0
    evaluated = run_to_end(read_skin(character, scene, Rig.from_armature(character)))
    np.testing.assert_allclose(mixed.vertices, evaluated.vertices, atol=1e-5)
    np.testing.assert_array_equal(mixed.joints, evaluated.joints)
