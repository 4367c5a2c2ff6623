"""Simulates a scene a little at a time, and keeps what an edit cannot have changed.

How much of a simulation an edit to its scene leaves as it was.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from ..motion.motion import Motion
from ..progress import Progress, no_progress
from .integrator import Integrator, SceneState
from .projectiles import STILL_SPEED
from .scene import Scene
from .state import SIMULATED, Mode
from .stepped_motion import blend_poses
from .tuning import DEFAULT_SETTINGS, DropSettings

LONGEST_OVERRUN_SECONDS = 20.0
"""That a response may outlast the clips and the pushes."""
LONGEST_FLIGHT_SECONDS = 3.0
"""After its launch, for which a projectile alone keeps a scene going."""
_ROUNDING = 1e-6


class Simulation:
    """Frames count from 0 on the scene's clock. The simulation has its own, of about 30 steps a second."""

    def __init__(self, scene: Scene, options: DropSettings = DEFAULT_SETTINGS) -> None:
        self._options, self._integrator = options, Integrator(scene, options)
        self._restart()

    def _restart(self) -> None:
        self._moments: list[SceneState] = [self._integrator.start()]
        self._first_steps: dict[int, int] = {}
        self.frames_done = 1

    @property
    def scene(self) -> Scene:
        return self._integrator.scene

    @property
    def steps_simulated(self) -> int:
        """Summed over the characters. Steps in which one only plays its clip or its return do not count."""
        return sum(state.mode in SIMULATED for moment in self._moments for state in moment.characters)

    def update(self, scene: Scene) -> None:
        """Go over to an edited scene. `frames_done` falls back to the frames that the edit cannot affect."""
        old, self._integrator = self.scene, Integrator(scene, self._options, self._integrator)
        if not has_same_start(old, scene):
            self._restart()
            return
        per_step = self._integrator.frames_per_step
        kept = int(min(find_first_changed_event(old, scene) / per_step + _ROUNDING, len(self._moments)))
        if not has_same_responses(old, scene):
            kept = min([kept, *self._first_steps.values()])
        del self._moments[kept + 1 :]
        self._first_steps = {index: step for index, step in self._first_steps.items() if step < kept}
        self.frames_done = min(self.frames_done, int(kept * per_step + _ROUNDING) + 1)

    def advance(self, frame: int) -> None:
        """Simulate up to and including `frame`."""
        while len(self._moments) <= self._step_after(frame):
            step = len(self._moments) - 1
            self._moments.append(self._integrator.step(self._moments[-1], step))
            for index, state in enumerate(self._moments[-1].characters):
                if state.mode is not Mode.PLAYING:
                    self._first_steps.setdefault(index, step)
        self.frames_done = max(self.frames_done, frame + 1)

    @property
    def finished(self) -> bool:
        """Whether the clips, and every response, have ended by the last frame done."""
        scene, frame = self.scene, self.frames_done - 1
        ends = max([scene.frame_count - 1, *(push.frame + push.seconds * scene.fps for push in scene.pushes)])
        if frame < ends or frame > ends + LONGEST_OVERRUN_SECONDS * scene.fps:
            return frame >= ends
        moment, figures = self._moments[self._step_after(frame)], self._integrator.figures
        for index, projectile in enumerate(scene.projectiles):
            ball, young = moment.balls.get(index), frame < projectile.frame + LONGEST_FLIGHT_SECONDS * scene.fps
            ways = [ball.position - state.positions[0] for state in moment.characters] if ball else []
            nearing = ball and any(
                way[:2] @ ball.velocity[:2] < -STILL_SPEED * self._integrator.seconds for way in ways
            )
            if young and (ball is None or nearing):
                return False
        return all(
            state.mode in (Mode.PLAYING, Mode.RESTING)
            or (state.mode is Mode.RETURNING and not figure.clip.ends_at_rest)
            for figure, state in zip(figures, moment.characters, strict=True)
        )

    def find_first_touch(self, character: int) -> int | None:
        """The last frame that is still the clip's, if anything has touched the character so far."""
        step = self._first_steps.get(character)
        if step is None:
            return None
        per_step = self._integrator.frames_per_step
        pushed = [push.frame for push in self.scene.pushes if push.character == character]
        return min(
            [frame for frame in pushed if frame < (step + 1) * per_step], default=int(step * per_step + _ROUNDING)
        )

    def mode(self, character: int, frame: int) -> Mode:
        return self._moments[self._step_after(frame)].characters[character].mode

    def collect_prior_energies(self, character: int) -> np.ndarray:
        """For each step, the mean square metres from the particles to the prior's sample; NaN where it is not used."""
        return np.array([moment.characters[character].energy for moment in self._moments])

    def motion(self, character: int, start: int, stop: int) -> Motion:
        """Frames that are done."""
        clip, frames = self.scene.characters[character].motion, np.arange(start, stop)
        own = np.minimum(frames, len(clip) - 1)
        rotations, root = clip.rotations[own], clip.root[own]
        extra_poses = None if clip.extra_poses is None else clip.extra_poses[own]
        touch = self.find_first_touch(character)
        if touch is not None:
            steps, weights = self._between_steps(frames)
            states = [[self._moments[step].characters[character] for step in near] for near in steps.tolist()]
            moved = [any(state.mode is not Mode.PLAYING for state in near[-2:]) for near in states]
            rows = np.flatnonzero(np.array(moved, bool) & (frames > touch))
            if len(rows):
                poses, roots = (
                    np.array([[getattr(s, key) for s in states[row]] for row in rows]) for key in ("local", "root")
                )
                exact = steps.shape[1] == 1
                rotations[rows], root[rows] = (
                    (poses[:, 0], roots[:, 0]) if exact else blend_poses(poses, roots, weights[rows])
                )
        return replace(clip, rotations=rotations, root=root, extra_poses=extra_poses)

    def build_projectile_path(self, index: int, start: int, stop: int) -> np.ndarray:
        """(stop - start, 3) for frames that are done."""
        projectile, per_step = self.scene.projectiles[index], self._integrator.frames_per_step
        path = np.tile(projectile.position, (stop - start, 1))
        for frame in range(max(start, projectile.frame + 1), stop):
            step = self._step_after(frame)
            end, before = self._moments[step].balls[index].position, self._moments[step - 1].balls.get(index)
            origin, left = (
                (projectile.position, projectile.frame / per_step) if before is None else (before.position, step - 1)
            )
            path[frame - start] = end + (origin - end) * (step - frame / per_step) / (step - left)
        return path

    def _step_after(self, frame: int) -> int:
        return math.ceil(frame / self._integrator.frames_per_step - _ROUNDING)

    def _between_steps(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The steps (T, K) around each frame, and their weights: a parabola through the next and the two before it."""
        times = frames[:, None] / self._integrator.frames_per_step
        after = np.ceil(times - _ROUNDING).astype(int)
        if self._integrator.frames_per_step == 1:
            return after, np.ones_like(times)
        t = times - after
        weights = np.concatenate([t * (t + 1) / 2, -t * (t + 2), (t + 1) * (t + 2) / 2], axis=1)
        return np.maximum(after + np.arange(-2, 1), 0), weights


@dataclass(frozen=True)
class Reaction:
    motions: tuple[Motion, ...]
    projectile_paths: tuple[np.ndarray, ...]
    first_touches: tuple[int | None, ...]


def react(
    scene: Scene, progress: Progress = no_progress, extend: bool = False, options: DropSettings = DEFAULT_SETTINGS
) -> Reaction:
    """Each motion has its clip's frames, or with `extend` as many as the scene takes to come to an end."""
    reactor, chunk = Simulation(scene, options), math.ceil(scene.fps)
    for frame in range(0, scene.frame_count, chunk):
        progress("Simulating", frame / scene.frame_count)
        reactor.advance(min(frame + chunk, scene.frame_count) - 1)
    while extend and not reactor.finished:
        reactor.advance(reactor.frames_done)
    progress("Simulating", 1.0)
    counts = [reactor.frames_done if extend else len(character.motion) for character in scene.characters]
    return Reaction(
        tuple(reactor.motion(index, 0, count) for index, count in enumerate(counts)),
        tuple(reactor.build_projectile_path(index, 0, reactor.frames_done) for index in range(len(scene.projectiles))),
        tuple(map(reactor.find_first_touch, range(len(counts)))),
    )


def has_same_start(old: Scene, new: Scene) -> bool:
    """Whether the two are alike in all that acts from the first frame."""
    casts = [[(character.motion, character.target) for character in scene.characters] for scene in (old, new)]
    return casts[0] == casts[1] and (old.colliders, old.floor_height) == (new.colliders, new.floor_height)


def has_same_responses(old: Scene, new: Scene) -> bool:
    """Whether a character that is touched answers alike in both."""
    return (old.characters, old.seed) == (new.characters, new.seed)


def find_first_changed_event(old: Scene, new: Scene) -> float:
    """The frame of the earliest push or projectile that differs; infinity for none."""
    before, after = Counter(old.pushes), Counter(new.pushes)
    frames = [push.frame for push in (before - after) + (after - before)]
    for pair in zip_longest(old.projectiles, new.projectiles):
        frames += [projectile.frame for projectile in pair if projectile and pair[0] != pair[1]]
    return min(frames, default=math.inf)
