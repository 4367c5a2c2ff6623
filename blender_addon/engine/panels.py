"""The engine's state and its buttons, in the Restore panel and in the preferences."""

from bpy.types import AddonPreferences, Context, Menu, UILayout

from .. import compat
from ..core.errors import SurefootError
from ..preferences import PreferenceFields, get_preferences
from ..ui.selection import get_active_armature
from ..ui.sidebar import draw_paragraph
from .installer.folder import InstallState
from .installer.running import get_log_path, progress
from .local import find_obstacle, get_engine_folder, get_install_state, uses_own_engine
from .operators import (
    SUREFOOT_OT_cancel_install,
    SUREFOOT_OT_install_engine,
    SUREFOOT_OT_remove_engine,
    SUREFOOT_OT_repair_engine,
)
from .remote import RemoteEngine
from .session import warm_up

_NEEDED = "Reading a video needs the engine's extras: a download of 0.3 GB, or about 3 GB with an NVIDIA card."
_OFFERS = {
    InstallState.MISSING: (_NEEDED, "Install Engine"),
    InstallState.UNFINISHED: (f"{_NEEDED} Files of an earlier install are left.", "Install Engine"),
    InstallState.OUTDATED: ("The engine's extras are from another version of Surefoot or Blender.", "Update Engine"),
}
"""For each state, what is wrong and the label of the button that mends it."""


class SUREFOOT_MT_remove_engine(Menu):
    """Delete the engine's extras from this computer"""

    # Blender's own confirmation would go on to `execute`, which waits.
    bl_label = "Remove Engine"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(SUREFOOT_OT_remove_engine.bl_idname, text="Delete Its Files", icon="TRASH")


def draw_install_prompt(layout: UILayout, context: Context) -> None:
    """Says why the engine cannot run here, if it cannot. Otherwise a selected character gets it started."""
    if not uses_own_engine(context):
        return
    if obstacle := find_obstacle():
        draw_paragraph(layout.box(), context, obstacle, "ERROR")
    elif get_active_armature(context):
        warm_up(context)


def draw_extras_prompt(layout: UILayout, context: Context) -> None:
    """Offers Install Engine, for a character that has a video, until the extras are there."""
    if not uses_own_engine(context) or find_obstacle():
        return
    if progress.worker:
        _draw_progress(layout.box())
    elif (state := get_install_state(context)) is not InstallState.READY:
        _draw_install_button(layout.box(), context, state)


def _draw_management(layout: UILayout, context: Context) -> None:
    box, state = layout.box(), get_install_state(context)
    if progress.worker:
        _draw_progress(box)
        return
    if not uses_own_engine(context):
        draw_paragraph(box, context, "Restore uses the engine that is named below, and needs no install.", "INFO")
    elif state is InstallState.READY:
        draw_paragraph(box, context, f"The extras are installed in {get_engine_folder(context).path}", "CHECKMARK")
        _draw_install_failure(box, context, bool(progress.failure) and not compat.may_go_online())
    else:
        _draw_install_button(box, context, state)
    if state is not InstallState.MISSING:
        buttons = box.row()
        buttons.operator(SUREFOOT_OT_repair_engine.bl_idname, icon="FILE_REFRESH")
        buttons.menu(SUREFOOT_MT_remove_engine.__name__, icon="TRASH")
    if progress.failure and get_log_path().exists():
        box.operator("wm.path_open", text="Open the Log", icon="TEXT").filepath = str(get_log_path())
    box.prop(get_preferences(context), "engine_folder")
    box.prop(get_preferences(context), "torch_from_pypi")


def _draw_install_button(box: UILayout, context: Context, state: InstallState) -> None:
    if reason := find_obstacle():
        draw_paragraph(box, context, reason, "INFO")
        return
    (problem, button), is_blocked = _OFFERS[state], not compat.may_go_online()
    if not progress.failure:
        draw_paragraph(box, context, problem, "INFO")
    _draw_install_failure(box, context, is_blocked)
    row = box.row()
    row.enabled = not is_blocked
    row.operator(SUREFOOT_OT_install_engine.bl_idname, text=button, icon="IMPORT")


def _draw_install_failure(box: UILayout, context: Context, offers_permission: bool) -> None:
    if progress.failure:
        draw_paragraph(box, context, progress.failure, "ERROR")
    if offers_permission:
        box.prop(context.preferences.system, "use_online_access", text="Allow Online Access")


def _draw_progress(box: UILayout) -> None:
    compat.draw_progress(box, progress.status.done, progress.status.stage)
    corner = box.row()
    corner.alignment = "RIGHT"  # clear of a double click on the button that was here
    corner.operator(SUREFOOT_OT_cancel_install.bl_idname, icon="X")


def _draw_remote_engine(layout: UILayout, preferences: AddonPreferences) -> None:
    layout.prop(preferences, "engine_address")
    if not preferences.engine_address.strip():
        layout.label(text="Only for an engine on another computer: the near end of its tunnel, as localhost:8750.")
        return
    layout.prop(preferences, "engine_token")
    try:
        RemoteEngine(preferences.engine_address, preferences.engine_token)
    except SurefootError as error:
        for number, sentence in enumerate(str(error).rstrip(".").split(". ")):
            layout.label(text=f"{sentence}.", icon="BLANK1" if number else "ERROR", translate=False)


class SurefootPreferences(PreferenceFields, AddonPreferences):
    def draw(self, context: Context) -> None:
        _draw_management(self.layout, context)
        self.layout.prop(self, "use_gpu")
        self.layout.prop(self, "engine_python")
        _draw_remote_engine(self.layout, self)
        self.layout.prop(self, "sam_checkpoint")
        self.layout.label(text="Only for reading videos. Without one, 375 MB are downloaded on first use.")
        self.layout.prop(self, "body_model")


CLASSES = (SurefootPreferences, SUREFOOT_MT_remove_engine)
