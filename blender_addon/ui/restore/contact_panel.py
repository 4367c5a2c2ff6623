"""The result's contacts at the current frame, and the way back to automatic ones."""

from typing import Any, ClassVar

from bpy.types import Context, Operator, Panel

from ...core.physics_report import CONTACT_PARTS
from ...redrawing import redraw_editors
from ...restore.contact_edits import edits_of, make_automatic
from ...restore.contact_keys import contact_curves
from ...selection import require_armature, selected_armature
from ...takes.records import RESTORED
from ...takes.results import current_result, shown_result
from ..sidebar import InSidebar, paragraph
from .result_panel import SUREFOOT_PT_result


class AutomaticContacts(Operator):
    """Forget the edits to the contact keys, so that the next restore finds the contacts itself"""

    bl_idname = "surefoot.automatic_contacts"
    bl_label = "Automatic"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("The contacts are automatic")
        armature = selected_armature(context)
        return bool(armature and edits_of(armature))

    def execute(self, context: Context) -> set[str]:
        armature = require_armature(context)
        make_automatic(armature, current_result(armature, RESTORED))
        armature.update_tag(refresh={"TIME"})
        redraw_editors()
        return {"FINISHED"}


class SUREFOOT_PT_contacts(InSidebar, Panel):
    bl_label = "Contacts"
    bl_parent_id = SUREFOOT_PT_result.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = selected_armature(context)
        result = armature and current_result(armature, RESTORED)
        return bool(result and contact_curves(result))

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text="Edited  " if edits_of(require_armature(context)) else "Automatic  ")

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        if shown_result(armature) == current_result(armature, RESTORED):
            paragraph(layout, context, "Change one here or move its keys, then restore again.", "KEYTYPE_JITTER_VEC")
            column = layout.column(align=True)
            column.use_property_split, column.use_property_decorate = True, False
            for part in CONTACT_PARTS:
                column.prop(armature.surefoot_contacts, part)
        else:
            paragraph(layout, context, "Show Restored to edit them.", "INFO")
        layout.operator(AutomaticContacts.bl_idname, icon="LOOP_BACK")


CLASSES = (AutomaticContacts, SUREFOOT_PT_contacts)
