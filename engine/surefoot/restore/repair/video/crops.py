"""Cut the small crop around the person that SAM segments, in place of the whole picture."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..settings import SegmentationSettings
from .prompts import SamPrompt

SHAPES = ((224, 448), (320, 320), (448, 224))
"""Widths and heights in pixels. SAM segments one in about a twentieth of the time of its usual 1024 square."""
_GREY = (124, 116, 104)
"""SAM's mean colour, which it pads its own pictures with."""


@dataclass(frozen=True, eq=False)
class SamCrop:
    """`picture` (h, w, 3) starts at the camera's pixel `origin`, in cells `pixel_size` wide. `prompt` is in cells."""

    picture: np.ndarray
    origin: np.ndarray
    pixel_size: float
    prompt: SamPrompt


def crop_around(prompt: SamPrompt, picture: np.ndarray, scale: float, settings: SegmentationSettings) -> SamCrop:
    """In whichever shape shows the person largest. `scale` is the picture's pixels per camera pixel."""
    extent = np.maximum(settings.crop_scale * scale * (prompt.box[1] - prompt.box[0]), 1)
    shape = np.array(min(SHAPES, key=lambda shape: (extent / shape).max()))
    # Whole pixels, so that a motion that was only rounded differently finds its masks in the cache.
    size = np.ceil((extent / shape).max() * shape.min()).astype(int) * shape // shape.min()
    corner = np.round(scale * prompt.box.mean(0) - size / 2).astype(int)
    start, end = np.maximum(corner, 0), np.maximum(corner + size, 0)
    canvas = Image.new("RGB", tuple(size), _GREY)
    canvas.paste(Image.fromarray(picture[start[1] : end[1], start[0] : end[0]]), tuple(start - corner))
    origin, pixel_size = corner / scale, float(size[0] / shape[0] / scale)
    in_cells = SamPrompt(*(np.round((pixels - origin) / pixel_size) for pixels in (prompt.box, prompt.points)))
    return SamCrop(np.array(canvas.resize(tuple(shape), Image.Resampling.BICUBIC)), origin, pixel_size, in_cells)
