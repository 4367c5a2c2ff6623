"""The animator's overrides, as masks over the canonical frames."""

from typing import NamedTuple

import numpy as np

from ...core.options import Options
from ..canonical import CanonicalClip


class OverrideMasks(NamedTuple):
    """Each is (T,). `core.review.Override` says what they mean."""

    keep_height: np.ndarray
    keep_path: np.ndarray
    keep_tilt: np.ndarray
    on_floor: np.ndarray


def build_override_masks(clip: CanonicalClip, options: Options) -> OverrideMasks:
    masks = {kind: np.zeros(len(clip.original), bool) for kind in OverrideMasks._fields}
    for override in (each for each in options.overrides if each.kind in masks):
        masks[override.kind][override.first : override.last + 1] = True
    return OverrideMasks(*map(clip.per_canonical_frame, masks.values()))
