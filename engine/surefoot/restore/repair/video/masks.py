"""The person's silhouette in chosen frames of the video."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np

from ....core.errors import SurefootError
from ....core.motion.motion import Motion
from ....core.options import Options
from ....core.progress import Progress, bind_stage
from ....core.scene.body import Body
from ..device import ModelRunner
from ..settings import DEFAULT_SETTINGS, SegmentationSettings
from ..silhouettes import Silhouette
from .cache import MaskCache
from .crops import crop_around
from .hub import fetch_hub_file
from .matching import align_video, with_video
from .prompts import build_prompt

SAM = "facebook/sam-vit-base"


def fetch_sam_weights(options: Options, progress: Callable[[float], None]) -> Path:
    """The user's checkpoint, or the hub's. `progress` is called only if that has to be downloaded."""
    if options.sam_checkpoint is None:
        return fetch_hub_file(SAM, "model.safetensors", options.download, progress)
    if not Path(options.sam_checkpoint).is_file():
        raise SurefootError(f"The SAM checkpoint {options.sam_checkpoint} is missing. Choose it again.")
    return Path(options.sam_checkpoint)


def require_video(motion: Motion, video: Path, options: Options, progress: Progress) -> Motion:
    """Attach a video that the user named, and fetch SAM, so that a problem with either is raised before any work."""
    motion = with_video(motion, video, lambda: progress("Opening the video", 0.0))
    fetch_sam_weights(options, bind_stage(progress, "Downloading SAM", 0, 1))
    return motion


def _load_segmenter(weights: Path, device: Any) -> Any:
    from .segmenter import Segmenter  # torchvision takes seconds to import

    return Segmenter(weights, device)


def segment_frames(
    motion: Motion,
    frames: np.ndarray,
    options: Options,
    progress: Callable[[float], None],
    settings: SegmentationSettings = DEFAULT_SETTINGS.segmentation,
    notes: list[str] | None = None,
) -> list[Silhouette]:
    """One for each of `frames`, in the camera's pixels. It is empty where the body is out of the picture."""
    alignment, body = align_video(motion, lambda: progress(0.0)), Body(motion.skeleton)
    prompts = {
        frame: build_prompt(motion, body, frame, alignment.size, settings) for frame in np.unique(frames).tolist()
    }
    in_view = {frame: prompt for frame, prompt in prompts.items() if prompt}
    found: dict[int, Silhouette] = {}

    def heartbeat() -> None:
        progress(len(found) / len(in_view))

    weights = fetch_sam_weights(options, lambda done: progress(0.0))
    cache, has_grown = MaskCache(f"{weights.name} {weights.stat().st_size} {weights.stat().st_mtime_ns}"), False
    sam = ModelRunner(partial(_load_segmenter, weights), [] if notes is None else notes)
    pictures = alignment.read_pictures(np.array(list(in_view), int), heartbeat)
    for (frame, prompt), picture in zip(in_view.items(), pictures, strict=True):
        crop = crop_around(prompt, picture, alignment.scale, settings)
        if (mask := cache.get(crop)) is None:
            mask, has_grown = sam.run(methodcaller("segment", crop, heartbeat)), True
            cache.put(crop, mask)
        found[frame] = Silhouette(mask, crop.origin, crop.pixel_size)
    if has_grown:
        cache.trim()
    progress(1.0)
    return [found.get(int(frame), Silhouette(np.zeros((1, 1), bool))) for frame in frames]
