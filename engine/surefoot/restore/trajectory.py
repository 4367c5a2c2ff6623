"""The optimisation stage: from the reference to the physical motion that the simulator will track."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT, JOINT_NAMES
from ..core.options import Options
from ..core.progress import Progress, bind_stage
from ..core.scene.body import Body
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain
from .blending import copy_joints
from .canonical import CanonicalClip
from .contacts.plan import ContactPlan
from .contacts.supports.boxes import fit_boxes, is_on_level_ground, measure_box_levels
from .reference.estimation import Reference
from .trajopt.linearisation import Linearisation
from .trajopt.optimiser import optimise
from .trajopt.problem import Constraints
from .trajopt.schedules import FIT, PLACING_STEPS, SETTLE, Schedule, loosen_pose, scale_clearance
from .trajopt.settings import TRAJOPT_SETTINGS, TrajoptSettings
from .trajopt.terms.obstacles import find_deep_penetrations


@dataclass(frozen=True)
class Trajectory:
    """The optimiser's result and its problem. All of it is in the canonical clip's space.

    reference: the capture, levelled and brought to its ground.
    target: the physical motion that is nearest to the reference.
    pose_slack: the factor on the tolerances that hold the pose to the reference.
    boxes: supports under the contacts that are above the floor.
    """

    clip: CanonicalClip
    tilt_deg: float
    plan: ContactPlan
    reference: Motion
    target: Motion
    constraints: Constraints
    pose_slack: float
    settings: TrajoptSettings
    boxes: Sequence[Support] = ()

    @cached_property
    def levels(self) -> np.ndarray:
        """(T, 42) the height of the ground under each of the target's points."""
        body = Body(self.target.skeleton)
        pose = Linearisation(body, self.target, self.plan.planes(body))
        return np.maximum(body.heights(pose.points) - pose.heights, measure_box_levels(self.boxes, pose.points))

    @property
    def unsimulable(self) -> np.ndarray:
        """(T,) frames with a sliding contact or one on a slope. The simulator has only level ground that grips."""
        return ((self.plan.down & ~self.plan.planted) | ~is_on_level_ground(self.plan)).any(1)

    def to_original(self, solved: Motion) -> Motion:
        return self.clip.to_original(solved, self.levels)


def optimise_trajectory(
    reference: Reference, options: Options, progress: Progress, settings: TrajoptSettings = TRAJOPT_SETTINGS
) -> Trajectory:
    motion, plan, terrain = reference.motion, reference.plan, reference.terrain
    constraints = Constraints(
        terrain,
        excused=find_deep_penetrations(motion, terrain, settings.excused_prop_depth) if terrain else None,
        pins=reference.pins,
        locked=tuple(JOINT[name] for name in options.locked),
    )
    pose_slack = settings.pose_slack_range ** (0.5 - options.closeness)
    trajectory = Trajectory(reference.clip, reference.tilt_deg, plan, motion, motion, constraints, pose_slack, settings)
    if plan.ground is None:
        return replace(trajectory, target=refit_target(trajectory, FIT, bind_stage(progress, "Balancing", 0.0, 1.0)))

    # Boxes are fitted once the feet have found their places, and again after the last steps have kept clear of them.
    for steps, start, end in ((FIT[:PLACING_STEPS], 0.0, 0.6), (FIT[PLACING_STEPS:], 0.6, 1.0)):
        target = refit_target(trajectory, steps, bind_stage(progress, "Balancing", start, end))
        boxes = fit_boxes(target, plan)
        if not terrain:
            inferred = Terrain(box.collider() for box in boxes)
            excused = find_deep_penetrations(target, inferred, settings.excused_support_depth)
            constraints = replace(constraints, terrain=inferred, excused=excused)
        trajectory = replace(trajectory, target=target, constraints=constraints, boxes=boxes)
    return replace(trajectory, clip=reference.clip.fix_placement(target))


def refit_target(
    trajectory: Trajectory,
    schedule: Schedule = FIT[PLACING_STEPS - 1 :],
    report: Callable[[float], None] = lambda done: None,
) -> Motion:
    """The target after further optimiser steps toward the reference, under the trajectory's constraints."""
    schedule = loosen_pose(schedule, trajectory.pose_slack)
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


def settle_contacts(
    trajectory: Trajectory, simulated: Motion, report: Callable[[float], None], schedule: Schedule = SETTLE
) -> Motion:
    """The motion nearest to `simulated` whose contacts are exact."""
    if trajectory.clip.placement:  # among props or people, the simulator's slow drift from the target must go
        drift = (simulated.root - trajectory.target.root) * [1, 1, 0]
        width = trajectory.settings.drift_smoothing * simulated.fps
        simulated = simulated.shifted(-gaussian_filter1d(drift, width, axis=0, mode="nearest"))
    # Simulated toes roll sideways, which dips a shoe's corner into the floor and is not among the optimiser's unknowns.
    kept = ("left_foot", "right_foot", *(JOINT_NAMES[joint] for joint in trajectory.constraints.locked))
    simulated = copy_joints(simulated, trajectory.target, kept)
    return _optimise(trajectory, simulated, simulated, schedule, report)


def _optimise(
    trajectory: Trajectory, reference: Motion, start: Motion, schedule: Schedule, report: Callable[[float], None]
) -> Motion:
    schedule = scale_clearance(schedule, trajectory.clip.original.skeleton.size)
    return optimise(reference, trajectory.plan, schedule, report, trajectory.constraints, start, trajectory.settings)
