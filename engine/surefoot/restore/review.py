"""The review: the spans in which Restore was unsure or failed, each with its cause and its other reading."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, binary_propagation, gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.physics_report import (
    JOINT_LIMIT,
    MAX_JOINT_EXCESS_DEG,
    MAX_MEAN_RESIDUAL_BW,
    MEAN_RESIDUAL_LIMIT,
    TRACKING_LIMIT,
    PhysicsReport,
)
from ..core.review import OVERRIDE_LABELS, Changes, Override, OverrideKind, ReviewSpan
from ..core.scene.anatomy import measure_joint_excess
from .contacts.parts import OTHER_PARTS
from .contacts.supports.stances import measure_extent
from .contacts.supports.unseen import list_spans
from .editing.report_splicing import join_spans
from .trajectory import Trajectory

_CONDITIONS: dict[OverrideKind, str] = {
    "on_floor": "only the floor carries the body there",
    "keep_height": "the input's height is right",
    "keep_path": "the input's path is right",
    "keep_tilt": "the input was level",
    "time_scale": "they play at another speed",
    "as_is": "the input is better there",
}
"""When to choose each other reading."""
_TOO_DEMANDING = "If they look wrong, ease the key poses or pins there, or give them more time."
_NOT_PHYSICAL = "are too far from physical to mend gently, so they were kept as performed"


@dataclass(frozen=True)
class ReviewSettings:
    """Changes that are more than a capture's usual errors. Lengths are an average adult's."""

    shortest_seconds: float = 0.15  # of a span that is worth a look
    window_seconds: float = 2.0  # over which a change builds up
    height: float = 0.45  # m within that time
    sound_height: float = 0.1  # m, for a sound clip
    step: float = 0.13  # m of height, on the feet, within `step_seconds`. Drift is slower
    step_seconds: float = 0.35
    sound_drop: float = 0.2  # m by which all of a sound clip was lowered
    path: float = 0.35  # m within that time
    path_share: float = 0.35  # and more, as a share of the travel
    pose: float = 0.09  # m, of the joints on average
    tilt_deg: float = 10.0
    doubtful_tilt_deg: float = 3.5  # if the body may lean instead


REVIEW_SETTINGS = ReviewSettings()


def review_trajectory(
    trajectory: Trajectory,
    physics: PhysicsReport,
    has_time_scale: np.ndarray,
    settings: ReviewSettings = REVIEW_SETTINGS,
) -> list[ReviewSpan]:
    """In the frames of `trajectory.clip.original`. What the animator has decided is not reviewed.

    `has_time_scale` marks those of the frames whose time scale the animator set.
    """
    clip, spans = trajectory.clip, review_reading(trajectory, settings)
    for start, stop in list_spans((clip.slowdowns > 1.2) & ~binary_dilation(has_time_scale), clip.original.fps):
        slowdown = np.median(clip.slowdowns[start:stop])
        cause = f"seem to play {slowdown:.1f} times slower than life, so the physics was slowed to match"
        spans.append(make_span(start, stop - 1, cause, "time_scale"))
    assumed = clip.per_original_frame(trajectory.assumed)
    for first, last, cause in _list_failures(physics, assumed, clip.original.fps):
        if trajectory.estimate.trust.is_sound and trajectory.constraints.goals:
            spans.append(ReviewSpan(first, last, cause, _TOO_DEMANDING))
        elif trajectory.estimate.trust.is_sound:  # its result never came from the simulator
            _add_span(spans, first, last, _NOT_PHYSICAL, "on_floor")
        else:
            spans.append(make_span(first, last, cause, "as_is", failed=True))
    if JOINT_LIMIT in physics.exceeded_limits and not trajectory.estimate.trust.is_sound:  # a sound pose is meant
        excess = clip.per_original_frame(measure_joint_excess(trajectory.target.rotations))
        for start, stop in list_spans(excess >= min(MAX_JOINT_EXCESS_DEG, excess.max()), clip.original.fps):
            spans.append(make_span(start, stop - 1, "have a joint past a human's range", "as_is", failed=True))
    return join_spans(spans)


def review_reading(trajectory: Trajectory, settings: ReviewSettings = REVIEW_SETTINGS) -> list[ReviewSpan]:
    """The part of the review that needs no simulation: what was assumed, and what was changed a lot."""
    clip, spans = trajectory.clip, list[ReviewSpan]()
    for mask, cause, kind in (*_list_assumptions(trajectory, settings), *_list_large_changes(trajectory, settings)):
        for start, stop in list_spans(mask, clip.motion.fps):
            if stop - start >= settings.shortest_seconds * clip.motion.fps:
                _add_span(spans, *clip.to_original_span(start, stop), cause, kind)
    return spans


def make_span(first: int, last: int, cause: str, alternative: OverrideKind, failed: bool = False) -> ReviewSpan:
    advice = f"If {_CONDITIONS[alternative]}, choose {OVERRIDE_LABELS[alternative]}."
    return ReviewSpan(first, last, cause, advice, Override(first, last, alternative), failed)


def _add_span(spans: list[ReviewSpan], first: int, last: int, cause: str, kind: OverrideKind) -> None:
    """Spans that overlap and have the same other reading become one, with the cause that was found first."""
    same = [each for each in spans if each.alternative and each.alternative.kind == kind]
    for span in reversed([each for each in same if each.first <= last and first <= each.last]):
        first, last, cause = min(first, span.first), max(last, span.last), span.cause
        spans.remove(span)
    spans.append(make_span(first, last, cause, kind))


def measure_changes(before: Motion, after: Motion, tilt_deg: float) -> Changes:
    moved = after.root - before.root
    pose = np.linalg.norm(after.in_world()[0] - before.in_world()[0] - moved[:, None], axis=-1).mean()
    path, height = np.hypot(moved[:, 0], moved[:, 1]).max(), np.abs(moved[:, 2]).max()
    return Changes(1000 * float(pose), 1000 * float(path), 1000 * float(height), tilt_deg)


_Finding = tuple[np.ndarray, str, OverrideKind]
"""A mask over the canonical frames, its cause, and its other reading."""


def _list_assumptions(trajectory: Trajectory, settings: ReviewSettings) -> Iterator[_Finding]:
    reference = trajectory.estimate
    assumed, masks, fps = reference.assumptions, reference.masks, reference.motion.fps
    is_raised = trajectory.levels.max(1) > 0.1
    lifted = binary_propagation(assumed.carried, mask=assumed.carried | is_raised)  # with whatever it then stands on
    for start, stop in list_spans(lifted & ~masks.keep_height, fps):
        span = np.zeros_like(assumed.carried)
        span[start:stop] = True
        speed = np.linalg.norm(np.diff(reference.motion.root[[start, stop - 1], :2], axis=0)) * fps / (stop - start)
        if assumed.hanging[span].sum() > 0.4 * assumed.carried[span].sum():
            yield span, "may hang by the hands, so their height was kept", "on_floor"
        elif speed > 0.5:
            yield span, "may ride, swim or fly, so their height and path were kept", "on_floor"
        else:
            yield span, "may rest on something unseen, so they were not put on the floor", "on_floor"
    yield assumed.gliding & ~masks.keep_path, "seem to glide, so their path was kept and the feet slide", "on_floor"
    yield (
        assumed.leaning & ~masks.keep_tilt,
        "may lean on something unseen, so they were not stood upright",
        "on_floor",
    )
    yield trajectory.unmended & ~assumed.leaning, _NOT_PHYSICAL, "on_floor"

    # The other reading of a ledge includes the flights between its stances.
    for start, stop in list_spans(assumed.ledge, fps, gap_seconds=1.0):
        span = np.zeros_like(assumed.ledge)
        span[start:stop] = True
        if is_raised[span].mean() > 0.5:
            yield span, "may stand on a ledge or a slope, so they were kept above the floor", "on_floor"
        else:
            yield span, "may stand on a ledge or a slope, but were put on the floor", "keep_height"

    tilt = assumed.tilt_deg.max()
    if tilt > (settings.doubtful_tilt_deg if assumed.tilt_is_doubtful else settings.tilt_deg):
        yield ~masks.keep_tilt, f"were turned by {tilt:.0f} degrees to level the floor", "keep_tilt"


def _list_large_changes(trajectory: Trajectory, settings: ReviewSettings) -> Iterator[_Finding]:
    """Whatever the reading was, a change that is beyond a capture's usual errors may be a wrong one."""
    reference, before, after = trajectory.estimate, trajectory.estimate.level, trajectory.target
    undecided = ~(reference.masks.on_floor | reference.assumptions.carried | reference.assumptions.ledge)
    window, moved = settings.window_seconds * after.fps, after.root - before.root
    # A capture's flights often end at the wrong height, and the doubtful ones are reviewed as ledges.
    flies = binary_dilation(trajectory.plan.flight, iterations=round(after.fps / 6)) & (not reference.trust.is_sound)
    steps = np.gradient(moved, axis=0) * undecided[:, None]
    height = measure_extent((steps[:, 2:] * ~flies[:, None]).cumsum(0), window)
    allowed = settings.sound_height if reference.trust.is_sound else settings.height
    if reference.trust.is_sound and (drop := -moved[:, 2].max()) > settings.sound_drop:
        yield undecided, f"stood {100 * drop:.0f} cm above the floor, so they were brought down", "keep_height"
    if (height > allowed).any():
        yield (
            (height > allowed) & undecided,
            f"had their height changed by up to {100 * height.max():.0f} cm",
            "keep_height",
        )
    on_feet = ~flies & ~trajectory.plan.down[:, OTHER_PARTS].any(1)
    rise = measure_extent((steps[:, 2:] * on_feet[:, None]).cumsum(0), settings.step_seconds * after.fps)
    stepped = binary_dilation(rise > settings.step, iterations=round(window / 2)) & undecided
    yield stepped, "may step onto something or off it, but were kept on one level", "keep_height"
    path, travel = (measure_extent(each[:, :2], window) for each in (steps.cumsum(0), before.root))
    yield (
        (path > settings.path + settings.path_share * travel) & undecided,
        "had their path changed to suit the steps",
        "keep_path",
    )
    pose = np.linalg.norm(after.in_world()[0] - before.in_world()[0] - moved[:, None], axis=-1).mean(1)
    yield (
        gaussian_filter1d(pose, after.fps / 10) > settings.pose,
        "had their pose changed a lot to make it physical",
        "as_is",
    )


def _list_failures(physics: PhysicsReport, assumed: np.ndarray, fps: float) -> Iterator[tuple[int, int, str]]:
    """First frame, last frame and cause. In `assumed` (T,) frames, physics was not promised."""
    failed = np.zeros_like(assumed)
    for span in physics.helped_spans:
        frames = slice(span.first, span.last + 1)
        failed[frames] = span.help == "not simulated" and not assumed[frames].any()
    for start, stop in list_spans(failed, fps):
        yield start, stop - 1, "could not be simulated, so they are only optimised"
    residual = np.array(physics.residual_force_bw) * ~assumed
    is_excused = assumed.any() and residual.mean() <= MAX_MEAN_RESIDUAL_BW
    if {MEAN_RESIDUAL_LIMIT, TRACKING_LIMIT} & {*physics.exceeded_limits} and not (failed.any() or is_excused):
        worst = gaussian_filter1d(residual, fps / 4)
        for start, stop in list_spans(worst >= min(MAX_MEAN_RESIDUAL_BW, worst.max()), fps, gap_seconds=1.0):
            yield start, stop - 1, "needed more help than a body should, to be simulated"
