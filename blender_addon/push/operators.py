"""The operators that add, duplicate and delete hits, and that preview and bake the response."""

from collections.abc import Callable
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, PropertyGroup

from ..core.errors import SurefootError
from ..core.scene.description import PUSH_SECONDS, Projectile
from ..core.scene.presets import PRESETS
from ..steps import Steps
from ..ui.activity import activity, refuse
from ..ui.selection import get_active_armature, require_armature
from ..ui.stepped_operator import SteppedOperator
from . import editing
from .baking import bake_response
from .hits import get_active_hit, list_characters, list_enabled_hits
from .preview import live
from .simulation import SimulationCache

_NOT_REMEMBERED = {"options": {"SKIP_SAVE"}}
"""Blender would otherwise reuse an argument in the next call."""


def _choose_character(context: Context, name: str = "") -> Object:
    """The armature that is named, or else the selected one, or else the first that reacts."""
    if not name:
        reacting = list_characters(context.scene)
        return reacting[0] if reacting and not get_active_armature(context) else require_armature(context)
    armature = context.scene.objects.get(name)
    if not armature or armature.type != "ARMATURE":
        raise SurefootError(f"The scene has no armature named {name!r}.")
    return armature


class _AddHitOperator:
    bl_options: ClassVar = {"UNDO"}
    properties: Any
    add: Callable[..., PropertyGroup]

    character: StringProperty(
        name="Character", description="The armature's name, if not the selected one", **_NOT_REMEMBERED
    )
    frame: IntProperty(name="Frame", description="When it begins, if not on the current frame", **_NOT_REMEMBERED)
    joint: StringProperty(
        name="Joint", description="The SMPL name of the joint to hit", default=editing.CHEST, **_NOT_REMEMBERED
    )

    def execute(self, context: Context) -> set[str]:
        names = self.properties.bl_rna.properties.keys()
        given = {
            name: getattr(self, name) for name in names if name != "rna_type" and self.properties.is_property_set(name)
        }
        try:
            armature = _choose_character(context, given.pop("character", ""))
            self.add(context.scene, armature, **{"frame": context.scene.frame_current} | given)
        except SurefootError as error:
            return refuse(self, error)
        activity.show(activity.status)
        return {"FINISHED"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        if preview := live.get_preview(context.scene):
            preview.end_playback()
        outcome = self.execute(context)
        if "FINISHED" in outcome:
            live.start(context.scene).play_from(context.scene.surefoot.hits[-1].frame, held=False)
        return outcome


class SUREFOOT_OT_add_push(_AddHitOperator, Operator):
    """Push the selected character on the current frame. Drag the arrow for direction and strength"""

    bl_idname = "surefoot.add_push"
    bl_label = "Add Push"
    add = staticmethod(editing.add_push)

    force: FloatVectorProperty(
        name="Force", description="Newtons along the world's axes", subtype="XYZ", **_NOT_REMEMBERED
    )
    newtons: FloatProperty(
        name="Newtons",
        description="From the character's right, if no force is given",
        default=editing.DEFAULT_NEWTONS,
        **_NOT_REMEMBERED,
    )
    seconds: FloatProperty(name="Duration", default=PUSH_SECONDS, **_NOT_REMEMBERED)
    preset: EnumProperty(
        name="Preset",
        items=[(name.upper(), name.title(), preset.description) for name, preset in PRESETS.items()],
        **_NOT_REMEMBERED,
    )


class SUREFOOT_OT_add_projectile(_AddHitOperator, Operator):
    """Throw a ball at the selected character on the current frame. Drag the arrow to aim"""

    bl_idname = "surefoot.add_projectile"
    bl_label = "Add Projectile"
    add = staticmethod(editing.add_projectile)

    position: FloatVectorProperty(name="From", subtype="TRANSLATION", **_NOT_REMEMBERED)
    velocity: FloatVectorProperty(name="Velocity", subtype="VELOCITY", **_NOT_REMEMBERED)
    speed: FloatProperty(
        name="Speed",
        description="In m/s toward the joint, if no velocity is given",
        default=editing.DEFAULT_SPEED,
        **_NOT_REMEMBERED,
    )
    mass: FloatProperty(name="Mass (kg)", default=Projectile.mass, **_NOT_REMEMBERED)
    radius: FloatProperty(name="Radius", subtype="DISTANCE", default=Projectile.radius, **_NOT_REMEMBERED)
    bounce: FloatProperty(name="Bounce", default=Projectile.bounce, **_NOT_REMEMBERED)


class _ActiveHitOperator:
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_active_hit(context.scene) is not None


class SUREFOOT_OT_duplicate_hit(_ActiveHitOperator, Operator):
    """Duplicate the selected push or projectile"""

    bl_idname = "surefoot.duplicate_hit"
    bl_label = "Duplicate Push or Projectile"

    def execute(self, context: Context) -> set[str]:
        editing.duplicate(context.scene, get_active_hit(context.scene))
        return {"FINISHED"}


class SUREFOOT_OT_delete_hit(_ActiveHitOperator, Operator):
    """Delete the selected push or projectile. What is baked stays until the next bake"""

    bl_idname = "surefoot.delete_hit"
    bl_label = "Delete Push or Projectile"

    def execute(self, context: Context) -> set[str]:
        editing.delete(context.scene, context.scene.surefoot.active_hit)
        live.note_change(None, context)
        return {"FINISHED"}


class SUREFOOT_OT_another_take(Operator):
    """Try another response to the same pushes"""

    bl_idname = "surefoot.another_take"
    bl_label = "Another Take"
    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        scene = context.scene
        scene.surefoot.seed += 1
        if not bpy.app.background:
            first = min((hit.frame for hit in list_enabled_hits(scene)), default=scene.frame_current)
            live.start(scene).play_from(first, held=False)
        return {"FINISHED"}


class SUREFOOT_OT_preview(Operator):
    """Show the response on the characters without changing a key. While it plays, drag on a body to push it"""

    bl_idname = "surefoot.preview"
    bl_label = "Preview"
    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        if live.get_preview(context.scene):
            live.stop()
            return {"FINISHED"}
        try:
            if not list_characters(context.scene):
                require_armature(context).surefoot.reacts = True
        except SurefootError as error:
            return refuse(self, error)
        activity.show(activity.status)
        live.start(context.scene)
        return {"FINISHED"}


class SUREFOOT_OT_bake(SteppedOperator, Operator):
    """Write the response to a new action for each character and projectile in it"""

    bl_idname = "surefoot.bake"
    bl_label = "Bake"

    extend: BoolProperty(
        name="Extend",
        description="Go on past the clip's end until the response is over",
        default=True,
        options={"SKIP_SAVE"},
    )
    seed: IntProperty(name="Take", description="Bake this take, and make it the scene's", min=0, options={"SKIP_SAVE"})

    def steps(self, context: Context) -> Steps[int]:
        preview = live.get_preview(context.scene)
        live.stop()
        seed = self.seed if self.properties.is_property_set("seed") else None
        self._cache = preview.cache if preview else SimulationCache(context.scene)
        return bake_response(self._cache, self.extend, seed)

    def report_result(self, result: int) -> None:
        live.stop()
        if result:
            self.report({"INFO"}, f"Baked the response of {result} character{'s' * (result > 1)}.")
        else:
            self.report({"WARNING"}, "Nothing touches a character, so each keeps its clip.")
        scene_sim = self._cache.scene_sim
        if (
            scene_sim
            and not self.extend
            and any(p.frame + 1 >= scene_sim.scene.frame_count for p in scene_sim.scene.pushes)
        ):
            self.report({"WARNING"}, "A push is on the clip's last frame. Bake with Extend, which lengthens the clip.")
        for note in scene_sim.list_notes() if scene_sim else ():
            self.report({"WARNING"}, note)


CLASSES = (
    SUREFOOT_OT_add_push,
    SUREFOOT_OT_add_projectile,
    SUREFOOT_OT_duplicate_hit,
    SUREFOOT_OT_delete_hit,
    SUREFOOT_OT_another_take,
    SUREFOOT_OT_preview,
    SUREFOOT_OT_bake,
)
