"""Pins in a motion's own frames and space. The whole body goes where pinned feet land, and contacts follow pins."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.errors import SurefootError
from ...core.motion.leg_ik import ANKLES
from ...core.motion.motion import Motion
from ...core.review import format_length
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...core.scene.pin_points import list_pin_points, locate_parts
from ...core.scene.pins import PIN_PARTS
from ...core.scene.terrain import evaluate_planes
from ..contacts.parts import FEET, PART_NAMES
from ..contacts.plan import ContactPlan
from ..contacts.spans import PLANTED, SLIDING, apply_states, plan_to_states
from .retiming import solve_chain
from .settings import KeyedSettings
from .stances import follow_feet

_PARTS = [PART_NAMES.index(part) for part in PIN_PARTS]
_PULL = 100.0
"""Of a pinned foot on the body, where keeping the speed of a flight has 1."""


class PlacedPin(NamedTuple):
    """`part` indexes `PIN_PARTS`. `places` (N, 3) are for its `frames` (N,) of one motion, in that motion's space."""

    name: str
    part: int
    frames: np.ndarray
    places: np.ndarray

    @property
    def is_foot(self) -> bool:
        return _PARTS[self.part] in FEET

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.places, axis=0).max() > 1e-4)

    def make_reach_error(self, metres: float, where: str) -> SurefootError:
        gap = format_length(1000 * metres)
        return SurefootError(f"{self.name} is out of reach: it is {gap} {where}. Move the pin, or pin fewer frames.")


def tabulate_pins(pins: Iterable[PlacedPin], count: int) -> np.ndarray:
    """(count, 4, 3), with NaN where a part is free."""
    places = np.full((count, len(PIN_PARTS), 3), np.nan)
    for pin in pins:
        places[pin.frames, pin.part] = pin.places
    return places


def trim_to_stance(pin: PlacedPin, flight: np.ndarray) -> PlacedPin:
    """A foot's pin marks where it stands. Frames at its ends in which the body is still in flight are left out."""
    down = np.flatnonzero(~flight[pin.frames])
    kept = slice(down[0], down[-1] + 1) if pin.is_foot and len(down) and not pin.moves else slice(None)
    return pin._replace(frames=pin.frames[kept], places=pin.places[kept])


def steer_path(
    motion: Motion, plan: ContactPlan, pins: Sequence[PlacedPin], anchored: np.ndarray, size: float, s: KeyedSettings
) -> Motion:
    """Moves the body over its pinned feet, by longer or shorter flights and steps. `anchored` (T,) frames stay."""
    errors = (tabulate_pins(pins, len(motion)) - locate_parts(motion))[:, 2:, :2]
    stands = np.isfinite(errors[..., 0]) & plan.down[:, FEET]
    if not stands.any():
        return motion
    on_both = (plan.planted[1:, FEET] & plan.planted[:-1, FEET]).all(1)
    mobility = np.where(plan.flight[1:] | plan.flight[:-1], 1.0, np.where(on_both, 1e-7, s.step_mobility))
    loads = _PULL * np.where(stands[..., None], errors, 0).sum(1)
    offsets = solve_chain(1 / mobility, _PULL * stands.sum(1) + 1e10 * anchored, loads)
    speeds = np.linalg.norm(np.diff(offsets, axis=0), axis=1) * motion.fps * ~on_both
    if (too_fast := speeds > s.fastest_detour * np.sqrt(mobility)).any():
        frame = too_fast.argmax()
        pin = min((each for each in pins if each.is_foot), key=lambda each: (each.frames[-1] <= frame, each.frames[0]))
        gap = size * np.linalg.norm(errors[pin.frames[0], pin.part - 2])
        raise pin.make_reach_error(gap, "from where the foot comes down, too far for the jump or the steps before it")
    offsets, (joints, rotations) = np.pad(offsets, ((0, 0), (0, 1))), motion.in_world()
    ankles = joints[:, ANKLES] + offsets[:, None]
    for foot in FEET:
        for start, stop in find_runs(plan.planted[:, foot]):
            ankles[start:stop, foot] += offsets[start:stop].mean(0) - offsets[start:stop]
    return follow_feet(motion.shifted(offsets), ankles, rotations[:, ANKLES], plan.down[:, FEET])


def rest_on_pins(
    motion: Motion, plan: ContactPlan, pins: Sequence[PlacedPin], settings: KeyedSettings
) -> tuple[ContactPlan, list[PlacedPin]]:
    """Makes the contacts agree with the pins. A pin on the ground gets NaN heights, since the ground decides them."""
    body, states, held_up = Body(motion.skeleton), plan_to_states(plan), plan.held_up.copy()
    ground = np.zeros((*states.shape, 3)) if plan.ground is None else plan.ground.copy()
    rested = []
    for pin in pins:
        part, places = _PARTS[pin.part], pin.places.copy()
        skin = places[:, 2] - (0 if pin.is_foot else body.point_radii[list_pin_points(body)[pin.part, 0]])
        above = skin - evaluate_planes(ground[pin.frames, part], places)
        is_near, is_flying = np.abs(above) < settings.pin_snap, plan.flight[pin.frames]
        down = (states[pin.frames, part] > 0) | ((above < settings.touching / 2) & is_near & ~is_flying)
        states[pin.frames[down], part] = SLIDING if pin.moves else PLANTED
        for start, stop in find_runs(states[:, part] > 0):  # the whole contact is on the pin's level
            inside = (pin.frames >= start) & (pin.frames < stop)
            if (inside & ~is_near & (skin > 0)).any():
                levels = np.interp(np.arange(start, stop), pin.frames[inside], skin[inside])
                ground[start:stop, [part, part + 2, part + 4] if pin.is_foot else [part]] = levels[:, None, None] * [
                    0,
                    0,
                    1,
                ]
                is_near &= ~inside
        places[down & is_near, 2] = np.nan
        held_up[pin.frames] |= is_flying
        rested.append(pin._replace(places=places))
    plan = apply_states(motion, plan, states)
    return replace(plan, held_up=held_up, ground=ground if ground.any() else None), rested
