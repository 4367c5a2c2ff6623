"""Minimises the sum of the terms by Gauss-Newton, over overlapping windows of the clip."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import JOINT_COUNT, Skeleton
from ...core.scene.body import Body
from ..contacts.parts import PART_NAMES
from ..contacts.plan import ContactPlan
from .linearisation import Linearisation
from .problem import NO_CONSTRAINTS, Constraints, Problem
from .residuals import Terms, sum_cost
from .settings import TRAJOPT_SETTINGS, Tolerances, TrajoptSettings
from .solver import StepSolver
from .terms.balance import penalise_imbalance
from .terms.goals import hold_pinned_parts, hold_poses
from .terms.ground_contact import penalise_ground_distance, penalise_sliding
from .terms.obstacles import hold_braces, penalise_character_collision, penalise_prop_collision
from .terms.self_collision import limit_fixed_axes, penalise_joint_limits, penalise_self_collision
from .terms.tracking import hold_pins_and_locks, track_joints_and_root, track_landmarks

TERMS = (
    (
        track_joints_and_root,
        track_landmarks,
        hold_pins_and_locks,
        hold_poses,
        hold_pinned_parts,
        penalise_joint_limits,
        penalise_self_collision,
        penalise_ground_distance,
        penalise_sliding,
    ),
    (penalise_imbalance, penalise_prop_collision, hold_braces, penalise_character_collision),
)
"""Each group runs on its own thread, so the two should take about as long as each other."""
_JOIN_FRAMES = 2
"""Held at the start of each later window, so that position and velocity are continuous."""


def optimise(
    reference: Motion,
    plan: ContactPlan,
    schedule: Sequence[Tolerances],
    report: Callable[[float], None],
    constraints: Constraints = NO_CONSTRAINTS,
    start: Motion | None = None,
    settings: TrajoptSettings = TRAJOPT_SETTINGS,
) -> Motion:
    """The motion nearest to `reference` with the contacts of `plan`, after one step for each entry of `schedule`."""
    body = Body(reference.skeleton)
    start = start or reference
    result = replace(start, rotations=limit_fixed_axes(start.rotations, constraints), root=start.root.copy())
    windows = -(-(len(reference) - settings.lookahead_frames) // settings.window_frames)
    starts = np.linspace(0, len(reference) - settings.lookahead_frames, max(windows, 1) + 1).astype(int)
    for index in range(len(starts) - 1):
        window = slice(starts[index], starts[index + 1] + settings.lookahead_frames)
        target, pose = (
            Linearisation(body, reference[window]),
            Linearisation(body, result[window], plan[window].planes(body)),
        )
        solver = StepSolver(len(pose.motion), locked=_JOIN_FRAMES if index else 0)
        for done, tolerances in enumerate(schedule):
            report((index + done / len(schedule)) / (len(starts) - 1))
            problem = Problem(target, plan[window], tolerances, constraints[window], settings)
            pose = pose.stepped(solver.solve(pose, _linearise(problem, pose)))
        drift = (pose.motion.root[-1] - result.root[window][-1]) * [1, 1, 0]
        result.rotations[window], result.root[window] = pose.motion.rotations, pose.motion.root
        result.root[window.stop :] += drift
    return result


def evaluate_cost(motion: Motion, reference: Motion, plan: ContactPlan, tolerances: Tolerances) -> float:
    body = Body(reference.skeleton)
    problem, pose = (
        Problem(Linearisation(body, reference), plan, tolerances),
        Linearisation(body, motion, plan.planes(body)),
    )
    return sum(map(sum_cost, _linearise(problem, pose)))


@cache
def compile_optimiser() -> None:
    """Take one step. numba needs several seconds to compile the optimiser after an install, and then caches it."""
    still = Motion(np.tile(np.eye(3), (3, JOINT_COUNT, 1, 1)), np.zeros((3, 3)), NATIVE_FPS, Skeleton.mean())
    plan = ContactPlan(np.zeros((3, len(PART_NAMES)), bool), np.zeros(3), np.ones(3), np.zeros(3, bool))
    optimise(still, plan, [Tolerances()], lambda done: None)


def _linearise(problem: Problem, pose: Linearisation) -> list[Terms]:
    """Generators, so that each group's terms are evaluated on the thread that reads it."""
    return [(rows for term in group for rows in term(problem, pose)) for group in TERMS]
