"""The ball object that a baked projectile is keyed on."""

from functools import partial

import bpy
import numpy as np
from bpy.types import Action, Object, PropertyGroup, Scene

from ..bake.records import PUSHED
from ..bake.results import draft_result, draft_to_result, fill_draft, fingerprint_draft, install_result, show_source
from ..bake.takes import make_take_id
from ..rig.animation.curves import Keys, make_keys
from ..rig.animation.drafts import DraftBlocks, run_with_drafts
from ..rig.character.loft import loft_ball
from ..rig.character.mannequin import ensure_material
from ..steps import Steps, run_to_end
from .hits import is_in_scene

BALL_COLOUR = (0.95, 0.36, 0.08, 1.0)


def make_unit_ball() -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """The vertices (V, 3) and faces of a sphere of radius 1 at the origin."""
    shape = loft_ball(np.zeros(3), 1.0)
    return shape.vertices / np.linalg.norm(shape.vertices, axis=1, keepdims=True), shape.faces


def bake_ball(hit: PropertyGroup, scene: Scene, frames: range, path: np.ndarray) -> None:
    """`path` (T, 3) is in Blender's world. The first bake adds the object, and later ones replace its action."""
    if not is_in_scene(scene, hit.ball):
        hit.ball = _add_ball(hit.name, scene)
    obj = hit.ball
    obj.animation_data_create()
    show_source(obj, PUSHED)
    obj.scale = (hit.radius,) * 3
    install_result(obj, run_to_end(run_with_drafts(partial(_key_flight, obj, frames, make_keys("location", path)))))


def _key_flight(obj: Object, frames: range, keys: Keys, drafts: DraftBlocks) -> Steps[Action]:
    draft = draft_result(obj, PUSHED, keys, drafts)
    yield from fill_draft(draft, frames, keys)
    yield from fingerprint_draft(draft)
    return draft_to_result(obj, PUSHED, make_take_id(), draft, keys)


def _add_ball(name: str, scene: Scene) -> Object:
    vertices, faces = make_unit_ball()
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
    mesh.materials.append(ensure_material("Surefoot Ball", BALL_COLOUR))
    obj = bpy.data.objects.new(name, mesh)
    scene.collection.objects.link(obj)
    return obj
