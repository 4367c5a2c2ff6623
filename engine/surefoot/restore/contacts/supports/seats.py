"""Infers seats from a still pelvis over bent knees, with the centre of mass behind the feet."""

import numpy as np
from scipy.ndimage import binary_closing

from ....core.motion.skeleton import JOINT
from ....core.runs import find_runs
from ..network import ContactProbabilities
from ..parts import FEET, OTHER_PARTS, SEAT
from .stances import ANKLES, HIPS, KNEES, PartPaths, Stance

SEAT_HEIGHTS = (0.22, 0.8)
"""Metres above the lower foot. Below that the body is on the floor, or squats."""
BENT_KNEE, RAISED_THIGH = np.radians(35), np.radians(30)
STILL_SPEED, SETTLED_SPEED = 0.22, 0.12
"""m/s of a seated pelvis: its speed, and its vertical speed."""
BEHIND, FAR_BEHIND = 0.07, 0.25
"""Metres from the heels back to the centre of mass. Short of `FAR_BEHIND` it could be a tilted capture, so the
centre of mass must also be behind the heels when measured along the soles."""
SHORTEST_SECONDS = 0.6
TOUCH_REACH = np.array([0.05, 0.05, 0.025])
"""Metres from where it rests within which a pelvis is on its seat."""
FOOT_REACH = 0.1
"""Metres above the lower foot within which the other may bear weight too."""


def find_seat_candidates(paths: PartPaths, probabilities: ContactProbabilities) -> list[Stance]:
    """Where the body may be seated: upright on bent legs, with a still pelvis and nothing but feet on the floor."""
    hips, knees, ankles = (paths.joints[:, each] for each in (HIPS, KNEES, ANKLES))
    thighs, shins = (bone / np.linalg.norm(bone, axis=-1, keepdims=True) for bone in (knees - hips, ankles - knees))
    bent = ((thighs * shins).sum(-1).min(1) < np.cos(BENT_KNEE)) & (-thighs[..., 2].min(1) < np.cos(RAISED_THIGH))
    lower = paths.heights[:, FEET].argmin(1)
    seat = np.column_stack([paths.places[:, SEAT], paths.heights[:, SEAT]])
    feet = paths.rate(paths.feet, 0.12)
    in_world = paths.rate(seat, 0.12)
    # Feet can dangle and the path can drift, but seldom both.
    speeds = np.stack([in_world, in_world - feet[np.arange(len(feet)), lower]])
    still = ((np.linalg.norm(speeds, axis=-1) < STILL_SPEED) & (np.abs(speeds[..., 2]) < SETTLED_SPEED)).any(0)
    still = binary_closing(np.pad(still, 9), np.ones(7))[9:-9]
    low = paths.heights - paths.heights.min(1, keepdims=True) < SEAT_HEIGHTS[0]
    on_feet = ((probabilities.contact * low)[:, OTHER_PARTS].max(1) < 0.5) & (probabilities.flight < 0.5)
    upright = paths.rotations[:, JOINT["spine2"], 2, 1] > 0.3
    possible = bent & on_feet & upright & (_measure_pelvis_heights(paths) > SEAT_HEIGHTS[0])
    spans = [span for span in find_runs(possible & still) if span[1] - span[0] >= SHORTEST_SECONDS * paths.fps]
    # The weight is on the seat from the touch, before the body is still.
    touching, reach = np.zeros(len(seat), bool), round(paths.fps / 2)
    for start, stop in spans:
        touching[start:stop] = True
        for edge, frames in ((start, slice(max(start - reach, 0), start)), (stop - 1, slice(stop, stop + reach))):
            touching[frames] |= (np.abs(seat[frames] - seat[edge]) < TOUCH_REACH).all(1)
    return [
        Stance(SEAT, *span)
        for span in find_runs(touching & possible)
        if span[1] - span[0] >= SHORTEST_SECONDS * paths.fps
    ]


def _measure_pelvis_heights(paths: PartPaths) -> np.ndarray:
    return paths.heights[:, SEAT] - paths.heights[:, FEET].min(1)


def find_seats(paths: PartPaths, probabilities: ContactProbabilities, margin: float = 0.0) -> list[Stance]:
    """The seated spans. `margin` counts the centre of mass as that many metres further behind the feet."""
    rotations, soles = paths.rotations, paths.points[:, paths.body.foot_points]
    left = rotations[:, 0, :, 0]
    ahead = np.cross(left, [0, 0, 1])[:, None]
    along_soles = np.cross(left[:, None], rotations[:, ANKLES][..., 1])
    may_bear = paths.heights[:, FEET] < paths.heights[:, FEET].min(1, keepdims=True) + FOOT_REACH

    def behind(ways: np.ndarray) -> np.ndarray:
        offsets = ((soles - paths.centre[:, None, None]) * ways[:, :, None]).sum(-1).min(2)
        return np.where(may_bear, offsets, np.inf).min(1)

    in_world = behind(ahead) + margin
    shown = (in_world > FAR_BEHIND) | ((in_world > BEHIND) & (behind(along_soles) > 0))
    shown &= _measure_pelvis_heights(paths) < SEAT_HEIGHTS[1]
    return [
        span
        for span in find_seat_candidates(paths, probabilities)
        if shown[span.frames].sum() >= SHORTEST_SECONDS * paths.fps
    ]


def measure_seat_height(paths: PartPaths, stance: Stance) -> float:
    """Metres above the lowest place that the feet reach. They may be lifted for most of the span."""
    heights = _measure_pelvis_heights(paths)[stance.frames]
    return float(np.median(heights[heights > np.quantile(heights, 0.95) - 0.07]))
