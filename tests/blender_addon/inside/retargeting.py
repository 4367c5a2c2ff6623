"""Measures a retarget on the evaluated mesh and the posed bones, with none of the add-on's own body model."""

import re
from typing import NamedTuple

import bpy
import numpy as np
from observing import at_frames, heads

from blender_addon.bake.results import get_shown_result
from blender_addon.bake.takes import load_report
from blender_addon.core.motion.skeleton import JOINT
from blender_addon.rig.rig import Rig

_PROPS = re.compile("sword|shield|cape", re.IGNORECASE)
_LIMBS = [
    [JOINT[f"{side}_{part}"] for part in limb]
    for side in ("left", "right")
    for limb in (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
]
_ADULT_HEIGHT = 1.72
_TOUCH = 0.005
"""As a share of the height. A vertex this near to the floor is on it."""


class RetargetFigures(NamedTuple):
    """Sinking and floating are the worst frame's, in percent of the height. Sliding is the mean, at an adult's size."""

    sunk_standing: float
    sunk_lying: float
    floating: float
    slide_mm: float
    limb_degrees: float


def list_body_meshes(armature):
    meshes = (obj for obj in bpy.context.scene.objects if obj.type == "MESH" and not _PROPS.search(obj.name))
    return [obj for obj in meshes if armature in (obj.parent, obj.find_armature()) and obj.visible_get()]


def read_vertices(meshes):
    """(V, 3) in the world."""
    parts = []
    for obj in (each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in meshes):
        points, world = np.empty((len(obj.data.vertices), 3), np.float32), np.array(obj.matrix_world, np.float32)
        obj.data.vertices.foreach_get("co", points.ravel())
        parts.append(points @ world[:3, :3].T + world[:3, 3])
    return np.concatenate(parts)


def measure_height(armature):
    armature.data.pose_position = "REST"
    height = np.ptp(read_vertices(list_body_meshes(armature))[:, 2])
    armature.data.pose_position = "POSE"
    return float(height)


def read_limbs(armature, frames):
    """(T, 4, 3, 3) the three joints of the left leg and arm, and of the right."""
    names = Rig.from_armature(armature).joint_names
    return heads(armature, frames, [names[joint] for limb in _LIMBS for joint in limb]).reshape(-1, 4, 3, 3)


def measure_limb_degrees(first, second):
    first, second = (np.diff(limbs, axis=2) for limbs in (first, second))
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), (first * second).sum(-1)))


def measure_retarget(source_limbs, armature, frames):
    """Also returns the vertices (T, V, 3). The floor is z = 0."""
    meshes, height, fps = list_body_meshes(armature), measure_height(armature), bpy.context.scene.render.fps
    vertices, limbs = at_frames(frames, lambda: read_vertices(meshes)), read_limbs(armature, frames)
    lowest = 100 * vertices[..., 2].min(1) / height
    (down, planted), lying = np.zeros((2, len(frames), 2), bool), np.zeros(len(frames), bool)
    for contact in load_report(get_shown_result(armature)).contact_spans:
        rows = slice(contact.first, contact.last + 1)
        if contact.part.endswith("foot"):
            side = int(contact.part.startswith("right"))
            down[rows, side], planted[rows, side] = True, not contact.sliding
        else:
            lying[rows] = True
    ankles = limbs[:, ::2, 2]
    lying |= (ankles[..., 2] > limbs[:, ::2, 0, 2]).all(1)

    lag, slides = max(round(fps / 30), 1), []
    for row, side in np.argwhere(np.lib.stride_tricks.sliding_window_view(planted, lag + 1, axis=0).all(-1)):
        pair = vertices[[row, row + lag]]
        pair = pair[:, (pair[..., 2] < _TOUCH * height).all(0)]
        own = np.linalg.norm(pair[0, :, None] - ankles[row], axis=-1).argmin(1) == side
        if own.any():  # the slowest point, so that a pivot is free
            slides.append(np.linalg.norm(np.diff(pair[:, own, :2], axis=0), axis=-1).min() * fps / lag / 30)
    return RetargetFigures(
        float(-lowest[~lying].min(initial=0)),
        float(-lowest[lying].min(initial=0)),
        float(lowest[down.any(1) & ~lying].max(initial=0)),
        float(1000 * np.mean(slides or [np.nan]) * _ADULT_HEIGHT / height),
        float(measure_limb_degrees(source_limbs, limbs).mean()),
    ), vertices
