"""Adding, duplicating and deleting pushes and projectiles, and the preview's buttons."""

from collections.abc import Callable
from typing import Any, ClassVar

import bpy
from bpy.props import FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, PropertyGroup

from ...core.drop.scene import PUSH_SECONDS, Projectile
from ...core.errors import SurefootError
from ...drop import editing, live
from ...drop.cast import active_hit, characters_of, enabled_hits
from ...selection import require_armature, selected_armature
from ..activity import activity, refuse

_FRESH = {"options": {"SKIP_SAVE"}}
"""An argument is not remembered for the next call."""


def _character(context: Context, name: str = "") -> Object:
    """The one that is named, or selected, or else the first that reacts."""
    if not name:
        reacting = characters_of(context.scene)
        return reacting[0] if reacting and not selected_armature(context) else require_armature(context)
    armature = context.scene.objects.get(name)
    if not armature or armature.type != "ARMATURE":
        raise SurefootError(f"The scene has no armature named {name!r}.")
    return armature


class _Add:
    bl_options: ClassVar = {"UNDO"}
    properties: Any
    add: Callable[..., PropertyGroup]

    character: StringProperty(name="Character", description="The armature's name, if not the selected one", **_FRESH)
    frame: IntProperty(name="Frame", description="When it begins, if not on the current frame", **_FRESH)
    joint: StringProperty(
        name="Joint", description="The SMPL name of the joint to hit", default=editing.CHEST, **_FRESH
    )

    def execute(self, context: Context) -> set[str]:
        names = self.properties.bl_rna.properties.keys()
        given = {
            name: getattr(self, name) for name in names if name != "rna_type" and self.properties.is_property_set(name)
        }
        try:
            armature = _character(context, given.pop("character", ""))
            self.add(context.scene, armature, **{"frame": context.scene.frame_current} | given)
        except SurefootError as error:
            return refuse(self, error)
        activity.show(activity.status)
        return {"FINISHED"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        if preview := live.preview_of(context.scene):
            preview.end_replay()
        outcome = self.execute(context)
        if "FINISHED" in outcome:
            live.start(context.scene).play_from(context.scene.surefoot.hits[-1].frame, held=False)
        return outcome


class AddPush(_Add, Operator):
    """Push the selected character on the current frame. Drag the arrow for direction and strength"""

    bl_idname = "surefoot.add_push"
    bl_label = "Add Push"
    add = staticmethod(editing.add_push)

    force: FloatVectorProperty(name="Force", description="Newtons along the world's axes", subtype="XYZ", **_FRESH)
    newtons: FloatProperty(
        name="Newtons",
        description="From the character's right, if no force is given",
        default=editing.NEWTONS,
        **_FRESH,
    )
    seconds: FloatProperty(name="Duration", default=PUSH_SECONDS, **_FRESH)


class AddProjectile(_Add, Operator):
    """Throw a ball at the selected character on the current frame. Drag the arrow to aim"""

    bl_idname = "surefoot.add_projectile"
    bl_label = "Add Projectile"
    add = staticmethod(editing.add_projectile)

    position: FloatVectorProperty(name="From", subtype="TRANSLATION", **_FRESH)
    velocity: FloatVectorProperty(name="Velocity", subtype="VELOCITY", **_FRESH)
    speed: FloatProperty(
        name="Speed", description="In m/s toward the joint, if no velocity is given", default=editing.SPEED, **_FRESH
    )
    mass: FloatProperty(name="Mass (kg)", default=Projectile.mass, **_FRESH)
    radius: FloatProperty(name="Radius", subtype="DISTANCE", default=Projectile.radius, **_FRESH)
    bounce: FloatProperty(name="Bounce", default=Projectile.bounce, **_FRESH)


class _OnActiveHit:
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_hit(context.scene) is not None


class DuplicateHit(_OnActiveHit, Operator):
    """Duplicate the selected push or projectile"""

    bl_idname = "surefoot.duplicate_hit"
    bl_label = "Duplicate Push or Projectile"

    def execute(self, context: Context) -> set[str]:
        editing.duplicate(context.scene, active_hit(context.scene))
        return {"FINISHED"}


class DeleteHit(_OnActiveHit, Operator):
    """Delete the selected push or projectile. What is baked stays until the next bake"""

    bl_idname = "surefoot.delete_hit"
    bl_label = "Delete Push or Projectile"

    def execute(self, context: Context) -> set[str]:
        editing.delete(context.scene, context.scene.surefoot.active_hit)
        live.note_change(None, context)
        return {"FINISHED"}


class AnotherTake(Operator):
    """Try another response to the same pushes"""

    bl_idname = "surefoot.another_take"
    bl_label = "Another Take"
    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        scene = context.scene
        scene.surefoot.seed += 1
        if not bpy.app.background:
            first = min((hit.frame for hit in enabled_hits(scene)), default=scene.frame_current)
            live.start(scene).play_from(first, held=False)
        return {"FINISHED"}


class TogglePreview(Operator):
    """Show the response on the characters without changing a key. While it plays, drag on a body to push it"""

    bl_idname = "surefoot.preview"
    bl_label = "Preview"
    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        if live.preview_of(context.scene):
            live.stop()
            return {"FINISHED"}
        try:
            if not characters_of(context.scene):
                require_armature(context).surefoot.reacts = True
        except SurefootError as error:
            return refuse(self, error)
        activity.show(activity.status)
        live.start(context.scene)
        return {"FINISHED"}


CLASSES = (AddPush, AddProjectile, DuplicateHit, DeleteHit, AnotherTake, TogglePreview)
