"""Converts between the contact plan and the spans that an animator edits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.physics_report import CONTACT_PARTS
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...core.scene.contacts import Contact
from .parts import BALLS, FEET, HEELS, PART_NAMES, list_part_points
from .plan import FLIGHT_ODDS, ContactPlan, find_suspended_frames

FREE, PLANTED, SLIDING = range(3)
LEVEL_SOLE = 0.03
"""Metres. A heel or ball is down with its foot if it is no higher than this above the rest of it."""
GLIDING_HEIGHT = 0.03
"""Metres above the body's lowest point within which a foot that may slide is on the floor."""


def contacts_to_states(contacts: Iterable[Contact], count: int) -> np.ndarray:
    """(count, parts) `FREE`, `PLANTED` or `SLIDING`."""
    states = np.full((count, len(PART_NAMES)), FREE)
    for contact in contacts:
        states[contact.first : contact.last + 1, PART_NAMES.index(contact.part)] = (
            SLIDING if contact.sliding else PLANTED
        )
    return states


def states_to_contacts(states: np.ndarray, first: int = 0) -> list[Contact]:
    """The spans of `states` (T, parts), whose first row is frame `first`."""
    return [
        Contact(part, first + start, first + stop - 1, state == SLIDING)
        for part in CONTACT_PARTS
        for state in (PLANTED, SLIDING)
        for start, stop in find_runs(states[:, PART_NAMES.index(part)] == state)
    ]


def plan_to_states(plan: ContactPlan) -> np.ndarray:
    return np.where(plan.planted, PLANTED, np.where(plan.down, SLIDING, FREE))


def apply_states(motion: Motion, plan: ContactPlan, states: np.ndarray) -> ContactPlan:
    """The plan with these `states` of its whole parts. A foot that is newly down stands on whichever end is lower."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    heights, down = body.heights(points)[:, list_part_points(body)].min(2), states != FREE
    for ends in (HEELS, BALLS):
        level = heights[:, ends] < heights[:, FEET] + LEVEL_SOLE
        down[:, ends] = down[:, FEET] & np.where(plan.down[:, FEET], plan.down[:, ends], level)
    held_up = find_suspended_frames(~down.any(1), body.centre_of_mass(points)[:, 2], motion.fps)
    return replace(plan, down=down, sliding=states == SLIDING, held_up=held_up)


def find_sliding_states(motion: Motion, plan: ContactPlan) -> np.ndarray:
    """The states when feet slide. The network takes a moving foot for a lifted one, so the pose decides."""
    body, states = Body(motion.skeleton), plan_to_states(plan)
    heights = body.heights(body.points(motion))
    low = heights[:, body.foot_points].min(2) < heights.min(1, keepdims=True) + GLIDING_HEIGHT
    states[:, FEET] = SLIDING * (plan.down[:, FEET] | (low & (plan.flight_probability < FLIGHT_ODDS)[:, None]))
    return states
