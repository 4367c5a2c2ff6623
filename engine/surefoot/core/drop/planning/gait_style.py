"""Measures how a clip uses its legs, so that a character that walks back to it does the same."""

import numpy as np

from ...motion.skeleton import JOINT
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, heading_to_axes, norm, wrap_angle
from .gait import PLAIN, GaitStyle
from .postures import Posture, find_posture


def measure_gait_style(body: ParticleBody, step: int, speed: float) -> GaitStyle:
    """Around `step`, where the clip travels at `speed` m/s. What is near the gait model's own style counts as none."""
    if body.character.free or find_posture(body, step) != Posture.LEVEL:
        return PLAIN
    tuning, middle = body.settings.goal, min(step, body.clip.last_step)
    reach = round(body.count_steps(tuning.style_seconds) / 2)
    clip = body.clip.sample(max(middle - reach, 0), max(min(middle + reach, body.clip.last_step), 2))
    heights = (clip.positions[:, 0, 2] - clip.ground_heights) / body.size
    apart = (clip.positions[:, ANKLES[0]] - clip.positions[:, ANKLES[1]]) / body.size
    # A fighter's hips are turned aside, and ahead is where the face looks. Feet that pass each other mean no stance.
    is_in_stance = np.percentile(norm(apart), 10) > tuning.narrowest_guard
    face = clip.world[:, JOINT["head"], :, 2]
    turn = is_in_stance * np.median(wrap_angle(clip.headings - np.arctan2(face[:, 1], face[:, 0])))
    lead, width, _ = np.median(apart[:, None] @ heading_to_axes(clip.headings - turn), axis=0)[0]
    usual, is_standing = body.gait_model.compute_mean_pose(speed), not speed and not clip.belt.any()
    found = np.array(
        GaitStyle(
            width=max(width - usual[ANKLES[0], 1] + usual[ANKLES[1], 1], tuning.guard_width * is_in_stance),
            lead=lead * (is_standing or is_in_stance),
            turn=turn,
            crouch=max(usual[0, 2] - np.median(heights), 0),
            bounce=_measure_bounce(heights) * is_standing,
        )
    )
    kept = np.clip(found, np.negative(tuning.most_style), tuning.most_style) * (abs(found) > tuning.least_style)
    return GaitStyle(*kept.round(2).tolist())


def _measure_bounce(heights: np.ndarray) -> float:
    """Metres from trough to crest. A body that passes its middle height under four times only ducks or rises."""
    low, middle, high = np.percentile(heights, [10, 50, 90])
    return float(high - low) if np.count_nonzero(np.diff(heights > middle)) >= 4 else 0.0
