"""The optimisation stage: from the reference to the physical motion that the simulator will track."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import binary_propagation, gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT, JOINT_NAMES
from ..core.options import Options
from ..core.progress import Progress, bind_stage, scale_progress
from ..core.scene.body import Body
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain
from .blending import copy_joints
from .cancellable import run_cancellable
from .canonical import CanonicalClip
from .contacts.plan import ContactPlan
from .contacts.supports.boxes import fit_boxes, measure_box_levels
from .contacts.supports.carrying import bear_on_braces, infer_braces, read_given_braces
from .contacts.supports.stances import PartPaths
from .reference.estimation import Reference
from .trajopt.linearisation import Linearisation
from .trajopt.optimiser import compile_optimiser, optimise
from .trajopt.problem import Constraints
from .trajopt.schedules import FIT, PLACING_STEPS, SETTLE, Schedule, loosen_pose, scale_clearance
from .trajopt.settings import TRAJOPT_SETTINGS, TrajoptSettings
from .trajopt.terms.obstacles import find_deep_penetrations


@dataclass(frozen=True)
class Trajectory:
    """The optimiser's result and its problem. All of it is in the canonical clip's space.

    estimate: what the reference stage found.
    reference: its motion, which may since have been moved out of somebody's way.
    target: the physical motion that is nearest to the reference.
    pose_slack: the factor on the tolerances that hold the pose to the reference.
    unmended: (T,) frames of a sound clip that could not be made physical within its allowance.
    boxes: supports under the contacts that are above the floor.
    """

    clip: CanonicalClip
    estimate: Reference
    plan: ContactPlan
    reference: Motion
    target: Motion
    constraints: Constraints
    pose_slack: float
    settings: TrajoptSettings
    unmended: np.ndarray
    boxes: Sequence[Support] = ()

    @cached_property
    def levels(self) -> np.ndarray:
        """(T, 42) the height of the ground under each of the target's points."""
        body = Body(self.target.skeleton)
        pose = Linearisation(body, self.target, self.plan.planes(body))
        return np.maximum(body.heights(pose.points) - pose.heights, measure_box_levels(self.boxes, pose.points))

    @property
    def assumed(self) -> np.ndarray:
        """(T,) frames that may have no physics: nothing was found to carry them, or only a guess, or parts slide."""
        plan, assumptions = self.plan, self.estimate.assumptions
        return plan.held_up | assumptions.carried | assumptions.leaning | (plan.down & ~plan.planted).any(1)

    def to_original(self, solved: Motion) -> Motion:
        return self.clip.to_original(solved, self.levels)


def start_trajectory(
    reference: Reference, options: Options, settings: TrajoptSettings = TRAJOPT_SETTINGS
) -> Trajectory:
    """The problem, with the reference itself as its target."""
    motion, plan, terrain = reference.motion, _find_what_carries(reference), reference.terrain
    moving = reference.moving_props
    constraints = Constraints(
        terrain,
        excused=find_deep_penetrations(motion, terrain, settings.excused_prop_depth, moving)
        if terrain or moving
        else None,
        pins=reference.pins,
        goals=reference.goals,
        locked=tuple(JOINT[name] for name in options.locked),
        trusts_pose=reference.trust.is_sound,
        moving_props=moving,
    )
    pose_slack = settings.pose_slack_range ** (0.5 - options.closeness) * settings.sound_pose**reference.trust.soundness
    unmended = np.zeros(len(motion), bool)
    return Trajectory(reference.clip, reference, plan, motion, motion, constraints, pose_slack, settings, unmended)


def _find_what_carries(reference: Reference) -> ContactPlan:
    plan, assumed = reference.plan, reference.assumptions
    if not plan.held_up.any():
        return plan
    paths = PartPaths(reference.motion)
    braces = list(infer_braces(paths, plan, assumed.carried, assumed.leaning, reference.trust.is_sound))
    if reference.terrain:
        braces += read_given_braces(paths, plan, reference.terrain)
    return bear_on_braces(paths, plan, braces)


def optimise_trajectory(
    reference: Reference, options: Options, progress: Progress, settings: TrajoptSettings = TRAJOPT_SETTINGS
) -> Trajectory:
    start = start_trajectory(reference, options, settings)
    plan = start.plan
    if reference.is_physical:
        return _fit(start, progress, ())
    if not reference.trust.is_sound:
        return _fit(start, progress)
    # A sound clip is solved with balance, and again without it wherever that moved the clip too far.
    fitted = _fit(start, scale_progress(progress, 0.0, 0.6))
    unmended = _find_large_changes(fitted) & ~reference.masks.on_floor & ~plan.held_up
    if not unmended.any():
        return fitted
    start = replace(start, plan=replace(plan, held_up=plan.held_up | unmended), unmended=unmended)
    return _fit(start, scale_progress(progress, 0.6, 1.0))


def _find_large_changes(trajectory: Trajectory) -> np.ndarray:
    """(T,) around the frames that the optimiser moved too far. A slow change of the path does not count."""
    settings, fps = trajectory.settings, trajectory.target.fps
    moved = trajectory.target.in_world()[0] - trajectory.reference.in_world()[0]
    pose, root = np.linalg.norm(moved - moved[:, :1], axis=-1).mean(1), moved[:, 0]
    path = root[:, :2] - gaussian_filter1d(root[:, :2], 2 * settings.drift_smoothing * fps, axis=0, mode="nearest")
    changes = np.column_stack([pose, np.linalg.norm(path, axis=1), np.abs(root[:, 2])]) / settings.sound_changes
    change = gaussian_filter1d(changes.max(1), settings.sound_smoothing * fps)
    return binary_propagation(change > 1, mask=change > 0.5)


def _fit(trajectory: Trajectory, progress: Progress, schedule: Schedule = FIT) -> Trajectory:
    plan, constraints, settings = trajectory.plan, trajectory.constraints, trajectory.settings
    terrain = constraints.terrain
    if plan.ground is None:
        return replace(
            trajectory, target=refit_target(trajectory, schedule, bind_stage(progress, "Balancing", 0.0, 1.0))
        )

    # Boxes are fitted once the feet have found their places, and again after the last steps have kept clear of them.
    for steps, start, end in ((schedule[:PLACING_STEPS], 0.0, 0.6), (schedule[PLACING_STEPS:], 0.6, 1.0)):
        target = refit_target(trajectory, steps, bind_stage(progress, "Balancing", start, end))
        boxes = fit_boxes(target, plan) if plan.ground_moves is None else []
        if not terrain:
            inferred = Terrain(box.collider() for box in boxes)
            excused = find_deep_penetrations(target, inferred, settings.excused_support_depth, constraints.moving_props)
            constraints = replace(constraints, terrain=inferred, excused=excused)
        trajectory = replace(trajectory, target=target, constraints=constraints, boxes=boxes)
    return replace(trajectory, clip=trajectory.clip.fix_placement(target))


def refit_target(
    trajectory: Trajectory,
    schedule: Schedule = FIT[PLACING_STEPS - 1 :],
    report: Callable[[float], None] = lambda done: None,
) -> Motion:
    """The target after further optimiser steps toward the reference, under the trajectory's constraints."""
    schedule = loosen_pose(schedule, trajectory.pose_slack)
    if trajectory.estimate.trust.is_sound and not trajectory.estimate.masks.on_floor.any():
        root, force = trajectory.settings.sound_root, trajectory.settings.sound_force
        schedule = tuple(replace(step, height=root, place=root, force=force * step.force) for step in schedule)
    return _optimise(trajectory, trajectory.reference, trajectory.target, schedule, report)


def shift_trajectory(trajectory: Trajectory, offsets: np.ndarray) -> Trajectory:
    """Move the path by `offsets` (T, 3) in the world, and fit the target to the new path."""
    placement, constraints = trajectory.clip.find_placement(trajectory.target), trajectory.constraints
    offsets = offsets @ placement.turn / placement.size
    pins = None if constraints.pins is None else constraints.pins + offsets[:, None, :2]
    moved = replace(
        trajectory,
        constraints=replace(constraints, pins=pins),
        reference=trajectory.reference.shifted(offsets),
        target=trajectory.target.shifted(offsets),
    )
    return replace(moved, target=refit_target(moved))


def measure_slow_drift(trajectory: Trajectory, simulated: Motion) -> np.ndarray:
    """(T, 3) of the pelvis from the target's. The simulated body sags, jumps a little low, and leaves its path."""
    settings, fps, drift = trajectory.settings, simulated.fps, simulated.root - trajectory.target.root
    path = gaussian_filter1d(drift[:, :2], settings.drift_smoothing * fps, axis=0, mode="nearest")
    return np.column_stack([path, gaussian_filter1d(drift[:, 2], settings.sag_smoothing * fps, mode="nearest")])


def settle_contacts(
    trajectory: Trajectory, simulated: Motion, report: Callable[[float], None], schedule: Schedule = SETTLE
) -> Motion:
    """The motion nearest to `simulated` whose contacts are exact."""
    simulated = simulated.shifted(-measure_slow_drift(trajectory, simulated))
    # Simulated toes roll sideways, which dips a shoe's corner into the floor and is not among the optimiser's unknowns.
    kept = ("left_foot", "right_foot", *(JOINT_NAMES[joint] for joint in trajectory.constraints.locked))
    simulated = copy_joints(simulated, trajectory.target, kept)
    return _optimise(trajectory, simulated, simulated, schedule, report)


def _optimise(
    trajectory: Trajectory, reference: Motion, start: Motion, schedule: Schedule, report: Callable[[float], None]
) -> Motion:
    run_cancellable(compile_optimiser, lambda: report(0.0))
    schedule = scale_clearance(schedule, trajectory.clip.original.skeleton.size)
    return optimise(reference, trajectory.plan, schedule, report, trajectory.constraints, start, trajectory.settings)
