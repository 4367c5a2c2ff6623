"""Forward kinematics, for any batch shape and any tree, on numpy arrays or torch tensors.

A tree is each joint's parent, with -1 or None for a root, and lists parents before their children. The default is the
22-joint skeleton. `offsets` (..., J, 3) lead from each joint's parent to it in the rest pose, are zero for a root, and
broadcast against the rotations' batch axes.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .rotations import rotate
from .skeleton import PARENTS

Array = TypeVar("Array", bound=Any)
"""A numpy array or a torch tensor. Gradients flow through every function here."""
Parents = Sequence[int | None]
_MANY_POSES, _POSES_AT_ONCE = 64, 500


def forward_kinematics(
    rotations: Array, root: Array, offsets: Array, parents: Parents = PARENTS
) -> tuple[Array, Array]:
    """World positions (..., J, 3) and rotations, from local `rotations` (..., J, 3, 3) and the `root` (..., 3)."""
    world = local_to_world(rotations, parents)
    return root[..., None, :] + compute_joint_positions(world, offsets, parents), world


def local_to_world(local: Array, parents: Parents = PARENTS) -> Array:
    """Compose rotations (..., J, 3, 3), or transforms (..., J, 4, 4), from the roots down."""
    if isinstance(local, np.ndarray) and local.ndim == 3:
        return cast(Array, _compose_one(local, parents))
    if isinstance(local, np.ndarray) and local.shape[-1] == 3 and math.prod(local.shape[:-3]) >= _MANY_POSES:
        poses = local.reshape(-1, *local.shape[-3:])
        composed = np.empty(poses.shape, local.dtype)
        for start in range(0, len(poses), _POSES_AT_ONCE):
            composed[start : start + _POSES_AT_ONCE] = _compose_many(poses[start : start + _POSES_AT_ONCE], parents)
        return cast(Array, composed.reshape(local.shape))
    world = _copy(local)
    local_by_joint, world_by_joint = local.swapaxes(0, -3), world.swapaxes(0, -3)
    for joints, their_parents in _index_tree(tuple(parents)).levels:
        world_by_joint[joints] = world_by_joint[their_parents] @ local_by_joint[joints]
    return world


def _compose_one(local: np.ndarray, parents: Parents) -> np.ndarray:
    """Of (J, 3, 3). Each product doubles the length of every joint's chain, so 8 levels take 3 products."""
    chains = np.concatenate([local, _make_identity(local.shape[-1], local.dtype)])  # which stands above the roots
    for ancestors in _index_tree(tuple(parents)).jumps:
        chains = chains.take(ancestors, 0) @ chains
    return chains[:-1]


def _compose_many(local: np.ndarray, parents: Parents) -> np.ndarray:
    """Of (N, J, 3, 3). With the poses on the last axis numpy multiplies long rows, which is three times as fast."""
    world = np.moveaxis(local, 0, -1).copy()
    for joint, parent in enumerate(_index_tree(tuple(parents)).parent_or_self):
        if parent != joint:
            world[joint] = np.einsum("ikn,kjn->ijn", world[parent], world[joint])
    return np.moveaxis(world, -1, 0)


def world_to_local(world: Array, parents: Parents = PARENTS) -> Array:
    """The inverse of `local_to_world`, for rotations (..., J, 3, 3)."""
    tree = _index_tree(tuple(parents))
    local = world[..., tree.parent_or_self, :, :].swapaxes(-1, -2) @ world
    local[..., tree.roots, :, :] = world[..., tree.roots, :, :]
    return local


def local_to_pelvis_frame(rotations: Array) -> Array:
    """Each joint's rotation (..., 22, 3, 3) relative to the pelvis, which does not depend on the body's heading."""
    without_pelvis = _copy(rotations)
    without_pelvis[..., 0, :, :] = _convert_like(np.eye(3), rotations)
    return local_to_world(without_pelvis)


def compute_bone_vectors(world: Array, offsets: Array, parents: Parents = PARENTS) -> Array:
    """(..., J, 3) from each joint's parent to it, in the frame of the composed rotations `world` (..., J, 3, 3)."""
    turns = world[..., _index_tree(tuple(parents)).parent_or_self, :, :]
    if isinstance(turns, np.ndarray):
        return cast(Array, rotate(turns, offsets))
    return (turns @ offsets[..., None])[..., 0]


def compute_joint_positions(world: Array, offsets: Array, parents: Parents = PARENTS) -> Array:
    """(..., J, 3) from the root to each joint, in the frame of the composed rotations `world` (..., J, 3, 3)."""
    bones = compute_bone_vectors(world, offsets, parents)
    return _convert_like(_build_ancestry(tuple(parents)), bones) @ bones


class BonePoints:
    """Points fixed to the bones of one skeleton. They are linear in its rotations, so one product finds all."""

    def __init__(self, joints: np.ndarray, offsets: np.ndarray, sums: np.ndarray | None = None) -> None:
        """The `offsets` (N, 3) turn with the `joints` (N,). With `sums` (M, N), each point is a sum of those."""
        weights = np.zeros((len(joints), len(PARENTS), 3))
        weights[np.arange(len(joints)), joints] = offsets
        self._weights = weights.reshape(len(joints), -1) if sums is None else sums @ weights.reshape(len(joints), -1)

    def locate(self, world: np.ndarray) -> np.ndarray:
        """(M, 3) for one pose's world rotations (22, 3, 3)."""
        return self._weights.dot(world.swapaxes(1, 2).reshape(-1, 3))


class _TreeIndices(NamedTuple):
    """`levels` has the joints at each depth below the roots, and their parents, so that a level takes one product."""

    levels: list[tuple[np.ndarray | slice, np.ndarray]]
    jumps: list[np.ndarray]  # (J + 1,) each joint's ancestor 1, 2, 4 and so on levels up; J where there is none
    parent_or_self: np.ndarray
    roots: np.ndarray | slice


@lru_cache(maxsize=32)
def _index_tree(parents: tuple[int | None, ...]) -> _TreeIndices:
    parent_or_self, depths = np.arange(len(parents)), np.zeros(len(parents), int)
    for joint, parent in enumerate(parents):
        if parent is not None and parent >= 0:
            if parent >= joint:
                raise ValueError(f"Joint {joint} is listed before its parent, {parent}.")
            parent_or_self[joint], depths[joint] = parent, depths[parent] + 1
    roots, *levels = (np.flatnonzero(depths == depth) for depth in range(depths.max(initial=0) + 1))
    jumps = [np.append(np.where(depths > 0, parent_or_self, len(parents)), len(parents))]
    while 2 ** len(jumps) <= len(levels):
        jumps.append(jumps[-1][jumps[-1]])
    by_level = [(_to_slice(joints), parent_or_self[joints]) for joints in levels]
    return _TreeIndices(by_level, jumps, parent_or_self, _to_slice(roots) if len(roots) else roots)


@lru_cache
def _make_identity(size: int, dtype: np.dtype) -> np.ndarray:
    return np.eye(size, dtype=dtype)[None]


def _to_slice(joints: np.ndarray) -> np.ndarray | slice:
    """Consecutive joints as a slice, which indexes without a copy."""
    return slice(int(joints[0]), int(joints[-1]) + 1) if joints[-1] - joints[0] + 1 == len(joints) else joints


@lru_cache(maxsize=32)
def _build_ancestry(parents: tuple[int | None, ...]) -> np.ndarray:
    """(J, J) 1 where the column's joint is the row's or an ancestor of it. It sums bone vectors along each chain."""
    ancestry = np.eye(len(parents))
    for joints, their_parents in _index_tree(parents).levels:
        ancestry[joints] += ancestry[their_parents]
    return ancestry


def _copy(values: Any) -> Any:
    return values.copy() if isinstance(values, np.ndarray) else values.clone()


def _convert_like(constant: np.ndarray, like: Any) -> Any:
    """`constant` with the type, precision and device of `like`."""
    return constant.astype(like.dtype, copy=False) if isinstance(like, np.ndarray) else like.new_tensor(constant)
