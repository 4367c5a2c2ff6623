"""What folds away under the Restore button: flawed spans, footage and quality."""

from pathlib import PureWindowsPath
from typing import Any, ClassVar

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ... import compat
from ...preferences import preferences
from ...repair.spans import has_list
from ...selection import require_armature, selected_armature
from ..sidebar import InSidebar, failure_of, job_progress, paragraph
from .flaw_operators import AddFlaw, FindFlaws, RemoveFlaw, Repair, RepairAgain
from .panels import SUREFOOT_PT_restore


class Folded(InSidebar):
    bl_parent_id = SUREFOOT_PT_restore.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return selected_armature(context) is not None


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
        row = layout.split(factor=0.4)
        row.label(text=f"{span.first}-{span.last}", translate=False)
        row.label(text=span.kind.capitalize() or "Marked", translate=False)


class SUREFOOT_PT_flaws(Folded, Panel):
    bl_label = "Flawed Frames"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.surefoot, "repair", text="")

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        settings, listed = armature.surefoot_repair, has_list(armature)
        finding = layout.row(align=True)
        finding.operator(FindFlaws.bl_idname, icon="VIEWZOOM")
        finding.operator(AddFlaw.bl_idname, text="", icon="ADD")
        finding.operator(RemoveFlaw.bl_idname, text="", icon="REMOVE")
        if listed and settings.spans:
            layout.template_list(SUREFOOT_UL_flaws.__name__, "", settings, "spans", settings, "active_span", rows=2)
            span = settings.spans[min(settings.active_span, len(settings.spans) - 1)]
            ends = layout.row(align=True)
            ends.prop(span, "first")
            ends.prop(span, "last")
            take = layout.row(align=True)
            take.operator(RepairAgain.bl_idname, icon="FILE_REFRESH")
            number = take.row(align=True)
            number.ui_units_x = 2.5
            number.prop(span, "take", text="")
        if listed:
            layout.prop(settings, "keep_list")
        for note in settings.notes.splitlines():
            paragraph(layout, context, note, "INFO")
        if not job_progress(layout, FindFlaws.bl_idname, Repair.bl_idname, RepairAgain.bl_idname):
            layout.operator(Repair.bl_idname, icon="BRUSH_DATA")
        failure_of(layout, context, FindFlaws, AddFlaw, Repair, RepairAgain)


class SUREFOOT_PT_footage(Folded, Panel):
    bl_label = "Footage"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(require_armature(context).surefoot_repair, "use_footage", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, require_armature(context).surefoot_repair
        layout.active = settings.use_footage
        if settings.contents:
            paragraph(layout, context, settings.contents, "CAMERA_DATA")
        else:
            paragraph(layout, context, "This character has no camera, so the motion alone is used.", "INFO")
        if settings.found_video and not settings.video:
            name = PureWindowsPath(settings.found_video).name  # splits at either slash
            layout.label(text=name, icon="FILE_MOVIE", translate=False)
        if settings.contents or settings.video:
            layout.prop(settings, "video")
        has_weights = compat.may_go_online() or preferences(context).sam_checkpoint
        if (settings.video or settings.found_video) and not has_weights:
            paragraph(layout, context, "The first video needs online access, to download its models.", "URL")


class SUREFOOT_PT_quality(Folded, Panel):
    bl_label = "Quality"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=f"{context.scene.surefoot.quality.capitalize()}  ")

    def draw(self, context: Context) -> None:
        settings = context.scene.surefoot
        self.layout.row().prop(settings, "quality", expand=True)
        if settings.quality == "BEST":
            self.layout.prop(settings, "budget_seconds")
            if not settings.budget_seconds:
                paragraph(self.layout, context, "Up to 20 times the clip's length.", "TIME")


CLASSES = (SUREFOOT_UL_flaws, SUREFOOT_PT_flaws, SUREFOOT_PT_footage, SUREFOOT_PT_quality)
