"""Hooks the drawing into Blender's editors."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, SpaceDopeSheetEditor, SpaceView3D

from ...restore.overlay import draw_forces
from ...restore.physics import get_shown_physics
from ...ui import timeline
from ...ui.selection import get_active_armature
from ..preview import live
from ..preview.posing import get_shown_row
from . import arrows, bars
from .ghost import draw_ghosts
from .trajectories import draw_arcs, draw_balls

_hovered: dict[int, tuple[int, int]] = {}
"""At most one: where the pointer is over a handle, under the address of its region."""
_attached: list[tuple[Any, object]] = []


def note_hover(context: Context, pixel: tuple[int, int] | None) -> None:
    hovered = {context.region.as_pointer(): pixel} if pixel else {}
    if hovered != _hovered:
        _hovered.clear()
        _hovered.update(hovered)
        context.region.tag_redraw()


def _draw_hover(context: Context, shapes: Any) -> None:
    pixel = _hovered.get(context.region.as_pointer())
    if pixel and (handle := shapes.handle_at(context, pixel)):
        shapes.draw_highlight(context, handle)


def _draw_in_scene() -> None:
    scene = bpy.context.scene
    preview = live.get_preview(scene)
    if preview and (scene_sim := preview.scene_sim) and (row := get_shown_row(scene_sim, scene)) is not None:
        draw_balls(scene, scene_sim, row)
        if scene.surefoot.show_ghost:
            draw_ghosts(scene_sim, row)


def _draw_over_view() -> None:
    context = bpy.context
    preview = live.get_preview(context.scene)
    armature = get_active_armature(context)
    if armature and not preview and context.scene.surefoot.show_physics and (physics := get_shown_physics(armature)):
        draw_forces(context, armature, physics)
    draw_arcs(context, preview.scene_sim if preview else None)
    _draw_hover(context, arrows)
    arrows.draw_arrows(context)


def _draw_over_timeline() -> None:
    context = bpy.context
    if armature := get_active_armature(context):
        if context.scene.surefoot.show_physics and (physics := get_shown_physics(armature)):
            timeline.draw_residual_force(context, physics)
        timeline.draw_flaws(context, armature)
    bars.draw_bars(context)
    _draw_hover(context, bars)


_LAYERS: tuple[tuple[Any, Callable[[], None], str], ...] = (
    (SpaceView3D, _draw_in_scene, "POST_VIEW"),
    (SpaceView3D, _draw_over_view, "POST_PIXEL"),
    (SpaceDopeSheetEditor, _draw_over_timeline, "POST_PIXEL"),
)


def attach() -> None:
    for space, draw, when in _LAYERS:
        _attached.append((space, space.draw_handler_add(draw, (), "WINDOW", when)))


def detach() -> None:
    while _attached:
        space, handler = _attached.pop()
        space.draw_handler_remove(handler, "WINDOW")
