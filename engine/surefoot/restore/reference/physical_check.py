"""Recognises a clip that is as physical as Restore would make it, so that restoring a result again changes nothing."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.motion.metrics import measure_frames
from ...core.motion.motion import Motion
from ...core.scene.terrain import Terrain
from ..contacts.plan import ContactPlan
from ..contacts.supports.boxes import fit_boxes


@dataclass(frozen=True)
class PhysicalSettings:
    """The most of each metric in any `seconds` of such a clip. Studio capture has ten times as much skate."""

    seconds: float = 2.0
    penetration_mm: float = 0.1
    float_mm: float = 0.5  # outside flights
    skate_mm: float = 0.5
    self_penetration_mm: float = 0.1
    unexplained_bw: float = 0.08


PHYSICAL_SETTINGS = PhysicalSettings()


def is_physical(
    motion: Motion, plan: ContactPlan, terrain: Terrain | None, settings: PhysicalSettings = PHYSICAL_SETTINGS
) -> bool:
    ground = terrain or Terrain(box.collider() for box in fit_boxes(motion, plan))
    frames = measure_frames(motion, 0.0, ground.measure_clearances)
    frames["float_mm"] *= ~plan.flight & ~plan.held_up
    frames["unexplained_bw"] *= ~plan.held_up
    frames["skate_mm"][(plan.down & ~plan.planted).any(1)[: len(frames["skate_mm"])]] = 0
    window = round(settings.seconds * motion.fps)
    for name, values in frames.items():
        counted = np.isfinite(values).reshape(len(values), -1)
        sums = uniform_filter1d(np.nan_to_num(values, posinf=0).reshape(counted.shape).sum(1), window)
        if (sums > getattr(settings, name, np.inf) * uniform_filter1d(1.0 * counted.sum(1), window).clip(0.1)).any():
            return False
    return True
