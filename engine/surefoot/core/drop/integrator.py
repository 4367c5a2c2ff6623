"""One step of a whole scene: who is touched, what each body tries to do, and one solve for them all."""

from typing import NamedTuple

import numpy as np

from ..motion.skeleton import JOINT, JOINT_COUNT
from ..scene.body import GRAVITY
from ..scene.colliders import ColliderSet
from .behaviours import transitions
from .behaviours.balancing import balance
from .behaviours.falling import evened, fall
from .behaviours.following import follow, is_off_its_feet
from .behaviours.rising import rise
from .character.particle_body import ParticleBody
from .character.particles import STEP_RATE, norm
from .codes import LatentNoise
from .encounters import PushSchedule, find_collisions, find_impacts
from .prior import LearnedPrior
from .projectiles import Flight, ProjectileState, bounce_off_terrain, launch_projectile, rebound_from_body
from .scene import Scene
from .solver.coupled_solve import DrivenBody, JointSolve
from .state import SIMULATED, CharacterState, Mode, read_state
from .surroundings import Surroundings, find_surroundings
from .tuning import DropSettings

_UNPUSHED = np.zeros((JOINT_COUNT, 3))


class SceneState(NamedTuple):
    characters: tuple[CharacterState, ...]
    balls: dict[int, ProjectileState]  # those that are launched


def choose_step_rate(scene: Scene) -> float:
    """Steps a second: a small body lives faster. A rate near the scene's own, or the prior's, is taken as that."""
    size = np.exp(np.mean([np.log(character.motion.skeleton.size) for character in scene.characters]))
    natural = STEP_RATE / float(size) ** 0.5
    return next((rate for rate in (scene.fps, STEP_RATE) if abs(np.log(rate / natural)) < 0.09), natural)


class Integrator:
    def __init__(self, scene: Scene, options: DropSettings, earlier: "Integrator | None" = None) -> None:
        """What has not changed since the `earlier` one is not built again."""
        self.scene, self._options, self.seconds = scene, options, 1 / choose_step_rate(scene)
        self.frames_per_step = round(scene.fps * self.seconds, 9)
        known = earlier.figures if earlier and earlier.seconds == self.seconds else []
        known = [figure for figure in known if figure.floor_height == scene.floor_height]
        self.figures: list[ParticleBody] = [
            next((figure for figure in known if figure.character == character), None)
            or ParticleBody(character, self.seconds, scene.floor_height)
            for character in scene.characters
        ]
        heads = [figure.clip.around(0).positions[1, JOINT["head"]] for figure in self.figures]
        self._colliders, self._prior = ColliderSet(scene.colliders, heads), options.prior or LearnedPrior()
        self._codes, self._pushes = LatentNoise(scene.seed, options.samples), PushSchedule(scene, self.seconds)
        self._fall = GRAVITY * self.seconds**2

    def start(self) -> SceneState:
        return SceneState(tuple(read_state(Mode.PLAYING, figure.clip.around(0), 0) for figure in self.figures), {})

    def step(self, moment: SceneState, step: int) -> SceneState:
        """From `moment`, which is at `step`, to the next."""
        figures, states, frame = self.figures, list(moment.characters), (step + 1) * self.frames_per_step
        nexts = [transitions.played(figure, state, step + 1) for figure, state in zip(figures, states, strict=True)]
        aheads = [each.positions + each.velocities if each.mode in SIMULATED else each.positions for each in nexts]
        grounds = [
            find_surroundings(*each, self._colliders, frame) for each in zip(figures, states, aheads, strict=True)
        ]
        flights, pushes = self._flights(moment, step), self._pushes.during(step)
        struck, met = find_impacts(flights, figures, states, aheads), find_collisions(figures, states, aheads)

        hit, movers = {*pushes, *(whom for whom, _ in struck.values()), *(each for pair in met for each in pair)}, {}
        for index, (figure, state, ground) in enumerate(zip(figures, states, grounds, strict=True)):
            if state.mode in SIMULATED or index in hit or transitions.wakes(figure, state, ground, step):
                movers[index] = self._mover(index, state, ground, step, pushes.get(index))
        ends = {index: flight.end for index, flight in flights.items()}
        if movers:
            problem = JointSolve(movers, self._options)
            for pair, meeting in met.items():
                problem.add_meeting(pair, meeting)
            for index, (whom, strike) in struck.items():
                problem.add_strike(index, flights[index], whom, strike)
            moved, placed = problem.solve()
            for index, (state, force, blocking) in moved.items():
                state = transitions.jostled(figures[index], state, step, force, blocking)
                nexts[index] = transitions.reviewed(figures[index], state, step + 1, self._codes.style(index, step))
            ends |= {
                index: rebound_from_body(flights[index], struck[index][1], place) for index, place in placed.items()
            }
        stage = self._fall, self.scene.floor_height, self._colliders, frame, self.frames_per_step
        return SceneState(
            tuple(nexts), {i: bounce_off_terrain(flights[i]._replace(end=end), *stage) for i, end in ends.items()}
        )

    def _flights(self, moment: SceneState, step: int) -> dict[int, Flight]:
        flights = {}
        for index, projectile in enumerate(self.scene.projectiles):
            launch = projectile.frame / self.frames_per_step
            if launch < step + 1 - 1e-6:
                ball = moment.balls.get(index) or launch_projectile(
                    projectile, (step - launch) * self.seconds, self.seconds
                )
                flights[index] = Flight.of(projectile, ball, self._fall)
        return flights

    def _mover(
        self, index: int, state: CharacterState, ground: Surroundings, step: int, pushed: np.ndarray | None
    ) -> DrivenBody:
        figure, shove = self.figures[index], _UNPUSHED
        if pushed is not None:
            state = transitions.touched(figure, state, step, norm(pushed.sum(0))[0] / figure.weight)
            shove = figure.spread @ pushed
        elif state.mode not in SIMULATED:
            state = transitions.touched(figure, state, step)
        if state.mode is Mode.BALANCING and is_off_its_feet(figure, state, step):
            drive = follow(figure, state, step, shove)
        elif state.mode is Mode.BALANCING:
            codes = self._codes.batch(index, step)
            drive = balance(figure, state, step, ground, shove, self._prior, codes, self._options)
        elif state.mode is Mode.RISING:
            drive = rise(figure, state, step)
        else:
            shove = evened(shove)
            drive = fall(figure, state, step, shove, self._options)
        return DrivenBody(figure, state, ground, drive, shove)
