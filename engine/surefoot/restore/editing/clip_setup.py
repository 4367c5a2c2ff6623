"""One character's options, resolved against the clip: what goes into the stages, and how the result is assembled."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.option_checks import check_options
from ...core.options import Options
from ...core.physics_report import PhysicsReport
from ...core.progress import Progress
from ...core.review import OverrideKind, ReviewSpan, resolve_overrides
from ...core.scene.terrain import Terrain
from ..blending import copy_joints
from ..keyed.blocking import Blocking, block_motion
from ..moving.selection import MovingScene, cut_colliders, select_moving_props
from ..props import resolve_props
from ..reference.override_masks import mark_overridden
from ..reference.trust import Trust, measure_trust
from ..repair.camera import carry_camera
from ..repair.flaw_kinds import TRACK_KINDS
from ..repair.stage import repair_motion
from .loops import Cycle, add_treadmill_travel, close_loop, detect_cycle, measure_travel, unroll_cycle
from .ranges import WHOLE, Excerpt, FrameRange, choose_frames, keep_spans, splice_motion
from .report_splicing import shift_contacts, splice_report


@dataclass(frozen=True, eq=False)
class ClipSetup:
    """
    motion: the input, as it came.
    options: with the floor height that the colliders imply.
    props: the colliders that stand still, if there is more to them than a floor.
    notes: what the user should be told about the colliders.
    blocking: for a hand-keyed clip, what the physics starts from.
    moving: the colliders that move, if any comes near.
    """

    motion: Motion
    options: Options
    props: Terrain | None
    cycle: Cycle
    frames: FrameRange
    trust: Trust
    notes: list[str]
    blocking: Blocking | None = None
    moving: MovingScene | None = None

    @property
    def needs_physics(self) -> bool:
        return self.options.physics and not self.frames.unchanged_result

    def list_overridden(self, kind: OverrideKind) -> np.ndarray:
        return mark_overridden(self.options.overrides, kind, len(self.motion))


class Repair(NamedTuple):
    """The whole clip after repair, and the flaws and spans to review that touch the frames being solved."""

    motion: Motion
    flaws: list[Flaw]
    notes: list[str]
    review: list[ReviewSpan]


class AssembledClip(NamedTuple):
    """The whole result. `travelling` is the same before a cycle was put in place: the metrics are measured on it."""

    motion: Motion
    travelling: Motion
    physics: PhysicsReport


class AssembledMotion(NamedTuple):
    """The motions of `AssembledClip`. `shifts` (T, 3) moved the frames after a range, and `travel` was taken out."""

    motion: Motion
    travelling: Motion
    shifts: np.ndarray
    travel: np.ndarray


def set_up_clip(motion: Motion, options: Options) -> ClipSetup:
    check_options(options, motion)
    options = replace(options, overrides=resolve_overrides(options.overrides))
    cycle = detect_cycle(motion, options)
    options, props = resolve_props(motion, cut_colliders(options, len(motion)), cycle.in_place)
    moving, notes = select_moving_props(motion, options, props, cycle.in_place or bool(cycle.padding))
    frames, travelling = choose_frames(motion, options, cycle), add_treadmill_travel(motion, cycle)
    if not (options.physics and options.is_keyed):
        trust = measure_trust(moving.ride.remove_from(motion) if moving and moving.ride else travelling)
        trust = trust if options.soundness is None else trust._replace(soundness=options.soundness)
        return ClipSetup(motion, options, props, cycle, frames, trust, notes, moving=moving)
    blocking = block_motion(travelling, options, props)
    in_place = add_treadmill_travel(blocking.motion, replace(cycle, treadmill=-cycle.treadmill))
    blocking = replace(blocking, motion=in_place)
    return ClipSetup(
        motion, options, props, cycle, frames, Trust(0.0, 0.0, 1.0), notes + blocking.notes, blocking, moving
    )


def repair_clip(setup: ClipSetup, progress: Progress) -> Repair:
    """Run the repair stage, if it was asked for. Locked joints keep the input's rotations."""
    options, frames = setup.options, setup.frames
    motion = setup.blocking.motion if setup.blocking else setup.motion
    if not options.repair or frames.unchanged_result or (setup.blocking and not options.flaws):  # keys are as meant
        return Repair(motion, [], [], [])
    if frames.earlier:  # a seam anywhere decides the place and heading of these frames
        kept = [flaw for flaw in frames.earlier.report.flaws if frames.overlaps(flaw) or flaw.kind in TRACK_KINDS]
        options = replace(options, flaws=tuple(kept))
    repaired, found = repair_motion(motion, options, progress, denoising=1 - setup.trust.soundness)
    flaws, review = list(filter(frames.overlaps, found.flaws)), list(filter(frames.overlaps, found.review))
    return Repair(copy_joints(repaired, motion, options.locked), flaws, found.notes, review)


def select_frames(setup: ClipSetup, repaired: Motion) -> tuple[Motion, Options, Excerpt]:
    """The motion and options that the physics gets, and the frames of that motion that are wanted back."""
    cycle, frames = setup.cycle, setup.frames
    motion, options = unroll_cycle(repaired, setup.options, cycle)
    if frames.base:
        return motion, options, Excerpt(frames.solved, add_treadmill_travel(frames.base, cycle), frames.moves_path)
    return motion, options, Excerpt(slice(cycle.padding, len(motion) - cycle.padding)) if cycle.padding else WHOLE


def assemble_result(setup: ClipSetup, repaired: Motion, settled: Motion, physics: PhysicsReport) -> AssembledClip:
    """`assemble_motion`, with the report's frames and contacts moved in the same way."""
    solved, base, earlier, moves_path = setup.frames
    result, travelling, shifts, travel = assemble_motion(setup, repaired, settled)
    if base:
        physics = splice_report(physics, solved.start, len(base), earlier.report.physics if earlier else None)
        if moves_path and earlier:
            physics = shift_contacts(physics, shifts * (np.arange(len(base)) >= solved.stop)[:, None])
    if travel.any():
        physics = shift_contacts(physics, -travel)
    if setup.motion.footage and not setup.options.frames:
        result = replace(result, footage=carry_camera(setup.motion.footage, repaired, result))
    return AssembledClip(result, travelling, physics)


def assemble_motion(setup: ClipSetup, repaired: Motion, settled: Motion) -> AssembledMotion:
    """The reverse of `select_frames`: close the loop, splice the range into its clip, and take the travel out."""
    cycle, (solved, base, _, moves_path) = setup.cycle, setup.frames
    travelling = copy_joints(settled, repaired[solved], setup.options.locked)
    if cycle.closed and not base:
        travelling = close_loop(travelling, add_treadmill_travel(repaired, cycle))
    shifts = np.zeros_like(setup.motion.root)
    if base:
        gap = (travelling.root[-1] - base.root[solved.stop - 1]) * [1, 1, 0]
        shifts[(solved.start + solved.stop) // 2 :] = moves_path * gap  # each join blends with the base on its side
        base = base.shifted(shifts)
        travelling = splice_motion(add_treadmill_travel(base, cycle), travelling, solved.start)
    travel = measure_travel(travelling, cycle, whole=not base)
    root = travelling.root - travel
    if base:  # adding and removing the travel would change the other frames by a rounding error
        root[: solved.start], root[solved.stop :] = base.root[: solved.start], base.root[solved.stop :]
    result = replace(repaired, rotations=travelling.rotations, root=root)
    if (as_is := setup.list_overridden("as_is")).any():
        result = keep_spans(result, setup.motion, as_is)
        travelling = replace(result, root=result.root + travel)
    return AssembledMotion(result, travelling, shifts, travel)
