"""Each hit as an arrow in the 3D view: a push's force from its joint, a projectile's velocity from its start."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Context, PropertyGroup

from ...ui import drawing
from ...ui.projection import measure_pixel_distances, world_to_pixels
from ..balls import BALL_COLOUR
from ..hits import PUSH, get_active_hit, is_in_scene, list_enabled_hits

_NEWTONS, _METRES = 250.0, 0.5
"""A push's arrow is `_METRES` times asinh(force / `_NEWTONS`) long, so that a hard blow fits in the view."""
AIM_SECONDS = 0.12
"""A projectile's arrow is as long as the distance that it flies in this time."""
_GRAB_RADIUS = 16
"""Pixels."""
_PUSH_COLOUR = (1.0, 0.8, 0.1, 1.0)
_UNSELECTED_ALPHA = 0.55


class HitHandle(NamedTuple):
    hit: PropertyGroup
    end: Literal["tip", "tail"]


def get_arrow_ends(hit: PropertyGroup) -> np.ndarray:
    """(2, 3) the tail and the tip, in Blender's world."""
    if hit.kind != PUSH:
        return np.array([hit.position, hit.position + hit.velocity * AIM_SECONDS])
    length = _METRES * math.asinh(hit.force.length / _NEWTONS) / hit.metres_per_unit
    return np.array([hit.anchor, hit.anchor + hit.force.normalized() * length])


def arrow_to_vector(hit: PropertyGroup, arrow: np.ndarray) -> np.ndarray:
    """The force or velocity that an arrow (3,) stands for."""
    if hit.kind != PUSH:
        return arrow / AIM_SECONDS
    length = max(float(np.linalg.norm(arrow)), 1e-12)
    return arrow / length * _NEWTONS * math.sinh(min(length * hit.metres_per_unit / _METRES, 20))


def format_strength(hit: PropertyGroup) -> str:
    return f"{hit.newtons:.0f} N" if hit.kind == PUSH else f"{hit.speed * hit.metres_per_unit:.1f} m/s"


def list_shown_hits(context: Context) -> list[PropertyGroup]:
    """The hits that have an arrow. The selected one is last, so that it is drawn on top."""
    scene = context.scene
    if not context.space_data.show_gizmo:
        return []
    hits = (hit for hit in list_enabled_hits(scene) if hit.kind != PUSH or is_in_scene(scene, hit.character))
    return sorted(hits, key=lambda hit: hit == get_active_hit(scene))


def find_handle(context: Context, pixel: Sequence[float]) -> HitHandle | None:
    """The arrow's end under `pixel`.

    A tip wins over a tail, or an arrow that points at the camera could not be changed.
    """
    nearest, least = None, drawing.to_pixels(_GRAB_RADIUS)
    for hit in list_shown_hits(context):
        to_tail, to_tip = measure_pixel_distances(context, get_arrow_ends(hit), pixel)
        for handle, distance in (
            (HitHandle(hit, "tail"), to_tail + drawing.to_pixels(2)),
            (HitHandle(hit, "tip"), to_tip),
        ):
            if distance <= least:
                nearest, least = handle, distance
    return nearest


def draw_arrows(context: Context) -> None:
    for hit in list_shown_hits(context):
        tail, tip = world_to_pixels(context, get_arrow_ends(hit))
        if np.isfinite([tail, tip]).all():
            drawing.draw_arrow(tail, tip, get_hit_colour(hit, hit == get_active_hit(context.scene)))
            drawing.draw_text(format_strength(hit), tip[0] - drawing.to_pixels(18), tip[1] + drawing.to_pixels(16))


def draw_highlight(context: Context, handle: HitHandle) -> None:
    tail, tip = world_to_pixels(context, get_arrow_ends(handle.hit))
    drawing.draw_disc(tip if handle.end == "tip" else tail, _GRAB_RADIUS, (*drawing.WHITE[:3], 0.3))


def get_hit_colour(hit: PropertyGroup, selected: bool) -> drawing.Colour:
    return (*(_PUSH_COLOUR if hit.kind == PUSH else BALL_COLOUR)[:3], 1.0 if selected else _UNSELECTED_ALPHA)
