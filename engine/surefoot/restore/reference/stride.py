"""Make the path as long as the steps that walk it."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.scene.body import Body
from ..contacts.parts import BALLS, FEET, HEELS, OTHER_PARTS, list_part_points
from ..contacts.plan import ContactPlan

PRIOR_TRAVEL = 0.8
"""m^2/s of evidence (speed squared, times the time on a planted foot) that counts as much as the captured scale."""
SCALE_RANGE = (0.6, 1.6)
SOUND_SLIP = 0.09
"""The share of its travel by which a sound clip's feet may slip, for the legs to absorb."""


def match_stride(motion: Motion, plan: ContactPlan, kept: np.ndarray | bool = False, is_sound: bool = False) -> Motion:
    """Scale the travel so that planted feet, on average, neither follow the body nor slip back.

    Captures misjudge distance by a tenth or so, and a rig's legs may differ as much from the performer's. Left in,
    the optimiser would stretch every step to cover the difference. The `kept` (T,) frames keep their travel.
    """
    slips, planted = (each[1:-1] for each in _measure_slips(motion, plan))
    steps = np.diff(motion.root[:, :2], axis=0)
    travel = gaussian_filter1d(steps, motion.fps / 5, axis=0, mode="nearest")[1:-1] * planted[:, None]
    excess = (slips * travel).sum() / ((travel * steps[1:-1]).sum() + PRIOR_TRAVEL / motion.fps)
    excess *= not is_sound or abs(excess) > SOUND_SLIP
    changes = steps * (np.clip(1 - excess, *SCALE_RANGE) - 1) * ~np.broadcast_to(kept, len(motion))[1:, None]
    return motion.shifted(np.pad(changes.cumsum(0), ((1, 0), (0, 1))))


def remove_slips(motion: Motion, plan: ContactPlan, frames: np.ndarray) -> Motion:
    """Take all the travel that planted feet do not explain out of the `frames` (T,), however much that is."""
    if not frames.any():
        return motion
    slips = _measure_slips(motion, plan)[0] * frames[1:, None]
    return motion.shifted(-np.pad(slips.cumsum(0), ((1, 0), (0, 1))))


def _measure_slips(motion: Motion, plan: ContactPlan) -> tuple[np.ndarray, np.ndarray]:
    """How far the planted feet move from each frame to the next (T - 1, 2), and whether there are any (T - 1,)."""
    body = Body(motion.skeleton)
    places = body.points(motion)[:, list_part_points(body)[list(HEELS + BALLS)], :2].mean(2)
    on_feet = ~plan.down[:, OTHER_PARTS].any(1, keepdims=True)
    down = np.pad(plan.down[:, HEELS + BALLS] & plan.planted[:, FEET + FEET] & on_feet, ((1, 1), (0, 0)), mode="edge")
    # Not the first and last frame of a contact, where the foot is still moving.
    planted = down[:-3] & down[1:-2] & down[2:-1] & down[3:]
    weights = planted / np.maximum(planted.sum(1, keepdims=True), 1)
    return (weights[..., None] * np.diff(places, axis=0)).sum(1), planted.any(1)
