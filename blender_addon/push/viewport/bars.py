"""Each hit as a bar on the timeline, from its frame for as long as it lasts."""

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Context, PropertyGroup

from ...rig.reading import get_frame_rate
from ...ui import drawing
from ...ui.timeline import get_free_band
from ..hits import PUSH, get_active_hit, list_enabled_hits
from .arrows import HitHandle, format_strength, get_hit_colour

_HEIGHT, _GAP, _LEAST_WIDTH, _GRIP_WIDTH = 15, 2, 14, 6
"""Pixels."""


class TimelineBar(NamedTuple):
    hit: PropertyGroup
    left: float
    bottom: float
    right: float
    top: float


def lay_out_bars(context: Context) -> list[TimelineBar]:
    """The bars from left to right. One that would cover another goes in a lane below, if the editor is tall enough."""
    view, fps = context.region.view2d, get_frame_rate(context.scene)
    floor, ceiling = get_free_band(context)
    lanes = (ceiling - floor) // drawing.to_pixels(_HEIGHT + _GAP)
    bars, lane_ends = [], [float("-inf")] * max(int(lanes), 1)
    for hit in sorted(list_enabled_hits(context.scene), key=lambda hit: hit.frame):
        frames = hit.seconds * fps if hit.kind == PUSH else 0
        left, right = (view.view_to_region(frame, 0, clip=False)[0] for frame in (hit.frame, hit.frame + frames))
        right = max(right, left + drawing.to_pixels(_LEAST_WIDTH))
        lane = next((lane for lane, end in enumerate(lane_ends) if end < left), lane_ends.index(min(lane_ends)))
        lane_ends[lane] = right
        top = ceiling - drawing.to_pixels(lane * (_HEIGHT + _GAP))
        bars.append(TimelineBar(hit, left, top - drawing.to_pixels(_HEIGHT), right, top))
    return bars


def find_handle(context: Context, pixel: Sequence[float]) -> HitHandle | None:
    """A push's right end is its tip, which sets the duration. The rest of a bar is its tail, which sets the frame."""
    x, y = pixel
    for bar in reversed(lay_out_bars(context)):
        if bar.left <= x <= bar.right + drawing.to_pixels(_GAP) and bar.bottom <= y <= bar.top:
            return HitHandle(
                bar.hit, "tip" if bar.hit.kind == PUSH and x > bar.right - drawing.to_pixels(_GRIP_WIDTH) else "tail"
            )
    return None


def pixel_to_frame(context: Context, x: float) -> float:
    return context.region.view2d.region_to_view(x, 0)[0]


def draw_bars(context: Context) -> None:
    bars = lay_out_bars(context)
    for index, (hit, left, bottom, right, top) in enumerate(bars):
        label = f" {hit.name}  {format_strength(hit)} "
        room = min((later.left for later in bars[index + 1 :] if later.top == top), default=float("inf")) - right
        label = label if drawing.measure_text(label) < room else ""
        drawing.draw_box(left - 1, bottom - 1, right + drawing.measure_text(label) + 1, top + 1, drawing.OUTLINE)
        drawing.draw_box(left, bottom, right, top, get_hit_colour(hit, hit == get_active_hit(context.scene)))
        if hit.kind == PUSH:
            grip = right - drawing.to_pixels(_GRIP_WIDTH)
            drawing.draw_box(grip, bottom, grip + drawing.to_pixels(1), top, drawing.OUTLINE)
        drawing.draw_text(label, right, bottom + drawing.to_pixels(3))


def draw_highlight(context: Context, handle: HitHandle) -> None:
    for hit, left, bottom, right, top in lay_out_bars(context):
        if hit == handle.hit:
            start = right - drawing.to_pixels(_GRIP_WIDTH) if handle.end == "tip" else left
            drawing.draw_box(start, bottom, right, top, (*drawing.WHITE[:3], 0.5))
