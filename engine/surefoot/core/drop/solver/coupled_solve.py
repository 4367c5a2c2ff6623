"""Gathers the bodies and the contacts of one step into one problem.

One solve for every character that is simulated and every ball that strikes one, so that momentum is exchanged.
"""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import norm, normalise
from ..drive import Drive
from ..projectiles import Flight, Impact
from ..state import CharacterState, Mode
from ..surroundings import Surroundings
from ..tuning import DropSettings
from . import contact_rows
from .projective_dynamics import BodySystem, ContactRows, FactoredSystem, StepSolution, solve
from .state_update import settled, snapped, softly_corrected

_NO_TOUCHES = ContactRows(
    np.zeros((0, 0)), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros(0), np.zeros(0, bool)
)


class ContactTable:
    def __init__(self) -> None:
        self.systems: list[BodySystem] = []
        self.bodies: dict[int, slice] = {}
        """Each body's particles among them all."""
        self._touches: list[tuple[ContactRows, slice, tuple[int, ...]]] = []
        self._particle_count = self._row_count = 0

    def add_body(self, key: int, system: BodySystem) -> None:
        self.systems.append(system)
        self.bodies[key] = slice(self._particle_count, self._particle_count + len(system.coasting))
        self._particle_count += len(system.coasting)

    def add_touches(self, touches: ContactRows, *bodies: int) -> slice:
        """Their rows span the particles of these `bodies`, in order. Returns where they will be among all rows."""
        rows = slice(self._row_count, self._row_count + len(touches.rows))
        self._touches.append((touches, rows, bodies))
        self._row_count = rows.stop
        return rows

    def joined(self) -> ContactRows:
        if len(self.systems) == len(self._touches) == 1:
            return self._touches[0][0]
        whole = np.zeros((self._row_count, self._particle_count))
        for touches, rows, bodies in self._touches:
            whole[rows, np.r_[tuple(self.bodies[key] for key in bodies)]] = touches.rows
        columns = zip(_NO_TOUCHES[1:], *(touches[1:] for touches, *_ in self._touches), strict=True)
        return ContactRows(whole, *map(np.concatenate, columns))


class DrivenBody(NamedTuple):
    figure: ParticleBody
    state: CharacterState
    ground: Surroundings
    drive: Drive
    shove: np.ndarray  # (22, 3) metres that pushes move each particle


class StepOutcome(NamedTuple):
    state: CharacterState
    force: float  # body weights, from other bodies and from obstacles
    blocking: np.ndarray  # (3,) the same, less what it could step over


class JointSolve:
    def __init__(self, movers: dict[int, DrivenBody], options: DropSettings) -> None:
        self._movers, self._options, self._table = movers, options, ContactTable()
        self._underfoot: dict[int, tuple[ContactRows, slice]] = {}
        self._obstacles: dict[int, tuple[ContactRows, slice]] = {}
        self._ways_clear: dict[int, np.ndarray] = {}
        for index, (figure, state, ground, drive, shove) in movers.items():
            self._table.add_body(index, BodySystem(drive.factored, figure.coasting(state, shove), drive.targets))
            if not options.contact_and_range:
                continue
            underfoot = contact_rows.on_ground(figure, state, ground, drive)
            self._underfoot[index] = underfoot, self._table.add_touches(underfoot, index)
            if obstacles := contact_rows.on_obstacles(figure, state, ground):
                self._obstacles[index] = obstacles, self._table.add_touches(obstacles, index)
            if state.mode is not Mode.BALANCING and (own := contact_rows.on_itself(figure, state, drive.targets)):
                self._table.add_touches(own, index)

    def add_meeting(self, pair: tuple[int, int], meeting: ContactRows) -> None:
        self._table.add_touches(meeting, *pair)
        first, second = (self._movers[index].state.positions[0] for index in pair)
        self._ways_clear |= {pair[0]: normalise(first - second), pair[1]: normalise(second - first)}

    def add_strike(self, ball: int, flight: Flight, whom: int, strike: Impact) -> None:
        end = flight.end.position[None]
        self._table.add_body(~ball, BodySystem(FactoredSystem.ball(flight.projectile.mass), end, end))
        self._table.add_touches(strike.touch, whom, ~ball)

    def solve(self) -> tuple[dict[int, StepOutcome], dict[int, np.ndarray]]:
        """What became of each character, and where each ball was put."""
        systems, joined, iterations = self._table.systems, self._table.joined(), self._options.iterations
        start, loose = None, [mover.drive.loose for mover in self._movers.values()]
        if any(loose):
            softer = [system._replace(factored=soft or system.factored) for system, soft in zip_longest(systems, loose)]
            start = solve(softer, joined, iterations).positions
        solution = solve(systems, joined, iterations, start)
        blows, bodies = joined.rows.T @ (solution.impulses * joined.blows[:, None]), self._table.bodies
        characters = {index: self._moved(index, solution, blows[bodies[index]]) for index in self._movers}
        return characters, {~key: solution.positions[span.start] for key, span in bodies.items() if key < 0}

    def _moved(self, index: int, solution: StepSolution, blows: np.ndarray) -> StepOutcome:
        figure, state, ground, drive, shove = self._movers[index]
        positions, leaning = solution.positions[self._table.bodies[index]], None
        impulse = blows.sum(0)
        blocking = norm(impulse) * self._ways_clear.get(index, np.zeros(3))
        if state.mode is Mode.BALANCING and index in self._obstacles:
            near, rows = self._obstacles[index]
            impulse = impulse + solution.impulses[rows].sum(0)
            bearing = solution.impulses[rows].any(1) & contact_rows.can_lean(near)
            blocking = blocking + solution.impulses[rows][bearing].sum(0)
            leaning = near.anchors[bearing], near.normals[bearing], near.friction[bearing]
        if drive.upright and self._options.soft_correction:
            outside = blows + figure.masses * shove
            positions = softly_corrected(figure, state, ground, drive, positions, outside, leaning)
        if index in self._underfoot:
            underfoot, rows = self._underfoot[index]
            positions = snapped(positions, underfoot, solution.stuck[rows])
        state = settled(figure, state, ground, drive, positions, self._options.contact_and_range)
        return StepOutcome(state, norm(impulse)[0] / figure.weight, blocking / figure.weight)
