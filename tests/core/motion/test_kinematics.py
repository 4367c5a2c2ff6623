import numpy as np
import pytest
import torch

from surefoot.core.motion.kinematics import (
    compute_joint_positions,
    forward_kinematics,
    local_to_pelvis_frame,
    local_to_world,
    world_to_local,
)
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import PARENTS

FOREST = (None, 0, 1, 0, 3, None, 5, 2, 5)
"""Two roots, listed depth first as a BVH file lists them."""


def random_pose(parents, batch=()):
    random = np.random.default_rng(0)
    offsets = random.normal(size=(len(parents), 3)) * [[parent not in (None, -1)] for parent in parents]
    return rotvec_to_matrix(random.normal(size=(*batch, len(parents), 3))), random.normal(size=(*batch, 3)), offsets


def test_a_bent_arm_ends_where_geometry_says():
    quarter_turn = rotvec_to_matrix(np.array([0, 0, np.pi / 2]))
    offsets = np.array([[0.0, 0, 0], [2, 0, 0], [1, 0, 0]])
    positions, _ = forward_kinematics(np.stack([quarter_turn] * 3), np.array([0.0, 0, 5]), offsets, (-1, 0, 1))
    np.testing.assert_allclose(positions, [[0, 0, 5], [0, 2, 5], [-1, 2, 5]], atol=1e-12)


@pytest.mark.parametrize("parents", [PARENTS, FOREST, (-1,)])
@pytest.mark.parametrize("batch", [(), (0,), (4,), (2, 3)])
def test_each_joint_follows_its_parent(parents, batch):
    local, root, offsets = random_pose(parents, batch)
    positions, world = forward_kinematics(local, root, offsets, parents)
    for joint, parent in enumerate(parents):
        is_root = parent in (None, -1)
        origin, axes = (root, np.eye(3)) if is_root else (positions[..., parent, :], world[..., parent, :, :])
        np.testing.assert_allclose(positions[..., joint, :], origin + axes @ offsets[joint], atol=1e-12)
        np.testing.assert_allclose(world[..., joint, :, :], axes @ local[..., joint, :, :], atol=1e-12)
    np.testing.assert_allclose(world_to_local(world, parents), local, atol=1e-12)


def test_transforms_compose_as_rotations_and_offsets_do():
    local, _, offsets = random_pose(FOREST, (3,))
    transforms = np.tile(np.eye(4), (3, len(FOREST), 1, 1))
    transforms[..., :3, :3], transforms[..., :3, 3] = local, offsets
    positions, _ = forward_kinematics(local, np.zeros(3), offsets, FOREST)
    np.testing.assert_allclose(local_to_world(transforms, FOREST)[..., :3, 3], positions, atol=1e-12)


def test_the_pelvis_frame_leaves_out_the_pelvis_and_keeps_the_precision():
    local, _, offsets = (values.astype(np.float32) for values in random_pose(PARENTS, (5,)))
    relative = local_to_pelvis_frame(local)
    np.testing.assert_allclose(local[:, :1] @ relative, local_to_world(local), atol=1e-5)
    assert compute_joint_positions(relative, offsets).dtype == np.float32


@pytest.mark.parametrize("parents", [PARENTS, FOREST])
def test_tensors_give_the_same_and_carry_gradients(parents):
    arrays = random_pose(parents, (2,))
    tensors = [torch.tensor(values, requires_grad=True) for values in arrays]
    for found, wanted in zip(forward_kinematics(*tensors, parents), forward_kinematics(*arrays, parents), strict=True):
        np.testing.assert_allclose(found.detach(), wanted, atol=1e-12)
    assert torch.autograd.gradcheck(lambda *pose: forward_kinematics(*pose, parents), tensors, fast_mode=True)


def test_a_child_listed_before_its_parent_is_refused():
    with pytest.raises(ValueError, match="before its parent"):
        local_to_world(np.tile(np.eye(3), (3, 1, 1)), (-1, 2, 0))
