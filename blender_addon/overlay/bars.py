"""Each hit as a bar on the timeline, from its frame for as long as it lasts."""

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Context, PropertyGroup

from ..drop.cast import PUSH, active_hit, enabled_hits
from ..rig.reading import frame_rate
from . import pen
from .arrows import Handle, strength_in_words

_RULER_HEIGHT, _SCROLLER_HEIGHT, _HEIGHT, _GAP, _LEAST_WIDTH, _GRIP_WIDTH = 24, 12, 15, 2, 14, 6
"""Pixels."""


class Bar(NamedTuple):
    hit: PropertyGroup
    left: float
    bottom: float
    right: float
    top: float


def bars_of(context: Context) -> list[Bar]:
    """From left to right. One that would cover another goes in a lane below, if the editor is tall enough."""
    view, fps = context.region.view2d, frame_rate(context.scene)
    # On a small screen the timeline is nothing but its ruler, so the bars lie on that.
    ceiling = max(context.region.height - pen.pixels(_RULER_HEIGHT), pen.pixels(_SCROLLER_HEIGHT + _HEIGHT))
    lanes = (ceiling - pen.pixels(_SCROLLER_HEIGHT)) // pen.pixels(_HEIGHT + _GAP)
    bars, lane_ends = [], [float("-inf")] * max(int(lanes), 1)
    for hit in sorted(enabled_hits(context.scene), key=lambda hit: hit.frame):
        frames = hit.seconds * fps if hit.kind == PUSH else 0
        left, right = (view.view_to_region(frame, 0, clip=False)[0] for frame in (hit.frame, hit.frame + frames))
        right = max(right, left + pen.pixels(_LEAST_WIDTH))
        lane = next((lane for lane, end in enumerate(lane_ends) if end < left), lane_ends.index(min(lane_ends)))
        lane_ends[lane] = right
        top = ceiling - pen.pixels(lane * (_HEIGHT + _GAP))
        bars.append(Bar(hit, left, top - pen.pixels(_HEIGHT), right, top))
    return bars


def handle_at(context: Context, pixel: Sequence[float]) -> Handle | None:
    """A push's right end is its tip, which sets the duration. The rest of a bar is its tail, which sets the frame."""
    x, y = pixel
    for bar in reversed(bars_of(context)):
        if bar.left <= x <= bar.right + pen.pixels(_GAP) and bar.bottom <= y <= bar.top:
            return Handle(
                bar.hit, "tip" if bar.hit.kind == PUSH and x > bar.right - pen.pixels(_GRIP_WIDTH) else "tail"
            )
    return None


def frame_under(context: Context, x: float) -> float:
    return context.region.view2d.region_to_view(x, 0)[0]


def draw_bars(context: Context) -> None:
    bars = bars_of(context)
    for index, (hit, left, bottom, right, top) in enumerate(bars):
        label = f" {hit.name}  {strength_in_words(hit)} "
        room = min((later.left for later in bars[index + 1 :] if later.top == top), default=float("inf")) - right
        label = label if pen.width_of(label) < room else ""
        pen.box(left - 1, bottom - 1, right + pen.width_of(label) + 1, top + 1, pen.OUTLINE)
        pen.box(left, bottom, right, top, pen.colour_of(hit, hit == active_hit(context.scene)))
        if hit.kind == PUSH:
            grip = right - pen.pixels(_GRIP_WIDTH)
            pen.box(grip, bottom, grip + pen.pixels(1), top, pen.OUTLINE)
        pen.text(label, right, bottom + pen.pixels(3))


def draw_highlight(context: Context, handle: Handle) -> None:
    for hit, left, bottom, right, top in bars_of(context):
        if hit == handle.hit:
            start = right - pen.pixels(_GRIP_WIDTH) if handle.end == "tip" else left
            pen.box(start, bottom, right, top, (*pen.WHITE[:3], 0.5))
