"""Where an overlay can draw on the timeline."""

import numpy as np
from bpy.types import Context

from . import drawing

_RULER_HEIGHT, _SCROLLER_HEIGHT, LEAST_HEIGHT = 24, 12, 15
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
