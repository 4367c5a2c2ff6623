from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from surefoot.core.motion.skeleton import JOINT, JOINT_NAMES, Skeleton
from surefoot.core.motion.transforms import make_transforms
from surefoot.core.rigs.binding import Binding
from surefoot.core.rigs.hierarchy import BoneHierarchy
from surefoot.core.rigs.mapping import find_joints
from surefoot.core.rigs.reading import read_rig
from surefoot.core.rigs.retargeting import retarget
from surefoot.core.rigs.units import infer_rig_unit
from tests.humanoids import COMPLETE, KINDS, a_pose, laid_out, links_of

T_POSE, A_POSE = np.zeros((22, 3)), a_pose(JOINT_NAMES)
ENDS = [JOINT[f"{side}_{part}"] for side in ("left", "right") for part in ("ankle", "wrist")]


def build_rig(kind, motion, rest=T_POSE, scale=1.0):
    """The hierarchy and poses of a rig whose rest pose is `rest`, with random bone axes."""
    links = links_of(kind, JOINT_NAMES)
    at_rest = Motion(rotvec_to_matrix(rest)[None], np.array([[0, 1.0, 0]]), 30, motion.skeleton).in_world()
    (rest_heads, rest_turns), (heads, turns) = (
        laid_out(links, JOINT_NAMES, *joints) for joints in (at_rest, motion.in_world())
    )
    axes = rotvec_to_matrix(np.random.default_rng(0).normal(size=(len(links), 3)))
    rests = make_transforms(rest_turns[0] @ axes, rest_heads[0] * scale)
    hierarchy = BoneHierarchy(tuple(link.name for link in links), tuple(link.parent for link in links), rests)
    return hierarchy, make_transforms(turns @ axes, heads * scale)


def degrees_apart(first, second):
    return np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(first.in_world()[1]) @ second.in_world()[1]), axis=-1))


@pytest.fixture
def motion(performed):
    return performed[::3]


@pytest.mark.parametrize("kind", COMPLETE)
@pytest.mark.parametrize("scale", [1, 100, 1 / 0.0254])
def test_a_t_posed_rig_is_read_exactly_in_any_unit(kind, scale, motion):
    read, metres = read_rig(*build_rig(kind, motion, scale=scale), motion.fps)
    assert metres == pytest.approx(1 / scale)
    np.testing.assert_allclose(read.skeleton.offsets, motion.skeleton.offsets, atol=1e-9)
    np.testing.assert_allclose(read.rotations, motion.rotations, atol=1e-6)
    np.testing.assert_allclose(read.root, motion.root, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_an_a_posed_rig_is_brought_to_a_t(kind, motion):
    read, _ = read_rig(*build_rig(kind, motion, A_POSE), motion.fps)
    np.testing.assert_allclose(read.in_world()[0][:, ENDS], motion.in_world()[0][:, ENDS], atol=0.012)
    apart = degrees_apart(read, motion)
    assert apart[:, ENDS[::2]].max() < 0.01 and apart[:, ENDS[1::2]].max() < 13


def test_a_scrambled_rest_pose_is_inferred_from_the_motion(motion):
    read, _ = read_rig(*build_rig("mixamo", motion, np.random.default_rng(1).normal(size=(22, 3))), motion.fps)
    np.testing.assert_allclose(read.in_world()[0], motion.in_world()[0], atol=0.01)
    apart = degrees_apart(read, motion).max(0)
    assert apart[[0, JOINT["spine3"], JOINT["head"]]].max() < 10 and apart[ENDS[::2]].max() < 25


@pytest.mark.parametrize("kind", KINDS)
def test_an_unchanged_motion_leaves_the_bones_where_they_were(kind, motion):
    hierarchy, poses = build_rig(kind, motion, A_POSE)
    binding = Binding.from_poses(hierarchy, find_joints(hierarchy), poses)
    new = retarget(binding, poses, binding.read_motion(poses, 30, 1), 1).poses
    np.testing.assert_allclose(new[..., :3, 3], poses[..., :3, 3], atol=0.012 if kind not in COMPLETE else 1e-6)


def test_an_offset_bone_is_rotated_to_place_a_connected_hip(motion):
    hierarchy, poses = build_rig("mixamo", motion)
    hip, count = hierarchy.names.index("mixamorig12:LeftUpLeg"), len(hierarchy.names)
    order = [0, 0, *range(1, count)]
    parents = [
        None,
        0,
        *(1 if bone == hip else hierarchy.parents[bone] and hierarchy.parents[bone] + 1 for bone in order[2:]),
    ]
    hierarchy, poses = (
        BoneHierarchy(("Hips", "LHipJoint", *hierarchy.names[1:]), tuple(parents), hierarchy.rests[order]),
        poses[:, order],
    )
    sway = make_transforms(rotvec_to_matrix(np.outer(np.sin(range(len(motion))), [0.1, 0.2, 0.2])), 0 * motion.root)
    leg = [bone for bone in range(count + 1) if 1 in (bone, *hierarchy.ancestors(bone))]
    poses[:, leg] = (poses[:, 0] @ sway @ np.linalg.inv(poses[:, 0]))[:, None] @ poses[:, leg]

    binding = Binding.from_poses(hierarchy, find_joints(hierarchy), poses)
    read = binding.read_motion(poses, 30, 1)
    new = retarget(binding, poses, read, 1, fixed=range(1, count + 1))
    ankles = read.in_world()[0][:, ENDS[0]]
    assert np.abs(binding.read_joints(poses)[0][:, ENDS[0]] - ankles).max() > 0.01
    np.testing.assert_allclose(binding.read_joints(new.poses)[0][:, ENDS[0]], ankles, atol=1e-3)
    assert new.slid == {0}


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_letter_case_does_not_matter(case, motion):
    hierarchy, _ = build_rig("mixamo", motion)
    assert find_joints(replace(hierarchy, names=tuple(map(case, hierarchy.names)))) == find_joints(hierarchy)


@pytest.mark.parametrize(
    ("size", "stated", "metres"),
    [(0.6, 1, 1), (4, 1, 1), (60, 1, 0.01), (150, None, 0.01), (0.01, 1, 100), (16, None, 0.0254 / 0.45)],
)
def test_the_unit_is_the_stated_one_or_one_that_makes_a_person(size, stated, metres):
    assert infer_rig_unit(Skeleton.mean().joints * size, stated) == pytest.approx(metres)


@pytest.mark.parametrize("character", ["Hero", "Old Sailor"])
def test_the_characters_name_is_no_part_of_the_body(character, motion):
    hierarchy, _ = build_rig("neuron", motion)
    named = replace(hierarchy, names=tuple(f"{character}_{name}" for name in hierarchy.names))
    assert find_joints(named) == find_joints(hierarchy)
