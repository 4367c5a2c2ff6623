"""What the panels of the Surefoot tab share."""

import textwrap
from typing import ClassVar

from bpy.types import Context, PropertyGroup, UILayout

from .. import compat
from .activity import activity
from .selection import get_active_armature

_CHARACTER_PIXELS, _MARGIN_PIXELS, _ICON_PIXELS = 6.8, 75, 18
"""A letter's width and the panel's margins, at an interface scale of 1. Blender's labels do not wrap by themselves."""


class SidebarPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Surefoot"


def draw_job_button(layout: UILayout, operator: str, icon: str) -> None:
    """Draws the operator's button or, while it runs, its progress."""
    if not draw_job_progress(layout, operator):
        _add_tall_column(layout).operator(operator, icon=icon)


def draw_job_progress(layout: UILayout, *operators: str) -> bool:
    """Draws the progress if one of `operators` is running, and returns whether one is."""
    if not activity.status or activity.job not in operators:
        return False
    compat.draw_progress(_add_tall_column(layout), activity.status.done, activity.status.stage)
    if activity.status.stoppable:
        layout.operator("surefoot.stop", text="Finishing" if activity.has_enough else "Stop and Keep", icon="CHECKMARK")
    layout.label(text="Cancel", icon="EVENT_ESC")
    if activity.is_previewing:  # last, so that no button moves under the pointer
        layout.label(text="Showing a preview", icon="HIDE_OFF")
    return True


def _add_tall_column(layout: UILayout) -> UILayout:
    column = layout.column()
    column.scale_y = 1.6
    return column


def draw_failure(layout: UILayout, context: Context, *operators: type) -> None:
    if activity.failure and activity.failed_operator in operators:
        draw_paragraph(layout.box(), context, activity.failure, "ERROR")


def draw_paragraph(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    indent = "NONE" if icon == "NONE" else "BLANK1"
    margin = _MARGIN_PIXELS - _ICON_PIXELS * (icon == "NONE")
    width = (context.region.width / context.preferences.system.ui_scale - margin) / _CHARACTER_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(int(width), 12))):
        column.label(text=line, icon=indent if number else icon, translate=False)


def draw_column(layout: UILayout, settings: PropertyGroup, *names: str) -> None:
    """Gives each property a row of its own. The sidebar opens so narrow that it cuts off numbers side by side."""
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


class RestoreSubpanel(SidebarPanel):
    """A folded panel inside Restore Settings, shown while a character is selected."""

    bl_parent_id = "SUREFOOT_PT_restore_settings"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return get_active_armature(context) is not None
