"""Gathers the bodies and the contacts of one step into one problem."""

import numpy as np

from .solver import System, Touches

_NO_TOUCHES = Touches(np.zeros((0, 0)), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros(0), np.zeros(0, bool))


class ContactTable:
    def __init__(self) -> None:
        self.systems: list[System] = []
        self.bodies: dict[int, slice] = {}
        """Each body's particles among them all."""
        self._touches: list[tuple[Touches, slice, tuple[int, ...]]] = []
        self._particle_count = self._row_count = 0

    def add_body(self, key: int, system: System) -> None:
        self.systems.append(system)
        self.bodies[key] = slice(self._particle_count, self._particle_count + len(system.coasting))
        self._particle_count += len(system.coasting)

    def add_touches(self, touches: Touches, *bodies: int) -> slice:
        """Their rows span the particles of these `bodies`, in order. Returns where they will be among all rows."""
        rows = slice(self._row_count, self._row_count + len(touches.rows))
        self._touches.append((touches, rows, bodies))
        self._row_count = rows.stop
        return rows

    def joined(self) -> Touches:
        if len(self.systems) == len(self._touches) == 1:
            return self._touches[0][0]
        whole = np.zeros((self._row_count, self._particle_count))
        for touches, rows, bodies in self._touches:
            whole[rows, np.r_[tuple(self.bodies[key] for key in bodies)]] = touches.rows
        columns = zip(_NO_TOUCHES[1:], *(touches[1:] for touches, *_ in self._touches), strict=True)
        return Touches(whole, *map(np.concatenate, columns))
