"""The live response. It works in short turns on a timer, and poses the characters whenever the frame changes."""

import time

import bpy
from bpy.types import Action, Depsgraph, Object, Scene, Window

from ..core.errors import SurefootError
from ..steps import Status, Steps, take_turn
from ..takes.held_pose import release_all_poses
from .cast import characters_of
from .rehearsal import Rehearsal, Staged
from .replay import Replay
from .showing import anchor_pushes, show_row, shown_row

_CATCH_UP_SECONDS = 0.03
"""How far into a turn, or a change of frame, it simulates to reach the playhead."""
_RUN_AHEAD_SECONDS = 0.01
"""The longest that one turn simulates beyond it."""
_HORIZON_SECONDS = 6
"""How much of the animation is simulated beyond the playhead and the last hit."""
_SETTLE_SECONDS = 0.15
"""Clips and meshes are checked once the animator has left them alone for this long."""


class Preview:
    def __init__(self, scene: Scene) -> None:
        self.rehearsal = Rehearsal(scene)
        self.replay: Replay | None = None
        self.status: Status | None = None
        self.failure = ""
        self._stale = True
        self._posed = self._working = self._was_playing = False
        self._turn_began = 0.0
        self._doubted_at: float | None = None
        self._updating: Steps[Staged] | None = None

    @property
    def staged(self) -> Staged | None:
        return None if self.failure else self.rehearsal.staged

    @property
    def window(self) -> Window | None:
        windows = bpy.context.window_manager.windows
        return next((window for window in windows if window.scene.as_pointer() == self.rehearsal.address), None)

    @property
    def is_wanted(self) -> bool:
        """Not once its scene has left the screen, or has lost everything to preview."""
        window = self.window
        return window is not None and not (
            self._stale and not window.scene.surefoot.hits and not characters_of(window.scene)
        )

    @property
    def is_idle(self) -> bool:
        if self._stale or self._updating or self._doubted_at or self.replay:
            return False
        return self.staged is None or (self._posed and not self._is_short_of(self._horizon(self.staged), self.staged))

    @property
    def appearance(self) -> tuple[object, ...]:
        """Changes whenever the panel or the overlays would. Arcs grow as the simulation runs ahead."""
        staged = self.staged
        return self.failure, self.status, staged, bool(staged and staged.projectile_ids and self.is_idle)

    def note_settings_change(self) -> None:
        self._stale = True

    def note_data_change(self) -> None:
        self._stale, self._doubted_at = True, time.monotonic()

    def note_updates(self, depsgraph: Depsgraph) -> None:
        if self._working:
            return
        self.note_settings_change()
        for update in depsgraph.updates:
            moved = isinstance(update.id, Object) and (update.is_updated_geometry or update.is_updated_transform)
            if moved or isinstance(update.id, Action):
                self.note_data_change()

    def note_playback(self) -> None:
        """An edit that Blender evaluates together with a frame of playback is reported to no handler."""
        playing = bool(self.window and self.window.screen.is_animation_playing)
        if self._was_playing and not playing:
            self.note_data_change()
        self._was_playing = playing

    def release(self) -> None:
        """The next turn poses the characters again."""
        release_all_poses()
        self._posed = False

    def play_from(self, frame: int, held: bool) -> None:
        self.replay = self.replay or Replay(frame, self.rehearsal.scene.frame_current, held)
        self.replay.held = held
        self.replay.note_change(frame)

    def end_replay(self) -> None:
        replay, self.replay = self.replay, None
        if replay and self.window and self.window.scene.frame_current != replay.home_frame:
            self.window.scene.frame_set(replay.home_frame)

    def take_turn(self) -> None:
        window = self.window
        assert window
        # The animator's edits are evaluated before, and ours within, so that only theirs are noted as changes.
        window.view_layer.update()
        self._working, self._turn_began = True, time.perf_counter()
        try:
            self._update()
            if (staged := self.staged) and self._seconds_left() > 0:
                self._play(staged, window)
        except SurefootError as error:
            self.failure, self.status, self._updating = str(error), None, None
            self.end_replay()
            self.release()
        finally:
            window.view_layer.update()
            self._working = False

    def show(self, scene: Scene) -> None:
        """Poses the characters for the current frame."""
        if not (staged := self.staged):
            return
        self._simulate(staged.world.row(scene.frame_current), staged, max(self._seconds_left(), _RUN_AHEAD_SECONDS))
        row = shown_row(staged, scene)
        try:
            if row is None:
                release_all_poses()
            else:
                show_row(staged, scene, row)
        except (SurefootError, ValueError):  # a character or a bone has just been deleted or renamed
            self.note_data_change()
        self._posed = not self._is_short_of(staged.world.row(scene.frame_current), staged)

    def _seconds_left(self) -> float:
        return _CATCH_UP_SECONDS - (time.perf_counter() - self._turn_began if self._working else 0)

    def _update(self) -> None:
        if self._updating is None:
            if self._doubted_at and time.monotonic() - self._doubted_at > _SETTLE_SECONDS:
                self._doubted_at, self._stale = None, True
                self.rehearsal.doubt()
                return
            if not self._stale:
                return
            self._stale, self._updating = False, self.rehearsal.update()
        before = self.staged
        try:
            self.status = take_turn(self._updating)
        except StopIteration as end:
            self.failure, self.status, self._updating = "", None, None
            if end.value != before:
                self.release()  # of a character or a ball that no longer takes part

    def _play(self, staged: Staged, window: Window) -> None:
        scene = window.scene
        if self.replay:
            frame = self.replay.next_frame(scene, window.screen.is_animation_playing)
            if frame is None:
                self.end_replay()
            elif frame != scene.frame_current:
                scene.frame_set(frame)
        if self._seconds_left() < 0:  # skinning a dense mesh has used up the turn
            return
        if self._posed:
            self._simulate(self._horizon(staged), staged, _RUN_AHEAD_SECONDS)
        else:
            self.show(scene)
        if not (self._stale or self._updating):
            anchor_pushes(staged, scene)

    def _horizon(self, staged: Staged) -> int:
        hits = [push.frame for push in staged.scene.pushes] + [ball.frame for ball in staged.scene.projectiles]
        latest = max([staged.world.row(self.rehearsal.scene.frame_current), *hits])
        return latest + round(_HORIZON_SECONDS * staged.scene.fps)

    @staticmethod
    def _is_short_of(row: int, staged: Staged) -> bool:
        return staged.reactor.frames_done <= row and not staged.reactor.finished

    def _simulate(self, row: int, staged: Staged, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._is_short_of(row, staged):
            staged.reactor.advance(staged.reactor.frames_done)
            if time.perf_counter() > deadline:
                break
