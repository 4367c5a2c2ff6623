"""Draws the hits' arrows, arcs and bars, the previewed balls and the ghosts."""

from typing import Any

import bpy
from bpy.types import Context, SpaceDopeSheetEditor, SpaceView3D

from ..preview import live
from ..preview.posing import get_shown_row
from . import arrows, bars
from .ghost import draw_ghosts
from .trajectories import draw_arcs, draw_balls

_hovered: dict[int, tuple[int, int]] = {}
"""The pointer's position while it is over a handle, keyed by its region's address. It has at most one entry."""


def note_hover(context: Context, pixel: tuple[int, int] | None) -> None:
    hovered = {context.region.as_pointer(): pixel} if pixel else {}
    if hovered != _hovered:
        _hovered.clear()
        _hovered.update(hovered)
        context.region.tag_redraw()


def _draw_hover(context: Context, shapes: Any) -> None:
    pixel = _hovered.get(context.region.as_pointer())
    if pixel and (handle := shapes.find_handle(context, pixel)):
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
    draw_arcs(context, preview.scene_sim if preview else None)
    _draw_hover(context, arrows)
    arrows.draw_arrows(context)


def _draw_over_timeline() -> None:
    context = bpy.context
    bars.draw_bars(context)
    _draw_hover(context, bars)


OVERLAYS = (
    (SpaceView3D, _draw_in_scene, "POST_VIEW"),
    (SpaceView3D, _draw_over_view, "POST_PIXEL"),
    (SpaceDopeSheetEditor, _draw_over_timeline, "POST_PIXEL"),
)
