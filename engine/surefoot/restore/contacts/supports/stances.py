"""Stances: the spans in which a foot stands still, at any height."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_propagation, gaussian_filter1d, maximum_filter1d, minimum_filter1d

from ....core.motion.motion import Motion
from ....core.motion.skeleton import JOINT
from ....core.runs import find_runs
from ....core.scene.body import SIDES, Body
from ..network import ContactProbabilities
from ..parts import BALLS, FEET, list_part_points

HIPS, KNEES, ANKLES = ([JOINT[f"{side}_{joint}"] for side in SIDES] for joint in ("hip", "knee", "ankle"))
STANDING_PROBABILITY = 0.6
STILL_SPEED = 0.35
"""m/s below which a foot stands still."""
CLIMB_SPEED = 0.3
"""m/s, upward or downward, past which a foot that moves against the other one is not standing."""
PAUSE_SECONDS, PAUSE_DISTANCE = 0.3, 0.06
"""A stance goes on through a gap this short, if the foot has moved no more metres than that."""
ALONE_SECONDS = 0.1
"""A foot that is the only support for this long bears weight."""
FREE_FOOT_TRAVEL = 0.12
"""Metres that the other foot must move meanwhile."""
RISE_ERROR, RISE_ERROR_RATE = 0.05, 0.5
"""Metres, and more for each second between two stances."""
_IN_TIME = np.ones((3, 1), bool)


class PartPaths:
    """Each part's lowest skin, `heights` (T, parts), and its `places` (T, parts, 2). A foot's place is its ball's."""

    def __init__(self, motion: Motion) -> None:
        self.motion, self.body, self.fps = motion, Body(motion.skeleton), motion.fps
        self.joints, self.rotations = motion.in_world()
        self.points, members = self.body.carry(self.joints, self.rotations), list_part_points(self.body)
        self.legs = np.linalg.norm(self.joints[:, HIPS] - self.joints[:, ANKLES], axis=2)
        self.heights = self.body.heights(self.points)[:, members].min(2)
        self.places = self.points[:, members, :2].mean(2)
        self.places[:, FEET] = self.places[:, BALLS]
        self.feet = np.concatenate([self.places[:, FEET], self.heights[:, FEET, None]], axis=2)
        self.centre = self.body.centre_of_mass(self.points)

    def rate(self, values: np.ndarray, seconds: float) -> np.ndarray:
        """Change in a second, smoothed over about `seconds`."""
        return gaussian_filter1d(values, seconds * self.fps, axis=0, order=1, mode="nearest") * self.fps


def measure_extent(points: np.ndarray, frames: float) -> np.ndarray:
    """(T, ...) the diagonal of the box that `points` (T, ..., D) cover in so many `frames` around each."""
    window = max(round(frames), 2)
    return np.linalg.norm(maximum_filter1d(points, window, axis=0) - minimum_filter1d(points, window, axis=0), axis=-1)


class Stance(NamedTuple):
    """`stop` is exclusive. `bears`: for a while the part carried the body alone."""

    part: int
    start: int
    stop: int
    bears: bool = True

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)


def find_foot_stances(paths: PartPaths, probabilities: ContactProbabilities, ignored: np.ndarray) -> list[Stance]:
    """In order of their start, and none in the `ignored` (T,) frames."""
    feet, velocities = paths.feet, paths.rate(paths.feet, 0.04)
    likely = probabilities.contact[:, FEET] > STANDING_PROBABILITY
    # The network doubts a raised foot until it is loaded, so a stance is extended while its foot keeps still.
    against_other = np.linalg.norm(velocities - velocities[:, ::-1], axis=2)
    still = np.minimum(np.linalg.norm(velocities, axis=2), against_other + ~likely[:, ::-1]) < STILL_SPEED
    likely = (
        binary_propagation(likely, _IN_TIME, likely | (still & (probabilities.flight[:, None] < 0.5)))
        & ~ignored[:, None]
    )
    speeds = np.abs(velocities[..., 2])
    standing = likely & ~(likely[:, ::-1] & (speeds > np.maximum(CLIMB_SPEED, speeds[:, ::-1] + CLIMB_SPEED / 2)))
    for foot in FEET:
        for start, stop in find_runs(~standing[:, foot]):
            if start > 0 and stop < len(feet) and stop - start < PAUSE_SECONDS * paths.fps:
                standing[start:stop, foot] = np.linalg.norm(feet[stop, foot] - feet[start - 1, foot]) < PAUSE_DISTANCE

    def bears(foot: int, start: int, stop: int) -> bool:
        return any(
            last - first >= ALONE_SECONDS * paths.fps
            and np.linalg.norm(np.ptp(np.diff(feet[start + first : start + last], axis=1), axis=0)) > FREE_FOOT_TRAVEL
            for first, last in find_runs(~standing[start:stop, 1 - foot])
        )

    found = [Stance(foot, *span, bears(foot, *span)) for foot in FEET for span in find_runs(standing[:, foot])]
    return sorted((stance for stance in found if stance.stop - stance.start > 1), key=lambda stance: stance.start)


def measure_rise(paths: PartPaths, earlier: Stance, later: Stance) -> float:
    """Metres from one stance up to the other. While both stand, it is read within the poses, which do not drift."""
    both = slice(later.start, min(earlier.stop, later.stop))
    if both.start < both.stop:
        return float(np.median(paths.heights[both, later.part] - paths.heights[both, earlier.part]))
    return float(
        paths.heights[later.frames, later.part][:5].min() - paths.heights[earlier.frames, earlier.part][-5:].min()
    )


def estimate_rise_error(paths: PartPaths, earlier: Stance, later: Stance) -> float:
    """Metres by which a capture misjudges that rise."""
    return RISE_ERROR + RISE_ERROR_RATE * max(later.start - earlier.stop, 0) / paths.fps


def find_predecessors(stances: list[Stance]) -> list[int]:
    """For each stance but the first, the earlier one that lasts longest."""
    found, longest = [], 0
    for index, stance in enumerate(stances):
        found.append(longest)
        longest = index if stance.stop > stances[longest].stop else longest
    return found


def stances_to_mask(stances: list[Stance], count: int) -> np.ndarray:
    """(count,) True in the frames of any stance."""
    mask = np.zeros(count, bool)
    for stance in stances:
        mask[stance.frames] = True
    return mask
