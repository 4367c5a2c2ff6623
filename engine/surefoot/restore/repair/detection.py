"""Decide which frames of a capture are flawed, and in which body parts."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, uniform_filter1d

from ...core.flaws import Flaw
from ...core.motion.limits import check_limits
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.options import Options
from ...core.progress import Progress, no_progress, scale_progress
from ...core.review import ReviewSpan
from ...core.runs import find_runs
from .faults.cuts import find_cuts
from .faults.guessed_legs import find_guessed_legs
from .faults.rolls import ROLL_KINDS, find_rolls, remove_rolls
from .faults.swaps import find_swaps, undo_swaps
from .faults.track import find_track_flaws, interpolate_flaws, mend_track
from .flaw_kinds import PATH_JUMP, classify_loss, flaws_to_hidden_parts
from .flaw_scores import score_keypoints, score_masks, score_motion
from .parts import PATH, find_hidden_poses
from .settings import DEFAULT_SETTINGS, DetectionSettings, RepairSettings
from .video_evidence import VideoEvidence


@dataclass(frozen=True)
class FlawFindings:
    """`review` has the spans whose repair cannot be relied on. It is empty if nothing was repaired yet."""

    flaws: list[Flaw]
    notes: list[str]
    review: list[ReviewSpan] = field(default_factory=list)


class Diagnosis(NamedTuple):
    """`motion` has those of the `flaws` undone that can be. The others are `lost`, and must be regenerated.

    `unmended` spans look flawed too, but are too long to regenerate.
    """

    motion: Motion
    flaws: list[Flaw]
    lost: list[Flaw]
    unmended: list[Flaw]
    evidence: VideoEvidence


def find_flaws(
    motion: Motion,
    options: Options | None = None,
    progress: Progress = no_progress,
    settings: RepairSettings = DEFAULT_SETTINGS,
) -> FlawFindings:
    """The flaws that a restore would repair."""
    check_limits(motion)
    notes: list[str] = []
    diagnosis = diagnose(motion, replace(options or Options(), flaws=None), notes, progress, settings)
    return FlawFindings(diagnosis.flaws, notes)


def diagnose(
    motion: Motion, options: Options, notes: list[str], progress: Progress, settings: RepairSettings
) -> Diagnosis:
    """Find the flaws, or take `options.flaws`. Each kind is undone before the next, which it would hide."""
    searching = options.flaws is None
    flaws = find_track_flaws(motion, settings) if options.flaws is None else list(options.flaws)
    motion, seams = mend_track(motion, flaws, options.frames[0] if options.frames else 0, settings)
    evidence = VideoEvidence(motion, options, notes, progress, settings)

    swaps = find_swaps(motion, evidence.footage, settings.swaps)
    if searching:
        absent = find_hidden_poses(flaws_to_hidden_parts(flaws, len(motion)))
        swaps = [swap for swap in swaps if not absent[swap.flaw.first : swap.flaw.last + 1].all()]
        flaws += [swap.flaw for swap in swaps]
    swaps = [swap for swap in swaps if any(_is_same_flaw(swap.flaw, flaw) for flaw in flaws)]
    motion = undo_swaps(motion, swaps)

    if searching:
        flaws += find_rolls(motion, settings.rolls)
    motion = remove_rolls(motion, flaws, settings.rolls)

    # A swap or a jump whose ends or take the animator changed is regenerated as well as undone.
    undone = {*(swap.flaw for swap in swaps), *(seam for seam in seams if seam.kind == PATH_JUMP)}
    lost = [flaw for flaw in flaws if flaw not in undone and flaw.kind not in ROLL_KINDS]
    unmended: list[Flaw] = []
    if searching:
        found = find_guessed_legs(interpolate_flaws(motion, lost), evidence.footage, settings.guessed_legs)
        scoring = scale_progress(progress, 0.25, 1)
        losses, unmended = _detect_losses(motion, lost + found, evidence, notes, scoring, settings)
        found += losses + find_cuts(motion, flaws + found + losses + unmended, settings.jumps)
        lost, flaws = lost + found, _drop_covered_rolls(flaws, found, len(motion)) + found
        if any(flaw.first == 0 and flaw.kind not in ROLL_KINDS for flaw in flaws):
            notes.append("The clip is flawed from its first frame, so its start follows from later frames alone.")
    return Diagnosis(motion, sorted(flaws, key=lambda flaw: flaw.first), lost, unmended, evidence)


def _is_same_flaw(found: Flaw, listed: Flaw) -> bool:
    """Overlap is enough, since the animator may have moved the span's ends."""
    return found.kind == listed.kind and found.first <= listed.last and listed.first <= found.last


def _drop_covered_rolls(flaws: list[Flaw], lost: list[Flaw], frames: int) -> list[Flaw]:
    """A lost pose can hold any roll, which is then no flaw of its own."""
    covered = find_hidden_poses(flaws_to_hidden_parts(lost, frames))
    return [flaw for flaw in flaws if not (flaw.kind in ROLL_KINDS and covered[flaw.first : flaw.last + 1].all())]


def _detect_losses(
    motion: Motion,
    known: list[Flaw],
    evidence: VideoEvidence,
    notes: list[str],
    progress: Progress,
    settings: RepairSettings,
) -> tuple[list[Flaw], list[Flaw]]:
    """The spans besides the `known` ones that are wrong: those to regenerate, and those that are too long for it."""
    hidden = flaws_to_hidden_parts(known, len(motion))
    motion = replace(interpolate_flaws(motion, known), footage=evidence.footage)
    log_odds = _sum_scores(motion, hidden, evidence, progress, settings)
    lost = _find_lost_spans(log_odds, motion.fps, settings.detection)
    if (log_odds.max(1) > 0).mean() > settings.detection.max_flawed_share:
        notes.append("The pose is unsteady nearly throughout, so no frames were regenerated.")
        return [], [Flaw(0, len(motion) - 1)]
    longest = settings.detection.longest_span_seconds * motion.fps
    if too_long := [flaw for flaw in lost if flaw.last - flaw.first > longest]:
        spans = ", ".join(f"{flaw.first} to {flaw.last}" for flaw in too_long[:3]) + ", ..." * (len(too_long) > 3)
        notes.append(f"Frames {spans} (from 0) look flawed for too long to regenerate, and were left as captured.")
    return [flaw for flaw in lost if flaw not in too_long], too_long


def _sum_scores(
    motion: Motion, hidden: np.ndarray, evidence: VideoEvidence, progress: Progress, settings: RepairSettings
) -> np.ndarray:
    """(T, 6) log odds that each body part is wrong, from the motion, the keypoints and the masks."""
    sound_below, certain_above = settings.detection.sound_log_odds, settings.detection.certain_log_odds
    log_odds = score_motion(motion, settings.scores)
    if motion.footage and motion.footage.keypoints is not None:
        log_odds += score_keypoints(motion, motion.footage, settings.scores)
    log_odds[hidden[:, :PATH]] = sound_below - 1  # those are listed as flaws of their own kinds
    missing = hidden.any(1)

    worst, stride = log_odds.max(1), _count_frames_per_native_frame(motion.fps)
    if evidence.has_stored_masks:
        wanted = np.flatnonzero(~missing)
    else:  # segmenting a video is slow, so only every second undecided frame gets a mask
        wanted = np.flatnonzero((worst > sound_below) & (worst < certain_above))
        wanted = wanted[wanted % (2 * stride) == 0]
    if masks := evidence.read_masks(motion, wanted, (worst < sound_below) & ~missing, progress):
        frames, scores, has_mask = list(masks.by_frame), np.zeros_like(log_odds), np.zeros((len(motion), 1))
        scores[frames], has_mask[frames] = score_masks(motion, masks, settings), 1
        # Each frame takes the mean score of the masks next to it.
        scores, has_mask = (uniform_filter1d(values, 2 * stride + 1, axis=0) for values in (scores, has_mask))
        log_odds += scores / np.maximum(has_mask, 1e-3)
    return log_odds


def _find_lost_spans(log_odds: np.ndarray, fps: float, settings: DetectionSettings) -> list[Flaw]:
    """Hysteresis thresholding. Spans are widened by a frame, since capture tools slide into a wrong pose."""
    worst, flawed = log_odds.max(1), np.zeros(len(log_odds), bool)
    for start, stop in find_runs(worst > settings.edge_log_odds):
        seconds = min((stop - start) / fps, settings.longest_span_seconds)
        needed = settings.peak_log_odds + settings.peak_log_odds_per_second * seconds
        flawed[start:stop] = worst[start:stop].max() > needed
    stride = _count_frames_per_native_frame(fps)
    flawed = binary_dilation(flawed, iterations=stride)
    flawed |= binary_closing(flawed, iterations=stride)
    return [
        Flaw(start, stop - 1, classify_loss(log_odds[start:stop].max(0) > settings.edge_log_odds))
        for start, stop in find_runs(flawed)
    ]


def _count_frames_per_native_frame(fps: float) -> int:
    return max(round(fps / NATIVE_FPS), 1)
