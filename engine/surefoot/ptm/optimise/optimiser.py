"""The terms, summed and minimised over windows of the clip."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...core.motion.body import Body
from ...core.motion.motion import Motion
from ..contacts.plan import ContactPlan
from .balance import carried_by_the_floor
from .demands import NO_DEMANDS, Demands
from .flesh import joints_in_range, limbs_apart
from .footing import no_sliding, on_the_floor
from .likeness import pinned_and_locked, same_landmarks, same_turns_and_path
from .obstacles import clear_of_people, clear_of_props
from .pose import UNKNOWNS, Pose
from .problem import Problem, Tolerances
from .solver import Terms, gauss_newton_step, total_cost

TERMS = (
    (same_turns_and_path, same_landmarks, pinned_and_locked, joints_in_range, limbs_apart, on_the_floor),
    (no_sliding, carried_by_the_floor, clear_of_props, clear_of_people),
)
"""In two groups that take about as long as each other."""
WINDOW_FRAMES = 400
"""Windows keep memory flat however long the clip is."""
LOOKAHEAD_FRAMES = 40
"""The end of each window is solved again as the start of the next."""
_JOIN_FRAMES = 2


def optimise(
    reference: Motion,
    plan: ContactPlan,
    schedule: Sequence[Tolerances],
    report: Callable[[float], None],
    demands: Demands = NO_DEMANDS,
    start: Motion | None = None,
) -> Motion:
    """The motion nearest to `reference` that carries out `plan`, after one step for each entry of `schedule`."""
    body = Body(reference.skeleton)
    start = start or reference
    result = replace(start, rotations=start.rotations.copy(), root=start.root.copy())
    windows = -(-(len(reference) - LOOKAHEAD_FRAMES) // WINDOW_FRAMES)
    starts = np.linspace(0, len(reference) - LOOKAHEAD_FRAMES, max(windows, 1) + 1).astype(int)
    for index in range(len(starts) - 1):
        window = slice(starts[index], starts[index + 1] + LOOKAHEAD_FRAMES)
        locked = _JOIN_FRAMES if index else 0
        target, pose = Pose(body, reference[window]), Pose(body, result[window], plan[window].planes(body))
        for done, tolerances in enumerate(schedule):
            report((index + done / len(schedule)) / (len(starts) - 1))
            problem = Problem(target, plan[window], tolerances, demands[window])
            pose = pose.stepped(gauss_newton_step(_linearised(problem, pose), len(pose.motion), UNKNOWNS, locked))
        drift = (pose.motion.root[-1] - result.root[window][-1]) * [1, 1, 0]
        result.rotations[window], result.root[window] = pose.motion.rotations, pose.motion.root
        result.root[window.stop :] += drift
    return result


def cost_of(motion: Motion, reference: Motion, plan: ContactPlan, tolerances: Tolerances) -> float:
    body = Body(reference.skeleton)
    problem, pose = Problem(Pose(body, reference), plan, tolerances), Pose(body, motion, plan.planes(body))
    return sum(map(total_cost, _linearised(problem, pose)))


def _linearised(problem: Problem, pose: Pose) -> list[Terms]:
    """The work is done as each group is read."""
    return [(rows for term in group for rows in term(problem, pose)) for group in TERMS]
