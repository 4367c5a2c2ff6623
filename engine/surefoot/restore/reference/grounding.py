"""Bring a level clip down to the floor."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ..contacts.plan import ContactPlan
from ..trajopt.linearisation import Linearisation


def ground_motion(motion: Motion, plan: ContactPlan) -> Motion:
    """Remove the drift in height: supported frames come down to the ground, and flights become arcs between them."""
    body = Body(motion.skeleton)
    pose = Linearisation(body, motion, plan.planes(body))
    lowest, height = pose.heights.min(1), body.centre_of_mass(pose.points)[:, 2]
    frames, flight = np.arange(len(motion)), plan.flight
    if flight.all():
        return motion.shifted(np.array([0, 0, -lowest.min()]))
    drift = np.interp(frames, frames[~flight], lowest[~flight])
    for start, stop in find_runs(flight):
        if start > 0 and stop < len(motion) and not plan.held_up[start]:
            ends, air = np.array([start - 1, stop]), frames[start:stop]
            arc = GRAVITY / 2 * (air - ends[0]) * (ends[1] - air) / motion.fps**2
            drift[air] = height[air] - np.interp(air, ends, (height - lowest)[ends]) - arc
    return motion.shifted(np.outer(-gaussian_filter1d(drift, motion.fps / 20, mode="nearest"), [0, 0, 1]))
