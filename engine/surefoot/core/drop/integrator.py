"""One step of a whole scene: who is touched, what each body tries to do, and one solve for them all."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..motion.body import GRAVITY
from ..motion.skeleton import JOINT, JOINT_COUNT
from . import balls, modes, touches
from .balancing import balance
from .balls import Ball, Strike
from .colliders import ColliderSet
from .contact_table import ContactTable
from .drive import Drive
from .falling import fall
from .figure import Figure
from .ground import INTRUSION, Ground, survey
from .options import Options
from .particles import STEP_RATE, UP, lengths
from .prior import LATENT, LearnedPrior
from .rising import rise
from .scene import Scene
from .settling import settled, snapped, softly_corrected
from .solver import Factored, System, Touches, solve
from .state import SIMULATED, Mode, State, on_track

NOISE_ROWS = 4099
TAKE_SHARE = 0.7
"""Of each code that is the take's own for a while, so that another seed gives another performance and not a tremor."""
TAKE_STEPS = 16
NOTICED_FORCE = 0.05
"""Body weights. A lighter contact does not start the recovery anew."""
_NO_IMPULSES = np.zeros((JOINT_COUNT, 3))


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
        self._noise = np.random.default_rng(scene.seed).standard_normal((NOISE_ROWS + options.samples, LATENT))
        self._push_spans = np.array([(push.frame, push.frame + push.seconds * scene.fps) for push in scene.pushes])
        self._push_spans = self._push_spans.reshape(-1, 2) / self.frames_per_step

    def start(self) -> Moment:
        return Moment(tuple(on_track(Mode.PLAYING, figure.clip.around(0), 0) for figure in self.figures), {})

    def step(self, moment: Moment, step: int) -> Moment:
        """From `moment`, which is at `step`, to the next."""
        figures, states, frame = self.figures, list(moment.characters), (step + 1) * self.frames_per_step
        played = {
            index: modes.played(figures[index], state, step + 1)
            for index, state in enumerate(states)
            if state.mode not in SIMULATED
        }
        aheads = [played[i].positions if i in played else s.positions + s.velocities for i, s in enumerate(states)]
        grounds = [survey(*each, self._colliders, frame) for each in zip(figures, states, aheads, strict=True)]
        flying = self._flying(moment, step)
        free = {index: balls.flown(ball, GRAVITY * self.seconds**2) for index, ball in flying.items()}
        pushes, strikes = self._pushes(step), self._strikes(flying, free, states, aheads)
        meetings = self._meetings(states, aheads)

        woken = {*pushes, *(index for index, _ in strikes.values()), *(index for pair in meetings for index in pair)}
        for index, (figure, state) in enumerate(zip(figures, states, strict=True)):
            steered = step == 0 and figure.character.target is not None
            disturbed = grounds[index].touches and (state.mode is not Mode.RESTING or grounds[index].moves.any())
            if index in played and (index in woken or steered or disturbed):
                states[index] = modes.touched(figure, state, step)
                del played[index]
        simulated = [index for index in range(len(states)) if index not in played]
        if simulated:
            solved = self._simulate(simulated, states, grounds, step, pushes, meetings, strikes, free)
            for index, position in solved.items():
                free[index] = balls.rebounded(flying[index], free[index], strikes[index][1], position)
        for index, ball in free.items():
            free[index] = balls.bounced(
                self.scene.projectiles[index], flying[index].position, ball, GRAVITY * self.seconds**2,
                self.scene.floor_height, self._colliders, frame, self.frames_per_step,
            )  # fmt: skip
        return Moment(tuple(played.get(index, state) for index, state in enumerate(states)), free)

    def _flying(self, moment: Moment, step: int) -> dict[int, Ball]:
        flying = dict(moment.balls)
        for index, projectile in enumerate(self.scene.projectiles):
            launch = projectile.frame / self.frames_per_step
            if index not in flying and launch < step + 1 - 1e-6:
                flying[index] = balls.launched(projectile, (step - launch) * self.seconds, self.seconds)
        return flying

    def _pushes(self, step: int) -> dict[int, np.ndarray]:
        """For each character that is pushed, the impulses (22, 3)."""
        impulses: dict[int, np.ndarray] = defaultdict(_NO_IMPULSES.copy)
        shares = np.minimum(self._push_spans[:, 1], step + 1) - np.maximum(self._push_spans[:, 0], step)
        for index in np.flatnonzero(shares > 1e-6):
            push = self.scene.pushes[index]
            impulses[push.character][push.joint_index] += np.multiply(push.force, shares[index] * self.seconds**2)
        return impulses

    def _strikes(
        self, flying: dict[int, Ball], free: dict[int, Ball], states: list[State], aheads: list[np.ndarray]
    ) -> dict[int, tuple[int, Strike]]:
        """For each ball that strikes, whom and how."""
        strikes: dict[int, tuple[int, Strike]] = {}
        for index, ball in flying.items():
            for whom, (figure, state, ahead) in enumerate(zip(self.figures, states, aheads, strict=True)):
                projectile = self.scene.projectiles[index]
                hit = balls.strike(projectile, ball, free[index].position, figure, state.positions, ahead)
                if hit and (index not in strikes or hit.share < strikes[index][1].share):
                    strikes[index] = whom, hit
        return strikes

    def _meetings(self, states: list[State], aheads: list[np.ndarray]) -> dict[tuple[int, int], Touches]:
        meetings = {}
        for first, second in combinations(range(len(states)), 2):
            pair = states[first], states[second]
            if pair[0].mode is pair[1].mode is Mode.RESTING:
                continue
            # Two clips may brush each other.
            spared = INTRUSION * (pair[0].mode not in SIMULATED and pair[1].mode not in SIMULATED)
            figures = self.figures[first], self.figures[second]
            if met := touches.between(figures, pair, [aheads[first], aheads[second]], spared):
                meetings[first, second] = met
        return meetings

    def _drive(self, index: int, state: State, ground: Ground, step: int, pushed: np.ndarray) -> tuple[Drive, System]:
        figure = self.figures[index]
        shove = figure.spread @ pushed
        coasting = state.positions + state.velocities + shove - figure.fall * UP
        if state.mode is Mode.BALANCING:
            noise = self._codes(index, step)
            drive = balance(figure, state, step, ground, shove, self._prior, noise, self._options)
        else:
            drive = (
                rise(figure, state, step)
                if state.mode is Mode.RISING
                else fall(figure, state, step, coasting, self._options)
            )
        return drive, System(drive.factored, coasting, drive.targets)

    def _codes(self, index: int, step: int) -> np.ndarray:
        """They depend on the seed, the character and the step alone, so any step can be simulated again."""
        row = (step * 37 + index * 1013) % NOISE_ROWS
        whole, share = divmod(step / TAKE_STEPS, 1)
        take = self._noise[(int(whole) + index * 577) % NOISE_ROWS :][:2]
        lasting = np.cos(share * np.pi / 2) * take[0] + np.sin(share * np.pi / 2) * take[1]
        return np.asarray(
            TAKE_SHARE * lasting + (1 - TAKE_SHARE**2) ** 0.5 * self._noise[row : row + self._options.samples]
        )

    def _simulate(
        self,
        simulated: list[int],
        states: list[State],
        grounds: list[Ground],
        step: int,
        pushes: dict[int, np.ndarray],
        meetings: dict[tuple[int, int], Touches],
        strikes: dict[int, tuple[int, Strike]],
        free: dict[int, Ball],
    ) -> dict[int, np.ndarray]:
        """Replaces the `simulated` characters' `states`, and returns where the solve put the balls that struck."""
        solid, table, drives, own = self._options.contact_and_range, ContactTable(), {}, {}
        for index in simulated:
            figure, ground = self.figures[index], grounds[index]
            if index in pushes:
                force = lengths(pushes[index].sum(0))[0] / (figure.character.mass * figure.fall)
                states[index] = modes.touched(figure, states[index], step, force)
            state = states[index]
            drives[index], system = self._drive(index, state, ground, step, pushes.get(index, _NO_IMPULSES))
            table.add_body(index, system)
            ahead = drives[index].targets
            found = (
                touches.on_ground(figure, state, ground, drives[index], ahead) if solid else None,
                touches.on_obstacles(figure, state, ground) if solid else None,
                touches.on_itself(figure, state, ahead) if solid and state.mode is Mode.FALLING else None,
            )
            own[index] = [(each, table.add_touches(each, index)) if each else None for each in found]
        for pair, met in meetings.items():
            table.add_touches(met, *pair)
        for index, (whom, hit) in strikes.items():
            end = free[index].position[None]
            table.add_body(~index, System(Factored.ball(self.scene.projectiles[index].mass), end, end))
            table.add_touches(hit.touch, whom, ~index)

        joined = table.joined()
        solution = solve(table.systems, joined, self._options.iterations)
        blows = joined.rows.T @ (solution.impulses * joined.blows[:, None])
        for index in simulated:
            figure, state, ground, drive = self.figures[index], states[index], grounds[index], drives[index]
            positions, struck = solution.positions[table.bodies[index]], blows[table.bodies[index]]
            underfoot, obstacles, _ = own[index]
            leaning, force = None, lengths(struck.sum(0))[0]
            if obstacles:
                near, rows = obstacles
                pressing = solution.impulses[rows].any(1)
                leaning = near.anchors[pressing], near.normals[pressing], near.friction[pressing]
                force += (state.mode is Mode.BALANCING) * lengths(solution.impulses[rows].sum(0))[0]
            if state.mode is Mode.BALANCING and self._options.soft_correction:
                outside = struck + figure.masses * (figure.spread @ pushes.get(index, _NO_IMPULSES))
                positions = softly_corrected(figure, state, ground, drive, positions, outside, leaning)
            if underfoot:
                positions = snapped(positions, underfoot[0], solution.stuck[underfoot[1]])
            state = settled(figure, state, ground, drive, positions, solid)
            force /= figure.character.mass * figure.fall
            state = modes.touched(figure, state, step, force) if force > NOTICED_FORCE else state
            style = float(np.tanh(self._noise[(step + index) % NOISE_ROWS, 0]))
            states[index] = modes.reviewed(figure, state, step + 1, style)
        return {index: solution.positions[table.bodies[~index]][0] for index in strikes}
