"""The live response.

It simulates in short time slices on a timer, and poses the characters whenever the frame changes.
"""

import time
from dataclasses import dataclass

import bpy
from bpy.types import Action, Depsgraph, Object, Scene, Window

from ...core.errors import SurefootError
from ...rig.animation.held_pose import release_all_poses
from ...steps import Steps, StepStatus, run_time_slice
from ..hits import list_characters
from ..simulation import SceneSimulation, SimulationCache
from .playback import ResponsePlayback
from .posing import anchor_pushes, get_shown_row, show_row


@dataclass(frozen=True)
class PreviewSettings:
    catch_up_seconds: float = 0.03
    """How long one time slice, or one change of frame, may simulate to reach the playhead."""
    run_ahead_seconds: float = 0.01
    """How long one time slice may simulate beyond the playhead."""
    horizon_seconds: float = 6.0
    """How much of the animation is simulated beyond the playhead and the last hit."""
    settle_seconds: float = 0.15
    """Clips and meshes are checked for changes once the user has left them alone for this long."""


_DEFAULT_SETTINGS = PreviewSettings()


class LivePreview:
    def __init__(self, scene: Scene, tuning: PreviewSettings = _DEFAULT_SETTINGS) -> None:
        self._tuning = tuning
        self.cache = SimulationCache(scene)
        self.playback: ResponsePlayback | None = None
        self.status: StepStatus | None = None
        self.failure = ""
        self._stale = True
        self._posed = self._working = self._was_playing = False
        self._slice_began = 0.0
        self._edited_at: float | None = None
        self._updating: Steps[SceneSimulation] | None = None

    @property
    def scene_sim(self) -> SceneSimulation | None:
        return None if self.failure else self.cache.scene_sim

    @property
    def window(self) -> Window | None:
        windows = bpy.context.window_manager.windows
        return next((window for window in windows if window.scene.as_pointer() == self.cache.address), None)

    @property
    def is_wanted(self) -> bool:
        """False once its scene is in no window, or has nothing left to preview."""
        window = self.window
        return window is not None and not (
            self._stale and not window.scene.surefoot.hits and not list_characters(window.scene)
        )

    @property
    def is_idle(self) -> bool:
        if self._stale or self._updating or self._edited_at or self.playback:
            return False
        return self.scene_sim is None or (
            self._posed and not self._needs_frames(self._find_horizon(self.scene_sim), self.scene_sim)
        )

    @property
    def appearance(self) -> tuple[object, ...]:
        """A value that changes whenever the panel or the overlays need a redraw.

        That includes the end of running ahead, because a projectile's arc has grown by then.
        """
        scene_sim = self.scene_sim
        return self.failure, self.status, scene_sim, bool(scene_sim and scene_sim.projectile_ids and self.is_idle)

    def note_settings_change(self) -> None:
        self._stale = True

    def note_data_change(self) -> None:
        self._stale, self._edited_at = True, time.monotonic()

    def note_updates(self, depsgraph: Depsgraph) -> None:
        if self._working:
            return
        self.note_settings_change()
        for update in depsgraph.updates:
            moved = isinstance(update.id, Object) and (update.is_updated_geometry or update.is_updated_transform)
            if moved or isinstance(update.id, Action):
                self.note_data_change()

    def note_playback(self) -> None:
        """Checks for edits when playback stops. Blender reports no edit that it evaluates with a frame of playback."""
        playing = bool(self.window and self.window.screen.is_animation_playing)
        if self._was_playing and not playing:
            self.note_data_change()
        self._was_playing = playing

    def release(self) -> None:
        """Takes the previewed pose off the characters. The next time slice poses them again."""
        release_all_poses()
        self._posed = False

    def play_from(self, frame: int, held: bool) -> None:
        self.playback = self.playback or ResponsePlayback(frame, self.cache.scene.frame_current, held)
        self.playback.held = held
        self.playback.note_change(frame)

    def end_playback(self) -> None:
        playback, self.playback = self.playback, None
        if playback and self.window and self.window.scene.frame_current != playback.home_frame:
            self.window.scene.frame_set(playback.home_frame)

    def run_time_slice(self) -> None:
        window = self.window
        assert window
        # The animator's edits are evaluated before, and ours within, so that only theirs are noted as changes.
        window.view_layer.update()
        self._working, self._slice_began = True, time.perf_counter()
        try:
            self._update()
            if (scene_sim := self.scene_sim) and self._get_seconds_left() > 0:
                self._play(scene_sim, window)
        except SurefootError as error:
            self.failure, self.status, self._updating = str(error), None, None
            self.end_playback()
            self.release()
        finally:
            window.view_layer.update()
            self._working = False

    def show(self, scene: Scene) -> None:
        """Poses the characters for the current frame."""
        if not (scene_sim := self.scene_sim):
            return
        self._simulate(
            scene_sim.world.frame_to_row(scene.frame_current),
            scene_sim,
            max(self._get_seconds_left(), self._tuning.run_ahead_seconds),
        )
        row = get_shown_row(scene_sim, scene)
        try:
            if row is None:
                release_all_poses()
            else:
                show_row(scene_sim, scene, row)
        except (SurefootError, ValueError):  # a character or a bone has just been deleted or renamed
            self.note_data_change()
        self._posed = not self._needs_frames(scene_sim.world.frame_to_row(scene.frame_current), scene_sim)

    def _get_seconds_left(self) -> float:
        return self._tuning.catch_up_seconds - (time.perf_counter() - self._slice_began if self._working else 0)

    def _update(self) -> None:
        if self._updating is None:
            if self._edited_at and time.monotonic() - self._edited_at > self._tuning.settle_seconds:
                self._edited_at, self._stale = None, True
                self.cache.revalidate()
                return
            if not self._stale:
                return
            self._stale, self._updating = False, self.cache.update()
        before = self.scene_sim
        try:
            self.status = run_time_slice(self._updating)
        except StopIteration as end:
            self.failure, self.status, self._updating = "", None, None
            if end.value != before:
                self.release()  # of a character or a ball that no longer takes part

    def _play(self, scene_sim: SceneSimulation, window: Window) -> None:
        scene = window.scene
        if self.playback:
            frame = self.playback.next_frame(scene, window.screen.is_animation_playing)
            if frame is None:
                self.end_playback()
            elif frame != scene.frame_current:
                scene.frame_set(frame)
        if self._get_seconds_left() < 0:  # skinning a dense mesh has used up the time slice
            return
        if self._posed:
            self._simulate(self._find_horizon(scene_sim), scene_sim, self._tuning.run_ahead_seconds)
        else:
            self.show(scene)
        if not (self._stale or self._updating):
            anchor_pushes(scene_sim, scene)

    def _find_horizon(self, scene_sim: SceneSimulation) -> int:
        hits = [push.frame for push in scene_sim.scene.pushes] + [ball.frame for ball in scene_sim.scene.projectiles]
        latest = max([scene_sim.world.frame_to_row(self.cache.scene.frame_current), *hits])
        return latest + round(self._tuning.horizon_seconds * scene_sim.scene.fps)

    @staticmethod
    def _needs_frames(row: int, scene_sim: SceneSimulation) -> bool:
        return scene_sim.simulation.frames_done <= row and not scene_sim.simulation.finished

    def _simulate(self, row: int, scene_sim: SceneSimulation, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._needs_frames(row, scene_sim):
            scene_sim.simulation.advance(scene_sim.simulation.frames_done)
            if time.perf_counter() > deadline:
                break
