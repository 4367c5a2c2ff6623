"""From a sound capture to the physical motion that the simulator tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.contacts import Support
from ..core.motion.body import Body
from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT, JOINT_NAMES
from ..core.options import Options
from ..core.progress import Progress, part, stage
from ..core.terrain import Terrain
from .contacts.plan import ContactPlan
from .excerpt import WHOLE, Excerpt
from .joining import with_locked
from .optimise.demands import Demands
from .optimise.obstacles import far_inside
from .optimise.optimiser import optimise
from .optimise.pose import Pose
from .optimise.problem import Tolerances
from .optimise.schedules import FIT, PLACING_STEPS, SETTLE, for_closeness, for_size
from .standard import Standardised
from .supports.blocks import block_levels, blocks_under, level_ground
from .survey import surveyed

STRAY_SECONDS = 0.4
"""The simulator's path may stray from its target. More slowly than this, it is put back among props and people."""
MOST_GIVEN_DEPTH, MOST_INFERRED_DEPTH = 0.18, 0.035
"""Metres. Deeper into a prop than this, the prop is misplaced: a limb that was taken out would jump."""
_DEFAULTS = Options()


@dataclass(frozen=True)
class Preparation:
    """All is for the standard clip: an adult's, over a floor at z = 0.

    reference: the capture on its ground. target: the physical motion that is nearest to it.
    blocks: boxes under the contacts that are above the floor.
    """

    standard: Standardised
    tilt_deg: float
    plan: ContactPlan
    reference: Motion
    target: Motion
    demands: Demands
    closeness: float
    blocks: Sequence[Support] = ()

    @cached_property
    def levels(self) -> np.ndarray:
        """(T, 42) the height of the ground under each of the target's points."""
        body = Body(self.target.skeleton)
        pose = Pose(body, self.target, self.plan.planes(body))
        return np.maximum(body.heights(pose.points) - pose.heights, block_levels(self.blocks, pose.points))

    @property
    def beyond_simulation(self) -> np.ndarray:
        """(T,) the simulator's ground is level, and grips."""
        return ((self.plan.down & ~self.plan.planted) | ~level_ground(self.plan)).any(1)

    def like_original(self, solved: Motion) -> Motion:
        return self.standard.like_original(solved, self.levels)

    def shifted(self, offsets: np.ndarray) -> "Preparation":
        """Along a path that is moved by `offsets` (T, 3) in the world, and fitted to it."""
        placement = self.standard.placed_by(self.target)
        offsets = offsets @ placement.turn / placement.size
        pins = None if self.demands.pins is None else self.demands.pins + offsets[:, None, :2]
        moved = replace(
            self,
            demands=replace(self.demands, pins=pins),
            reference=self.reference.shifted(offsets),
            target=self.target.shifted(offsets),
        )
        return replace(moved, target=moved.refitted(lambda done: None))

    def refitted(
        self, report: Callable[[float], None], schedule: tuple[Tolerances, ...] = FIT[PLACING_STEPS - 1 :]
    ) -> Motion:
        """The target after more steps toward the reference and the demands."""
        steps = for_closeness(for_size(schedule, self.standard.original.skeleton.size), self.closeness)
        return optimise(self.reference, self.plan, steps, report, self.demands, self.target)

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
        kept = ("left_foot", "right_foot", *(JOINT_NAMES[joint] for joint in self.demands.locked))
        simulated = with_locked(simulated, self.target, kept)
        return optimise(
            simulated, self.plan, for_size(schedule, self.standard.original.skeleton.size), report, self.demands
        )


def prepare(
    motion: Motion,
    progress: Progress,
    options: Options = _DEFAULTS,
    props: Terrain | None = None,
    excerpt: Excerpt = WHOLE,
    placed: bool = False,
) -> Preparation:
    """`props` are the colliders on their floor. A `placed` clip keeps its path, which was lined up with others."""
    standard = Standardised.of(motion, options.floor_height)
    if props or placed:
        standard = standard.fixed_by(standard.motion)
    terrain = props and standard.placed_by(standard.motion).standard_terrain(props)
    survey = surveyed(standard, options, terrain, part(progress, 0.0, 0.16))
    standard, plan, reference, pins = excerpt.cut(standard, survey.plan, survey.reference)
    demands = Demands(
        terrain,
        far_inside(reference, terrain, MOST_GIVEN_DEPTH) if terrain else None,
        pins=pins,
        locked=tuple(JOINT[name] for name in options.locked),
    )
    prepared = Preparation(standard, survey.tilt_deg, plan, reference, reference, demands, options.closeness)
    if plan.ground is None:
        return replace(prepared, target=prepared.refitted(stage(progress, "Balancing", 0.16, 1.0), FIT))

    # Inferred props are built where the feet have come to stand, and again once the last steps have cleared them.
    for steps, start, end in ((FIT[:PLACING_STEPS], 0.16, 0.65), (FIT[PLACING_STEPS:], 0.65, 1.0)):
        target = prepared.refitted(stage(progress, "Balancing", start, end), steps)
        blocks = blocks_under(target, plan)
        if not terrain:
            inferred = Terrain(block.collider() for block in blocks)
            demands = replace(demands, terrain=inferred, excused=far_inside(target, inferred, MOST_INFERRED_DEPTH))
        prepared = replace(prepared, target=target, demands=demands, blocks=blocks)
    return replace(prepared, standard=standard.fixed_by(target))
