"""Solving only some frames of a clip: choosing them, pinning their ends, and splicing them back in."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.motion.skeleton import JOINT_COUNT
from ...core.options import Options
from ...core.report import Restoration
from ...core.review import ReviewSpan
from ...core.runs import find_runs
from ..blending import blend_difference
from ..contacts.parts import FEET, SEAT
from ..contacts.spans import contacts_to_states
from ..reference.estimation import Reference
from ..reference.override_masks import OverrideMasks
from .loops import Cycle
from .settings import EDITING_SETTINGS, EditingSettings


class FrameRange(NamedTuple):
    """The `solved` frames are restored. The others are copied from `base`: the input, or the `earlier` result.

    With `moves_path` they may travel another distance than before, and the later frames move along.
    """

    solved: slice
    base: Motion | None = None
    earlier: Restoration | None = None
    moves_path: bool = False

    def overlaps(self, span: Flaw | ReviewSpan) -> bool:
        return span.first < self.solved.stop and self.solved.start <= span.last

    @property
    def unchanged_result(self) -> Restoration | None:
        """The earlier result, if nothing was edited."""
        return None if self.solved.stop else self.earlier


class Excerpt(NamedTuple):
    """The `frames` of a motion that are wanted from the physics. With a `base`, their ends must line up with it."""

    frames: slice | None = None
    base: Motion | None = None
    moves_path: bool = False


WHOLE = Excerpt()


def choose_frames(
    motion: Motion, options: Options, cycle: Cycle, settings: EditingSettings = EDITING_SETTINGS
) -> FrameRange:
    """The range that was asked for or, given an earlier result, the frames around edited contacts and overrides."""
    first, last = options.frames or (0, len(motion) - 1)
    asked = FrameRange(slice(first, last + 1), motion if options.frames else None)
    earlier = options.earlier
    if not (earlier and earlier.report.physics and options.physics):
        return asked
    if options.contacts is None and not (options.overrides or earlier.report.overrides):
        return asked
    old = earlier.report.contact_spans
    changed = contacts_to_states(
        old if options.contacts is None else options.contacts, len(motion)
    ) != contacts_to_states(old, len(motion))
    overrides = set(options.overrides) ^ set(earlier.report.overrides)
    for override in overrides:
        changed[override.first : override.last + 1, FEET] = True
    edited = first + np.flatnonzero(changed[asked.solved].any(1))
    if not len(edited):
        return FrameRange(slice(0, 0), earlier.motion, earlier)
    if cycle.in_place or cycle.padding or changed[:, SEAT].any():  # these affect the whole clip
        return asked
    reach = round(settings.edit_reach * motion.fps)
    solved = slice(max(int(edited[0]) - reach, first), min(int(edited[-1]) + reach, last) + 1)
    moves_path = any(each.kind in ("on_floor", "keep_path") for each in overrides)
    return FrameRange(solved, earlier.motion, earlier, moves_path and not (options.colliders or options.frames))


def cut_reference(reference: Reference, excerpt: Excerpt, settings: EditingSettings = EDITING_SETTINGS) -> Reference:
    """The reference of the excerpt and some context around it, pinned wherever its place in the world is fixed."""
    if excerpt.frames and excerpt.base:
        fixed = replace(reference, clip=reference.clip.fix_placement(reference.motion))
        return _pin_to_base(
            _cut(fixed, excerpt.frames, settings.range_context),
            excerpt.frames,
            excerpt.base,
            excerpt.moves_path,
            settings,
        )
    if excerpt.frames:
        reference = _cut(reference, excerpt.frames, settings.loop_context)
    if not reference.clip.placement:
        return reference
    pins, first = np.full((len(reference.motion), JOINT_COUNT, 2), np.nan), round(reference.clip.frames[0])
    pins[first, 0] = reference.motion.root[first, :2]
    return replace(reference, pins=pins)


def _cut(reference: Reference, frames: slice, context_seconds: float) -> Reference:
    clip, window = reference.clip.cut(frames, context_seconds)
    by_frame = {name: getattr(reference, name)[window] for name in ("level", "motion", "plan", "assumptions")}
    by_frame["moving_props"] = tuple(prop[window] for prop in reference.moving_props)
    return replace(reference, clip=clip, masks=OverrideMasks(*(mask[window] for mask in reference.masks)), **by_frame)


def _pin_to_base(
    reference: Reference, frames: slice, base: Motion, moves_path: bool, settings: EditingSettings
) -> Reference:
    """Move the reference onto the path of `base`, and pin its joints to those of `base` at both ends of the range.

    With `moves_path`, only the range's start follows `base`.
    """
    clip, motion = reference.clip, reference.motion
    joints = clip.find_placement(motion).to_canonical(sample_linearly(base.in_world()[0], frames.start + clip.times))
    offsets = (joints[:, 0] - motion.root) * [1, 1, 0]
    if moves_path:
        offsets[:] = offsets[round(clip.frames[0])]
    motion = motion.shifted(gaussian_filter1d(offsets, settings.path_smoothing * motion.fps, axis=0, mode="nearest"))
    pins = np.full_like(joints[..., :2], np.nan)
    first, last = clip.frames[[0, -1]].round().astype(int)
    pinned = slice(None if frames.start else 1)  # nothing precedes a clip's first frame, so only its pelvis is pinned
    pins[first, pinned] = joints[first, pinned, :2]
    if frames.stop < len(base) and not moves_path:
        pins[last] = joints[last, :, :2]
    return replace(reference, motion=motion, pins=pins)


def splice_motion(base: Motion, piece: Motion, first: int, settings: EditingSettings = EDITING_SETTINGS) -> Motion:
    """`base` with `piece` in its frames from `first` on. No frame outside the piece changes.

    The offset between the two at each end fades out inside the piece, as in inertialised blending. That leaves planted
    feet where they are, where a cross-fade would drag them.
    """
    frames, count = slice(first, first + len(piece)), len(piece)
    old, ends = base[frames], [end for end in (0, count - 1) if 0 < first + end < len(base) - 1]
    for end in ends:
        there, seconds = slice(end, end + 1), np.abs(np.arange(count) - end) / base.fps
        gap = np.linalg.norm(old.root[end] - piece.root[end])
        gentle = np.sqrt(6 * gap / settings.join_acceleration)  # a smoothstep over t seconds peaks at 6 gap / t^2
        fading = min(max(settings.join_seconds, gentle), seconds.max() / len(ends))
        piece = blend_difference(piece, piece[there], old[there], _fade_out(seconds / fading))
        piece = blend_difference(piece, piece, old, _fade_out(seconds / settings.velocity_blend))
    rotations, root = base.rotations.copy(), base.root.copy()
    rotations[frames], root[frames] = piece.rotations, piece.root
    return replace(base, rotations=rotations, root=root)


def _fade_out(times: np.ndarray) -> np.ndarray:
    """A smoothstep from 1 at time 0 to 0 at time 1."""
    return 1 - np.minimum(times, 1) ** 2 * (3 - 2 * np.minimum(times, 1))


def keep_spans(result: Motion, source: Motion, kept: np.ndarray) -> Motion:
    """`result` with exactly the frames of `source` where `kept` (T,). The joins lie outside those frames."""
    for start, stop in find_runs(~kept):
        source = splice_motion(source, result[start:stop], start) if stop - start > 1 else source
    return replace(result, rotations=source.rotations, root=source.root)
