"""Gives each flight the time that its height takes. The clip keeps its length: the frames around a jump give way."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from ...core.scene.body import GRAVITY
from .inbetweens import interpolate_monotonically
from .settings import KeyedSettings

_FLIGHT, _PUSH, _FIXED = 1e6, 30.0, 1e9
"""How firmly those frames get the length that is wanted for them, where any other frame has 1."""
_UNMOVED = 0.3
"""Frames. A smaller shift is none."""


class KeyedJump(NamedTuple):
    """Frames, in order: the bottom of the crouch, the last on the ground, the top, the first down, and its crouch."""

    crouch: int
    takeoff: int
    top: int
    landing: int
    recovery: int

    @property
    def flight(self) -> slice:
        """With both its ends."""
        return slice(self.takeoff, self.landing + 1)


def find_jumps(
    flights: Sequence[tuple[int, int]], heights: np.ndarray, keys: np.ndarray, fps: float, settings: KeyedSettings
) -> list[KeyedJump]:
    """`heights` (T,) are those of the centre of mass. Two jumps share the ground between them, at its lowest frame."""
    edges = [0, *(frame for flight in flights for frame in flight), len(heights) - 1]
    jumps: list[KeyedJump] = []
    longest, reach = round(settings.push_seconds[1] * fps), max(round(fps / 10), 1)

    def find_bottom(edge: int, limit: int) -> int:
        frames = edge + np.sign(limit - edge) * np.arange(min(abs(limit - edge), longest) + 1)
        rises = np.append(np.diff(heights[frames]) >= 0, True)
        return snap(int(frames[rises.argmax()]), frames.min(), frames.max())

    def snap(frame: int, first: int, last: int) -> int:
        near = keys[slice(*np.searchsorted(keys, [max(first, frame - reach), min(last, frame + reach) + 1]))]
        near = near[np.abs(heights[near] - heights[frame]) < settings.height_change]
        return int(near[np.abs(near - frame).argmin()]) if len(near) else frame

    for index, (takeoff, landing) in enumerate(flights):
        top = snap(takeoff + int(heights[takeoff : landing + 1].argmax()), takeoff, landing)
        crouch = find_bottom(takeoff, jumps[-1].recovery if jumps else 0)
        jumps.append(KeyedJump(crouch, takeoff, top, landing, find_bottom(landing, edges[2 * index + 3])))
    return jumps


def measure_falls(jump: KeyedJump, heights: np.ndarray, fps: float) -> np.ndarray:
    """(2,) the frames that a free fall from the jump's top takes, to the height of its take-off and of its landing."""
    top = heights[jump.flight].max()
    return np.sqrt(2 * (top - heights[[jump.takeoff, jump.landing]]) / GRAVITY) * fps


def retime_jumps(
    jumps: Sequence[KeyedJump],
    heights: np.ndarray,
    keys: np.ndarray,
    fixed: np.ndarray,
    fps: float,
    settings: KeyedSettings,
) -> np.ndarray:
    """(T,) the input's fractional frame at each of the result's. `keys` land on whole frames, and `fixed` (T,) stay."""
    frames = np.arange(len(heights))
    lengths, firmness = np.ones(len(frames) - 1), np.ones(len(frames) - 1)
    for jump in jumps:
        _ask_for_lengths(jump, heights, lengths, firmness, fps, settings)
    anchors = np.where(fixed | (frames % frames[-1] == 0), _FIXED, (settings.retiming_reach * fps) ** -2.0)
    for _ in range(4):
        moved = frames + _solve_shifts(lengths - 1, firmness, anchors)
        if not (squeezed := (np.diff(moved) < settings.fastest_retiming) & (firmness < _FLIGHT)).any():
            break
        lengths[squeezed], firmness[squeezed] = settings.fastest_retiming, 100 * _FLIGHT
    unmoved = frames[np.abs(moved - frames) < _UNMOVED]
    edges = [frame for jump in jumps for frame in (jump.takeoff, jump.landing)]
    in_jump = np.zeros(len(frames), bool)
    for jump in jumps:
        in_jump[jump.crouch : jump.recovery + 1] = True
    wanted = [0, frames[-1], *frames[fixed], *edges, *keys, *(frame for jump in jumps for frame in jump)]
    old, new = _choose_knots([*wanted, *unmoved[~in_jump[unmoved]]], np.floor(moved + 0.49).astype(int))
    return interpolate_monotonically(new, old.astype(float), frames)


def _ask_for_lengths(
    jump: KeyedJump, heights: np.ndarray, lengths: np.ndarray, firmness: np.ndarray, fps: float, settings: KeyedSettings
) -> None:
    """Sets the wanted length of each step from frame to frame in the jump, and how firmly it is wanted."""
    falls, count = measure_falls(jump, heights, fps), jump.landing - jump.takeoff
    if GRAVITY / 8 * abs(count**2 - falls.sum() ** 2) / fps**2 < settings.height_change:
        firmness[jump.takeoff : jump.landing] = _FLIGHT
        return
    wanted = max(int(falls.sum() + settings.lowered_frames), 2)
    for (start, stop), fall in zip(((jump.takeoff, jump.top), (jump.top, jump.landing)), falls, strict=True):
        share = fall / falls.sum() if jump.takeoff < jump.top < jump.landing else 1.0
        lengths[start:stop], firmness[start:stop] = share * wanted / max(stop - start, 1), _FLIGHT
    for (start, stop), fall in zip(((jump.crouch, jump.takeoff), (jump.landing, jump.recovery)), falls, strict=True):
        if start < stop and fall > 0:
            seconds = settings.push_time * abs(heights[stop] - heights[start]) / (GRAVITY * fall / fps)
            lengths[start:stop] = min(max(seconds, settings.push_seconds[0]) * fps / (stop - start), 1)
            firmness[start:stop] = _PUSH


def _solve_shifts(changes: np.ndarray, firmness: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The shifts s (T,) that minimise the sum of firmness (s[t + 1] - s[t] - changes)^2 and of anchors s^2."""
    return solve_chain(firmness, anchors, -np.diff(np.pad(firmness * changes, 1)))


def solve_chain(links: np.ndarray, anchors: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """Where `loads` (T, ...) move a chain of springs: `links` (T - 1,) join its points; `anchors` (T,) hold them."""
    padded = np.pad(links, 1)
    return solveh_banded(np.stack([-padded[:-1], anchors + padded[:-1] + padded[1:]]), loads)


def _choose_knots(candidates: Iterable[int], moved: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Old and new frames, both rising. Of two candidates that would meet or cross, the earlier in the list stays."""
    old: list[int] = []
    for frame in candidates:
        at = bisect_left(old, frame)
        if all(moved[each] < moved[frame] for each in old[max(at - 1, 0) : at]) and all(
            moved[each] > moved[frame] for each in old[at : at + 1]
        ):
            old.insert(at, frame)
    return np.array(old), moved[old]
