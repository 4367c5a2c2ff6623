"""One solve for every character that is simulated and every ball that strikes one, so that momentum is exchanged."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from . import touches
from .balls import Flight, Strike
from .contact_table import ContactTable
from .drive import Drive
from .figure import Figure
from .ground import Ground
from .options import Options
from .particles import lengths, unit
from .settling import settled, snapped, softly_corrected
from .solver import Factored, Solution, System, Touches, solve
from .state import Mode, State


class Mover(NamedTuple):
    figure: Figure
    state: State
    ground: Ground
    drive: Drive
    shove: np.ndarray  # (22, 3) metres that pushes move each particle


class Moved(NamedTuple):
    state: State
    force: float  # body weights, from other bodies and from obstacles
    blocking: np.ndarray  # (3,) the same, less what it could step over


class JointSolve:
    def __init__(self, movers: dict[int, Mover], options: Options) -> None:
        self._movers, self._options, self._table = movers, options, ContactTable()
        self._underfoot: dict[int, tuple[Touches, slice]] = {}
        self._obstacles: dict[int, tuple[Touches, slice]] = {}
        self._ways_clear: dict[int, np.ndarray] = {}
        for index, (figure, state, ground, drive, shove) in movers.items():
            self._table.add_body(index, System(drive.factored, figure.coasting(state, shove), drive.targets))
            if not options.contact_and_range:
                continue
            underfoot = touches.on_ground(figure, state, ground, drive)
            self._underfoot[index] = underfoot, self._table.add_touches(underfoot, index)
            if obstacles := touches.on_obstacles(figure, state, ground):
                self._obstacles[index] = obstacles, self._table.add_touches(obstacles, index)
            if state.mode is not Mode.BALANCING and (own := touches.on_itself(figure, state, drive.targets)):
                self._table.add_touches(own, index)

    def add_meeting(self, pair: tuple[int, int], meeting: Touches) -> None:
        self._table.add_touches(meeting, *pair)
        first, second = (self._movers[index].state.positions[0] for index in pair)
        self._ways_clear |= {pair[0]: unit(first - second), pair[1]: unit(second - first)}

    def add_strike(self, ball: int, flight: Flight, whom: int, strike: Strike) -> None:
        end = flight.end.position[None]
        self._table.add_body(~ball, System(Factored.ball(flight.projectile.mass), end, end))
        self._table.add_touches(strike.touch, whom, ~ball)

    def solve(self) -> tuple[dict[int, Moved], dict[int, np.ndarray]]:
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

    def _moved(self, index: int, solution: Solution, blows: np.ndarray) -> Moved:
        figure, state, ground, drive, shove = self._movers[index]
        positions, leaning = solution.positions[self._table.bodies[index]], None
        impulse = blows.sum(0)
        blocking = lengths(impulse) * self._ways_clear.get(index, np.zeros(3))
        if state.mode is Mode.BALANCING and index in self._obstacles:
            near, rows = self._obstacles[index]
            impulse = impulse + solution.impulses[rows].sum(0)
            bearing = solution.impulses[rows].any(1) & touches.can_lean(near)
            blocking = blocking + solution.impulses[rows][bearing].sum(0)
            leaning = near.anchors[bearing], near.normals[bearing], near.friction[bearing]
        if drive.upright and self._options.soft_correction:
            outside = blows + figure.masses * shove
            positions = softly_corrected(figure, state, ground, drive, positions, outside, leaning)
        if index in self._underfoot:
            underfoot, rows = self._underfoot[index]
            positions = snapped(positions, underfoot, solution.stuck[rows])
        state = settled(figure, state, ground, drive, positions, self._options.contact_and_range)
        return Moved(state, lengths(impulse)[0] / figure.weight, blocking / figure.weight)
