"""The repair stage: find the flaws and undo what can be, denoise, regenerate lost spans, and fit them to the video."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.nn import load_weights
from ...core.options import Options
from ...core.progress import Progress, bind_stage, scale_progress
from ...core.runs import find_runs
from .denoiser import denoise_pose
from .detection import FlawFindings, diagnose
from .faults.track import interpolate_flaws
from .flaw_kinds import flaws_to_hidden_parts
from .inbetweening.regeneration import regenerate_spans
from .inbetweening.silhouette_fit import fit_silhouettes
from .inbetweening.uncertainty import estimate_uncertainty
from .keypoint_fit import fit_keypoints
from .keypoints import read_confidence
from .network_rate import NetworkRate
from .parts import PART_OF_JOINT, PATH
from .review import review_flaws
from .settings import DEFAULT_SETTINGS, InbetweeningSettings, RepairSettings, SilhouetteFitSettings
from .video_evidence import VideoEvidence


def repair_motion(
    motion: Motion,
    options: Options,
    progress: Progress,
    settings: RepairSettings = DEFAULT_SETTINGS,
    *,
    denoising: float = 1.0,
) -> tuple[Motion, FlawFindings]:
    """The repaired motion and its flaws. If the animator gave `options.flaws`, only those are repaired.

    `denoising`, from 0 to 1, scales the denoiser's correction.
    """
    progress("Finding flaws", 0.0)
    notes: list[str] = []
    finding = scale_progress(progress, 0.0, 0.4)
    mended, flaws, lost, unmended, evidence = diagnose(motion, options, notes, finding, settings)

    progress("Steadying the pose", 0.4)
    result = interpolate_flaws(replace(mended, footage=evidence.footage, missing=None), lost)
    result = denoise_pose(result, settings.denoiser, denoising)
    hidden = flaws_to_hidden_parts(lost, len(motion))
    if lost:
        result = _regenerate(result, lost, bind_stage(progress, "Regenerating", 0.5, 0.6), settings.inbetweening)
    if evidence.footage and evidence.footage.keypoints is not None:
        progress("Fitting the keypoints", 0.6)
        uncertainty = estimate_uncertainty(result, hidden)
        result = fit_keypoints(result, evidence.footage, uncertainty, settings.keypoint_fit)
    if lost:
        result = _fit_masks(result, hidden, evidence, scale_progress(progress, 0.65, 1.0), settings.silhouette_fit)
    review = review_flaws(lost, unmended, len(motion), motion.fps, settings.review)
    return replace(result, footage=mended.footage), FlawFindings(flaws, notes, review)


def _regenerate(
    motion: Motion, lost: list[Flaw], report: Callable[[float], None], settings: InbetweeningSettings
) -> Motion:
    """Replace the parts that the `lost` flaws spoil with the in-betweener's, which works at the networks' rate."""
    report(0.0)
    hidden, takes = flaws_to_hidden_parts(lost, len(motion)), np.zeros(len(motion), int)
    for flaw in lost:
        takes[flaw.first : flaw.last + 1] = flaw.take
    rate = NetworkRate.for_motion(motion)
    sampled, unknown = rate.motion_to_network(motion), rate.max_pool(hidden)
    new = regenerate_spans(load_weights("inbetweener"), sampled, unknown, rate.max_pool(takes), report, settings)
    new = rate.motion_to_clip(new)
    return replace(
        motion,
        rotations=np.where(hidden[:, PART_OF_JOINT, None, None], new.rotations, motion.rotations),
        root=np.where(hidden[:, [PATH]], new.root, motion.root),
    )


def _fit_masks(
    motion: Motion, hidden: np.ndarray, evidence: VideoEvidence, progress: Progress, settings: SilhouetteFitSettings
) -> Motion:
    """Fit each span of `hidden` (T, parts) to its masks. Without the path, there is no place to look for the person."""
    lost = hidden.sum(1) > 0
    spans = [
        (max(start - 1, 0), min(stop + 1, len(motion)))
        for start, stop in find_runs(lost & ~hidden[:, PATH])
        if stop - start <= settings.longest_seconds * motion.fps
    ]
    # Segmenting a video is slow, and masks that close together add little.
    step = max(round(2 * motion.fps / NATIVE_FPS), 1)
    frames = np.array([frame for start, stop in spans for frame in range(start, stop) if frame % step == 0], int)
    masks = evidence.read_masks(motion, frames[~hidden[frames, PATH]], ~lost, scale_progress(progress, 0.0, 0.8))
    if not (masks and evidence.footage):
        return motion
    rotations, uncertainty = motion.rotations.copy(), estimate_uncertainty(motion, hidden)
    uncertainty *= settings.keypoint_factor ** read_confidence(evidence.footage).mean(1, keepdims=True)
    filmed = replace(motion, rotations=rotations, footage=replace(evidence.footage, masks=None))
    for start, stop in spans:
        progress("Fitting the masks", 0.8 + 0.2 * start / len(motion))
        if own := {frame - start: masks.by_frame[frame] for frame in range(start, stop) if frame in masks.by_frame}:
            factor = load_weights("inbetweener")["error_factor"]
            rotations[start:stop] = fit_silhouettes(filmed[start:stop], own, uncertainty[start:stop], factor, settings)
    return replace(motion, rotations=rotations)
