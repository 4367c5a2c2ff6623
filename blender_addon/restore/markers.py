"""Timeline markers on the spans of the review. Their `surefoot_take` tells them from the user's own markers."""

from collections.abc import Collection, Iterable

from bpy.props import StringProperty
from bpy.types import Action, Object, Scene, TimelineMarker

from .. import compat
from ..bake.results import list_results
from ..core.report import Report
from ..core.review import ReviewSpan, abridge_cause, name_span


def add_markers(scene: Scene, take: str, spans: Iterable[ReviewSpan], frames: range) -> None:
    for span in spans:
        first, last = frames[span.first], frames[span.last]
        name = f"{name_span(span)} {first}-{last}: {abridge_cause(span)}"
        marker = scene.timeline_markers.new(name, frame=first)
        marker.surefoot_take = take
        marker.select = False


def remove_markers(scene: Scene, takes: Collection[str]) -> None:
    for marker in [marker for marker in scene.timeline_markers if marker.surefoot_take]:
        if marker.surefoot_take in takes:
            compat.remove_marker(scene, marker)


def mark_review(armature: Object, scene: Scene, result: Action, frames: range, report: Report) -> None:
    """Replaces the markers of the armature's earlier results with those of `result`.

    Call it before `install_take`, which discards those earlier results.
    """
    remove_markers(scene, {earlier.surefoot.take for earlier in list_results(armature)})
    add_markers(scene, result.surefoot.take, report.review, frames)


def attach() -> None:
    # From Blender 5.0 a marker takes no custom properties.
    TimelineMarker.surefoot_take = StringProperty(description="The take that this marks a span of")


def detach() -> None:
    del TimelineMarker.surefoot_take
