"""Track a whole clip with as little help as will do. Where no bounded help will, the target stands in."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transposed
from ...core.physics_report import Span
from ..runs import runs
from .humanoid import from_qpos
from .simulator import Simulator

GENTLE_HELP, FIRM_HELP = 0.099, 0.299
"""Bounds on the helper, in body weights."""
LOST_DISTANCE = 0.07
"""Metres by which the body's points are off the target, on average, when tracking has failed."""
CLOSE_DISTANCE = 0.02
"""Metres. The stand-in takes over from the last frame that was this close."""
RETRY_FRAMES = 20
"""How far before and after a failure the firm helper is allowed."""
BLEND_FRAMES = 6
SPAN_GAP_SECONDS = 0.4


@dataclass(frozen=True)
class Simulation:
    """`simulated` (T,) is False where the target stands in; `help` (T,) is each frame's largest, in body weights."""

    motion: Motion
    simulated: np.ndarray
    help: np.ndarray


def simulate(target: Motion, report: Callable[[float], None]) -> Simulation:
    """Re-perform an adult-sized motion on the floor at z = 0."""
    simulator = Simulator(target)
    count = len(target)
    bounds, simulated = np.full(count, GENTLE_HELP), np.ones(count, bool)
    helps, distances = np.zeros(count), np.zeros(count)
    states = [simulator.start(0, np.zeros(2))]
    run_start = furthest = 0
    while (frame := len(states)) < count:
        furthest = max(furthest, frame)
        report(furthest / count)
        state, helps[frame], distances[frame] = simulator.advance(states[-1], frame, bounds[frame])
        if distances[frame] < LOST_DISTANCE:
            states.append(state)
        elif bounds[frame] < FIRM_HELP:
            back = max(frame - RETRY_FRAMES, run_start + 1)
            bounds[back : frame + RETRY_FRAMES] = FIRM_HELP
            del states[back:]
        else:
            close = run_start + int(np.flatnonzero(distances[run_start:frame] < CLOSE_DISTANCE)[-1])
            drift = states[close].drift
            states[close + 1 :] = [simulator.start(index, drift) for index in range(close + 1, frame + 1)]
            # A run that is over before it is blended in adds nothing.
            lost = slice(close + 1 if close - run_start > BLEND_FRAMES else run_start, frame + 1)
            simulated[lost], helps[lost], distances[lost], run_start = False, 0, 0, frame

    performed = from_qpos(np.array([state.qpos for state in states]), target.fps, target.skeleton)
    drifts = np.pad([state.drift for state in states], ((0, 0), (0, 1)))
    return Simulation(_blended(target.shifted(-drifts), performed, simulated), simulated, helps)


def helped_spans(simulated: np.ndarray, help_bw: np.ndarray, fps: float) -> list[Span]:
    """Where the helper was more than gentle, or the target stood in. Neighbours are joined, under the worse name."""
    groups: list[list[int]] = []
    for start, stop in runs(~simulated | (help_bw > GENTLE_HELP)):
        if groups and start - groups[-1][1] < SPAN_GAP_SECONDS * fps:
            groups[-1][1] = stop
        else:
            groups.append([start, stop])
    return [
        Span(start, stop - 1, "helping force" if simulated[start:stop].all() else "not simulated")
        for start, stop in groups
    ]


def _blended(stand_in: Motion, performed: Motion, simulated: np.ndarray) -> Motion:
    if simulated.all():
        return performed
    share = np.minimum(distance_transform_edt(simulated) / BLEND_FRAMES, 1)[:, None]
    share = share**2 * (3 - 2 * share)
    turns = matrix_to_rotvec(transposed(stand_in.rotations) @ performed.rotations)
    return replace(
        stand_in,
        rotations=stand_in.rotations @ rotvec_to_matrix(share[..., None] * turns),
        root=stand_in.root + share * (performed.root - stand_in.root),
    )
