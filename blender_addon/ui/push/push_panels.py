"""The panels for pushes and projectiles, for how a character reacts, and for colliders."""

from typing import Any, ClassVar

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ...core.motion.skeleton import JOINT_NAMES
from ...drop import live
from ...drop.cast import PUSH, active_hit, colliders_of, is_in
from ...overlay.arrows import strength_in_words
from ...selection import require_armature, selected_armature
from ..sidebar import InSidebar, failure_of, job_button, paragraph
from .bake_operator import Bake
from .hit_operators import AddProjectile, AddPush, AnotherTake, DeleteHit, DuplicateHit, TogglePreview

_PUSH_ICON, _PROJECTILE_ICON = "EMPTY_SINGLE_ARROW", "SPHERE"
_BY_LIMB = (
    ("spine", "neck", "head"),
    ("collar", "shoulder", "elbow", "wrist"),
    ("hip", "knee", "ankle", "foot"),
)


class SUREFOOT_UL_hits(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        hit: PropertyGroup,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        row = layout.row(align=True)
        row.alert = hit.kind == PUSH and not is_in(context.scene, hit.character)
        row.prop(hit, "name", text="", emboss=False, icon=_PUSH_ICON if hit.kind == PUSH else _PROJECTILE_ICON)
        strength = row.row()
        strength.alignment = "RIGHT"
        strength.label(text=strength_in_words(hit), translate=False)
        row.prop(hit, "enabled", text="")


class SUREFOOT_PT_push(InSidebar, Panel):
    bl_label = "Push"

    def draw(self, context: Context) -> None:
        layout, settings, preview = self.layout, context.scene.surefoot, live.preview_of(context.scene)
        adding = layout.row(align=True)
        adding.operator(AddPush.bl_idname, text="Push", icon=_PUSH_ICON)
        adding.operator(AddProjectile.bl_idname, text="Projectile", icon=_PROJECTILE_ICON)
        if settings.hits:
            listing = layout.row()
            listing.template_list(SUREFOOT_UL_hits.__name__, "", settings, "hits", settings, "active_hit", rows=2)
            buttons = listing.column(align=True)
            buttons.operator(DuplicateHit.bl_idname, text="", icon="DUPLICATE")
            buttons.operator(DeleteHit.bl_idname, text="", icon="X")

        watching = layout.row(align=True)
        watching.operator(TogglePreview.bl_idname, icon="HIDE_OFF" if preview else "HIDE_ON", depress=bool(preview))
        watching.prop(
            settings, "show_ghost", text="", icon="GHOST_ENABLED" if settings.show_ghost else "GHOST_DISABLED"
        )
        take = layout.row(align=True)
        take.operator(AnotherTake.bl_idname, icon="FILE_REFRESH")
        number = take.row(align=True)
        number.ui_units_x = 2.5
        number.prop(settings, "seed", text="")
        job_button(layout, Bake.bl_idname, "KEYINGSET")
        failure_of(layout, context, AddPush, AddProjectile, TogglePreview, Bake)
        if preview and preview.failure:
            paragraph(layout.box(), context, preview.failure, "ERROR")
        elif preview and preview.status:
            layout.label(text=f"{preview.status.stage}  {preview.status.done:.0%}", icon="TIME")
        elif preview and not settings.hits:
            paragraph(layout, context, "Play, and drag on the body to push it.", "INFO")


class SUREFOOT_PT_hit(InSidebar, Panel):
    bl_label = ""
    bl_parent_id = SUREFOOT_PT_push.__name__

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_hit(context.scene) is not None

    def draw_header(self, context: Context) -> None:
        if hit := active_hit(context.scene):
            self.layout.label(text=hit.name, translate=False)

    def draw(self, context: Context) -> None:
        layout, hit = self.layout, context.scene.surefoot.hits[context.scene.surefoot.active_hit]
        if hit.kind == PUSH:
            where = layout.column(align=True)
            where.prop(hit, "character", text="")
            where.prop(hit, "joint", text="")
            _column(layout, hit, "newtons", "frame", "seconds")
            layout.row().prop(hit, "force", text="")
        else:
            _column(layout, hit, "speed", "frame", "mass", "radius", "bounce")
            vectors = layout.row()
            _column(vectors, hit, "position")
            _column(vectors, hit, "velocity")
        preview = live.preview_of(context.scene)
        if preview and preview.staged and any(hit.id in actor.baked_hits for actor in preview.staged.actors):
            paragraph(layout, context, "The clip already holds this, so it is not applied again.", "INFO")


class SUREFOOT_PT_character(InSidebar, Panel):
    bl_label = "Character Reacts"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return selected_armature(context) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.prop(require_armature(context).surefoot, "reacts", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, require_armature(context).surefoot
        _column(layout, settings, "mass", "strength", "recovery_seconds")
        layout.row().prop(settings, "afterwards", expand=True)
        layout.prop(settings, "gets_up")
        layout.label(text="Steer To")
        layout.prop(settings, "target", text="")
        if settings.target and not is_in(context.scene, settings.target):
            paragraph(layout, context, "The target was deleted, so nothing steers.", "INFO")


class SUREFOOT_PT_stiffness(InSidebar, Panel):
    bl_label = "Limp and Stiff Joints"
    bl_parent_id = SUREFOOT_PT_character.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if not (armature := selected_armature(context)):
            return
        for kinds in _BY_LIMB:
            column = self.layout.column(align=True)
            for joint in (joint for kind in kinds for joint in JOINT_NAMES if kind in joint):
                column.prop(armature.surefoot.stiffness, joint, slider=True)


class SUREFOOT_PT_colliders(InSidebar, Panel):
    bl_label = "Colliders"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        active, meshes = context.view_layer.objects.active, colliders_of(context.scene)
        if active and active.type == "MESH" and active not in meshes and not active.find_armature():
            meshes.append(active)
        for obj in meshes:
            column = self.layout.column(align=True)
            column.prop(obj.surefoot, "collides", text=obj.name, translate=False)
            if obj.surefoot.collides:
                column.prop(obj.surefoot, "friction")
        if not meshes:
            paragraph(self.layout, context, "Select a mesh to make it a step, a seat or an obstacle.", "INFO")
        if not colliders_of(context.scene):
            self.layout.prop(context.scene.surefoot, "infer_supports")


def _column(layout: UILayout, settings: PropertyGroup, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


CLASSES = (
    SUREFOOT_UL_hits,
    SUREFOOT_PT_push,
    SUREFOOT_PT_hit,
    SUREFOOT_PT_character,
    SUREFOOT_PT_stiffness,
    SUREFOOT_PT_colliders,
)
