"""The engine's state and its buttons, in the Restore panel and in the preferences."""

from bpy.types import Context, Menu, UILayout

from ... import compat
from ...installer.engine import NEEDS, engine_folder, engine_state, needs_permission, obstacle, uses_own_engine
from ...installer.folder import State
from ...installer.running import log_path, progress
from ...preferences import preferences
from ..sidebar import paragraph
from .operators import CancelInstall, InstallEngine, RemoveEngine, RepairEngine

_SIZE = "It is a download of 0.4 GB, or about 3 GB with an NVIDIA card."


class SUREFOOT_MT_remove_engine(Menu):
    """Delete the engine from this computer"""

    # Blender's own confirmation would go on to `execute`, which waits.
    bl_label = "Remove Engine"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(RemoveEngine.bl_idname, text="Delete Its Files", icon="TRASH")


def draw_offer(layout: UILayout, context: Context) -> None:
    """Nothing, unless Restore lacks its engine."""
    if not uses_own_engine(context):
        return
    if progress.worker:
        _draw_progress(layout.box())
    elif (state := engine_state(context)) is not State.READY:
        _draw_need(layout.box(), context, state)


def draw_management(layout: UILayout, context: Context) -> None:
    box, state = layout.box(), engine_state(context)
    if progress.worker:
        _draw_progress(box)
        return
    if not uses_own_engine(context):
        paragraph(box, context, "Restore uses the engine that is named below, and needs no install.", "INFO")
    elif state is State.READY:
        paragraph(box, context, f"The engine is installed in {engine_folder(context).path}", "CHECKMARK")
        _draw_troubles(box, context, needs_permission(context, "repair") and bool(progress.failure))
    else:
        _draw_need(box, context, state)
    if state is not State.MISSING:
        buttons = box.row()
        buttons.operator(RepairEngine.bl_idname, icon="FILE_REFRESH")
        buttons.menu(SUREFOOT_MT_remove_engine.__name__, icon="TRASH")
    if progress.failure and log_path().exists():
        box.operator("wm.path_open", text="Open the Log", icon="TEXT").filepath = str(log_path())
    box.prop(preferences(context), "engine_folder")
    box.prop(preferences(context), "torch_from_pypi")


def _draw_need(box: UILayout, context: Context, state: State) -> None:
    if reason := obstacle():
        paragraph(box, context, reason, "INFO")
        return
    lack, button = NEEDS[state]
    is_barred = needs_permission(context, "install")
    if not progress.failure:
        paragraph(box, context, lack if state is State.OUTDATED else f"{lack} {_SIZE}", "INFO")
    _draw_troubles(box, context, is_barred or bool(progress.failure and not compat.may_go_online()))
    row = box.row()
    row.enabled = not is_barred
    row.operator(InstallEngine.bl_idname, text=button, icon="IMPORT")


def _draw_troubles(box: UILayout, context: Context, offers_permission: bool) -> None:
    if progress.failure:
        paragraph(box, context, progress.failure, "ERROR")
    if offers_permission:
        box.prop(context.preferences.system, "use_online_access", text="Allow Online Access")


def _draw_progress(box: UILayout) -> None:
    compat.draw_progress(box, progress.status.done, progress.status.stage)
    corner = box.row()
    corner.alignment = "RIGHT"  # clear of a double click on the button that was here
    corner.operator(CancelInstall.bl_idname, icon="X")


CLASSES = (SUREFOOT_MT_remove_engine,)
