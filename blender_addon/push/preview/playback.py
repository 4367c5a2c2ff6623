"""Plays a response from its start, and loops it while its arrow is held."""

import time
from dataclasses import dataclass

from bpy.types import Scene

from ...rig.reading import get_frame_rate

_PLAYBACK_SECONDS = 4.0
_REST_SECONDS = 0.3
"""A change after the pointer has rested this long starts the response again."""
_RESTART_SECONDS = 1.0
"""How much of the response plays between restarts while the pointer keeps moving."""


@dataclass
class ResponsePlayback:
    """Moves the playhead by the clock, so unlike Blender's playback it can run past the scene's last frame."""

    first_frame: int
    home_frame: int
    """Where the playhead goes afterwards."""
    held: bool
    _began: float | None = None
    _changed: float = -_REST_SECONDS
    _placed: int | None = None

    def note_change(self, first_frame: int) -> None:
        now = time.monotonic()
        rested = now - self._changed > _REST_SECONDS
        if self._began is None or rested or now - self._began > _RESTART_SECONDS or first_frame != self.first_frame:
            self._began = self._placed = None
        self.first_frame, self._changed = first_frame, now

    def next_frame(self, scene: Scene, playing: bool) -> int | None:
        """The frame to show now, or None when it is over.

        If Blender is `playing` itself, that is only sent to the start.
        """
        now = time.monotonic()
        if self._began is None or (self.held and now - self._began > _PLAYBACK_SECONDS):
            self._began, self._placed = now, self.first_frame
            return self.first_frame
        if playing or scene.frame_current != self._placed:  # the animator has taken the playhead
            self.home_frame = scene.frame_current
            return scene.frame_current if self.held else None
        if now - self._began > _PLAYBACK_SECONDS:
            return None
        self._placed = self.first_frame + int((now - self._began) * get_frame_rate(scene))
        return self._placed
