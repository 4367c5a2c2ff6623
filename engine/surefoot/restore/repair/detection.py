"""Which frames of a capture are flawed, and how."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, uniform_filter1d

from ...core.flaws import Flaw
from ...core.motion.limits import check_limits
from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, no_progress
from ...core.runs import find_runs
from .flaw_kinds import MISSING, classify_loss
from .flaw_scores import score_keypoints, score_masks, score_motion
from .network_rate import NETWORK_FPS
from .swaps import Swap, find_swaps, undo_swaps
from .video_evidence import VideoEvidence

EDGE_ODDS = -1.0
"""Log odds down to which a span extends."""
FLAWED_ODDS, ODDS_A_SECOND = 3.5, 5.0
"""What it must reach somewhere. A false alarm wipes out a real move, and the more so the longer it is."""
IN_QUESTION = (-1.5, 9.0)
"""Only such frames are worth a video's mask."""
LONGEST_LOSS_SECONDS = 1.5
"""A longer span would be invented, not recovered."""
MOST_LOST = 0.6
"""Of a clip. Beyond it there is too little to go by."""


@dataclass(frozen=True)
class FlawFindings:
    flaws: list[Flaw]
    notes: list[str]


def find_flaws(motion: Motion, options: Options | None = None, progress: Progress = no_progress) -> FlawFindings:
    """What a restore would repair."""
    check_limits(motion)
    notes: list[str] = []
    video_evidence = VideoEvidence(motion, options or Options(), notes, progress)
    return FlawFindings(
        detect_flaws(motion, find_swaps(motion, video_evidence.footage), video_evidence, notes, progress), notes
    )


def detect_flaws(
    motion: Motion, swaps: list[Swap], video_evidence: VideoEvidence, notes: list[str], progress: Progress
) -> list[Flaw]:
    """The `swaps`, the frames that are missing, and what is still wrong besides, in order."""
    missing = np.zeros(len(motion), bool) if motion.missing is None else motion.missing
    odds = _odds(replace(undo_swaps(motion, swaps), footage=video_evidence.footage), missing, video_evidence, progress)
    losses = _losses(odds, motion.fps)
    if (odds.max(1) > 0).mean() > MOST_LOST:
        notes.append("The pose is unsteady nearly throughout, so no frames were regenerated. Capture the clip again.")
        losses = []
    if long := [flaw for flaw in losses if flaw.last - flaw.first > LONGEST_LOSS_SECONDS * motion.fps]:
        spans = ", ".join(f"{flaw.first} to {flaw.last}" for flaw in long[:3]) + ", ..." * (len(long) > 3)
        notes.append(f"Frames {spans} (from 0) look flawed for too long to regenerate, and were left as captured.")
    flaws = [
        *(swap.flaw for swap in swaps),
        *(flaw for flaw in losses if flaw not in long),
        *(Flaw(start, stop - 1, MISSING) for start, stop in find_runs(missing)),
    ]
    if any(flaw.first == 0 for flaw in flaws):
        notes.append("The clip is flawed from its first frame, so its start follows from later frames alone.")
    return sorted(flaws, key=lambda flaw: flaw.first)


def _odds(motion: Motion, missing: np.ndarray, video_evidence: VideoEvidence, progress: Progress) -> np.ndarray:
    odds = score_motion(motion)
    if motion.footage and motion.footage.keypoints is not None:
        odds += score_keypoints(motion, motion.footage)
    odds[missing] = IN_QUESTION[0] - 1
    worst, step = odds.max(1), max(round(motion.fps / NETWORK_FPS), 1)
    wanted = np.flatnonzero(
        ~missing if video_evidence.masks_are_free else (worst > IN_QUESTION[0]) & (worst < IN_QUESTION[1])
    )
    wanted = wanted if video_evidence.masks_are_free else wanted[wanted % (2 * step) == 0]
    if masks := video_evidence.masks(motion, wanted, (worst < IN_QUESTION[0]) & ~missing, progress):
        evidence, known = np.zeros_like(odds), np.zeros((len(odds), 1))
        evidence[list(masks)], known[list(masks)] = score_masks(motion, masks, video_evidence.usual_overlap), 1
        evidence, known = (uniform_filter1d(values, 2 * step + 1, axis=0) for values in (evidence, known))
        odds += evidence / np.maximum(known, 1e-3)
    return odds


def _losses(odds: np.ndarray, fps: float) -> list[Flaw]:
    """Each reaches a frame beyond the suspect ones, since tools slide into a wrong pose."""
    step, worst = max(round(fps / NETWORK_FPS), 1), odds.max(1)
    flawed = np.zeros(len(odds), bool)
    for start, stop in find_runs(worst > EDGE_ODDS):
        seconds = min((stop - start) / fps, LONGEST_LOSS_SECONDS)
        flawed[start:stop] = worst[start:stop].max() > FLAWED_ODDS + ODDS_A_SECOND * seconds
    flawed = binary_dilation(flawed, iterations=step)
    flawed |= binary_closing(flawed, iterations=step)
    return [
        Flaw(start, stop - 1, classify_loss(odds[start:stop].max(0) > EDGE_ODDS)) for start, stop in find_runs(flawed)
    ]
