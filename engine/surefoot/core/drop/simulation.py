"""Runs a scene a step at a time. Every step is kept, so an edit simulates again only from where it can matter."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from ..motion.motion import Motion
from ..progress import Progress, no_progress
from ..scene.description import Scene
from .behaviours.playing import Playing
from .behaviours.transitions import is_idle
from .integrator import Integrator, SceneState, has_same_start
from .settings import DEFAULT_SETTINGS, DropSettings
from .state import CharacterState
from .stepped_motion import blend_poses

LONGEST_OVERRUN_SECONDS = 20.0
"""How long a response may outlast the clips and the pushes."""
LONGEST_FLIGHT_SECONDS = 3.0
"""How long after its launch a projectile can keep a scene going."""
SLOWEST_APPROACH = 0.02
"""Distance times closing speed, in m^2/s, under which a projectile does not count as nearing a character."""
PUSH_AT_THE_END = "The clip ends before this push shows. Extend it: pass --extend, or extend=True in a script."
_ROUNDING = 1e-6
_MOST_SKIPPED = 30
"""Steps that are checked together for whether they are undisturbed."""


class Simulation:
    """Frames count from 0 on the scene's clock. The simulation has its own clock, of about 30 steps a second."""

    def __init__(self, scene: Scene, settings: DropSettings = DEFAULT_SETTINGS) -> None:
        self._settings, self._integrator = settings, Integrator(scene, settings)
        self._restart()

    def _restart(self) -> None:
        self._history: list[SceneState] = [self._integrator.first_state]
        """An undisturbed step repeats the entry before it. Read poses through `_get_state`."""
        self._first_touch_steps: dict[int, int] = {}
        self._notes: dict[tuple[int, str], int] = {}
        self.frames_done = 1

    @property
    def scene(self) -> Scene:
        return self._integrator.scene

    @property
    def finished(self) -> bool:
        """Whether the clips, and every response, have ended by the last frame that is done."""
        scene, frame = self.scene, self.frames_done - 1
        step = self._frame_to_step(frame)
        now, per_step = self._history[step], self._integrator.frames_per_step
        end = max(
            len(character.motion) - 1 + state.direction.delay * per_step
            for character, state in zip(scene.characters, now.characters, strict=True)
        )
        for push in scene.pushes:
            end = max(
                end,
                push.frame
                + max(push.seconds, push.collapse_seconds or 0) * scene.fps
                + 2 * (push.collapse_seconds is not None),
            )
        overrun = LONGEST_OVERRUN_SECONDS + max((push.down_seconds for push in scene.pushes), default=0)
        if frame < end or frame > end + overrun * scene.fps:
            return frame >= end
        if any(self._may_still_hit(now, index, frame) for index in range(len(scene.projectiles))):
            return False
        return all(map(is_idle, self._integrator.select_bodies(now, step), now.characters))

    def update(self, scene: Scene) -> None:
        """Changes to an edited scene. `frames_done` falls back to the frames that the edit cannot affect."""
        old, self._integrator = self.scene, Integrator(scene, self._settings, self._integrator)
        if not has_same_start(old, scene):
            self._restart()
            return
        per_step = self._integrator.frames_per_step
        kept = int(min(_find_first_changed_event(old, scene) / per_step + _ROUNDING, len(self._history)))
        if (old.characters, old.seed) != (scene.characters, scene.seed):  # these matter from the first touch
            kept = min([kept, *self._first_touch_steps.values()])
        del self._history[kept + 1 :]
        self._first_touch_steps = {index: step for index, step in self._first_touch_steps.items() if step < kept}
        self._notes = {note: step for note, step in self._notes.items() if step < kept}
        self.frames_done = min(self.frames_done, int(kept * per_step + _ROUNDING) + 1)

    def advance(self, frame: int) -> None:
        """Simulates up to and including `frame`."""
        last = self._frame_to_step(frame)
        while (step := len(self._history) - 1) < last:
            most = min(last - step, _MOST_SKIPPED)
            if count := self._integrator.count_undisturbed_steps(self._history[-1], step, most):
                self._history += [self._history[-1]] * count
                continue
            self._history.append(self._integrator.step(self._get_state(step), step))
            for index, state in enumerate(self._history[-1].characters):
                if not _is_own_clip(state):
                    self._first_touch_steps.setdefault(index, step)
                if state.note:
                    self._notes.setdefault((index, state.note), step)
        self.frames_done = max(self.frames_done, frame + 1)

    def find_first_touch(self, character: int) -> int | None:
        """The last frame that is still the clip's, or None if nothing has touched the character so far."""
        step = self._first_touch_steps.get(character)
        if step is None:
            return None
        per_step = self._integrator.frames_per_step
        pushed = [push.frame for push in self.scene.pushes if push.character == character]
        earlier = [frame for frame in pushed if frame < (step + 1) * per_step]
        return min(earlier, default=int(step * per_step + _ROUNDING))

    def collect_notes(self, character: int) -> list[tuple[int, str]]:
        """What the character could not do so far, each with the frame at which that was first so."""
        per_step = self._integrator.frames_per_step
        return [(round(step * per_step), note) for (whose, note), step in self._notes.items() if whose == character]

    def collect_prior_energies(self, character: int) -> np.ndarray:
        """For each step, the mean square metres from the particles to the prior's sample; NaN where it is not used."""
        return np.array([each.characters[character].prior_energy for each in self._history])

    def find_clip_frames(self, character: int, frames: np.ndarray) -> np.ndarray:
        """The frame of its clip that a character has reached at each of `frames`, which must be done."""
        cast, per_step = self.scene.characters[character], self._integrator.frames_per_step
        if cast.clip_waits:
            steps = map(self._frame_to_step, frames.tolist())
            delays = np.array([self._history[step].characters[character].direction.delay for step in steps])
            frames = np.round(frames - delays * per_step).astype(int)
        return np.clip(frames, 0, len(cast.motion) - 1)

    def build_motion(self, character: int, start: int, stop: int) -> Motion:
        """The frames from `start` up to `stop`, which must be done. Frames that only play the clip are exact copies."""
        clip, frames = self.scene.characters[character].motion, np.arange(start, stop)
        clip_frames = np.minimum(frames, len(clip) - 1)
        rotations, root = clip.rotations[clip_frames], clip.root[clip_frames]
        extra_poses = None if clip.extra_poses is None else clip.extra_poses[self.find_clip_frames(character, frames)]
        if (touch := self.find_first_touch(character)) is not None and len(frames):
            steps, weights = self._weigh_steps(frames)
            first, last = steps.min(), steps.max()
            is_moved = np.array(
                [not _is_own_clip(each.characters[character]) for each in self._history[first : last + 1]]
            )
            rows = np.flatnonzero(is_moved[steps[:, -2:] - first].any(1) & (frames > touch))
            if len(rows):
                states = [
                    [self._get_state(step).characters[character] for step in near] for near in steps[rows].tolist()
                ]
                poses = np.array([[state.shown for state in near] for near in states])
                roots = np.array([[state.shown_root for state in near] for near in states])
                if steps.shape[1] == 1:
                    rotations[rows], root[rows] = poses[:, 0], roots[:, 0]
                else:
                    rotations[rows], root[rows] = blend_poses(poses, roots, weights[rows])
        return replace(clip, rotations=rotations, root=root, extra_poses=extra_poses)

    def build_projectile_path(self, index: int, start: int, stop: int) -> np.ndarray:
        """(stop - start, 3) for frames that are done."""
        projectile, per_step = self.scene.projectiles[index], self._integrator.frames_per_step
        path = np.tile(projectile.position, (stop - start, 1))
        for frame in range(max(start, projectile.frame + 1), stop):
            step = self._frame_to_step(frame)
            end, before = (
                self._history[step].projectiles[index].position,
                self._history[step - 1].projectiles.get(index),
            )
            origin, origin_step = (
                (projectile.position, projectile.frame / per_step) if before is None else (before.position, step - 1)
            )
            path[frame - start] = end + (origin - end) * (step - frame / per_step) / (step - origin_step)
        return path

    def _get_state(self, step: int) -> SceneState:
        state = self._history[step]
        return self._integrator.play_clips(state, step) if step and state is self._history[step - 1] else state

    def _may_still_hit(self, now: SceneState, index: int, frame: int) -> bool:
        if frame >= self.scene.projectiles[index].frame + LONGEST_FLIGHT_SECONDS * self.scene.fps:
            return False
        if (ball := now.projectiles.get(index)) is None:
            return True
        approaches = [(state.positions[0] - ball.position)[:2] @ ball.velocity[:2] for state in now.characters]
        return bool(max(approaches) > SLOWEST_APPROACH * self._integrator.step_seconds)

    def _frame_to_step(self, frame: int) -> int:
        """The first step at or after `frame`."""
        return math.ceil(frame / self._integrator.frames_per_step - _ROUNDING)

    def _weigh_steps(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The steps (T, K) that make up each frame, and their weights.

        A frame lies on the parabola through the next step and the two before that. No later step is used, so a frame
        does not change when the simulation goes on.
        """
        times = frames[:, None] / self._integrator.frames_per_step
        after = np.ceil(times - _ROUNDING).astype(int)
        if self._integrator.frames_per_step == 1:
            return after, np.ones_like(times)
        t = times - after
        weights = np.concatenate([t * (t + 1) / 2, -t * (t + 2), (t + 1) * (t + 2) / 2], axis=1)
        return np.maximum(after + np.arange(-2, 1), 0), weights


@dataclass(frozen=True)
class Reaction:
    motions: tuple[Motion, ...]  # one for each character
    projectile_paths: tuple[np.ndarray, ...]  # (T, 3) for each projectile
    first_touches: tuple[int | None, ...]  # for each character, the last frame that is still the clip's
    notes: tuple[str, ...] = ()  # a line for each thing that a character could not do


def react(
    scene: Scene, progress: Progress = no_progress, extend: bool = False, settings: DropSettings = DEFAULT_SETTINGS
) -> Reaction:
    """Each motion has as many frames as its clip, or with `extend` as many as the scene takes to end."""
    simulation, chunk = Simulation(scene, settings), math.ceil(scene.fps)
    for frame in range(0, scene.frame_count, chunk):
        progress("Simulating", frame / scene.frame_count)
        simulation.advance(min(frame + chunk, scene.frame_count) - 1)
    while extend and not simulation.finished:
        simulation.advance(simulation.frames_done)
    progress("Simulating", 1.0)
    done = simulation.frames_done
    counts = [done if extend else len(character.motion) for character in scene.characters]
    return Reaction(
        tuple(simulation.build_motion(index, 0, count) for index, count in enumerate(counts)),
        tuple(simulation.build_projectile_path(index, 0, done) for index in range(len(scene.projectiles))),
        tuple(map(simulation.find_first_touch, range(len(counts)))),
        tuple(
            f"{character.name or f'Character {index}'}, frame {frame}: {note}"
            for index, character in enumerate(scene.characters)
            for frame, note in (*simulation.collect_notes(index), *_list_cut_pushes(scene, index, counts[index]))
        ),
    )


def _list_cut_pushes(scene: Scene, character: int, frame_count: int) -> list[tuple[int, str]]:
    frames = {push.frame for push in scene.pushes if push.character == character}
    return [(frame, PUSH_AT_THE_END) for frame in sorted(frames) if frame + 1 >= frame_count]


def _is_own_clip(state: CharacterState) -> bool:
    """Whether the state is the clip's own frame, at its own time and place."""
    return isinstance(state.behaviour, Playing) and not (state.acted or state.direction.has_moved_clip)


def _find_first_changed_event(old: Scene, new: Scene) -> float:
    """The frame of the earliest push or projectile that differs; infinity if none does."""
    before, after = Counter(old.pushes), Counter(new.pushes)
    frames = [push.frame for push in (before - after) + (after - before)]
    for pair in zip_longest(old.projectiles, new.projectiles):
        frames += [projectile.frame for projectile in pair if projectile and pair[0] != pair[1]]
    return min(frames, default=math.inf)
