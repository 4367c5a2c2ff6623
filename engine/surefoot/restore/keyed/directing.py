"""Carries out the animator's directions: changes the reference that the optimiser stays near, and sets its goals."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import SurefootError
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.motion.skeleton import JOINT_NAMES
from ...core.options import Options
from ...core.review import Override
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...core.scene.pin_points import list_pin_points, locate_parts
from ...core.scene.pins import PIN_PARTS, Pin, name_pin
from ...core.scene.terrain import Terrain
from ..blending import blend_difference
from ..contacts.parts import FEET, PART_NAMES
from ..contacts.plan import ContactPlan
from ..editing.clip_setup import ClipSetup
from ..reference.estimation import Reference
from ..trajectory import Trajectory
from ..trajopt.goals import Goals
from ..trajopt.linearisation import SHIFTS, TURN_JOINTS, TURNS, UNKNOWNS
from .blocking import Blocking
from .keyed_reference import apply_blocking
from .overlap import add_overlap
from .pin_checks import check_reached, check_within_reach
from .pinning import PlacedPin, rest_on_pins, steer_path, tabulate_pins, trim_to_stance
from .reaching import reach_pins
from .settings import KEYED_SETTINGS, KeyedSettings

_PARTS = [PART_NAMES.index(part) for part in PIN_PARTS]
_GIVES_WAY = np.array(
    [JOINT_NAMES[joint].endswith(("pelvis", "hip", "knee", "ankle", "foot")) for joint in TURN_JOINTS]
)


@dataclass(frozen=True, eq=False)
class Directions:
    """What the animator asks of one clip. Frames are the result's, and the solved ones begin at `first`.

    pins: in the world. A pin that stays where it starts has NaN places.
    """

    options: Options
    blocking: Blocking | None
    first: int
    held: list[int]
    pins: list[PlacedPin]
    settings: KeyedSettings = KEYED_SETTINGS

    @property
    def fixes_place(self) -> bool:
        return bool(self.blocking or self.pins)

    def adjust_options(self, options: Options, count: int) -> Options:
        """Key poses are level, a floaty jump is not slow motion, and the frames between keys give way."""
        if not self.blocking:
            return options
        assumed = Override(0, count - 1, "keep_tilt"), Override(0, count - 1, "time_scale")
        closeness = options.closeness - self.settings.inbetween_freedom * bool(options.key_frames)
        return replace(options, overrides=(*assumed, *options.overrides), closeness=closeness)


def read_directions(setup: ClipSetup) -> Directions | None:
    """None if the options give none."""
    options, blocking = setup.options, setup.blocking
    if not (options.is_directed and options.physics):
        return None
    if options.pins and setup.cycle.in_place:
        raise SurefootError("A clip that stays in place has no fixed places for pins. Remove them, or let it travel.")
    held = options.key_frames if options.held_frames is None else options.held_frames
    terrain, body = setup.props or Terrain((), options.floor_height), Body(setup.motion.skeleton)
    pins = [_place_pin(pin, index, blocking, terrain, body) for index, pin in enumerate(options.pins)]
    moved = blocking.move_frames(held) if blocking else list(held)
    return Directions(options, blocking, setup.frames.solved.start, moved, pins)


def _place_pin(pin: Pin, index: int, blocking: Blocking | None, terrain: Terrain, body: Body) -> PlacedPin:
    first, last = blocking.move_frames((pin.first, pin.last)) if blocking else (pin.first, pin.last)
    part, frames = PIN_PARTS.index(pin.part), np.arange(first, last + 1)
    places = np.broadcast_to(np.nan if pin.place is None else np.array(pin.place, float), (len(frames), 3)).copy()
    if pin.part.endswith("hand") and pin.place is not None:  # a palm that is put on a surface rests on it
        radius = body.point_radii[list_pin_points(body)[part, 0]]
        touching = terrain.find_contacts(places, np.full(len(places), radius))
        places[touching.spheres] -= touching.gaps[:, None] * touching.normals
        places[np.abs(places[:, 2] - terrain.floor_height) < radius, 2] = terrain.floor_height + radius
    return PlacedPin(name_pin(pin, index), part, frames, places)


def direct_reference(reference: Reference, directions: Directions) -> tuple[Reference, list[PlacedPin]]:
    """Also returns the pins in the reference's space."""
    clip, settings = reference.clip, directions.settings
    times, size = directions.first + clip.times, clip.original.skeleton.size
    if directions.blocking:
        reference = apply_blocking(reference, directions.blocking, times, directions.options, settings)
    motion, plan = reference.motion, reference.plan
    motion = add_overlap(motion, plan, directions.options, settings)

    placement, pins = clip.find_placement(motion), []
    for pin in directions.pins:
        if len(frames := _find_frames(times, pin.frames[0], pin.frames[-1])):
            places = _sample_places(pin, times[frames])
            pin = trim_to_stance(pin._replace(frames=frames, places=placement.to_canonical(places)), plan.flight)
            pins.append(_keep_first_place(pin, motion))
    if pins:
        anchored = np.isfinite(reference.pins).any((1, 2)) if reference.pins is not None else times <= times[0]
        motion = steer_path(motion, plan, pins, anchored, size, settings)
        check_within_reach(motion, pins, size, settings)
        plan, pins = rest_on_pins(motion, plan, pins, settings)
        motion = reach_pins(
            motion, pins, plan.down[:, _PARTS], settings.pin_ease * motion.fps, directions.options.locked
        )
    places = tabulate_pins(pins, len(motion))
    if directions.blocking:
        _keep_marks(places, motion, plan, [_find_frames(times, frame, frame) for frame in directions.held])
    goals = Goals(_weigh_holds(plan, times, directions), places)
    level = blend_difference(reference.level, reference.motion, motion, np.ones(len(motion)))  # no change to review
    return replace(reference, level=level, motion=motion, plan=plan, goals=goals), pins


def check_pins(trajectory: Trajectory, pins: list[PlacedPin], directions: Directions) -> None:
    check_reached(trajectory.target, pins, trajectory.clip.original.skeleton.size, directions.settings)


def close_pins(settled: Motion, trajectory: Trajectory, directions: Directions) -> Motion:
    """Puts the result exactly on its pins, in frames that lay between the optimiser's too. Heights of contacts stay."""
    down = trajectory.clip.per_original_frame(trajectory.plan.down)
    flight = down.sum(1) == 0 if directions.blocking is None else directions.blocking.flight[directions.first :]
    pins = []
    for pin in directions.pins:
        frames = pin.frames - directions.first
        if (inside := (frames >= 0) & (frames < len(settled))).any():
            pin = trim_to_stance(pin._replace(frames=frames[inside], places=pin.places[inside]), flight)
            pin = _keep_first_place(pin, settled)
            pin.places[down[pin.frames, _PARTS[pin.part]] | (pin.is_foot and not pin.moves), 2] = np.nan
            pins.append(pin)
    ease = directions.settings.pin_ease * settled.fps
    return reach_pins(settled, pins, down[:, _PARTS], ease, directions.options.locked) if pins else settled


def _find_frames(times: np.ndarray, first: float, last: float) -> np.ndarray:
    """The indices of the `times` from `first` to `last`, or of the nearest if that span lies between two of them."""
    start, stop = np.searchsorted(times, [first - 1e-3, last + 1e-3])
    if 0 < start == stop < len(times):
        return np.array([start - int(first - times[start - 1] < times[start] - first)])
    return np.arange(start, stop)


def _sample_places(pin: PlacedPin, times: np.ndarray) -> np.ndarray:
    return sample_linearly(np.vstack([pin.places, pin.places[-1:]]), times - pin.frames[0])


def _keep_first_place(pin: PlacedPin, motion: Motion) -> PlacedPin:
    start = locate_parts(motion[pin.frames[0] : pin.frames[0] + 1])[0, pin.part]
    return pin._replace(places=np.where(np.isnan(pin.places), start, pin.places))


def _keep_marks(places: np.ndarray, motion: Motion, plan: ContactPlan, held: list[np.ndarray]) -> None:
    """Adds to `places` (T, 4, 3): each stance that has no pin stands where it does in its middle held pose."""
    is_held, feet = np.isin(np.arange(len(motion)), np.concatenate([[], *held])), locate_parts(motion)[:, 2:, :2]
    for foot in FEET:
        for start, stop in find_runs(plan.planted[:, foot]):
            frames, marks = start + np.flatnonzero(is_held[start:stop]), places[:, 2 + foot]
            if len(frames) and np.isnan(marks[start:stop]).all():
                marks[frames[len(frames) // 2], :2] = feet[frames[len(frames) // 2], foot]


def _weigh_holds(plan: ContactPlan, times: np.ndarray, directions: Directions) -> np.ndarray:
    settings, holds = directions.settings, np.zeros((len(times), UNKNOWNS))
    falls = plan.flight & ~plan.held_up
    for frame in directions.held:
        rows = _find_frames(times, frame, frame)
        holds[rows, TURNS] = 1 / np.where(_GIVES_WAY, settings.held_leg_turn, settings.held_turn)
        holds[rows[~falls[rows]], SHIFTS] = bool(directions.blocking) / settings.held_place
    for top in directions.blocking.tops if directions.blocking else ():
        holds[_find_frames(times, top, top), 2] = 1 / settings.held_top
    return holds
