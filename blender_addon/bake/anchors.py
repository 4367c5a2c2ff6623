"""Keeps stored frame numbers correct when the user slides a clip's keys along the timeline."""

from bpy.props import IntProperty
from bpy.types import Object, PropertyGroup

from ..rig.animation.playback import find_keyed_frames
from ..ui.properties import OVERRIDABLE

_ANY_CHANNEL = ("",)


class SurefootAnchor(PropertyGroup):
    """A range of frames, stored with the range of the keys at that time. If the keys move, the frames follow."""

    first: IntProperty(description="The clip's first frame, when it was recorded", **OVERRIDABLE)
    count: IntProperty(description="Its length; 0 if nothing is recorded", **OVERRIDABLE)
    first_key: IntProperty(
        description="The same for all of the object's keys, which are quicker to find", **OVERRIDABLE
    )
    key_count: IntProperty(**OVERRIDABLE)

    def record(self, armature: Object, frames: range) -> None:
        self.record_at(find_keyed_frames(armature, _ANY_CHANNEL), frames)

    def record_at(self, keyed: range, frames: range) -> None:
        self.first, self.count, self.first_key, self.key_count = frames.start, len(frames), keyed.start, len(keyed)

    def locate(self, armature: Object) -> range:
        return self.locate_at(find_keyed_frames(armature, _ANY_CHANNEL))

    def locate_at(self, keyed: range) -> range:
        """The frames now that the keys span `keyed`. A clip that was trimmed or lengthened counts as not moved."""
        first = self.first + (keyed.start - self.first_key if len(keyed) == self.key_count else 0)
        return range(first, first + self.count)


CLASSES = (SurefootAnchor,)
