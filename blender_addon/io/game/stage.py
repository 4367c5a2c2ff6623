"""A temporary scene with copies of a character. The exporters change what they export, so they never see the user's."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ... import compat
from ...rig.animation.curves import CurveChannel, Keys, add_curves, has_channel, read_channel, set_channel
from ...rig.animation.playback import list_all_curves
from ...rig.skin import evaluate_rest_mesh, list_shaping_modifiers

_POSE_PROPERTIES = "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", ".value"


class GameStage:
    """Makes the copies. All are removed when `cleanup` closes."""

    def __init__(self, armature: Object, scene: Scene, cleanup: ExitStack) -> None:
        self._cleanup, self._armature, self._source_scene = cleanup, armature, scene
        self.scene = self._own(bpy.data.scenes.new("Surefoot"), bpy.data.scenes, scene)
        rate = scene.render.fps / scene.render.fps_base
        whole = max(round(rate), 1)  # Blender 3.4's glTF exporter ignores the base
        self.scene.render.fps, self.scene.render.fps_base = whole, whole / rate
        bones = self._own(armature.data.copy(), bpy.data.armatures, armature.data)
        bones.animation_data_clear()
        self.armature = self._own(bpy.data.objects.new("Surefoot", bones), bpy.data.objects, armature)
        self.scene.collection.objects.link(self.armature)

    def add_mesh(self, obj: Object) -> Object:
        """A copy that only the armature moves. Its other modifiers are applied, unless it has shape keys."""
        mesh, to_rest = evaluate_rest_mesh(obj, self._armature, self._source_scene)
        if obj.data.shape_keys or not list_shaping_modifiers(obj):
            bpy.data.meshes.remove(mesh)
            mesh = obj.data.copy()
        mesh = self._own(mesh, bpy.data.meshes, obj.data)
        copy = self._own(bpy.data.objects.new("Surefoot", mesh), bpy.data.objects, obj)
        for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
            mesh.materials[index] = slot.material
        for owner in filter(None, (mesh, mesh.shape_keys)):
            self._unanimate(owner)
        copy.parent = self.armature
        if obj.parent == self._armature and obj.parent_type == "BONE" and obj.parent_bone in obj.parent.data.bones:
            bone = self._armature.data.bones[obj.parent_bone]
            to_rest = np.linalg.inv(bone.matrix_local @ Matrix.Translation((0, bone.length, 0))) @ to_rest
            copy.parent_type, copy.parent_bone = "BONE", bone.name
        else:
            copy.modifiers.new("Armature", "ARMATURE").object = self.armature
        copy.matrix_basis = Matrix(to_rest.tolist())
        self.scene.collection.objects.link(copy)
        return copy

    def drop_missing_images(self) -> list[str]:
        """Returns their names. A material that uses one, on which glTF's exporter fails, is replaced by a copy."""
        slots = [slot for obj in self.scene.objects for slot in obj.material_slots if slot.material]
        names = []
        for material in dict.fromkeys(slot.material for slot in slots):
            nodes = material.node_tree.nodes if material.node_tree else ()
            if missing := [node for node in nodes if getattr(node, "image", None) and not node.image.size[0]]:
                copy = self._own(material.copy(), bpy.data.materials, material)
                for node in missing:
                    names.append(node.image.name)
                    copy.node_tree.nodes.remove(copy.node_tree.nodes[node.name])
                for slot in (slot for slot in slots if slot.material == material):
                    slot.material = copy
        return names

    def add_track(self, owner: ID, name: str, start: int, keys: Keys) -> None:
        """Both exporters make a take of each NLA track, and glTF's joins the tracks that share a name."""
        action = self._own(bpy.data.actions.new("Surefoot"), bpy.data.actions)
        slot = compat.add_slot(action, owner)
        add_curves(action, slot, np.arange(len(next(iter(keys.values())))), keys)
        track = (owner.animation_data or owner.animation_data_create()).nla_tracks.new()
        strip = compat.add_strip(track, start, action, slot)
        track.name, strip.name, strip.extrapolation = name, name, "NOTHING"

    @contextmanager
    def show(self) -> Iterator[None]:
        """Makes this the context's scene, with the armature active. glTF's exporter goes by the window's scene."""
        window, layer = bpy.context.window or bpy.context.window_manager.windows[0], self.scene.view_layers[0]
        shown, posed = (window.scene, window.view_layer), _read_poses(window.scene)
        window.scene = self.scene
        try:
            with bpy.context.temp_override(window=window, scene=self.scene, view_layer=layer):
                layer.objects.active = self.armature
                self.armature.select_set(True)
                yield
        finally:
            window.scene, window.view_layer = shown
            for owner, channel, value in posed:  # coming back plays the frame again, over poses that are not keyed yet
                if read_channel(owner, channel) != value:
                    set_channel(owner, channel, value)

    def _own(self, block: ID, collection: Sequence[ID], original: ID | None = None) -> ID:
        """Has `block` removed in the end. Until then it has the name of `original`, which a game goes by."""
        if original:
            name = original.name
            if not original.library:
                self._cleanup.callback(setattr, original, "name", name)
                original.name = uuid.uuid4().hex
            block.name = name
        self._cleanup.callback(collection.remove, block)  # type: ignore[attr-defined]
        return block

    def _unanimate(self, owner: ID) -> None:
        """Depending on the user's preferences, copying a mesh copies its actions too."""
        action = owner.animation_data and owner.animation_data.action
        owner.animation_data_clear()
        if action and not action.users:
            bpy.data.actions.remove(action)


def _read_poses(scene: Scene) -> list[tuple[ID, CurveChannel, float]]:
    """The present value of each animated transform and shape key."""
    shape_keys = filter(None, (getattr(obj.data, "shape_keys", None) for obj in scene.objects))
    return [
        (owner, channel, read_channel(owner, channel))
        for owner in (*scene.objects, *shape_keys)
        for channel in set(map(CurveChannel.from_curve, list_all_curves(owner)))
        if channel.path.endswith(_POSE_PROPERTIES) and has_channel(owner, channel)
    ]
