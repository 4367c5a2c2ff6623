"""The contact plan: from the network's probabilities to a decision, for each part in each frame."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ...core.scene.terrain import WALKABLE_NORMAL_Z
from .network import ContactProbabilities, predict_contacts
from .parts import BALLS, FEET, HEELS, OTHER_PARTS, list_part_points, spread_to_points

HIGHEST_FOOT, HIGHEST_OTHER_PART = 0.075, 0.12
"""Metres above the body's lowest point. Captures are seldom so wrong that a higher part is really on the floor."""
STEEPEST_FLOOR = 0.05
"""Metres that those heights grow by for each metre from the lowest point."""
SHORTEST_STEP = 0.04
"""Metres. A foot that leaves the floor for an instant and moves less than this never left."""
FLIGHT_ODDS, DOWN_PROBABILITY = 0.4, 0.7
"""Both thresholds favour flight over contact: a foot held a frame too long shortens steps and flattens jumps."""
BRIEF_SECONDS = 0.11
MOST_MISSED_RISE = 0.9
"""Metres of a jump's height that a capture can lose."""
ON_PROP, ON_UNSEEN, ON_PERSON = 1, 2, 3
"""What a brace is on."""


@dataclass(frozen=True)
class ContactPlan:
    """
    down: (T, parts), the parts that rest on the floor. A frame with none is in flight.
    foot_probability, flight_probability: (T,), that a foot is down and that the body flies.
    held_up: (T,), frames in which something unseen carries the body, so that balance does not apply.
    ground: (T, parts, 3), the plane under each part, whose height is plane @ (x, y, 1). None for the floor.
    sliding: (T, parts), the parts that are down but not held in place. None if there are none.
    braces: (T, 42, 3), the place on a wall, a bar or another prop that holds each point, or NaN. None without props.
    braced_on: (T, 42), what carries force to each point other than the ground, or 0. None if nothing ever does.
    brace_normals: (T, 42, 3), the way in which that pushes. Zero for a grip, which can also pull.
    ground_moves: (T, 4, 4), how the ground moves until the next frame. None if it stands still.
    loads: (T, 42, 3), body weights that other people put on each point. None if there are none.
    """

    down: np.ndarray
    foot_probability: np.ndarray
    flight_probability: np.ndarray
    held_up: np.ndarray
    ground: np.ndarray | None = None
    sliding: np.ndarray | None = None
    braces: np.ndarray | None = None
    braced_on: np.ndarray | None = None
    brace_normals: np.ndarray | None = None
    ground_moves: np.ndarray | None = None
    loads: np.ndarray | None = None

    def __getitem__(self, frames: slice) -> "ContactPlan":
        return ContactPlan(**{name: values[frames] for name, values in vars(self).items() if values is not None})

    @property
    def flight(self) -> np.ndarray:
        return self.down.sum(1) == 0

    @property
    def planted(self) -> np.ndarray:
        return self.down if self.sliding is None else self.down & ~self.sliding

    @property
    def is_aside(self) -> np.ndarray | bool:
        """(T, 42) the braces that only steady a body while its weight can be on the ground: walls, grips and people."""
        if self.braced_on is None or self.brace_normals is None:
            return False
        return (self.braced_on == ON_PERSON) | ((self.braced_on > 0) & (self.brace_normals[..., 2] < WALKABLE_NORMAL_Z))

    def planes(self, body: Body) -> np.ndarray | None:
        """(T, 42, 3) the `ground` for each of the body's points."""
        return None if self.ground is None else spread_to_points(body, self.ground)


def plan_contacts(
    motion: Motion,
    probabilities: ContactProbabilities | None = None,
    levels: np.ndarray | None = None,
    steepest: float = STEEPEST_FLOOR,
) -> ContactPlan:
    """For an adult-sized motion on a roughly level floor of any height.

    `levels` (T, parts) tell how far above that floor the ground under each part is.
    """
    contact, flight = probabilities or predict_contacts(motion)
    body = Body(motion.skeleton)
    points, members = body.points(motion), list_part_points(body)
    heights = body.heights(points)
    if levels is None:
        above_lowest = heights[:, members].min(2) - heights.min(1, keepdims=True)
    else:
        above_lowest = heights[:, members].min(2) - levels
        above_lowest -= above_lowest.min(1, keepdims=True)
    places = points[:, members, :2].mean(2)
    apart = np.linalg.norm(places - places[np.arange(len(motion)), above_lowest.argmin(1), None], axis=-1)
    highest = np.where(np.isin(np.arange(len(members)), OTHER_PARTS), HIGHEST_OTHER_PART, HIGHEST_FOOT)
    contact = contact * expit((highest + steepest * apart - above_lowest) / 0.012)

    whole_parts = np.array(FEET + OTHER_PARTS)
    airborne = flight > FLIGHT_ODDS * np.maximum(0.25, contact[:, whole_parts].max(1))
    down = (contact > DOWN_PROBABILITY) & ~airborne[:, None]
    # What is not in flight stands on something.
    unsupported = np.flatnonzero(~airborne & ~down[:, whole_parts].any(1))
    likeliest = (contact - 2 * above_lowest)[:, whole_parts].argmax(1)
    down[unsupported, whole_parts[likeliest[unsupported]]] = True

    brief = round(BRIEF_SECONDS * motion.fps)
    for part in whole_parts:
        place = places[:, part]
        for start, stop in find_runs(~down[:, part]):
            if start > 0 and stop < len(motion) and stop - start <= brief:
                stayed = np.linalg.norm(place[stop] - place[start - 1]) < SHORTEST_STEP
                down[start:stop, part] = stayed and not airborne[start:stop].any()
            elif part not in FEET and stop - start <= 2 * brief < len(motion) and (start == 0 or stop == len(motion)):
                # The network sees only one side of the clip's first and last frames.
                frames = slice(max(start - 1, 0), stop + 1)
                spread = np.ptp(np.column_stack([place, above_lowest[:, part]])[frames], axis=0)
                down[start:stop, part] = spread.max() < SHORTEST_STEP / 2 and not airborne[start:stop].any()
        for start, stop in find_runs(down[:, part]):
            if stop - start == 1 and down[start, whole_parts].sum() > 1:
                down[start, part] = False

    heel_likelier = contact[:, HEELS] > contact[:, BALLS]
    sure = 0.5 * contact[:, FEET]
    down[:, HEELS] = down[:, FEET] & (heel_likelier | (contact[:, HEELS] > sure))
    down[:, BALLS] = down[:, FEET] & (~heel_likelier | (contact[:, BALLS] > sure))
    held_up = find_suspended_frames(~down.any(1), body.centre_of_mass(points)[:, 2], motion.fps)
    ground = None if levels is None else levels[..., None] * [0, 0, 1]
    return ContactPlan(down, contact[:, FEET].max(1), flight, held_up, ground)


def find_suspended_frames(flight: np.ndarray, height: np.ndarray, fps: float) -> np.ndarray:
    held_up = np.zeros_like(flight)
    for start, stop in find_runs(flight):
        ballistic_rise = GRAVITY / 8 * ((stop - start) / fps) ** 2
        held_up[start:stop] = ballistic_rise > np.ptp(height[start:stop]) + MOST_MISSED_RISE
    return held_up
