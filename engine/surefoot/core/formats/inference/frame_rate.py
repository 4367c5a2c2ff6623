"""The rate at which a clip was filmed, from how its jumps fall. Played at half speed, a body falls at a quarter of g.

Captures often get a jump's height wrong, so a slow fall alone proves nothing. It counts only on a true parabola, and
when the legs, which the path's errors don't touch, push off and land as slowly.
"""

from collections.abc import Iterator

import numpy as np

from ...motion.motion import Motion
from ...scene.body import GRAVITY, Body
from .smoothing import smooth_gaussian

# Each rate that cameras film at, and the lowest and highest estimates that are taken for it.
_RATES = {50.0: (47.5, 52), 60.0: (52, 74), 120.0: (110, 135)}
_SLOWEST_SHOWN = 1.55
"""How many times too slowly a clip must play. Captures misjudge falls by less."""
_LOWEST_JUMP = 0.08
"""Metres under the feet."""
_SHORTEST_FLIGHT, _LONGEST_FLIGHT = 0.25, 1.0
"""Seconds, at the true rate."""
_ROUGHEST_ARC = 0.045
"""The spread about a parabola, as a share of its height."""
_HANGING = 0.5
"""A body with a point that moves by less than this share of the arc is holding on to something."""
_LEG_SHARE = (0.48, 1.7)
"""The legs' speed at take-off and landing, as a share of what the arc needs. Push-off ends before the feet leave."""
_REACH_SECONDS = 2.0


def infer_frame_rate(motions: list[Motion]) -> float | None:
    """The rate of Z-up motions from one camera, where their jumps show that they play too slowly."""
    estimates = [rate for motion in motions for rate in _estimates(motion)]
    if not estimates or min(estimates) < _SLOWEST_SHOWN * motions[0].fps:
        return None
    return next((rate for rate, (low, high) in _RATES.items() if low <= np.median(estimates) < high), None)


def _estimates(motion: Motion) -> Iterator[float]:
    """A rate for each sound jump."""
    body, fps, size = Body(motion.skeleton), motion.fps, motion.skeleton.size
    points = body.points(motion)
    lowest, centre = body.heights(points).min(1), body.centre_of_mass(points)[:, 2]
    low, steady = smooth_gaussian(lowest, fps / 30), smooth_gaussian(centre, fps / 30)
    stretching = np.gradient(steady - low) * fps
    for start, stop in _flights(low, steady, round(_REACH_SECONDS * fps), size):
        times, seconds = np.arange(stop - start) / fps, (stop - start + 1) / fps
        arc = np.polyfit(times, centre[start:stop], 2)
        fall = -2 * arc[0]
        rise = fall * seconds**2 / 8
        rough = np.std(np.polyval(arc, times) - centre[start:stop]) >= _ROUGHEST_ARC * rise
        if rough or np.ptp(points[start:stop], axis=0).max(1).min() < _HANGING * rise:
            continue
        near = (stop - start) // 2 + 3
        legs = stretching[max(start - near, 0) : start + 1].max() - stretching[stop - 1 : stop + near].min()
        slowing = np.sqrt(GRAVITY / fall)
        lifelike = _LEG_SHARE[0] < legs / (fall * seconds) < _LEG_SHARE[1]
        if slowing < _SLOWEST_SHOWN or (lifelike and _SHORTEST_FLIGHT < seconds / slowing < _LONGEST_FLIGHT):
            yield fps * slowing


def _flights(low: np.ndarray, centre: np.ndarray, reach: int, size: float) -> Iterator[tuple[int, int]]:
    """(start, stop) wherever the whole body rises and comes down again, within `reach` frames of the top."""
    for top in np.flatnonzero((centre[1:-1] > centre[:-2]) & (centre[1:-1] >= centre[2:])) + 1:
        before, after = low[max(top - reach, 0) : top][::-1], low[top : top + reach]
        floor = max(before.min(), after.min())
        if (height := low[top] - floor) > _LOWEST_JUMP * size:
            edge = floor + 0.03 * size + 0.1 * height
            start, stop = top - int(np.argmax(before < edge)), top + int(np.argmax(after < edge))
            if stop - start >= 5 and centre[start:stop].argmax() == top - start:
                yield int(start), int(stop)
