"""Timeline markers on the spans that needed help. A custom property tells them from the animator's own."""

from collections.abc import Collection, Iterable

from bpy.types import Scene

from ..core.physics_report import Span

_TAKE_KEY = "surefoot_take"


def add_markers(scene: Scene, take: str, spans: Iterable[Span], frames: range) -> None:
    for span in spans:
        first, last = frames[span.first], frames[span.last]
        marker = scene.timeline_markers.new(f"{span.help} ({first}-{last})", frame=first)
        marker[_TAKE_KEY] = take
        marker.select = False


def remove_markers(scene: Scene, takes: Collection[str]) -> None:
    for marker in [marker for marker in scene.timeline_markers if marker.get(_TAKE_KEY) in takes]:
        marker.id_properties_clear()  # Blender would leak them, and say so when it quits
        scene.timeline_markers.remove(marker)
