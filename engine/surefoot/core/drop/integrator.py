"""One step of a whole scene: who is touched, what each body tries to do, and one solve for them all."""

from typing import NamedTuple

import numpy as np

from ..motion.skeleton import JOINT, JOINT_COUNT
from ..scene.body import GRAVITY
from . import modes
from .balancing import balance
from .balls import Ball, Flight, bounced, launched, rebounded
from .codes import Codes
from .colliders import ColliderSet
from .encounters import Pushes, meetings, strikes
from .falling import evened, fall
from .figure import Figure
from .following import follow, is_off_its_feet
from .ground import Ground, survey
from .joint_solve import JointSolve, Mover
from .options import Options
from .particles import STEP_RATE, lengths
from .prior import LearnedPrior
from .rising import rise
from .scene import Scene
from .state import SIMULATED, Mode, State, on_track

_UNPUSHED = np.zeros((JOINT_COUNT, 3))


class Moment(NamedTuple):
    characters: tuple[State, ...]
    balls: dict[int, Ball]  # those that are launched


def step_rate(scene: Scene) -> float:
    """Steps a second: a small body lives faster. A rate near the scene's own, or the prior's, is taken as that."""
    size = np.exp(np.mean([np.log(character.motion.skeleton.size) for character in scene.characters]))
    natural = STEP_RATE / float(size) ** 0.5
    return next((rate for rate in (scene.fps, STEP_RATE) if abs(np.log(rate / natural)) < 0.09), natural)


class Integrator:
    def __init__(self, scene: Scene, options: Options, earlier: "Integrator | None" = None) -> None:
        """What has not changed since the `earlier` one is not built again."""
        self.scene, self._options, self.seconds = scene, options, 1 / step_rate(scene)
        self.frames_per_step = round(scene.fps * self.seconds, 9)
        known = earlier.figures if earlier and earlier.seconds == self.seconds else []
        known = [figure for figure in known if figure.floor_height == scene.floor_height]
        self.figures: list[Figure] = [
            next((figure for figure in known if figure.character == character), None)
            or Figure(character, self.seconds, scene.floor_height)
            for character in scene.characters
        ]
        heads = [figure.clip.around(0).positions[1, JOINT["head"]] for figure in self.figures]
        self._colliders, self._prior = ColliderSet(scene.colliders, heads), options.prior or LearnedPrior()
        self._codes, self._pushes = Codes(scene.seed, options.samples), Pushes(scene, self.seconds)
        self._fall = GRAVITY * self.seconds**2

    def start(self) -> Moment:
        return Moment(tuple(on_track(Mode.PLAYING, figure.clip.around(0), 0) for figure in self.figures), {})

    def step(self, moment: Moment, step: int) -> Moment:
        """From `moment`, which is at `step`, to the next."""
        figures, states, frame = self.figures, list(moment.characters), (step + 1) * self.frames_per_step
        nexts = [modes.played(figure, state, step + 1) for figure, state in zip(figures, states, strict=True)]
        aheads = [each.positions + each.velocities if each.mode in SIMULATED else each.positions for each in nexts]
        grounds = [survey(*each, self._colliders, frame) for each in zip(figures, states, aheads, strict=True)]
        flights, pushes = self._flights(moment, step), self._pushes.during(step)
        struck, met = strikes(flights, figures, states, aheads), meetings(figures, states, aheads)

        hit, movers = {*pushes, *(whom for whom, _ in struck.values()), *(each for pair in met for each in pair)}, {}
        for index, (figure, state, ground) in enumerate(zip(figures, states, grounds, strict=True)):
            if state.mode in SIMULATED or index in hit or modes.wakes(figure, state, ground, step):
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
                state = modes.jostled(figures[index], state, step, force, blocking)
                nexts[index] = modes.reviewed(figures[index], state, step + 1, self._codes.style(index, step))
            ends |= {index: rebounded(flights[index], struck[index][1], place) for index, place in placed.items()}
        stage = self._fall, self.scene.floor_height, self._colliders, frame, self.frames_per_step
        return Moment(tuple(nexts), {i: bounced(flights[i]._replace(end=end), *stage) for i, end in ends.items()})

    def _flights(self, moment: Moment, step: int) -> dict[int, Flight]:
        flights = {}
        for index, projectile in enumerate(self.scene.projectiles):
            launch = projectile.frame / self.frames_per_step
            if launch < step + 1 - 1e-6:
                ball = moment.balls.get(index) or launched(projectile, (step - launch) * self.seconds, self.seconds)
                flights[index] = Flight.of(projectile, ball, self._fall)
        return flights

    def _mover(self, index: int, state: State, ground: Ground, step: int, pushed: np.ndarray | None) -> Mover:
        figure, shove = self.figures[index], _UNPUSHED
        if pushed is not None:
            state = modes.touched(figure, state, step, lengths(pushed.sum(0))[0] / figure.weight)
            shove = figure.spread @ pushed
        elif state.mode not in SIMULATED:
            state = modes.touched(figure, state, step)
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
        return Mover(figure, state, ground, drive, shove)
