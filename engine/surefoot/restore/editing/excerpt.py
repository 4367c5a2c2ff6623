"""Solving only some frames of a clip."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.motion.skeleton import JOINT_COUNT
from ..canonical import CanonicalClip
from ..contacts.plan import ContactPlan

CONTEXT_SECONDS, LOOP_CONTEXT_SECONDS = 0.3, 1.0
"""Solved on each side of the frames that are kept."""
PATH_SECONDS = 0.4
"""What the base's path does more slowly than this is followed."""


class Excerpt(NamedTuple):
    """The `kept` frames. If they are to be joined into a `base`, their ends stand where that does."""

    kept: slice | None = None
    base: Motion | None = None

    def cut(
        self, standard: CanonicalClip, plan: ContactPlan, reference: Motion
    ) -> tuple[CanonicalClip, ContactPlan, Motion, np.ndarray | None]:
        """The same for the excerpt alone, and the pins (T, 22, 2) for its ends, if its place is fixed."""
        if not (self.kept and self.base):
            if self.kept:
                standard, window = standard.cut(self.kept, LOOP_CONTEXT_SECONDS)
                plan, reference = plan[window], reference[window]
            pins, first = np.full((len(reference), JOINT_COUNT, 2), np.nan), round(standard.frames[0])
            pins[first, 0] = reference.root[first, :2]
            return standard, plan, reference, pins if standard.placement else None
        standard, window = standard.fix_placement(reference).cut(self.kept, CONTEXT_SECONDS)
        joints = sample_linearly(self.base.in_world()[0], self.kept.start + standard.times)
        joints, reference = standard.find_placement(reference).to_canonical(joints), reference[window]
        stray = (joints[:, 0] - reference.root) * [1, 1, 0]
        reference = reference.shifted(gaussian_filter1d(stray, PATH_SECONDS * reference.fps, axis=0, mode="nearest"))
        pins = np.full_like(joints[..., :2], np.nan)
        first, last = standard.frames[[0, -1]].round().astype(int)
        held = slice(None if self.kept.start else 1)  # a clip's first frame keeps only its pelvis's place
        pins[first, held] = joints[first, held, :2]
        if self.kept.stop < len(self.base):
            pins[last] = joints[last, :, :2]
        return standard, plan[window], reference, pins


WHOLE = Excerpt()
