"""Decide which frames of a capture are flawed, and in which body parts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, uniform_filter1d

from ...core.flaws import Flaw
from ...core.motion.limits import check_limits
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.options import Options
from ...core.progress import Progress, no_progress
from ...core.runs import find_runs
from .flaw_kinds import MISSING, classify_loss
from .flaw_scores import score_keypoints, score_masks, score_motion
from .settings import DEFAULT_SETTINGS, DetectionSettings, RepairSettings
from .swaps import Swap, find_swaps, undo_swaps
from .video_evidence import VideoEvidence


@dataclass(frozen=True)
class FlawFindings:
    flaws: list[Flaw]
    notes: list[str]


def find_flaws(
    motion: Motion,
    options: Options | None = None,
    progress: Progress = no_progress,
    settings: RepairSettings = DEFAULT_SETTINGS,
) -> FlawFindings:
    """The flaws that a restore would repair."""
    check_limits(motion)
    notes: list[str] = []
    evidence = VideoEvidence(motion, options or Options(), notes, progress, settings)
    swaps = find_swaps(motion, evidence.footage, settings.swaps)
    return FlawFindings(detect_flaws(motion, swaps, evidence, notes, progress, settings), notes)


def detect_flaws(
    motion: Motion,
    swaps: list[Swap],
    evidence: VideoEvidence,
    notes: list[str],
    progress: Progress,
    settings: RepairSettings,
) -> list[Flaw]:
    """The `swaps`, the missing frames, and the spans that are still wrong with the swaps undone, by first frame."""
    missing = np.zeros(len(motion), bool) if motion.missing is None else motion.missing
    unswapped = replace(undo_swaps(motion, swaps), footage=evidence.footage)
    log_odds = _sum_scores(unswapped, missing, evidence, progress, settings)
    lost = _find_lost_spans(log_odds, motion.fps, settings.detection)
    if (log_odds.max(1) > 0).mean() > settings.detection.max_flawed_share:
        notes.append("The pose is unsteady nearly throughout, so no frames were regenerated.")
        lost = []
    longest = settings.detection.longest_span_seconds * motion.fps
    if too_long := [flaw for flaw in lost if flaw.last - flaw.first > longest]:
        spans = ", ".join(f"{flaw.first} to {flaw.last}" for flaw in too_long[:3]) + ", ..." * (len(too_long) > 3)
        notes.append(f"Frames {spans} (from 0) look flawed for too long to regenerate, and were left as captured.")
    flaws = [
        *(swap.flaw for swap in swaps),
        *(flaw for flaw in lost if flaw not in too_long),
        *(Flaw(start, stop - 1, MISSING) for start, stop in find_runs(missing)),
    ]
    if any(flaw.first == 0 for flaw in flaws):
        notes.append("The clip is flawed from its first frame, so its start follows from later frames alone.")
    return sorted(flaws, key=lambda flaw: flaw.first)


def _sum_scores(
    motion: Motion, missing: np.ndarray, evidence: VideoEvidence, progress: Progress, settings: RepairSettings
) -> np.ndarray:
    """(T, 6) log odds that each body part is wrong, from the motion, the keypoints and the masks."""
    sound_below, certain_above = settings.detection.sound_log_odds, settings.detection.certain_log_odds
    log_odds = score_motion(motion, settings.scores)
    if motion.footage and motion.footage.keypoints is not None:
        log_odds += score_keypoints(motion, motion.footage, settings.scores)
    log_odds[missing] = sound_below - 1  # missing frames are listed as flaws of their own kind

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
