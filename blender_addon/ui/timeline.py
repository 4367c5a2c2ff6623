"""Where an overlay can draw on the timeline."""

import numpy as np
from bpy.types import Context

from . import drawing

_RULER_HEIGHT, _SCROLLER_HEIGHT, LEAST_HEIGHT, _EDGE = 24, 12, 15, 3
"""Pixels."""


def frames_to_pixels(context: Context, frames: np.ndarray) -> np.ndarray:
    """The region's x for scene frames. Blender's own conversion rounds, and takes one frame at a time."""
    left, right = (context.region.view2d.region_to_view(x, 0)[0] for x in (0, context.region.width))
    return (frames - left) / (right - left) * context.region.width


def get_free_band(context: Context) -> tuple[float, float]:
    """The bottom and top y between the scroller and the ruler.

    A very low timeline has only a ruler, so that is used.
    """
    bottom = drawing.to_pixels(_SCROLLER_HEIGHT)
    return bottom, max(
        context.region.height - drawing.to_pixels(_RULER_HEIGHT), bottom + drawing.to_pixels(LEAST_HEIGHT)
    )


def draw_span(
    context: Context, first: int, last: int, colour: drawing.Colour, *labels: str, opacity: float = 0.25
) -> None:
    """Shades the scene's frames `first` to `last` in an RGB `colour`. The first label that fits is shown."""
    left, right = frames_to_pixels(context, np.array([first - 0.5, last + 0.5]))
    if right < 0 or left > context.region.width:
        return
    (bottom, top), edge = get_free_band(context), drawing.to_pixels(_EDGE)
    left, right = max(left, 0), max(right, left + edge)
    drawing.draw_box(left, bottom, right, top, (*colour, opacity))
    drawing.draw_box(left, top - edge, right, top, (*colour, 1.0))
    if label := next((each for each in labels if drawing.measure_text(each) < right - left - 2 * edge), None):
        foot = top - drawing.to_pixels(LEAST_HEIGHT + _EDGE)
        drawing.draw_box(left, foot, right, top - edge, (*np.multiply(colour, 0.35), 1.0))  # over any marker's name
        drawing.draw_text(label, left + edge, foot + edge)
