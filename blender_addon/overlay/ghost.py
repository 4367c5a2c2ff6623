"""A see-through mannequin that plays each touched character's own clip."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..character.anatomy import mannequin_parts
from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate
from ..core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton
from ..drop.rehearsal import Staged
from .solids import draw_solid, triangulated

_COLOUR = (0.75, 0.88, 1.0, 0.22)
_APART = 0.01
"""Metres by which some joint must be off its clip. A ghost on top of its character would only flicker."""


class _Skin(NamedTuple):
    """`vertices` (V, 3) at rest, `triangles` (F, 3), `weights` (V, 22)."""

    vertices: np.ndarray
    triangles: np.ndarray
    weights: np.ndarray


def ghosts_of(staged: Staged, row: int) -> list[Motion]:
    """The clip's pose for each character that has left it."""
    ghosts = []
    for index, actor in enumerate(staged.actors):
        clip, response = actor.clip_pose(row), staged.reactor.motion(index, row, row + 1)
        if np.abs(clip.in_world()[0] - response.in_world()[0]).max() > _APART * clip.skeleton.size:
            ghosts.append(clip)
    return ghosts


def draw_ghosts(staged: Staged, row: int) -> None:
    for pose in ghosts_of(staged, row):
        skin = _skin(pose.skeleton)
        draw_solid(staged.world.to_blender(_posed(skin, pose)), skin.triangles, _COLOUR)


def _posed(skin: _Skin, pose: Motion) -> np.ndarray:
    positions, rotations = (part[0] for part in pose.in_world())
    turns = (skin.weights @ rotations.reshape(JOINT_COUNT, 9)).reshape(-1, 3, 3)
    return rotate(turns, skin.vertices) + skin.weights @ (positions - rotate(rotations, pose.skeleton.joints))


@lru_cache(maxsize=16)
def _skin(skeleton: Skeleton) -> _Skin:
    vertices, triangles, weights, count = [], [], [], 0
    for part in mannequin_parts(skeleton):
        triangles.append(triangulated(part.shape.faces) + count)
        count += len(part.shape.vertices)
        vertices.append(part.shape.vertices)
        weights.append(np.zeros((len(part.shape.vertices), JOINT_COUNT)))
        for joint, shares in part.weights.items():
            weights[-1][:, JOINT[joint]] = shares
    return _Skin(np.vstack(vertices), np.vstack(triangles), np.vstack(weights))
