"""A character's clip, read once as the input of the simulation."""

from dataclasses import dataclass

from bpy.types import Object

from ..bake.clip import ArmatureClip
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..io.carried_supports import attach_supports
from ..rig.animation.curves import CurveChannel
from ..rig.animation.playback import list_playing_strips
from ..rig.posing import compute_pose_channels
from ..rig.reading import RigReading
from ..steps import Steps


@dataclass(frozen=True, eq=False)
class SourceClip:
    """The clip that a character plays until something touches it.

    frames: from the start of the scene's earliest clip to the end of this one.
    baked_hits: the ids of hits whose response is already in the clip, as in a bake that was pushed down to an NLA
        track.
    """

    clip: ArmatureClip
    frames: range
    reading: RigReading
    baked_hits: frozenset[str]

    def is_current(self) -> bool:
        try:
            with self.clip.make_copy() as copy:
                self.clip.check_unchanged(copy, self.frames, self.reading.samples)
                return _find_baked_hits(copy) == self.baked_hits
        except SurefootError:
            return False

    def get_clip_pose(self, row: int) -> Motion:
        """One frame of the clip. Past its end, that is the last frame."""
        row = min(row, len(self.frames) - 1)
        return self.reading.motion[row : row + 1]

    def compute_channels(self, pose: Motion, row: int) -> dict[CurveChannel, float]:
        """The channel values that a bake would key for `pose`, a motion of one frame."""
        return compute_pose_channels(self.reading, pose, min(row, len(self.frames) - 1))


def read_source_clip(clip: ArmatureClip, start: int) -> Steps[SourceClip]:
    frames = range(start, clip.setup.frames.stop)
    reading = yield from clip.read(frames)
    with clip.make_copy() as copy:
        return SourceClip(clip, frames, attach_supports(copy, reading), _find_baked_hits(copy))


def _find_baked_hits(armature: Object) -> frozenset[str]:
    players = (armature.animation_data, *list_playing_strips(armature))
    return frozenset(
        hit for player in players if player and player.action for hit in player.action.surefoot.hits.split()
    )
