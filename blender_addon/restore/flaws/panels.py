"""The Flawed Frames and Footage panels."""

from pathlib import PureWindowsPath
from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ... import compat
from ...engine.panels import draw_extras_prompt
from ...preferences import get_preferences
from ...ui.selection import require_armature
from ...ui.sidebar import RestoreSubpanel, draw_column, draw_failure, draw_job_progress, draw_paragraph
from .operators import (
    SUREFOOT_OT_add_flaw,
    SUREFOOT_OT_find_flaws,
    SUREFOOT_OT_remove_flaw,
    SUREFOOT_OT_repair,
    SUREFOOT_OT_repair_again,
)
from .spans import has_flaw_list


class SUREFOOT_UL_flaws(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        span: PropertyGroup,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.label(text=f"{span.first}-{span.last}  {span.kind.capitalize() or 'Marked'}", translate=False)


class SUREFOOT_PT_flaws(RestoreSubpanel, Panel):
    bl_label = "Flawed Frames"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.surefoot, "repair", text="")

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        settings, listed = armature.surefoot_repair, has_flaw_list(armature)
        finding = layout.row(align=True)
        finding.operator(SUREFOOT_OT_find_flaws.bl_idname, icon="VIEWZOOM")
        finding.operator(SUREFOOT_OT_add_flaw.bl_idname, text="", icon="ADD")
        finding.operator(SUREFOOT_OT_remove_flaw.bl_idname, text="", icon="REMOVE")
        if listed and settings.spans:
            layout.template_list(SUREFOOT_UL_flaws.__name__, "", settings, "spans", settings, "active_span", rows=2)
            span = settings.spans[min(settings.active_span, len(settings.spans) - 1)]
            draw_column(layout, span, "first", "last")
            take = layout.column(align=True)
            take.prop(span, "take")
            take.operator(SUREFOOT_OT_repair_again.bl_idname, icon="FILE_REFRESH")
        if listed:
            layout.prop(settings, "keep_list")
        for note in settings.notes.splitlines():
            draw_paragraph(layout, context, note, "INFO")
        if not draw_job_progress(
            layout, SUREFOOT_OT_find_flaws.bl_idname, SUREFOOT_OT_repair.bl_idname, SUREFOOT_OT_repair_again.bl_idname
        ):
            layout.operator(SUREFOOT_OT_repair.bl_idname, icon="BRUSH_DATA")
        draw_failure(
            layout, context, SUREFOOT_OT_find_flaws, SUREFOOT_OT_add_flaw, SUREFOOT_OT_repair, SUREFOOT_OT_repair_again
        )


class SUREFOOT_PT_footage(RestoreSubpanel, Panel):
    bl_label = "Footage"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(require_armature(context).surefoot_repair, "use_footage", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, require_armature(context).surefoot_repair
        layout.active = settings.use_footage
        if settings.contents:
            draw_paragraph(layout, context, settings.contents, "CAMERA_DATA")
        else:
            draw_paragraph(layout, context, "This character has no camera, so the motion alone is used.", "INFO")
        if settings.found_video and not settings.video:
            name = PureWindowsPath(settings.found_video).name  # splits at either slash
            layout.label(text=name, icon="FILE_MOVIE", translate=False)
        if settings.contents or settings.video:
            layout.prop(settings, "video")
        if settings.video or settings.found_video:
            draw_extras_prompt(layout, context)
        has_weights = compat.may_go_online() or get_preferences(context).sam_checkpoint
        if (settings.video or settings.found_video) and not has_weights:
            draw_paragraph(layout, context, "The first video needs online access, to download its models.", "URL")


CLASSES = (SUREFOOT_UL_flaws, SUREFOOT_PT_flaws, SUREFOOT_PT_footage)
