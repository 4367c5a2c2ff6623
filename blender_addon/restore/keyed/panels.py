"""The Hand-Keyed, Loose Parts and Pins panels."""

from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ...ui.selection import require_armature
from ...ui.sidebar import RestoreSubpanel, draw_column, draw_failure
from ..clip_spans import plays_clip
from .operators import SUREFOOT_OT_add_pin, SUREFOOT_OT_remove_pin
from .pins import get_active_pin, list_pins

_LOOSE = "loose_arms", "loose_spine", "loose_head"


class SUREFOOT_PT_keyed(RestoreSubpanel, Panel):
    bl_label = "Hand-Keyed"

    def draw(self, context: Context) -> None:
        settings = require_armature(context).surefoot_keyed
        self.layout.prop(settings, "source", text="")
        column = self.layout.column()
        column.active = settings.source != "CAPTURED"
        column.label(text="Jumps keep their")
        column.row().prop(settings, "jumps", expand=True)
        draw_column(column, settings, "hold_poses", "few_keys")
        if settings.few_keys:
            column.prop(context.scene.surefoot, "tolerance_mm")


class SUREFOOT_PT_loose(RestoreSubpanel, Panel):
    bl_label = "Loose Parts"

    def draw_header_preset(self, context: Context) -> None:
        if count := sum(bool(getattr(require_armature(context).surefoot_keyed, name)) for name in _LOOSE):
            self.layout.label(text=f"{count} set  ")

    def draw(self, context: Context) -> None:
        draw_column(self.layout, require_armature(context).surefoot_keyed, *_LOOSE)


class SUREFOOT_UL_pins(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        pin: PropertyGroup,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        number, (side, part) = list_pins(data.id_data).index(pin) + 1, pin.part.title().split("_")
        layout.label(text=f"{number}  {part} {side[0]}  {pin.first}-{pin.last}", translate=False)

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        """Hides the pins of the armature's other clips."""
        return [self.bitflag_filter_item * plays_clip(data.id_data, pin) for pin in data.spans], []


class SUREFOOT_PT_pins(RestoreSubpanel, Panel):
    bl_label = "Pins"

    def draw_header_preset(self, context: Context) -> None:
        if count := len(list_pins(require_armature(context))):
            self.layout.label(text=f"{count} set  ")

    def draw(self, context: Context) -> None:
        draw_pins(self.layout, context)


def draw_pins(layout: UILayout, context: Context) -> None:
    armature = require_armature(context)
    editing = layout.row(align=True)
    editing.operator_menu_enum(SUREFOOT_OT_add_pin.bl_idname, "part", icon="ADD")
    editing.operator(SUREFOOT_OT_remove_pin.bl_idname, text="", icon="REMOVE")
    if pin := get_active_pin(armature):
        settings = armature.surefoot_pins
        layout.template_list(SUREFOOT_UL_pins.__name__, "", settings, "spans", settings, "active_span", rows=2)
        layout.prop(pin, "part", text="")
        draw_column(layout, pin, "first", "last")
        layout.prop(pin, "target", text="")
        if pin.target:
            layout.prop(pin, "keep_offset")
    draw_failure(layout, context, SUREFOOT_OT_add_pin)


CLASSES = (SUREFOOT_PT_keyed, SUREFOOT_PT_loose, SUREFOOT_UL_pins, SUREFOOT_PT_pins)
