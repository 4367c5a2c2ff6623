"""Dragging an arrow, a bar on the timeline, or a body while it plays. Each drag is one undo step."""

from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event, Operator, PropertyGroup

from ...core.errors import SurefootError
from .. import editing
from ..hits import PUSH, find_hit
from ..preview import live
from . import arrows, bars, drags
from .overlay import note_hover

_KEYMAPS = ("3D View", "3D View Tool: Tweak")
"""The Tweak tool's keymap is listed too, because it would take the click before the view's keymap sees it."""
_keymap_items: list[tuple[Any, Any]] = []


def _get_pixel(event: Event) -> tuple[int, int]:
    return event.mouse_region_x, event.mouse_region_y


class _DragOperator:
    """A modal drag. It refers to its hit by id, since a script may change the collection meanwhile."""

    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    def _begin(self, context: Context, event: Event, hit: PropertyGroup, drag: drags.Drag) -> set[str]:
        context.scene.surefoot.active_hit = list(context.scene.surefoot.hits).index(hit)
        self._id, self._drag, self._before = hit.id, drag, editing.copy_values(hit)
        self._last = _get_pixel(event), event.ctrl
        note_hover(context, None)
        context.workspace.status_text_set("Ctrl: keep it level    Esc or right click: cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        hit = find_hit(context.scene, self._id)
        if event.type.startswith("TIMER"):
            return {"PASS_THROUGH"}  # playback goes on
        if hit is None or (event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            context.workspace.status_text_set(None)
            return self._on_release(context, hit)
        if (_get_pixel(event), event.ctrl) != self._last:
            self._last = _get_pixel(event), event.ctrl
            self._drag(context, hit, *self._last)
            self._on_move(context, hit)
            context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.workspace.status_text_set(None)
        if hit := find_hit(context.scene, self._id):
            self._revert(context, hit)

    def _on_move(self, context: Context, hit: PropertyGroup) -> None:
        live.start(context.scene).play_from(hit.frame, held=True)

    def _on_release(self, context: Context, hit: PropertyGroup) -> set[str]:
        if (preview := live.get_preview(context.scene)) and preview.playback:
            preview.playback.held = False
        return {"FINISHED"}

    def _revert(self, context: Context, hit: PropertyGroup) -> None:
        editing.set_values(hit, self._before)
        live.start(context.scene).end_playback()


class SUREFOOT_OT_drag_arrow(_DragOperator, Operator):
    """Drag the tip for direction and strength, or the tail for where it starts"""

    bl_idname = "surefoot.drag_arrow"
    bl_label = "Drag Arrow"

    def invoke(self, context: Context, event: Event) -> set[str]:
        handle = arrows.find_handle(context, _get_pixel(event))
        if not handle:
            return {"PASS_THROUGH"}
        preview = live.start(context.scene)
        self._choosing_joint = handle.end == "tail" and handle.hit.kind == PUSH
        if not self._choosing_joint:
            return self._begin(context, event, handle.hit, drags.make_arrow_drag(context, handle, _get_pixel(event)))
        preview.end_playback()
        context.scene.frame_set(handle.hit.frame)
        return self._begin(
            context,
            event,
            handle.hit,
            lambda context, hit, pixel, _: drags.move_to_joint(context, hit, pixel, preview.scene_sim),
        )

    def _on_move(self, context: Context, hit: PropertyGroup) -> None:
        if not self._choosing_joint:  # choosing a joint needs the body to stand still
            super()._on_move(context, hit)


class SUREFOOT_OT_drag_bar(_DragOperator, Operator):
    """Drag the bar for its frame, or a push's right end for its duration"""

    bl_idname = "surefoot.drag_bar"
    bl_label = "Drag on Timeline"

    def invoke(self, context: Context, event: Event) -> set[str]:
        handle = bars.find_handle(context, _get_pixel(event))
        if not handle:
            return {"PASS_THROUGH"}
        return self._begin(context, event, handle.hit, drags.make_bar_drag(context, handle, _get_pixel(event)))


class SUREFOOT_OT_push_here(_DragOperator, Operator):
    """Push the body where and when it is dragged"""

    bl_idname = "surefoot.push_here"
    bl_label = "Push During Playback"

    @classmethod
    def poll(cls, context: Context) -> bool:
        preview = live.get_preview(context.scene)
        return bool(preview and preview.scene_sim and context.screen.is_animation_playing and context.region_data)

    def invoke(self, context: Context, event: Event) -> set[str]:
        scene, preview = context.scene, live.start(context.scene)
        spot = preview.scene_sim and drags.pick_joint(context, _get_pixel(event), preview.scene_sim)
        if not spot or not preview.scene_sim:
            return {"PASS_THROUGH"}
        try:
            hit = editing.add_push_in_preview(scene, preview.scene_sim, spot.armature, spot.joint)
        except SurefootError:  # the playhead is outside the clip
            return {"PASS_THROUGH"}
        self._dragged = False
        return self._begin(
            context, event, hit, drags.make_arrow_drag(context, arrows.HitHandle(hit, "tip"), _get_pixel(event))
        )

    def _on_move(self, context: Context, hit: PropertyGroup) -> None:
        if not self._dragged:  # the user may have held the button a while before dragging
            hit.frame, self._dragged = context.scene.frame_current, True

    def _on_release(self, context: Context, hit: PropertyGroup) -> set[str]:
        if self._dragged:
            return {"FINISHED"}
        self._revert(context, hit)
        return {"CANCELLED"}

    def _revert(self, context: Context, hit: PropertyGroup) -> None:
        editing.delete(context.scene, list(context.scene.surefoot.hits).index(hit))
        live.note_change(None, context)


def attach() -> None:
    """Binds Push During Playback to a key.

    A gizmo is only hit-tested when the pointer moves, and here the body moves.
    """
    keys = bpy.context.window_manager.keyconfigs.addon  # there is none without an interface
    for name in _KEYMAPS if keys else ():
        keymap = keys.keymaps.new(name, space_type="VIEW_3D")
        _keymap_items.append((keymap, keymap.keymap_items.new(SUREFOOT_OT_push_here.bl_idname, "LEFTMOUSE", "PRESS")))


def detach() -> None:
    while _keymap_items:
        keymap, item = _keymap_items.pop()
        keymap.keymap_items.remove(item)


CLASSES = (SUREFOOT_OT_drag_arrow, SUREFOOT_OT_drag_bar, SUREFOOT_OT_push_here)
