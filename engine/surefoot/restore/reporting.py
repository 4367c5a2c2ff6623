"""The last stage: measure the clip before and after, and gather what the other stages found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.motion.metrics import TOUCH_HEIGHT, Metrics, measure
from ..core.motion.motion import Motion
from ..core.physics_report import PhysicsReport
from ..core.report import Report, Restoration
from ..core.review import ReviewSpan
from ..core.scene.body import Body
from ..core.scene.contacts import Support
from ..core.scene.terrain import CLEARANCE_RANGE, Terrain
from .contacts.spans import contacts_to_states, plan_to_states, states_to_contacts
from .editing.clip_setup import AssembledClip, ClipSetup, Repair
from .editing.loops import add_treadmill_travel
from .editing.ranges import keep_spans, splice_motion
from .editing.report_splicing import shift_span, splice_review
from .moving.rides import transform_motion
from .repair.camera import measure_image_shift
from .review import measure_changes, review_trajectory
from .side_by_side import map_side_by_side
from .trajectory import Trajectory


def report_repair(setup: ClipSetup, repair: Repair) -> Restoration:
    """The result of a restore with `physics=False`."""
    base, solved = setup.frames.base, setup.frames.solved
    result = splice_motion(base, repair.motion[solved], solved.start) if base else repair.motion
    result = keep_spans(result, setup.motion, as_is) if (as_is := setup.list_overridden("as_is")).any() else result
    report = Report(
        before=_measure_range(setup, setup.motion),
        after=_measure_range(setup, result),
        physics=None,
        flaws=repair.flaws,
        notes=setup.notes + repair.notes,
        image_shift_px=measure_image_shift(setup.motion, result),
        review=_drop_spans_left_as_is(setup, repair.review),
        changes=measure_changes(setup.motion, result, 0.0),
        overrides=list(setup.options.overrides),
    )
    return Restoration(result, report)


def report_physics(
    setup: ClipSetup, repair: Repair, trajectory: Trajectory, physics: PhysicsReport, result: AssembledClip
) -> Report:
    """`physics` is that of the solved frames alone. The other frames keep what an earlier report said of them."""
    solved, count = setup.frames.solved, len(setup.motion)
    earlier = setup.frames.earlier and setup.frames.earlier.report
    placement = trajectory.clip.find_placement(trajectory.target)
    supports = [] if setup.props else [placement.support_to_world(box) for box in trajectory.boxes]
    states = contacts_to_states(earlier.contact_spans if earlier else (), count)
    states[solved] = trajectory.clip.per_original_frame(plan_to_states(trajectory.plan))
    contacts, flaws, notes = states_to_contacts(states), repair.flaws, setup.notes + repair.notes
    review = review_trajectory(trajectory, physics, setup.list_overridden("time_scale")[solved])
    review = [shift_span(span, solved.start) for span in review] + repair.review
    if earlier and setup.frames.earlier:
        flaws, notes = earlier.flaws, earlier.notes
        review = splice_review(review, earlier.review, solved)
        if list(setup.options.overrides) == earlier.overrides:
            contacts, supports = list(setup.options.contacts or ()), earlier.supports
        else:
            supports += _keep_supports(setup.frames.earlier, result.motion, solved)
    review = _drop_spans_left_as_is(setup, review)
    motions = [result.travelling, *([] if earlier else [add_treadmill_travel(setup.motion, setup.cycle)])]
    metrics = map_side_by_side(lambda motion: _measure_range(setup, motion, supports), motions)
    return Report(
        before=earlier.before if earlier else metrics[1],
        after=metrics[0],
        physics=replace(result.physics, quality=setup.options.quality),
        flaws=flaws,
        notes=notes,
        image_shift_px=measure_image_shift(setup.motion, result.motion),
        contact_spans=contacts,
        supports=supports,
        review=sorted(review, key=lambda span: span.first),
        changes=measure_changes(setup.motion, result.motion, physics.tilt_deg),
        overrides=list(setup.options.overrides),
        key_frames=setup.blocking.move_frames(setup.options.key_frames) if setup.blocking else [],
    )


def _drop_spans_left_as_is(setup: ClipSetup, review: list[ReviewSpan]) -> list[ReviewSpan]:
    as_is = setup.list_overridden("as_is")
    return [span for span in review if not as_is[span.first : span.last + 1].all()]


def _keep_supports(earlier: Restoration, result: Motion, solved: slice) -> Iterator[Support]:
    """The `earlier` supports that the body touches before or after the `solved` frames, moved as those frames were."""
    body = Body(result.skeleton)
    points = body.points(earlier.motion)
    for support in earlier.report.supports:
        clearances = Terrain([support.collider()], floor_height=-np.inf).measure_clearances(points, body.point_radii)
        touched = clearances.min(1) < TOUCH_HEIGHT
        if touched[: solved.start].any():
            yield support
        elif touched[solved.stop :].any():
            yield replace(support, centre=tuple(support.centre + result.root[-1] - earlier.motion.root[-1]))


def _measure_range(setup: ClipSetup, motion: Motion, supports: Sequence[Support] = ()) -> Metrics:
    """The metrics of the frames that were asked for, with props or inferred supports counted as ground."""
    first, last = setup.options.frames or (0, len(motion))
    ground = setup.props or Terrain((support.collider() for support in supports), setup.options.floor_height)
    if setup.moving and (ride := setup.moving.ride):  # a foot that is carried along does not skate
        motion, ground = transform_motion(motion, np.linalg.inv(ride.ground)), ride.terrain
    frames, moving = slice(first, last + 1), setup.moving.props if setup.moving and not setup.moving.ride else ()

    def measure_clearances(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
        clearances = ground.measure_clearances(points, radii)
        for near in (prop[frames].find_contacts(points, radii, CLEARANCE_RANGE) for prop in moving):
            clearances.flat[near.spheres] = np.minimum(clearances.flat[near.spheres], near.gaps)
        return clearances

    return measure(motion[frames], ground.floor_height, measure_clearances)
