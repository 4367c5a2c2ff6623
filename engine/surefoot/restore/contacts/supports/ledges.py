"""Ledges and boxes in a capture, where the only evidence is that a flight ends at another height than it began.

A capture misjudges that height by decimetres. So the levels of all the landings are chosen together, by the Viterbi
algorithm, with one cost in nats: the change that a reading asks of the capture, plus a price for each change of level.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..parts import FEET
from .stances import PartPaths, Stance, find_predecessors


@dataclass(frozen=True)
class LedgeSettings:
    """Lengths are an average adult's."""

    rise_error: float = 0.08  # m by which a capture misjudges the rise across a flight
    rise_error_rate: float = 0.3  # and more, for each second of it
    longest_flight: float = 1.3  # s; across a longer gap the height says nothing
    change_cost: float = 5.0  # of a change of level, which about one flight in a hundred has
    start_errors: tuple[float, float] = (0.12, 1.0)  # m; most captures start near their true height, and some anywhere
    start_outliers: float = 0.2  # the share of the second kind
    doubt: float = 2.5  # a reading that loses by less than this is offered for review
    lowest: float = 0.25  # m
    grid: float = 0.05  # m between the levels that are tried
    highest: float = 4.0  # m


LEDGE_SETTINGS = LedgeSettings()


def find_ledges(
    paths: PartPaths, stances: list[Stance], levels: np.ndarray, settings: LedgeSettings = LEDGE_SETTINGS
) -> tuple[np.ndarray, np.ndarray]:
    """Metres to add to the `levels` of the stances, and which stances may be on a ledge, whether they are or not."""
    before = find_predecessors(stances)
    landings = [index for index in range(1, len(stances)) if stances[index].start > stances[before[index]].stop]
    grid = np.append(0, np.arange(settings.lowest, settings.highest, settings.grid))
    changes = grid - grid[:, None]
    soles, misfits = paths.heights[:, FEET].min(1), []
    for index in landings:
        take_off, landing = stances[before[index]], stances[index]
        seconds = (landing.start - take_off.stop) / paths.fps
        rise = (
            soles[landing.start :][:5].min()
            - soles[: take_off.stop][-5:].min()
            - (levels[index] - levels[before[index]])
        )
        error = (
            settings.rise_error + settings.rise_error_rate * seconds if seconds < settings.longest_flight else np.inf
        )
        misfits.append(
            np.where(
                (changes == 0) | (np.abs(changes) >= settings.lowest - 1e-9),
                ((changes - rise) / error) ** 2 / 2,
                np.inf,
            )
        )
    offsets = soles[stances[0].start] - levels[0] - grid
    shares, errors = np.array([1 - settings.start_outliers, settings.start_outliers]), np.array(settings.start_errors)
    start = -np.log(np.exp(-((offsets[:, None] / errors) ** 2) / 2) @ (shares / errors) + 1e-3)

    def choose(change_cost: float) -> np.ndarray:
        # Some stance must be on the floor, so each level is two states: before and after the first that is.
        on_floor, pointers = grid == 0, []
        costs = np.concatenate([np.where(on_floor, np.inf, start), np.where(on_floor, start, np.inf)])
        allowed = np.block([[np.tile(~on_floor, (len(grid), 1)), np.tile(on_floor, (len(grid), 1))],
                            [np.zeros(changes.shape, bool), np.ones(changes.shape, bool)]])  # fmt: skip
        for misfit in misfits:
            table = np.where(allowed, costs[:, None] + np.tile(misfit + change_cost * (changes != 0), (2, 2)), np.inf)
            costs = table.min(0)
            pointers.append(table.argmin(0))
        picks = [len(grid) + int(costs[len(grid) :].argmin())]
        for pointer in reversed(pointers):
            picks.append(pointer[picks[-1]])
        lengths = [stop - first for first, stop in pairwise([0, *landings, len(stances)])]
        return np.repeat(np.tile(grid, 2)[picks[::-1]], lengths)

    return choose(settings.change_cost), choose(settings.change_cost - settings.doubt) > 0
