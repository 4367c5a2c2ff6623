"""Starts and stops the preview, of which there is at most one, and drives it from a timer and Blender's handlers."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Depsgraph, PropertyGroup, Scene

from ...rig.animation.held_pose import release_all_poses
from ...ui.redrawing import redraw_editors
from .preview import LivePreview

IDLE_SECONDS, _BUSY_SECONDS = 0.02, 0.002
"""The timer's intervals, without and with work to do."""

_running: list[LivePreview] = []
"""At most one preview."""


def get_preview(scene: Scene) -> LivePreview | None:
    return next((preview for preview in _running if preview.cache.address == scene.as_pointer()), None)


def start(scene: Scene) -> LivePreview:
    if preview := get_preview(scene):
        return preview
    stop()
    _running.append(LivePreview(scene))
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick)
    return _running[0]


def stop() -> None:
    """Ends the preview and releases its poses. The timer ends itself at its next tick."""
    if _running:
        _running.pop().end_playback()
        release_all_poses()
        redraw_editors()


def note_change(settings: PropertyGroup | None, context: Context) -> None:
    """The `update` callback of any setting that the response depends on."""
    for preview in _running:
        preview.note_settings_change()


def show_change(settings: PropertyGroup | None, context: Context) -> None:
    """The `update` callback of a hit's settings. It also starts the preview, so that the user sees the effect."""
    if not bpy.app.background:
        start(context.scene)
    note_change(settings, context)


def _tick() -> float | None:
    # A render reads the scene from another thread, which must not meet half a pose.
    if _running and (bpy.app.is_job_running("RENDER") or not _running[0].is_wanted):
        stop()
    if not _running:
        return None
    preview = _running[0]
    preview.note_playback()
    if preview.is_idle:
        return IDLE_SECONDS
    before = preview.appearance
    try:
        preview.run_time_slice()
    except BaseException:
        stop()  # Blender drops the timer, and the characters must not stay posed
        raise
    if preview.appearance != before:
        redraw_editors()
    return _BUSY_SECONDS


@persistent
def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    # A render runs in a thread of its own, and shows only what is baked.
    if (preview := get_preview(scene)) and depsgraph.mode == "VIEWPORT":
        preview.show(scene)


@persistent
def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if preview := get_preview(scene):
        preview.note_updates(depsgraph)


@persistent
def _after_undo(*_: object) -> None:
    """The undo step may have been recorded during a preview, and so hold its pose."""
    release_all_poses()
    for preview in _running:
        preview.playback = None
        preview.release()
        preview.note_data_change()


@persistent
def _before_save(*_: object) -> None:
    for preview in _running:
        preview.release()


@persistent
def _before_load(*_: object) -> None:
    stop()


@persistent
def _after_load(*_: object) -> None:
    """An autosave calls no handler, so the loaded file may hold a previewed pose."""
    release_all_poses()


_HANDLERS = (
    (bpy.app.handlers.frame_change_post, _after_frame_change),
    (bpy.app.handlers.depsgraph_update_post, _after_edit),
    (bpy.app.handlers.undo_post, _after_undo),
    (bpy.app.handlers.redo_post, _after_undo),
    (bpy.app.handlers.save_pre, _before_save),
    (bpy.app.handlers.load_pre, _before_load),
    (bpy.app.handlers.load_post, _after_load),
)


def attach() -> None:
    for handlers, handler in _HANDLERS:
        handlers.append(handler)


def detach() -> None:
    stop()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
