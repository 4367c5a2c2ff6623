"""The Contacts panel, and the operator that makes the contacts automatic again."""

from typing import Any, ClassVar

from bpy.types import Context, Operator, Panel

from ...bake.records import RESTORED
from ...bake.results import get_current_result, get_shown_result
from ...core.physics_report import CONTACT_PARTS
from ...ui.redrawing import redraw_editors
from ...ui.selection import get_active_armature, require_armature
from ...ui.sidebar import SidebarPanel, draw_paragraph
from ..result_panel import SUREFOOT_PT_result
from .edits import make_automatic, read_contact_edits
from .keys import get_contact_curves


class SUREFOOT_OT_automatic_contacts(Operator):
    """Forget the edits to the contact keys, so that the next restore finds the contacts itself"""

    bl_idname = "surefoot.automatic_contacts"
    bl_label = "Automatic"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("The contacts are automatic")
        armature = get_active_armature(context)
        return bool(armature and read_contact_edits(armature))

    def execute(self, context: Context) -> set[str]:
        armature = require_armature(context)
        make_automatic(armature, get_current_result(armature, RESTORED))
        armature.update_tag(refresh={"TIME"})
        redraw_editors()
        return {"FINISHED"}


class SUREFOOT_PT_contacts(SidebarPanel, Panel):
    bl_label = "Contacts"
    bl_parent_id = SUREFOOT_PT_result.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = get_active_armature(context)
        result = armature and get_current_result(armature, RESTORED)
        return bool(result and get_contact_curves(result))

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text="Edited  " if read_contact_edits(require_armature(context)) else "Automatic  ")

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        if get_shown_result(armature) == get_current_result(armature, RESTORED):
            draw_paragraph(
                layout, context, "Change one here or move its keys, then restore again.", "KEYTYPE_JITTER_VEC"
            )
            column = layout.column(align=True)
            column.use_property_split, column.use_property_decorate = True, False
            for part in CONTACT_PARTS:
                column.prop(armature.surefoot_contacts, part)
        else:
            draw_paragraph(layout, context, "Show Restored to edit them.", "INFO")
        layout.operator(SUREFOOT_OT_automatic_contacts.bl_idname, icon="LOOP_BACK")


CLASSES = (SUREFOOT_OT_automatic_contacts, SUREFOOT_PT_contacts)
