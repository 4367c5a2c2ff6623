"""Timeline markers on the spans that needed help. A property tells them from the animator's own."""

from collections.abc import Collection, Iterable

from bpy.props import StringProperty
from bpy.types import Scene, TimelineMarker

from .. import compat
from ..core.physics_report import HelpedSpan


def add_markers(scene: Scene, take: str, spans: Iterable[HelpedSpan], frames: range) -> None:
    for span in spans:
        first, last = frames[span.first], frames[span.last]
        marker = scene.timeline_markers.new(f"{span.help} ({first}-{last})", frame=first)
        marker.surefoot_take = take
        marker.select = False


def remove_markers(scene: Scene, takes: Collection[str]) -> None:
    for marker in [marker for marker in scene.timeline_markers if marker.surefoot_take]:
        if marker.surefoot_take in takes:
            compat.remove_marker(scene, marker)


def attach() -> None:
    # From Blender 5.0 a marker takes no custom properties.
    TimelineMarker.surefoot_take = StringProperty(description="The take that this marks a span of")


def detach() -> None:
    del TimelineMarker.surefoot_take
