"""Restore's stages, in order. Each is a function from values to values.

measure trust -> repair -> canonicalise -> estimate the reference -> optimise -> track in MuJoCo -> settle -> report

Hand-keyed clips, held poses, pins and loose parts are in `keyed/`.
Frame ranges, loops and several characters are in `editing/`. They change what goes into the stages and what is made of
the result, and the stages know nothing of them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..core.motion.motion import Motion
from ..core.option_checks import check_characters
from ..core.options import Options
from ..core.progress import Enough, OfferPreview, Progress, never_enough, no_preview, no_progress, scale_progress
from ..core.report import Restoration
from ..core.scene.terrain import Terrain
from .canonical import canonicalise
from .editing.clip_setup import (
    ClipSetup,
    Repair,
    assemble_motion,
    assemble_result,
    repair_clip,
    select_frames,
    set_up_clip,
)
from .editing.leaning import find_touching_frames, link_performers, pass_loads
from .editing.multi_character import add_neighbours, has_neighbours, make_performer, resolve_overlaps
from .editing.ranges import WHOLE, Excerpt, cut_reference
from .keyed.directing import Directions, check_pins, close_pins, direct_reference, read_directions
from .moving.reference import add_moving_props
from .moving.selection import MovingScene
from .progress_shares import ProgressShares, divide_progress
from .reference.estimation import Reference, estimate_reference
from .reference.time_scale import apply_time_scales, estimate_slowdown
from .reference.trust import Trust, measure_trust
from .reporting import report_physics, report_repair
from .settling import settle_tracking
from .tracking.ground_forces import measure_hold_forces
from .tracking.result import TrackingResult
from .tracking.track import track
from .trajectory import Trajectory, optimise_trajectory

_DEFAULTS = Options()


def restore(
    motion: Motion, *, progress: Progress = no_progress, enough: Enough = never_enough, **options: Any
) -> Restoration:
    """Repair `motion` and simulate it. The result starts at the same place and heading. See `Options` for `options`."""
    return restore_together([motion], progress=progress, enough=enough, **options)[0]


def restore_together(
    motions: Sequence[Motion],
    *,
    each: Sequence[Mapping[str, Any]] | None = None,
    progress: Progress = no_progress,
    enough: Enough = never_enough,
    preview: OfferPreview = no_preview,
    **options: Any,
) -> list[Restoration]:
    """Restore several people on one floor, keeping them out of each other. `each` holds every person's own options."""
    each = each or [{}] * len(motions)
    check_characters(motions, each)
    progress("Measuring", 0.0)
    setups = [set_up_clip(motion, Options(**{**options, **own})) for motion, own in zip(motions, each, strict=True)]
    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        results = _run_stages(setups, progress, enough, preview)
    progress("Measuring", 1.0)
    return results


def _run_stages(
    setups: list[ClipSetup], progress: Progress, enough: Enough, preview: OfferPreview
) -> list[Restoration]:
    """Every character is planned before any is tracked, so that overlaps can be resolved in between."""
    shares, overlap_progress = divide_progress(progress, setups)
    directions = [read_directions(setup) for setup in setups]
    repairs = [repair_clip(setup, share.repair) for setup, share in zip(setups, shares, strict=True)]

    performers = [make_performer(setup) for setup in setups]
    for index, setup in enumerate(setups):
        if setup.needs_physics:
            motion, options, excerpt = select_frames(setup, repairs[index].motion)
            keeps_path = has_neighbours(performers, index)
            trajectory = plan_trajectory(
                motion,
                shares[index].planning,
                options,
                setup.props,
                excerpt,
                keeps_path,
                setup.trust,
                directions[index],
                setup.moving,
                find_touching_frames(performers, index) if len(motion) == len(setup.motion) else False,
            )
            performers[index] = performers[index].with_trajectory(trajectory)
    performers = resolve_overlaps(performers, overlap_progress)
    performers, order = link_performers(performers)
    if any(setup.needs_physics for setup in setups):
        planned = [each.trajectory for each in performers]
        preview(lambda: list(map(_make_preview, setups, repairs, planned)))

    results = {}
    for index, share in zip(order, (shares[index] for index in sorted(order)), strict=True):
        trajectory = add_neighbours(performers, index)
        tracked = track(trajectory, setups[index].options, share.tracking, enough)
        if performers[index].links:
            performers = pass_loads(performers, index, measure_hold_forces(tracked))
        results[index] = _finish(setups[index], repairs[index], trajectory, directions[index], tracked, share)
        performers[index] = performers[index].with_result(results[index].motion)
    return [
        results.get(index) or setup.frames.unchanged_result or report_repair(setup, repairs[index])
        for index, setup in enumerate(setups)
    ]


def plan_trajectory(
    motion: Motion,
    progress: Progress = no_progress,
    options: Options = _DEFAULTS,
    props: Terrain | None = None,
    excerpt: Excerpt = WHOLE,
    keeps_path: bool = False,
    trust: Trust | None = None,
    directions: Directions | None = None,
    moving: MovingScene | None = None,
    touching: np.ndarray | bool = False,
) -> Trajectory:
    """The stages before the simulator: from a repaired motion to the physical motion that is nearest to it.

    With `props` or `keeps_path` the clip was lined up with something else, so its path is not rescaled. `trust` is
    that of the motion before it was repaired. In `touching` (T,) frames the body may lean on another.
    """
    trust = trust or measure_trust(motion)
    if directions:
        options, keeps_path = directions.adjust_options(options, len(motion)), keeps_path or directions.fixes_place
    reference = plan_reference(
        motion, scale_progress(progress, 0.0, 0.16), options, props, keeps_path, trust, moving, touching
    )
    reference, optimising = cut_reference(reference, excerpt), scale_progress(progress, 0.16, 1.0)
    if not directions:
        return optimise_trajectory(reference, options, optimising)
    reference, pins = direct_reference(reference, directions)
    trajectory = optimise_trajectory(reference, options, optimising)
    check_pins(trajectory, pins, directions)
    return trajectory


def plan_reference(
    motion: Motion,
    progress: Progress,
    options: Options,
    props: Terrain | None,
    keeps_path: bool,
    trust: Trust,
    moving: MovingScene | None = None,
    touching: np.ndarray | bool = False,
) -> Reference:
    """The first part of `plan_trajectory`."""
    still, keeps_path = props, keeps_path or bool(moving)
    if moving and moving.ride:
        motion, props = moving.ride.remove_from(motion), moving.ride.terrain
    slowdowns = apply_time_scales(estimate_slowdown(motion, trust.is_sound), options.overrides, len(motion))
    clip = canonicalise(motion, options.floor_height, keeps_path or props is not None, slowdowns, trust.is_sound)
    reference = estimate_reference(clip, trust, options, props, progress, touching)
    return add_moving_props(reference, moving, still) if moving else reference


def _make_preview(setup: ClipSetup, repair: Repair, trajectory: Trajectory | None) -> Motion:
    if not trajectory:
        return setup.frames.base or repair.motion
    return assemble_motion(setup, repair.motion, trajectory.to_original(trajectory.target)).motion


def _finish(
    setup: ClipSetup,
    repair: Repair,
    trajectory: Trajectory,
    directions: Directions | None,
    tracked: TrackingResult,
    shares: ProgressShares,
) -> Restoration:
    """The stages after the simulator."""
    settled, physics = settle_tracking(trajectory, tracked, shares.settling)
    settled = close_pins(settled, trajectory, directions) if directions else settled
    shares.settling("Measuring", 1.0)
    result = assemble_result(setup, repair.motion, settled, physics)
    replay = tracked.make_replay(setup.frames.solved.start + trajectory.clip.times)
    return Restoration(result.motion, report_physics(setup, repair, trajectory, physics, result), replay)
