"""Hooks the drawing into Blender's editors."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, SpaceDopeSheetEditor, SpaceView3D

from ..drop import live
from ..drop.showing import shown_row
from ..selection import selected_armature
from ..takes.physics import shown_physics
from . import arrows, bars, timeline
from .flights import draw_arcs, draw_balls
from .forces import draw_forces
from .ghost import draw_ghosts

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


def _in_the_scene() -> None:
    scene = bpy.context.scene
    preview = live.preview_of(scene)
    if preview and (staged := preview.staged) and (row := shown_row(staged, scene)) is not None:
        draw_balls(scene, staged, row)
        if scene.surefoot.show_ghost:
            draw_ghosts(staged, row)


def _over_the_view() -> None:
    context = bpy.context
    preview = live.preview_of(context.scene)
    armature = selected_armature(context)
    if armature and not preview and context.scene.surefoot.show_physics and (physics := shown_physics(armature)):
        draw_forces(context, armature, physics)
    draw_arcs(context, preview.staged if preview else None)
    _draw_hover(context, arrows)
    arrows.draw_arrows(context)


def _over_the_timeline() -> None:
    context = bpy.context
    if armature := selected_armature(context):
        if context.scene.surefoot.show_physics and (physics := shown_physics(armature)):
            timeline.draw_help(context, physics)
        timeline.draw_flaws(context, armature)
    bars.draw_bars(context)
    _draw_hover(context, bars)


_LAYERS: tuple[tuple[Any, Callable[[], None], str], ...] = (
    (SpaceView3D, _in_the_scene, "POST_VIEW"),
    (SpaceView3D, _over_the_view, "POST_PIXEL"),
    (SpaceDopeSheetEditor, _over_the_timeline, "POST_PIXEL"),
)


def attach() -> None:
    for space, draw, when in _LAYERS:
        _attached.append((space, space.draw_handler_add(draw, (), "WINDOW", when)))


def detach() -> None:
    while _attached:
        space, handler = _attached.pop()
        space.draw_handler_remove(handler, "WINDOW")
