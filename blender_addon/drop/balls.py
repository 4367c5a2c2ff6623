"""The object that a baked projectile flies as."""

from functools import partial

import bpy
import numpy as np
from bpy.types import Action, Object, PropertyGroup, Scene

from ..character.loft import ball
from ..character.mannequin import shared_material
from ..steps import Steps, finish
from ..takes.curves import Keys, keys_of
from ..takes.drafts import Drafts, drafting
from ..takes.records import PUSHED
from ..takes.results import adopt, draft_result, fill, new_result, seal, show_source
from ..takes.take import new_take_id
from .cast import is_in

BALL_COLOUR = (0.95, 0.36, 0.08, 1.0)


def unit_ball() -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """Vertices at a distance of one from the origin, and faces."""
    shape = ball(np.zeros(3), 1.0)
    return shape.vertices / np.linalg.norm(shape.vertices, axis=1, keepdims=True), shape.faces


def bake_ball(hit: PropertyGroup, scene: Scene, frames: range, path: np.ndarray) -> None:
    """`path` (T, 3) is in Blender's world. The first bake adds the object, and later ones replace its action."""
    if not is_in(scene, hit.ball):
        hit.ball = _add_ball(hit.name, scene)
    obj = hit.ball
    obj.animation_data_create()
    show_source(obj, PUSHED)
    obj.scale = (hit.radius,) * 3
    adopt(obj, finish(drafting(partial(_flight, obj, frames, keys_of("location", path)))))


def _flight(obj: Object, frames: range, keys: Keys, drafts: Drafts) -> Steps[Action]:
    draft = draft_result(obj, PUSHED, keys, drafts)
    yield from fill(draft, frames, keys)
    yield from seal(draft)
    return new_result(obj, PUSHED, new_take_id(), draft, keys)


def _add_ball(name: str, scene: Scene) -> Object:
    vertices, faces = unit_ball()
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
    mesh.materials.append(shared_material("Surefoot Ball", BALL_COLOUR))
    obj = bpy.data.objects.new(name, mesh)
    scene.collection.objects.link(obj)
    return obj
