"""From a sound capture to the physical motion that the simulator tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT, JOINT_NAMES
from ..core.options import Options
from ..core.progress import Progress, bind_stage, scale_progress
from ..core.scene.body import Body
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain
from .blending import copy_joints
from .canonical import CanonicalClip
from .contacts.plan import ContactPlan
from .contacts.supports.boxes import fit_boxes, is_on_level_ground, measure_box_levels
from .editing.excerpt import WHOLE, Excerpt
from .reference.estimation import estimate_reference
from .trajopt.linearisation import Linearisation
from .trajopt.optimiser import optimise
from .trajopt.problem import Constraints, Tolerances
from .trajopt.schedules import FIT, PLACING_STEPS, SETTLE, apply_closeness, scale_clearance
from .trajopt.terms.obstacles import find_deep_penetrations

STRAY_SECONDS = 0.4
"""The simulator's path may stray from its target. More slowly than this, it is put back among props and people."""
MOST_GIVEN_DEPTH, MOST_INFERRED_DEPTH = 0.18, 0.035
"""Metres. Deeper into a prop than this, the prop is misplaced: a limb that was taken out would jump."""
_DEFAULTS = Options()


@dataclass(frozen=True)
class Trajectory:
    """All is for the standard clip: an adult's, over a floor at z = 0.

    reference: the capture on its ground. target: the physical motion that is nearest to it.
    blocks: boxes under the contacts that are above the floor.
    """

    standard: CanonicalClip
    tilt_deg: float
    plan: ContactPlan
    reference: Motion
    target: Motion
    constraints: Constraints
    closeness: float
    blocks: Sequence[Support] = ()

    @cached_property
    def levels(self) -> np.ndarray:
        """(T, 42) the height of the ground under each of the target's points."""
        body = Body(self.target.skeleton)
        pose = Linearisation(body, self.target, self.plan.planes(body))
        return np.maximum(body.heights(pose.points) - pose.heights, measure_box_levels(self.blocks, pose.points))

    @property
    def unsimulable(self) -> np.ndarray:
        """(T,) the simulator's ground is level, and grips."""
        return ((self.plan.down & ~self.plan.planted) | ~is_on_level_ground(self.plan)).any(1)

    def to_original(self, solved: Motion) -> Motion:
        return self.standard.to_original(solved, self.levels)

    def shifted(self, offsets: np.ndarray) -> "Trajectory":
        """Along a path that is moved by `offsets` (T, 3) in the world, and fitted to it."""
        placement = self.standard.find_placement(self.target)
        offsets = offsets @ placement.turn / placement.size
        pins = None if self.constraints.pins is None else self.constraints.pins + offsets[:, None, :2]
        moved = replace(
            self,
            constraints=replace(self.constraints, pins=pins),
            reference=self.reference.shifted(offsets),
            target=self.target.shifted(offsets),
        )
        return replace(moved, target=moved.refit(lambda done: None))

    def refit(
        self, report: Callable[[float], None], schedule: tuple[Tolerances, ...] = FIT[PLACING_STEPS - 1 :]
    ) -> Motion:
        """The target after more steps toward the reference and the demands."""
        steps = apply_closeness(scale_clearance(schedule, self.standard.original.skeleton.size), self.closeness)
        return optimise(self.reference, self.plan, steps, report, self.constraints, self.target)

    def settled(
        self, simulated: Motion, report: Callable[[float], None], schedule: tuple[Tolerances, ...] = SETTLE
    ) -> Motion:
        """A motion that is near the target, with exact contacts."""
        if self.standard.placement:
            stray = (simulated.root - self.target.root) * [1, 1, 0]
            simulated = simulated.shifted(
                -gaussian_filter1d(stray, STRAY_SECONDS * simulated.fps, axis=0, mode="nearest")
            )
        # Simulated toes roll, which the optimiser cannot undo, and which dips the corner of a shoe into the floor.
        kept = ("left_foot", "right_foot", *(JOINT_NAMES[joint] for joint in self.constraints.locked))
        simulated = copy_joints(simulated, self.target, kept)
        return optimise(
            simulated,
            self.plan,
            scale_clearance(schedule, self.standard.original.skeleton.size),
            report,
            self.constraints,
        )


def plan_trajectory(
    motion: Motion,
    progress: Progress,
    options: Options = _DEFAULTS,
    props: Terrain | None = None,
    excerpt: Excerpt = WHOLE,
    placed: bool = False,
) -> Trajectory:
    """`props` are the colliders on their floor. A `placed` clip keeps its path, which was lined up with others."""
    standard = CanonicalClip.of(motion, options.floor_height)
    if props or placed:
        standard = standard.fix_placement(standard.motion)
    terrain = props and standard.find_placement(standard.motion).terrain_to_canonical(props)
    survey = estimate_reference(standard, options, terrain, scale_progress(progress, 0.0, 0.16))
    standard, plan, reference, pins = excerpt.cut(standard, survey.plan, survey.reference)
    constraints = Constraints(
        terrain,
        find_deep_penetrations(reference, terrain, MOST_GIVEN_DEPTH) if terrain else None,
        pins=pins,
        locked=tuple(JOINT[name] for name in options.locked),
    )
    prepared = Trajectory(standard, survey.tilt_deg, plan, reference, reference, constraints, options.closeness)
    if plan.ground is None:
        return replace(prepared, target=prepared.refit(bind_stage(progress, "Balancing", 0.16, 1.0), FIT))

    # Inferred props are built where the feet have come to stand, and again once the last steps have cleared them.
    for steps, start, end in ((FIT[:PLACING_STEPS], 0.16, 0.65), (FIT[PLACING_STEPS:], 0.65, 1.0)):
        target = prepared.refit(bind_stage(progress, "Balancing", start, end), steps)
        blocks = fit_boxes(target, plan)
        if not terrain:
            inferred = Terrain(block.collider() for block in blocks)
            constraints = replace(
                constraints, terrain=inferred, excused=find_deep_penetrations(target, inferred, MOST_INFERRED_DEPTH)
            )
        prepared = replace(prepared, target=target, constraints=constraints, blocks=blocks)
    return replace(prepared, standard=standard.fix_placement(target))
