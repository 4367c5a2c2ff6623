"""A biped is recognised whatever its bones are called."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT, JOINT_NAMES
from surefoot.core.motion.transforms import make_transforms
from surefoot.core.rigs.hierarchy import BoneHierarchy, BoneSkin
from surefoot.core.rigs.incremental import run_to_end
from surefoot.core.rigs.limb_ends import adopt_bones
from surefoot.core.rigs.mapping import BoneMappingError, find_joints
from surefoot.core.rigs.reading import read_rig
from surefoot.core.rigs.stretch import find_steady_scales, remove_stretch
from tests.core.rigs.test_any_rig import A_POSE, T_POSE, build_rig
from tests.humanoids import KINDS


@pytest.fixture
def motion(performed):
    return performed[::30]


def numbered(hierarchy):
    return replace(hierarchy, names=tuple(f"joint{number}" for number in range(len(hierarchy.names))))


def without(hierarchy, poses, joints):
    """The rig less the bones of these joints, and all below them."""
    found = find_joints(hierarchy)
    gone = {bone for joint in joints for bone in hierarchy.list_subtree(found[JOINT[joint]])}
    kept = [bone for bone in range(len(hierarchy.names)) if bone not in gone]
    parents = tuple(None if (parent := hierarchy.parents[bone]) is None else kept.index(parent) for bone in kept)
    return BoneHierarchy(tuple(hierarchy.names[bone] for bone in kept), parents, hierarchy.rests[kept]), poses[:, kept]


@pytest.mark.parametrize("kind", KINDS)
def test_numbered_bones_in_any_axes_and_unit(kind, motion):
    hierarchy, _ = build_rig(kind, motion, A_POSE)
    turn = make_transforms(37 * rotvec_to_matrix(np.array([1.0, -2, 0.5])), np.ones(3))
    assert find_joints(replace(numbered(hierarchy), rests=turn @ hierarchy.rests)) == find_joints(hierarchy)


@pytest.mark.parametrize("kind", ["mixamo", "unreal_5", "daz", "least_vrm"])
@pytest.mark.parametrize("pair", [("hip", "shoulder", "knee", "elbow", "ankle", "wrist"), ()])
def test_misleading_names(kind, pair, motion):
    hierarchy, _ = build_rig(kind, motion)
    right, names = find_joints(hierarchy), list(hierarchy.names)
    for side in ("left", "right"):
        for one, other in np.reshape([right[JOINT[f"{side}_{part}"]] for part in pair], (-1, 2)):
            names[one], names[other] = names[other], names[one]
    names = names if pair else np.random.default_rng(0).permutation(names)
    assert find_joints(replace(hierarchy, names=tuple(names))) == right


def test_exchanged_sides_are_told_by_the_toes(motion):
    hierarchy, _ = build_rig("vroid", motion)
    names = (name.replace("_L_", "_?_").replace("_R_", "_L_").replace("_?_", "_R_") for name in hierarchy.names)
    assert find_joints(replace(hierarchy, names=tuple(names))) == find_joints(hierarchy)


@pytest.mark.parametrize("rename", [numbered, replace])
def test_an_arm_without_a_hand_ends_at_its_tail(rename, motion):
    whole, poses = build_rig("vroid", motion)
    hierarchy, poses = without(whole, poses, ["left_wrist", "right_wrist"])
    tails = [whole.heads[(whole.children[bone] or [bone])[0]] for bone in map(whole.names.index, hierarchy.names)]
    read, _ = read_rig(replace(rename(hierarchy), tails=np.array(tails)), poses, motion.fps)
    np.testing.assert_allclose(read.in_world()[0], motion.in_world()[0], atol=1e-6)


def test_feet_that_hang_from_the_root_are_found_by_their_skin(motion):
    hierarchy, _ = build_rig("vroid", motion)
    right = find_joints(hierarchy)
    feet, shins = ([right[JOINT[f"{side}_{part}"]] for side in ("left", "right")] for part in ("ankle", "knee"))
    parents = tuple(0 if bone in feet else parent for bone, parent in enumerate(hierarchy.parents))
    shares = (np.arange(len(parents)) > 0) / (len(parents) - 1)
    loose = replace(hierarchy, parents=parents)
    for rig in (loose, replace(numbered(loose), skin=BoneSkin(shares, hierarchy.heads + np.array([0, 0.12, 0])))):
        assert find_joints(rig) == right
        assert adopt_bones(rig, right) == dict(zip(feet, shins, strict=True))


def test_a_stretched_shin_bends_the_knee_instead(motion):
    hierarchy, poses = build_rig("vroid", motion)
    bones = find_joints(hierarchy)
    knee, ankle = bones[JOINT["left_knee"]], bones[JOINT["left_ankle"]]
    shin = poses[:, ankle, :3, 3] - poses[:, knee, :3, 3]
    poses[1, knee, :3, 1] *= 0.9
    poses[1, :, :3, 3][hierarchy.list_subtree(ankle)] -= 0.1 * shin[1]
    steady = remove_stretch(hierarchy, bones, poses, run_to_end(find_steady_scales(hierarchy, poses.swapaxes(0, 1))))
    np.testing.assert_allclose(steady[:, ankle, :3, 3], poses[:, ankle, :3, 3], atol=1e-6)
    lengths = np.linalg.norm(steady[:, ankle, :3, 3] - steady[:, knee, :3, 3], axis=1)
    np.testing.assert_allclose(lengths, np.linalg.norm(shin, axis=1), atol=1e-6)


@pytest.mark.parametrize("kind", ["mixamo", "unreal_4", "least_vrm"])
@pytest.mark.parametrize("rename", [numbered, replace])
def test_a_one_armed_rig_is_refused(kind, rename, motion):
    hierarchy, _ = without(*build_rig(kind, motion), ["left_shoulder"])
    with pytest.raises(BoneMappingError, match="two arms"):
        find_joints(rename(hierarchy))


@pytest.mark.parametrize("rename", [numbered, replace])
def test_a_rig_on_all_fours_is_refused(rename, motion):
    rest = T_POSE.copy()
    rest[JOINT["spine1"], 0] = np.pi / 2
    rest[[JOINT["left_shoulder"], JOINT["right_shoulder"]], 1] = -np.pi / 2, np.pi / 2
    hierarchy, poses = build_rig("mixamo", motion, rest)
    with pytest.raises(SurefootError, match="four legs"):
        read_rig(rename(hierarchy), poses, 30)


def test_a_rest_pose_that_stoops_in_mid_stride_is_a_bipeds(motion):
    rest = T_POSE.copy()
    rest[JOINT["spine1"], 0], rest[JOINT["left_knee"], 0] = np.pi / 2, 0.8
    rest[[JOINT["left_shoulder"], JOINT["right_shoulder"]], 1] = -np.pi / 2, np.pi / 2
    assert len(read_rig(*build_rig("mixamo", motion, rest), 30)[0]) == len(motion)


def test_chosen_bones_overrule_the_shape(motion):
    hierarchy, _ = build_rig("unreal_5", motion)
    other = hierarchy.names.index("neck_02")
    assert find_joints(numbered(hierarchy), {"neck": other})[JOINT_NAMES.index("neck")] == other
