"""The person's outline in one frame."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Silhouette:
    """`mask` (h, w) bool covers the image from the pixel `origin` (x, y) on, in cells `pixel_size` pixels wide."""

    mask: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    pixel_size: float = 1.0

    def covers(self, pixels: np.ndarray) -> np.ndarray:
        """(...) bool for the image's `pixels` (..., 2)."""
        x, y = np.moveaxis(np.floor((pixels - self.origin) / self.pixel_size).astype(int), -1, 0)
        height, width = self.mask.shape
        within = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        return within & self.mask[y * within, x * within]
