"""The meshes that are ticked as colliders, for restores and for pushes: how they are read, and their panel."""

from typing import ClassVar

import bpy
import numpy as np
from bpy.types import Context, Object, Panel, Scene

from .addresses import find_scene, make_finder
from .core.errors import SurefootError
from .core.motion.transforms import transform_points
from .core.rigs.stretch import SCALE_TOLERANCE
from .core.scene.colliders import Collider
from .core.scene.limits import check_triangle_count
from .rig.reading import get_frame_rate
from .rig.sampling import sample_world_matrices
from .rig.shared_world import SharedWorld
from .steps import Steps, StepStatus, map_chunks
from .ui.sidebar import SidebarPanel, draw_paragraph

READING_COLLIDERS = StepStatus("Reading colliders", 1.0)
_AFTER_CLIP_SECONDS = 20
"""How long a platform's animation is followed after the last clip, for a response that outlasts it."""


def read_collider(obj: Object, scene: Scene, world: SharedWorld) -> Steps[Collider]:
    """Reads the mesh's current shape, modifiers included, and its animation as a rigid body."""
    vertices, triangles = _read_triangles(obj)
    stop = world.frames.stop + round(_AFTER_CLIP_SECONDS * get_frame_rate(scene))
    frames = range(world.frames.start, stop) if _may_move(obj) else world.frames[:1]
    found, address = make_finder(obj), scene.as_pointer()
    pieces = yield from map_chunks(
        READING_COLLIDERS, len(frames), lambda rows: sample_world_matrices(found(), find_scene(address), frames[rows])
    )
    obj, placements = found(), np.diag([*world.scale, 1]) @ np.concatenate(pieces)
    if not np.isfinite(placements).all():
        raise SurefootError(f"The collider {obj.name} has a NaN or infinite transform. Mend its keys.")
    first = placements[0]
    outward = triangles if np.linalg.det(first) >= 0 else triangles[:, ::-1]
    if np.allclose(placements, first, atol=1e-7):
        return Collider(transform_points(first, vertices), outward, None, obj.surefoot.friction, obj.name)
    shape = vertices @ first[:3, :3].T
    return Collider(shape, outward, _remove_scale(placements, obj.name), obj.surefoot.friction, obj.name)


def is_same_collider(first: Collider, second: Collider) -> bool:
    return all(np.array_equal(value, vars(second)[field]) for field, value in vars(first).items())


def _read_triangles(obj: Object) -> tuple[np.ndarray, np.ndarray]:
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    try:
        if not mesh.polygons:
            raise SurefootError(f"The collider {obj.name} has no faces. Give it some, or clear its Collider box.")
        check_triangle_count(len(mesh.loops) - 2 * len(mesh.polygons), f"The collider {obj.name}")
        mesh.calc_loop_triangles()
        vertices = np.empty((len(mesh.vertices), 3), np.float32)
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.vertices.foreach_get("co", vertices.ravel())
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
        return vertices.astype(float), triangles
    finally:
        evaluated.to_mesh_clear()


def _may_move(obj: Object | None) -> bool:
    return obj is not None and bool(obj.animation_data or obj.constraints or _may_move(obj.parent))


def _remove_scale(placements: np.ndarray, name: str) -> np.ndarray:
    """Rigid transforms (T, 4, 4) for a shape that already has the first frame's scale and rotation.

    They come from an SVD and not from an inverse, because a plane may be scaled to no height.
    """
    linear = placements[:, :3, :3]
    left, _, right = np.linalg.svd(linear @ linear[0].T)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    moves = placements.copy()
    moves[:, :3, :3] = left @ right
    if np.abs(moves[:, :3, :3] @ linear[0] - linear).max() > SCALE_TOLERANCE * np.abs(linear[0]).max():
        raise SurefootError(f"The collider {name} changes its scale. Animate only its location and rotation.")
    return moves


def list_colliders(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if obj.type == "MESH" and obj.surefoot.collides]


class SUREFOOT_PT_colliders(SidebarPanel, Panel):
    bl_label = "Colliders"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        active, meshes = context.view_layer.objects.active, list_colliders(context.scene)
        if active and active.type == "MESH" and active not in meshes and not active.find_armature():
            meshes.append(active)
        for obj in meshes:
            column = self.layout.column(align=True)
            column.prop(obj.surefoot, "collides", text=obj.name, translate=False)
            if obj.surefoot.collides:
                column.prop(obj.surefoot, "friction")
        if not meshes:
            draw_paragraph(self.layout, context, "Select a mesh to make it a step, a seat or an obstacle.", "INFO")
        if not list_colliders(context.scene):
            self.layout.prop(context.scene.surefoot, "infer_supports")


CLASSES = (SUREFOOT_PT_colliders,)
