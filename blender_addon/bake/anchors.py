"""What is recorded about a clip's frames must follow its keys when the animator slides them along the timeline."""

from bpy.props import IntProperty
from bpy.types import Object, PropertyGroup

from ..rig.animation.playback import find_keyed_frames

_ANY_CHANNEL = ("",)
_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}


class SurefootAnchor(PropertyGroup):
    first: IntProperty(description="The clip's first frame, when it was recorded", override=_OVERRIDABLE)
    count: IntProperty(description="Its length; 0 if nothing is recorded", override=_OVERRIDABLE)
    first_key: IntProperty(
        description="The same for all of the object's keys, which are quicker to find", override=_OVERRIDABLE
    )
    key_count: IntProperty(override=_OVERRIDABLE)

    def drop(self, armature: Object, frames: range) -> None:
        self.record_at(find_keyed_frames(armature, _ANY_CHANNEL), frames)

    def record_at(self, keyed: range, frames: range) -> None:
        self.first, self.count, self.first_key, self.key_count = frames.start, len(frames), keyed.start, len(keyed)

    def frames(self, armature: Object) -> range:
        return self.locate_at(find_keyed_frames(armature, _ANY_CHANNEL))

    def locate_at(self, keyed: range) -> range:
        """Where they lie now. A clip that was trimmed or lengthened is taken not to have moved."""
        first = self.first + (keyed.start - self.first_key if len(keyed) == self.key_count else 0)
        return range(first, first + self.count)


CLASSES = (SurefootAnchor,)
