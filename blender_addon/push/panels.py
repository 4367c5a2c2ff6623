"""The panels for pushes and projectiles, and for how a character reacts."""

from typing import Any, ClassVar

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ..core.motion.skeleton import JOINT_NAMES
from ..restore.keyed.panels import draw_pins
from ..ui.selection import get_active_armature, require_armature
from ..ui.sidebar import SidebarPanel, draw_column, draw_failure, draw_paragraph
from .hits import PUSH, get_active_hit, is_in_scene
from .operators import (
    SUREFOOT_OT_add_projectile,
    SUREFOOT_OT_add_push,
    SUREFOOT_OT_another_take,
    SUREFOOT_OT_delete_hit,
    SUREFOOT_OT_duplicate_hit,
    SUREFOOT_OT_preview,
)
from .preview import live
from .viewport.arrows import format_strength

_PUSH_ICON, _PROJECTILE_ICON = "EMPTY_SINGLE_ARROW", "SPHERE"
_AT_THE_END = "The response comes after the last frame. Bake extends the clip. To preview it, raise the End frame."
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
        row.alert = hit.kind == PUSH and not is_in_scene(context.scene, hit.character)
        row.prop(hit, "name", text="", emboss=False, icon=_PUSH_ICON if hit.kind == PUSH else _PROJECTILE_ICON)
        strength = row.row()
        strength.alignment = "RIGHT"
        strength.label(text=format_strength(hit), translate=False)
        row.prop(hit, "enabled", text="")


class SUREFOOT_PT_push(SidebarPanel, Panel):
    bl_label = "Push"

    def draw(self, context: Context) -> None:
        layout, settings, preview = self.layout, context.scene.surefoot, live.get_preview(context.scene)
        adding = layout.row(align=True)
        adding.operator(SUREFOOT_OT_add_push.bl_idname, text="Push", icon=_PUSH_ICON)
        adding.operator(SUREFOOT_OT_add_projectile.bl_idname, text="Projectile", icon=_PROJECTILE_ICON)
        layout.operator_menu_enum(SUREFOOT_OT_add_push.bl_idname, "preset", text="Preset", icon="PRESET")
        if settings.hits:
            listing = layout.row()
            listing.template_list(SUREFOOT_UL_hits.__name__, "", settings, "hits", settings, "active_hit", rows=2)
            buttons = listing.column(align=True)
            buttons.operator(SUREFOOT_OT_duplicate_hit.bl_idname, text="", icon="DUPLICATE")
            buttons.operator(SUREFOOT_OT_delete_hit.bl_idname, text="", icon="X")

        watching = layout.row(align=True)
        watching.operator(
            SUREFOOT_OT_preview.bl_idname, icon="HIDE_OFF" if preview else "HIDE_ON", depress=bool(preview)
        )
        watching.prop(
            settings, "show_ghost", text="", icon="GHOST_ENABLED" if settings.show_ghost else "GHOST_DISABLED"
        )
        take = layout.column(align=True)
        take.prop(settings, "seed")
        take.operator(SUREFOOT_OT_another_take.bl_idname, icon="FILE_REFRESH")
        draw_failure(layout, context, SUREFOOT_OT_add_push, SUREFOOT_OT_add_projectile, SUREFOOT_OT_preview)
        for note in preview.cache.scene_sim.list_notes() if preview and preview.cache.scene_sim else ():
            draw_paragraph(layout, context, note, "INFO")
        if preview and preview.failure:
            draw_paragraph(layout.box(), context, preview.failure, "ERROR")
        elif preview and preview.status:
            layout.label(text=f"{preview.status.stage}  {preview.status.done:.0%}", icon="TIME")
        elif preview and not settings.hits:
            draw_paragraph(layout, context, "Play, and drag on the body to push it.", "INFO")


class SUREFOOT_PT_hit(SidebarPanel, Panel):
    bl_label = ""
    bl_parent_id = SUREFOOT_PT_push.__name__

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_active_hit(context.scene) is not None

    def draw_header(self, context: Context) -> None:
        if hit := get_active_hit(context.scene):
            self.layout.label(text=hit.name, translate=False)

    def draw(self, context: Context) -> None:
        layout, hit = self.layout, context.scene.surefoot.hits[context.scene.surefoot.active_hit]
        if hit.kind == PUSH:
            where = layout.column(align=True)
            where.prop(hit, "character", text="")
            where.prop(hit, "joint", text="")
            draw_column(layout, hit, "newtons", "frame", "seconds")
            draw_column(layout, hit, "force")
        else:
            draw_column(layout, hit, "speed", "frame", "mass", "radius", "bounce")
            draw_column(layout, hit, "position", "velocity")
        if hit.frame >= context.scene.frame_end:
            draw_paragraph(layout, context, _AT_THE_END, "INFO")
        preview = live.get_preview(context.scene)
        if preview and preview.scene_sim and any(hit.id in source.baked_hits for source in preview.scene_sim.sources):
            draw_paragraph(layout, context, "The clip already holds this, so it is not applied again.", "INFO")


class SUREFOOT_PT_direction(SidebarPanel, Panel):
    bl_label = "Direction"
    bl_parent_id = SUREFOOT_PT_hit.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        hit = get_active_hit(context.scene)
        return hit is not None and hit.kind == PUSH

    def draw(self, context: Context) -> None:
        layout, hit = self.layout, context.scene.surefoot.hits[context.scene.surefoot.active_hit]
        layout.label(text="Mark to End On")
        layout.prop(hit, "mark", text="")
        draw_column(layout, hit, "trips", "collapses", *["collapse_seconds"] * hit.collapses, "down_seconds")
        draw_column(layout, hit, "has_deadline", *["back_by"] * hit.has_deadline)


class SUREFOOT_PT_character(SidebarPanel, Panel):
    bl_label = "Character Reacts"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_active_armature(context) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.prop(require_armature(context).surefoot, "reacts", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, require_armature(context).surefoot
        draw_column(layout, settings, "acting", "mass", "strength", "recovery_seconds")
        layout.row().prop(settings, "afterwards", expand=True)
        layout.prop(settings, "clip_waits")
        layout.prop(settings, "gets_up")
        if settings.gets_up:
            draw_column(layout, settings, "grogginess")
        layout.label(text="Steer To")
        layout.prop(settings, "target", text="")
        if settings.target:
            layout.prop(settings, "steer_from")
        if settings.target and not is_in_scene(context.scene, settings.target):
            draw_paragraph(layout, context, "The target was deleted, so nothing steers.", "INFO")


class SUREFOOT_PT_stiffness(SidebarPanel, Panel):
    bl_label = "Limp and Stiff Joints"
    bl_parent_id = SUREFOOT_PT_character.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if not (armature := get_active_armature(context)):
            return
        for kinds in _BY_LIMB:
            column = self.layout.column(align=True)
            for joint in (joint for kind in kinds for joint in JOINT_NAMES if kind in joint):
                column.prop(armature.surefoot.stiffness, joint, slider=True)


class SUREFOOT_PT_reaction_pins(SidebarPanel, Panel):
    bl_label = "Pins"
    bl_parent_id = SUREFOOT_PT_character.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if get_active_armature(context):
            draw_pins(self.layout, context)


CLASSES = (
    SUREFOOT_UL_hits,
    SUREFOOT_PT_push,
    SUREFOOT_PT_hit,
    SUREFOOT_PT_direction,
    SUREFOOT_PT_character,
    SUREFOOT_PT_stiffness,
    SUREFOOT_PT_reaction_pins,
)
