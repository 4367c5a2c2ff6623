"""The footage that can be trusted. Evidence that does not fit the motion is set aside, with a note."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from ...core.errors import CancelledError, SurefootError
from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, bind_stage, scale_progress
from .keypoints import HIPS, compute_keypoint_residuals, compute_oks, read_confidence
from .parts import PATH
from .silhouettes import Silhouette, measure_area_ratio, measure_mask_overlap

LEAST_OKS, LEAST_OVERLAP = 0.7, 0.8
"""Medians over the clip, below which the evidence is of something else."""
AREA_RANGE = (0.5, 2.5)
"""Of a mask against the body that it should show."""
STRAY = 0.3
"""Metres from the body's hips at which keypoints are another person's."""
SAMPLE_FRAMES = 5


class VideoEvidence:
    """`footage` holds only keypoints that fit. Masks are made when first asked for, as a video's cost seconds each."""

    def __init__(self, motion: Motion, options: Options, notes: list[str], progress: Progress) -> None:
        self.footage = motion.footage and self._with_fitting_keypoints(motion, motion.footage, notes)
        self.usual_overlap = np.ones(PATH)
        """(6,) each part's share inside the mask, in sound frames."""
        self._options, self._notes = options, notes
        self._masks: dict[int, Silhouette] = {}
        self._has_masks = bool(self.footage and (self.footage.masks is not None or self.footage.video))
        self._checked = False
        if self.footage and self.footage.masks is None and self.footage.video:
            from .video.masks import align_video

            try:
                align_video(motion, lambda: progress("Opening the video", 0.0))
            except CancelledError:
                raise
            except SurefootError as error:
                self._set_masks_aside(f"The video was not used. {error}")

    @property
    def masks_are_free(self) -> bool:
        return self.footage is not None and self.footage.masks is not None

    def masks(self, motion: Motion, frames: np.ndarray, sound: np.ndarray, progress: Progress) -> dict[int, Silhouette]:
        """Those of `frames` that show somebody. They are first tried on a few of the `sound` (T,) frames."""
        if not (self._has_masks and len(frames) and sound.any()):
            return {}
        candidates = np.flatnonzero(sound)
        samples = np.unique(candidates[np.linspace(0, len(candidates) - 1, 2 * SAMPLE_FRAMES + 1)[1::2].astype(int)])
        motion = replace(motion, footage=self.footage)
        try:
            checking = 0 if self._checked else len(samples) / (len(samples) + len(frames))
            if checking:
                self._check(motion, samples, scale_progress(progress, 0, checking))
            if self._has_masks:
                self._make(motion, frames, scale_progress(progress, checking, 1))
        except CancelledError:
            raise
        except SurefootError as error:
            self._set_masks_aside(f"The video was not used. {error}")
        made = {frame: self._masks[frame] for frame in frames.tolist()} if self._has_masks else {}
        return {
            frame: mask for frame, mask in made.items() if AREA_RANGE[0] / 2 < measure_area_ratio(motion, frame, mask)
        }

    def _make(self, motion: Motion, frames: np.ndarray, progress: Progress) -> None:
        wanted = [frame for frame in frames.tolist() if frame not in self._masks]
        if self.footage and self.footage.masks is not None:
            self._masks |= {frame: Silhouette(self.footage.masks[frame]) for frame in wanted}
        elif wanted:
            from .video.masks import fetch_sam_weights, segment_frames

            fetch_sam_weights(self._options, bind_stage(progress, "Downloading SAM", 0, 0.5))
            masks = segment_frames(
                motion, np.array(wanted), self._options, bind_stage(progress, "Reading the video", 0.5, 1)
            )
            self._masks |= zip(wanted, masks, strict=True)

    def _check(self, motion: Motion, samples: np.ndarray, progress: Progress) -> None:
        self._make(motion, samples, progress)
        self._checked = True
        masks = {frame: self._masks[frame] for frame in samples.tolist() if self._masks[frame].mask.any()}
        if 2 * len(masks) < len(samples):
            return self._set_masks_aside("The masks are empty, so they were not used.")
        self.usual_overlap = np.median(measure_mask_overlap(motion, masks), axis=0)
        area = np.median([measure_area_ratio(motion, frame, mask) for frame, mask in masks.items()])
        if self.usual_overlap.mean() < LEAST_OVERLAP or not AREA_RANGE[0] < area < AREA_RANGE[1]:
            source = "The masks do" if self.masks_are_free else "The video does"
            self._set_masks_aside(f"{source} not show this motion's person, so nothing was taken from there.")

    def _set_masks_aside(self, note: str) -> None:
        self._has_masks = False
        self._notes.append(note)

    @staticmethod
    def _with_fitting_keypoints(motion: Motion, footage: Footage, notes: list[str]) -> Footage:
        if footage.keypoints is None:
            return footage
        joints, size = motion.in_world()[0], motion.skeleton.size
        scores = compute_oks(footage, joints, size)
        if np.isnan(scores).all() or np.nanmedian(scores) < LEAST_OKS:
            notes.append("The keypoints do not show this motion's person, so they were not used.")
            return replace(footage, keypoints=None)
        # A tracker can also follow someone else for a while. No flaw moves the hips so far, or lasts so long.
        strayed = np.linalg.norm(compute_keypoint_residuals(footage, joints)[:, HIPS].mean(1), axis=-1) > STRAY * size
        poor = np.where(read_confidence(footage).any(1), scores, 1) < LEAST_OKS
        wrong = strayed | median_filter(poor, int(3 * motion.fps) | 1, mode="constant")
        return replace(footage, keypoints=footage.keypoints * ~wrong[:, None, None])
