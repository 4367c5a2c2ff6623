"""The animator's overrides, as masks over the canonical frames."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.options import Options
from ...core.review import Override
from ..canonical import CanonicalClip


class OverrideMasks(NamedTuple):
    """Each is (T,). `core.review.Override` says what they mean."""

    keep_height: np.ndarray
    keep_path: np.ndarray
    keep_tilt: np.ndarray
    on_floor: np.ndarray


def mark_overridden(overrides: Iterable[Override], kind: str, count: int) -> np.ndarray:
    """(count,) the frames that have an override of this kind."""
    frames = np.zeros(count, bool)
    for override in overrides:
        frames[override.first : override.last + 1] |= override.kind == kind
    return frames


def build_override_masks(clip: CanonicalClip, options: Options) -> OverrideMasks:
    masks = (mark_overridden(options.overrides, kind, len(clip.original)) for kind in OverrideMasks._fields)
    return OverrideMasks(*map(clip.per_canonical_frame, masks))
