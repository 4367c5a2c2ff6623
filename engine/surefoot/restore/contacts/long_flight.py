"""Flights higher than any jump, as on wires or a trampoline.

The contact network has seen none and is blind to height, so it would plant the feet in mid-air.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import Body

LEAST_RISE = 0.7
"""Metres up and down again. Captures drift as far, but slowly and one way."""
FLIGHT_SECONDS = (0.45, 30.0)
"""The time that a flight spends above half its height. A free flight of `LEAST_RISE` spends 0.53 s there."""
STILL_SPEED, CARRIED_SPEED = 0.15, 0.3
"""m/s: of a foot that stands, and upward or downward of a body that is carried."""
CARRIED_SHARE = 0.6
"""The share of the rise, and of the fall, in which both feet and the body move together. On stairs one foot waits."""
STANDING_SECONDS = 0.4
"""A foot that is still for so long up there stands on something."""


def find_long_flights(motion: Motion) -> np.ndarray:
    """(T,) bool, for an adult-sized motion over a roughly level floor."""
    body = Body(motion.skeleton)
    points = gaussian_filter1d(body.points(motion), motion.fps / 20, axis=0, mode="nearest")
    lowest = body.heights(points).min(1)
    if np.ptp(lowest) < LEAST_RISE:
        return np.zeros(len(motion), bool)
    from scipy.signal import find_peaks, peak_widths  # takes half a second to import, and few clips get here

    speeds = np.gradient(points[:, body.foot_points].mean(2), axis=0) * motion.fps
    climbs = np.column_stack([speeds[..., 2], np.gradient(body.centre_of_mass(points)[:, 2]) * motion.fps])
    up, down = (
        np.where(slowest > CARRIED_SPEED, slowest, 0) / motion.fps for slowest in (climbs.min(1), -climbs.max(1))
    )
    still = np.linalg.norm(speeds, axis=2).min(1) < STILL_SPEED

    flying, window = np.zeros(len(motion), bool), round(2 * FLIGHT_SECONDS[1] * motion.fps)
    peaks, found = find_peaks(lowest, prominence=LEAST_RISE, width=FLIGHT_SECONDS[0] * motion.fps, wlen=window)
    _, _, starts, stops = peak_widths(lowest, peaks, rel_height=0.97, wlen=window)
    for rise, start, stop in zip(found["prominences"], starts.astype(int) + 1, stops.astype(int) + 1, strict=True):
        if min(up[start:stop].sum(), down[start:stop].sum()) < CARRIED_SHARE * rise:
            continue
        moving = start + np.flatnonzero(np.abs(climbs[start:stop, 2]) > STILL_SPEED)
        span = slice(moving[0], moving[-1] + 1)
        flying[span] |= not any(last - first > STANDING_SECONDS * motion.fps for first, last in find_runs(still[span]))
    return flying
