"""Repair: find the flaws, undo or regenerate them, and take the noise out of the rest."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.errors import CancelledError, SurefootError
from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, bind_stage, scale_progress
from .denoiser import denoise_pose
from .detection import FlawFindings, detect_flaws
from .flaw_kinds import flaws_to_hidden_parts
from .inbetweening.conditions import UNCERTAINTY_FRAMES
from .inbetweening.interpolation import interpolate_hidden
from .keypoint_fit import fit_keypoints
from .network_rate import NETWORK_FPS, NetworkRate
from .parts import PART_OF_JOINT, PATH
from .swaps import find_swaps, undo_swaps
from .video_evidence import VideoEvidence


def repair_motion(motion: Motion, options: Options, progress: Progress) -> tuple[Motion, FlawFindings]:
    """The animator's `options.flaws` stand in for those that would be found."""
    progress("Finding flaws", 0.0)
    notes: list[str] = []
    video_evidence = VideoEvidence(motion, options, notes, progress)
    swaps = find_swaps(motion, video_evidence.footage)
    if options.flaws is None:
        flaws = detect_flaws(motion, swaps, video_evidence, notes, scale_progress(progress, 0.1, 0.4))
    else:
        flaws = sorted(options.flaws, key=lambda flaw: flaw.first)

    undone = [swap for swap in swaps if any(_same_flaw(swap.flaw, flaw) for flaw in flaws)]
    result = replace(undo_swaps(motion, undone), footage=video_evidence.footage, missing=None)
    exact = {swap.flaw for swap in undone}
    lost = [flaw for flaw in flaws if flaw not in exact]
    hidden = flaws_to_hidden_parts(lost, len(motion))
    progress("Steadying the pose", 0.4)
    # The polisher is given a sound guess in place of the flaws, and the in-betweener then has a cleaner context.
    (rotations,), (root,) = interpolate_hidden(result.rotations[None], result.root[None], hidden[None])
    result = denoise_pose(replace(result, rotations=rotations, root=root))
    if lost:
        result = _regenerated(result, lost, video_evidence, options, notes, scale_progress(progress, 0.5, 0.9))
    if video_evidence.footage and video_evidence.footage.keypoints is not None:
        progress("Fitting the keypoints", 0.9)
        depth = np.stack([distance_transform_edt(np.pad(column, 1))[1:-1] for column in hidden.T], axis=1)
        uncertainty = 1 - np.exp(-depth * NETWORK_FPS / motion.fps / UNCERTAINTY_FRAMES)
        result = fit_keypoints(result, video_evidence.footage, uncertainty[:, PART_OF_JOINT])
    return replace(result, footage=motion.footage), FlawFindings(flaws, notes)


def _same_flaw(found: Flaw, listed: Flaw) -> bool:
    """Also once the animator has moved its ends."""
    return found.kind == listed.kind and found.first <= listed.last and listed.first <= found.last


def _regenerated(
    motion: Motion,
    lost: list[Flaw],
    video_evidence: VideoEvidence,
    options: Options,
    notes: list[str],
    progress: Progress,
) -> Motion:
    progress("Loading the repair", 0.0)
    from .inbetweening.regeneration import (
        compute_mask_features,
        regenerate_spans,  # torch takes a second to import
    )

    rate, hidden, takes = NetworkRate.of(motion), flaws_to_hidden_parts(lost, len(motion)), np.zeros(len(motion), int)
    for flaw in lost:
        takes[flaw.first : flaw.last + 1] = flaw.take
    unknown = rate.largest_near(hidden)
    # Every second frame, as in training. Where the path is missing, so is the place to look.
    rows = np.flatnonzero(unknown.any(1) & ~unknown[:, PATH])[::2]
    frames = rate.frames[rows].astype(int)
    features = {}
    if masks := video_evidence.masks(motion, frames, hidden.sum(1) == 0, scale_progress(progress, 0.0, 0.7)):
        try:
            features = compute_mask_features(
                motion, masks, options.download, bind_stage(progress, "Reading the masks", 0.7, 0.8)
            )
        except CancelledError:
            raise
        except SurefootError as error:
            notes.append(f"The masks did not guide the repair. {error}")
    by_row = {
        row: features[frame] for row, frame in zip(rows.tolist(), frames.tolist(), strict=True) if frame in features
    }
    report = bind_stage(progress, "Regenerating", 0.8, 1.0)
    new = rate.restored(regenerate_spans(rate.sampled(motion), unknown, rate.largest_near(takes), by_row, report))
    return replace(
        motion,
        rotations=np.where(hidden[:, PART_OF_JOINT, None, None], new.rotations, motion.rotations),
        root=np.where(hidden[:, [PATH]], new.root, motion.root),
    )
