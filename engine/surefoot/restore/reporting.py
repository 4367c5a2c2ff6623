"""The last stage: measure the clip before and after, and gather what the other stages found."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.motion.metrics import Metrics, measure
from ..core.motion.motion import Motion
from ..core.report import Report, Restoration
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain
from .contacts.spans import plan_to_states, states_to_contacts
from .editing.clip_setup import AssembledClip, ClipSetup, Repair
from .editing.loops import add_treadmill_travel
from .editing.ranges import splice_motion
from .repair.camera import measure_image_shift
from .trajectory import Trajectory


def report_repair(setup: ClipSetup, repair: Repair) -> Restoration:
    """The result of a restore with `physics=False`."""
    base, solved = setup.frames.base, setup.frames.solved
    result = splice_motion(base, repair.motion[solved], solved.start) if base else repair.motion
    report = Report(
        before=_measure_range(setup, setup.motion),
        after=_measure_range(setup, result),
        physics=None,
        flaws=repair.flaws,
        notes=setup.notes + repair.notes,
        image_shift_px=measure_image_shift(setup.motion, result),
    )
    return Restoration(result, report)


def report_physics(setup: ClipSetup, repair: Repair, trajectory: Trajectory, result: AssembledClip) -> Report:
    physics = replace(result.physics, quality=setup.options.quality)
    image_shift = measure_image_shift(setup.motion, result.motion)
    if earlier := setup.frames.earlier:  # only the frames around edited contacts were redone
        return replace(
            earlier.report,
            after=_measure_range(setup, result.travelling, earlier.report.supports),
            physics=physics,
            image_shift_px=image_shift,
            contact_spans=list(setup.options.contacts or ()),
        )
    placement = trajectory.clip.find_placement(trajectory.target)
    supports = [] if setup.props else [placement.support_to_world(box) for box in trajectory.boxes]
    states = trajectory.clip.per_original_frame(plan_to_states(trajectory.plan))
    return Report(
        before=_measure_range(setup, add_treadmill_travel(setup.motion, setup.cycle), supports),
        after=_measure_range(setup, result.travelling, supports),
        physics=physics,
        flaws=repair.flaws,
        notes=setup.notes + repair.notes,
        image_shift_px=image_shift,
        contact_spans=states_to_contacts(states, setup.frames.solved.start),
        supports=supports,
    )


def _measure_range(setup: ClipSetup, motion: Motion, supports: Sequence[Support] = ()) -> Metrics:
    """The metrics of the frames that were asked for, with props or inferred supports counted as ground."""
    first, last = setup.options.frames or (0, len(motion))
    ground = setup.props or Terrain((support.collider() for support in supports), setup.options.floor_height)
    return measure(motion[first : last + 1], ground.floor_height, ground.measure_clearances)
