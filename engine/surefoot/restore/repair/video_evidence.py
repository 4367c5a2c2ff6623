"""A clip's keypoints and masks, checked against its motion. What shows someone else is ignored, with a note."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ...core.errors import CancelledError, SurefootError
from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, bind_stage, scale_progress
from .keypoints import HIPS, compute_keypoint_residuals, compute_oks, read_confidence
from .settings import EvidenceSettings, RepairSettings
from .silhouettes import Silhouette, measure_area_ratio, measure_mask_overlap


class CheckedMasks(NamedTuple):
    """`usual_overlap` (6,) is each body part's share inside the mask in sound frames."""

    by_frame: dict[int, Silhouette]
    usual_overlap: np.ndarray


class VideoEvidence:
    """`footage` holds only the keypoints that fit the motion. Why any evidence was ignored is appended to `notes`.

    Masks are made on demand and kept, because segmenting a video takes about a second a frame.
    """

    def __init__(
        self, motion: Motion, options: Options, notes: list[str], progress: Progress, settings: RepairSettings
    ) -> None:
        self.footage = motion.footage and _drop_unfit_keypoints(motion, motion.footage, notes, settings.evidence)
        self._options, self._notes, self._settings = options, notes, settings
        self._masks: dict[int, Silhouette] = {}
        self._usual_overlap: np.ndarray | None = None
        self._may_use_masks = bool(self.footage and (self.has_stored_masks or self.footage.video))
        if self._may_use_masks and not self.has_stored_masks:
            from .video.matching import align_video

            try:
                align_video(motion, lambda: progress("Opening the video", 0.0))
            except CancelledError:
                raise
            except SurefootError as error:
                self._ignore_masks(f"The video was not used. {error}")

    @property
    def has_stored_masks(self) -> bool:
        """Whether the file came with masks, so that none has to be segmented."""
        return self.footage is not None and self.footage.masks is not None

    def read_masks(
        self, motion: Motion, frames: np.ndarray, sound: np.ndarray, progress: Progress
    ) -> CheckedMasks | None:
        """The masks of those `frames` that show a person, or None if there are none to trust.

        The source of the masks is checked once, on a few of the frames that are `sound` (T,) bool.
        """
        if not (self._may_use_masks and len(frames) and sound.any()):
            return None
        motion, settings, checking = replace(motion, footage=self.footage), self._settings.evidence, 0.0
        try:
            if self._usual_overlap is None:
                samples = _spread_samples(np.flatnonzero(sound), settings.sample_frames)
                checking = len(samples) / (len(samples) + len(frames))
                sampled = self._make_masks(motion, samples, scale_progress(progress, 0, checking))
                self._usual_overlap = self._check_masks(motion, sampled)
            if self._usual_overlap is None:
                return None
            masks = self._make_masks(motion, frames, scale_progress(progress, checking, 1))
        except CancelledError:
            raise
        except SurefootError as error:
            self._ignore_masks(f"The video was not used. {error}")
            return None
        smallest = settings.min_area_ratio / 2
        masks = {frame: mask for frame, mask in masks.items() if measure_area_ratio(motion, frame, mask) > smallest}
        return CheckedMasks(masks, self._usual_overlap) if masks else None

    def _make_masks(self, motion: Motion, frames: np.ndarray, progress: Progress) -> dict[int, Silhouette]:
        new = [frame for frame in frames.tolist() if frame not in self._masks]
        if self.footage and self.footage.masks is not None:
            self._masks |= {frame: Silhouette(self.footage.masks[frame]) for frame in new}
        elif new:
            from .video.masks import fetch_sam_weights, segment_frames

            fetch_sam_weights(self._options, bind_stage(progress, "Downloading SAM", 0, 0.5))
            reading = bind_stage(progress, "Reading the video", 0.5, 1)
            masks = segment_frames(
                motion, np.array(new), self._options, reading, self._settings.segmentation, self._notes
            )
            self._masks |= zip(new, masks, strict=True)
        return {frame: self._masks[frame] for frame in frames.tolist()}

    def _check_masks(self, motion: Motion, samples: dict[int, Silhouette]) -> np.ndarray | None:
        """The usual overlap (6,) in these sound frames, or None if their masks do not show the motion's person."""
        settings, masks = self._settings.evidence, {frame: mask for frame, mask in samples.items() if mask.mask.any()}
        if 2 * len(masks) < len(samples):
            self._ignore_masks("The masks are empty, so they were not used.")
            return None
        overlap = np.median(measure_mask_overlap(motion, masks, self._settings.mask_tolerance), axis=0)
        area = np.median([measure_area_ratio(motion, frame, mask) for frame, mask in masks.items()])
        if overlap.mean() < settings.min_overlap or not settings.min_area_ratio < area < settings.max_area_ratio:
            source = "The masks do" if self.has_stored_masks else "The video does"
            self._ignore_masks(f"{source} not show this motion's person, so nothing was taken from there.")
            return None
        return overlap

    def _ignore_masks(self, note: str) -> None:
        self._may_use_masks = False
        self._notes.append(note)


def _spread_samples(frames: np.ndarray, count: int) -> np.ndarray:
    """The middle one of each of `count` equal stretches of `frames`."""
    return np.unique(frames[np.linspace(0, len(frames) - 1, 2 * count + 1)[1::2].astype(int)])


def _drop_unfit_keypoints(motion: Motion, footage: Footage, notes: list[str], settings: EvidenceSettings) -> Footage:
    if footage.keypoints is None:
        return footage
    joints, size = motion.in_world()[0], motion.skeleton.size
    oks = compute_oks(footage, joints, size)
    if np.isnan(oks).all() or np.nanmedian(oks) < settings.min_oks:
        notes.append("The keypoints do not show this motion's person, so they were not used.")
        return replace(footage, keypoints=None)
    # A tracker can also follow someone else for a while. No flaw moves the hips this far, or lasts this long.
    hip_distance = np.linalg.norm(compute_keypoint_residuals(footage, joints)[:, HIPS].mean(1), axis=-1)
    poor = np.where(read_confidence(footage).any(1), oks, 1) < settings.min_oks
    poor_for_long = median_filter(poor, int(settings.poor_oks_seconds * motion.fps) | 1, mode="constant")
    someone_else = (hip_distance > settings.max_hip_distance * size) | poor_for_long
    return replace(footage, keypoints=footage.keypoints * ~someone_else[:, None, None])
