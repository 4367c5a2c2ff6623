"""Each hit as an arrow in the 3D view: a push's force from its joint, a projectile's velocity from its start."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Context, PropertyGroup

from ..drop.cast import PUSH, active_hit, enabled_hits, is_in
from . import pen
from .view import distances, on_screen

NEWTONS_PER_METRE = 500.0
"""Of a push's arrow."""
AIM_SECONDS = 0.12
"""A projectile's arrow is as long as it would fly in this time."""
_REACH = 16
"""Pixels."""


class Handle(NamedTuple):
    hit: PropertyGroup
    end: Literal["tip", "tail"]


def _scale(hit: PropertyGroup) -> float:
    """Blender's units of arrow for one of force or velocity."""
    return 1 / (NEWTONS_PER_METRE * hit.metres_per_unit) if hit.kind == PUSH else AIM_SECONDS


def ends_of(hit: PropertyGroup) -> np.ndarray:
    """(2, 3) the tail and the tip, in Blender's world."""
    tail, vector = map(np.array, (hit.anchor, hit.force) if hit.kind == PUSH else (hit.position, hit.velocity))
    return np.array([tail, tail + vector * _scale(hit)])


def vector_of(hit: PropertyGroup, arrow: np.ndarray) -> np.ndarray:
    """The force or velocity that an arrow (3,) stands for."""
    return arrow / _scale(hit)


def strength_in_words(hit: PropertyGroup) -> str:
    return f"{hit.newtons:.0f} N" if hit.kind == PUSH else f"{hit.speed * hit.metres_per_unit:.1f} m/s"


def shown_hits(context: Context) -> list[PropertyGroup]:
    """The selected one last, so that it is on top."""
    scene = context.scene
    if not context.space_data.show_gizmo:
        return []
    hits = (hit for hit in enabled_hits(scene) if hit.kind != PUSH or is_in(scene, hit.character))
    return sorted(hits, key=lambda hit: hit == active_hit(scene))


def handle_at(context: Context, pixel: Sequence[float]) -> Handle | None:
    """Of two in one place, a tip is taken before a tail, or an arrow that points at the eye could not be changed."""
    nearest, least = None, pen.pixels(_REACH)
    for hit in shown_hits(context):
        to_tail, to_tip = distances(context, ends_of(hit), pixel)
        for handle, distance in ((Handle(hit, "tail"), to_tail + pen.pixels(2)), (Handle(hit, "tip"), to_tip)):
            if distance <= least:
                nearest, least = handle, distance
    return nearest


def draw_arrows(context: Context) -> None:
    for hit in shown_hits(context):
        tail, tip = on_screen(context, ends_of(hit))
        if np.isfinite([tail, tip]).all():
            pen.arrow(tail, tip, pen.colour_of(hit, hit == active_hit(context.scene)))
            pen.text(strength_in_words(hit), tip[0] - pen.pixels(18), tip[1] + pen.pixels(16))


def draw_highlight(context: Context, handle: Handle) -> None:
    tail, tip = on_screen(context, ends_of(handle.hit))
    pen.disc(tip if handle.end == "tip" else tail, _REACH, (*pen.WHITE[:3], 0.3))
