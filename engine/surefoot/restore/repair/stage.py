"""The repair stage: find the flaws and undo what can be, denoise, regenerate the lost spans, and fit the keypoints."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.errors import CancelledError, SurefootError
from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.options import Options
from ...core.progress import Progress, bind_stage, scale_progress
from .denoiser import denoise_pose
from .detection import FlawFindings, diagnose
from .faults.track import interpolate_flaws
from .flaw_kinds import flaws_to_hidden_parts
from .inbetweening.conditions import UNCERTAINTY_FRAMES
from .inbetweening.regeneration import compute_mask_features, regenerate_spans
from .keypoint_fit import fit_keypoints
from .network_rate import NetworkRate
from .parts import PART_OF_JOINT, PATH
from .review import review_flaws
from .settings import DEFAULT_SETTINGS, InbetweeningSettings, RepairSettings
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
    if lost:
        regenerating = scale_progress(progress, 0.5, 0.9)
        result = _regenerate(result, lost, evidence, options, notes, regenerating, settings.inbetweening)
    if evidence.footage and evidence.footage.keypoints is not None:
        progress("Fitting the keypoints", 0.9)
        uncertainty = _estimate_uncertainty(flaws_to_hidden_parts(lost, len(motion)), motion.fps)
        result = fit_keypoints(result, evidence.footage, uncertainty, settings.keypoint_fit)
    review = review_flaws(lost, unmended, len(motion), motion.fps, settings.review)
    return replace(result, footage=mended.footage), FlawFindings(flaws, notes, review)


def _estimate_uncertainty(hidden: np.ndarray, fps: float) -> np.ndarray:
    """(T, 22) from 0 where a joint was captured, toward 1 deep inside a span that `hidden` (T, parts) marks."""
    frames_to_known = np.stack([distance_transform_edt(np.pad(column, 1))[1:-1] for column in hidden.T], axis=1)
    return 1 - np.exp(-frames_to_known * NATIVE_FPS / fps / UNCERTAINTY_FRAMES)[:, PART_OF_JOINT]


def _regenerate(
    motion: Motion,
    lost: list[Flaw],
    evidence: VideoEvidence,
    options: Options,
    notes: list[str],
    progress: Progress,
    settings: InbetweeningSettings,
) -> Motion:
    """Replace the parts that the `lost` flaws spoil with the in-betweener's, which works at the networks' rate."""
    progress("Loading the repair", 0.0)
    hidden, takes = flaws_to_hidden_parts(lost, len(motion)), np.zeros(len(motion), int)
    for flaw in lost:
        takes[flaw.first : flaw.last + 1] = flaw.take
    rate = NetworkRate.for_motion(motion)
    unknown = rate.max_pool(hidden)

    # Masks are read in every second frame, as in training. Without the path, there is no place to crop around.
    rows = np.flatnonzero(unknown.any(1) & ~unknown[:, PATH])[::2]
    frames, features = rate.frames[rows].astype(int), {}
    if masks := evidence.read_masks(motion, frames, hidden.sum(1) == 0, scale_progress(progress, 0.0, 0.7)):
        try:
            reading = bind_stage(progress, "Reading the masks", 0.7, 0.8)
            features = compute_mask_features(motion, masks.by_frame, options.download, reading, notes)
        except CancelledError:
            raise
        except SurefootError as error:
            notes.append(f"The masks did not guide the repair. {error}")
    by_row = {
        row: features[frame] for row, frame in zip(rows.tolist(), frames.tolist(), strict=True) if frame in features
    }

    report = bind_stage(progress, "Regenerating", 0.8, 1.0)
    new = regenerate_spans(rate.motion_to_network(motion), unknown, rate.max_pool(takes), by_row, report, settings)
    new = rate.motion_to_clip(new)
    return replace(
        motion,
        rotations=np.where(hidden[:, PART_OF_JOINT, None, None], new.rotations, motion.rotations),
        root=np.where(hidden[:, [PATH]], new.root, motion.root),
    )
