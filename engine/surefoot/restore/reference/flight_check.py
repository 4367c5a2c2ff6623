"""Overrules the contact network where it errs worst: it can take a flip for a roll, and cut a flight short."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ..contacts.parts import FEET
from ..contacts.plan import ContactPlan
from ..contacts.supports.stances import PartPaths
from ..trajopt.optimiser import evaluate_cost, optimise
from ..trajopt.schedules import SKETCH
from .grounding import ground_motion

TUMBLE_SECONDS = (0.2, 1.1)
"""A span off the feet of this length could be one flight."""
DOUBTFUL = 0.3
"""A foot with a lower probability than this is down only because something had to be."""
CONTEXT_FRAMES = 10
CLIMB_ERROR = 0.1
"""m/s of change to the captured vertical speed that costs 1 in a frame."""
BELIEF = 0.4
"""The weight of the network's probability of flight, against the log of the ratio of the two costs."""
CLEARING_SPEED, CLEARING_FRAMES = 1.0, 2
"""Frames next to a flight in which the lowest point rises or falls faster than so many m/s are in the air too."""


def lengthen_flights(motion: Motion, plan: ContactPlan) -> ContactPlan:
    """A capture's height drifts slowly, so over a frame or two it shows when the feet really leave and land."""
    climbs, down = (
        np.diff(PartPaths(motion).heights.min(1), prepend=np.nan, append=np.nan) * motion.fps,
        plan.down.copy(),
    )
    for start, stop in find_runs(plan.flight):
        if stop - start >= TUMBLE_SECONDS[0] * motion.fps:
            rising = np.cumprod(climbs[:start][::-1][:CLEARING_FRAMES] > CLEARING_SPEED).sum()
            falling = np.cumprod(climbs[stop + 1 :][:CLEARING_FRAMES] < -CLEARING_SPEED).sum()
            down[start - rising : stop + falling] = False
    return replace(plan, down=down)


def check_flights(motion: Motion, plan: ContactPlan, report: Callable[[float], None]) -> ContactPlan:
    """Where a part is down but no foot surely is, also solve the span as a flight, and keep the cheaper plan."""
    down = plan.down.copy()
    for start, stop in find_runs(~plan.down[:, FEET].any(1) | (plan.foot_probability < DOUBTFUL)):
        between_steps = start > 0 and stop < len(motion)
        possible = TUMBLE_SECONDS[0] <= (stop - start) / motion.fps <= TUMBLE_SECONDS[1]
        if not (between_steps and possible and plan.down[start:stop].any()):
            continue
        report(start / len(motion))
        window = slice(max(start - CONTEXT_FRAMES, 0), stop + CONTEXT_FRAMES)
        flying = down.copy()
        flying[start:stop] = False
        costs = [_measure_cost(motion[window], replace(plan, down=option)[window]) for option in (flying, down)]
        if np.log(costs[0] / costs[1]) < BELIEF * (plan.flight_probability[start:stop].mean() - 0.5):
            down = flying
    return replace(plan, down=down)


def _measure_cost(motion: Motion, plan: ContactPlan) -> float:
    reference = ground_motion(motion, plan)
    result = optimise(reference, plan, SKETCH, lambda done: None)
    climb = np.diff(result.root[:, 2] - motion.root[:, 2]) * motion.fps / CLIMB_ERROR
    return evaluate_cost(result, reference, plan, SKETCH[-1]) + float((climb**2).sum())
