"""A see-through mannequin that plays each touched character's own clip."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate
from ...core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton
from ...rig.character.mannequin_parts import build_mannequin_parts
from ...ui.drawing import draw_solid, triangulate
from ..simulation import SceneSimulation

_COLOUR = (0.75, 0.88, 1.0, 0.22)
_APART = 0.01
"""The ghost is drawn once a joint is this many metres off the clip. On top of its character it would only flicker."""


class _GhostMesh(NamedTuple):
    """`vertices` (V, 3) at rest, `triangles` (F, 3), `weights` (V, 22)."""

    vertices: np.ndarray
    triangles: np.ndarray
    weights: np.ndarray


def list_ghost_poses(scene_sim: SceneSimulation, row: int) -> list[Motion]:
    """The clip's pose for each character whose response has left it."""
    ghosts = []
    for index, source in enumerate(scene_sim.sources):
        clip, response = source.get_clip_pose(row), scene_sim.get_pose(index, row)
        if np.abs(clip.in_world()[0] - response.in_world()[0]).max() > _APART * clip.skeleton.size:
            ghosts.append(clip)
    return ghosts


def draw_ghosts(scene_sim: SceneSimulation, row: int) -> None:
    for pose in list_ghost_poses(scene_sim, row):
        skin = _build_mesh(pose.skeleton)
        draw_solid(scene_sim.world.to_blender(_skin_vertices(skin, pose)), skin.triangles, _COLOUR)


def _skin_vertices(skin: _GhostMesh, pose: Motion) -> np.ndarray:
    """The vertices (V, 3) for a motion of one frame, by linear blend skinning."""
    positions, rotations = (part[0] for part in pose.in_world())
    turns = (skin.weights @ rotations.reshape(JOINT_COUNT, 9)).reshape(-1, 3, 3)
    return rotate(turns, skin.vertices) + skin.weights @ (positions - rotate(rotations, pose.skeleton.joints))


@lru_cache(maxsize=16)
def _build_mesh(skeleton: Skeleton) -> _GhostMesh:
    vertices, triangles, weights, count = [], [], [], 0
    for part in build_mannequin_parts(skeleton):
        triangles.append(triangulate(part.shape.faces) + count)
        count += len(part.shape.vertices)
        vertices.append(part.shape.vertices)
        weights.append(np.zeros((len(part.shape.vertices), JOINT_COUNT)))
        for joint, shares in part.weights.items():
            weights[-1][:, JOINT[joint]] = shares
    return _GhostMesh(np.vstack(vertices), np.vstack(triangles), np.vstack(weights))
