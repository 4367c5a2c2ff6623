"""Over the timeline: the flawed spans, and the helping force as a curve."""

import numpy as np
from bpy.types import Context, Object

from ..core.physics_report import MAX_RESIDUAL_BW
from ..restore.flaws.spans import has_flaw_list
from ..restore.physics import StoredPhysics
from . import drawing

_FLAW_COLOUR = (1.0, 0.2, 0.25)
_RULER_HEIGHT, _SCROLLER_HEIGHT, _LEAST_HEIGHT, _MOST_HEIGHT, _EDGE = 24, 12, 15, 70, 3
"""Pixels."""


def frames_to_pixels(context: Context, frames: np.ndarray) -> np.ndarray:
    """The region's x for scene frames. Blender's own conversion rounds, and takes one at a time."""
    left, right = (context.region.view2d.region_to_view(x, 0)[0] for x in (0, context.region.width))
    return (frames - left) / (right - left) * context.region.width


def get_free_band(context: Context) -> tuple[float, float]:
    """The bottom and top of what is free. On a small screen the timeline is nothing but its ruler."""
    bottom = drawing.to_pixels(_SCROLLER_HEIGHT)
    return bottom, max(
        context.region.height - drawing.to_pixels(_RULER_HEIGHT), bottom + drawing.to_pixels(_LEAST_HEIGHT)
    )


def draw_flaws(context: Context, armature: Object) -> None:
    settings = armature.surefoot_repair
    if not (settings.spans and has_flaw_list(armature)):
        return
    start, (bottom, top) = settings.anchor.frames(armature).start, get_free_band(context)
    for index, span in enumerate(settings.spans):
        left, right = frames_to_pixels(context, start + np.array([span.first_row - 0.5, span.last_row + 0.5]))
        if right < 0 or left > context.region.width:
            continue
        right = max(right, left + drawing.to_pixels(_EDGE))
        drawing.draw_box(left, bottom, right, top, (*_FLAW_COLOUR, 0.4 if index == settings.active_span else 0.22))
        drawing.draw_box(left, top - drawing.to_pixels(_EDGE), right, top, (*_FLAW_COLOUR, 1.0))


def draw_residual_force(context: Context, physics: StoredPhysics) -> None:
    """The top is the most help that a clip may have and still count as simulated, or the clip's own most."""
    residual, (bottom, top) = np.array(physics.report.residual_force_bw), get_free_band(context)
    most = max(MAX_RESIDUAL_BW, residual.max())
    height = min(top - bottom - drawing.to_pixels(_EDGE), drawing.to_pixels(_MOST_HEIGHT))
    curve = np.column_stack(
        [frames_to_pixels(context, np.array(physics.frames)), bottom + 1 + residual / most * height]
    )
    shown = (curve[1:, 0] > 0) & (curve[:-1, 0] < context.region.width)
    if not shown.any():
        return
    if height > drawing.to_pixels(_LEAST_HEIGHT):  # or else they would hide the ruler's numbers
        left, label = max(curve[0, 0], 0), f"Help: up to {residual.max():.2f} body weights"
        drawing.draw_box(left, bottom, curve[-1, 0], bottom + height + 2, (0, 0, 0, 0.45))
        drawing.draw_text(
            label, left + drawing.to_pixels(12), bottom + height - drawing.to_pixels(11), drawing.RESIDUAL_COLOUR
        )
    drawing.draw_segments(curve[:-1][shown], curve[1:][shown], 2, drawing.RESIDUAL_COLOUR)
