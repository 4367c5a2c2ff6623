"""Checks that a restore's options are within their limits and suit the clip."""

from collections.abc import Iterable, Sequence, Sized
from numbers import Integral
from typing import Any

import numpy as np

from . import checks
from .errors import SurefootError
from .flaws import check_flaws
from .motion.limits import check_limits, fewest_frames
from .motion.motion import Motion
from .options import OPTION_SPECS, Options, OptionSpec
from .physics_report import CONTACT_PARTS
from .review import FACTOR_LIMITS, MOST_OVERRIDES, OVERRIDE_LABELS, Override
from .scene.limits import MOST_CHARACTERS, MOST_COLLIDERS, check_triangle_count
from .scene.pins import MOST_PINS, PIN_PARTS, Pin, name_pin

_RATE_TOLERANCE = 1e-4
"""Two frame rates whose ratio is this close to 1 count as the same."""
_FARTHEST_PIN = 1e6
"""Metres."""


def check_options(options: Options, motion: Motion) -> None:
    check_limits(motion)
    for spec in OPTION_SPECS.values():
        _check_declared_limits(spec, getattr(options, spec.name))
    check_flaws(options.flaws or (), len(motion))
    if "pelvis" in [checks.require_joint("locked", joint) for joint in options.locked]:
        raise SurefootError("The pelvis cannot be locked, since it carries the body. Lock other bones.")
    if len(options.colliders) > MOST_COLLIDERS:
        raise SurefootError(f"There are {len(options.colliders)} colliders. Use at most {MOST_COLLIDERS}.")
    check_triangle_count(sum(len(collider.triangles) for collider in options.colliders), "colliders")
    for contact in options.contacts or ():
        if contact.part not in CONTACT_PARTS:
            part, advice = checks.abbreviate(contact.part), checks.suggest_name(contact.part, CONTACT_PARTS)
            raise SurefootError(f"A contact names {part}, which is no part of the body. {advice}")
        _check_span(f"The {contact.part} contact", (contact.first, contact.last), len(motion))
    check_overrides(options.overrides, len(motion))
    _check_frames("key_frames", options.key_frames, len(motion))
    _check_frames("held_frames", () if options.held_frames is None else options.held_frames, len(motion))
    check_pins(options.pins, len(motion))
    if options.frames is not None:
        _check_span("The range", options.frames, len(motion))
        if options.frames[1] - options.frames[0] + 1 < (fewest := fewest_frames(motion.fps)):
            raise SurefootError(f"The range is too short to restore. Give at least {fewest} frames.")
        if options.loop or options.in_place:
            raise SurefootError("A range cannot loop or be put in place, since the other frames must stay. Choose one.")
    earlier = options.earlier and options.earlier.motion
    if earlier and (len(earlier) != len(motion) or abs(earlier.fps / motion.fps - 1) > _RATE_TOLERANCE):
        raise SurefootError(
            "The earlier result has another length or rate than the clip. Restore the whole clip again."
        )


def check_overrides(overrides: Any, frame_count: int) -> None:
    if not (isinstance(overrides, tuple | list) and all(isinstance(each, Override) for each in overrides)):
        raise SurefootError(
            f"overrides is {checks.abbreviate(overrides)}. Give a tuple of Override(first, last, kind)."
        )
    if len(overrides) > MOST_OVERRIDES:
        raise SurefootError(f"There are {len(overrides)} overrides. Use at most {MOST_OVERRIDES}.")
    for override in overrides:
        if not (isinstance(override.kind, str) and override.kind in OVERRIDE_LABELS):
            kind, advice = checks.abbreviate(override.kind), checks.suggest_name(override.kind, OVERRIDE_LABELS)
            raise SurefootError(f"An override's kind is {kind}, which is unknown. {advice}")
        _check_span(f"The {override.kind} override", (override.first, override.last), frame_count)
        checks.require_number("An override's factor", override.factor, *FACTOR_LIMITS)
        if override.factor != 1 and override.kind != "time_scale":
            raise SurefootError(
                f"The {override.kind} override has a factor, which only time_scale takes. Leave it out."
            )


def _check_frames(name: str, frames: Any, frame_count: int) -> None:
    if not isinstance(frames, tuple | list | range):
        raise SurefootError(f"{name} is {checks.abbreviate(frames)}. Give a tuple of frame numbers.")
    for frame in frames:
        checks.require_whole_number(f"One of the {name.replace('_', ' ')}", frame, 0, frame_count - 1)


def check_pins(pins: Any, frame_count: int) -> None:
    if not (isinstance(pins, tuple | list) and all(isinstance(each, Pin) for each in pins)):
        raise SurefootError(f"pins is {checks.abbreviate(pins)}. Give a tuple of Pin(part, first, last, place).")
    if len(pins) > MOST_PINS:
        raise SurefootError(f"There are {len(pins)} pins. Use at most {MOST_PINS}.")
    pinned = np.zeros((frame_count, len(PIN_PARTS)), bool)
    for index, pin in enumerate(pins):
        if not (isinstance(pin.part, str) and pin.part in PIN_PARTS):
            part, advice = checks.abbreviate(pin.part), checks.suggest_name(pin.part, PIN_PARTS)
            raise SurefootError(f"A pin names {part}, which is no hand or foot. {advice}")
        name = name_pin(pin, index)
        _check_span(name, (pin.first, pin.last), frame_count)
        if (frames := pinned[pin.first : pin.last + 1, PIN_PARTS.index(pin.part)]).any():
            raise SurefootError(f"{name} shares frames with an earlier pin of that part. Shorten one of them.")
        frames[:] = True
        if pin.place is not None and not _is_place(pin.place, len(frames)):
            raise SurefootError(
                f"{name} is at {checks.abbreviate(pin.place)}. "
                f"Give x, y and z in metres, once or for each of its {len(frames)} frames."
            )


def _is_place(place: Any, frame_count: int) -> bool:
    try:
        points = np.array(place)
    except (TypeError, ValueError):
        return False
    is_numbers = points.dtype.kind in "iuf" and points.shape in ((3,), (frame_count, 3))
    return is_numbers and bool((np.abs(points) < _FARTHEST_PIN).all())


def check_characters(motions: Sequence[Motion], per_person_options: Sized) -> None:
    """Check that these clips can be restored together."""
    if not 0 < len(motions) <= MOST_CHARACTERS:
        raise SurefootError(f"There are {len(motions)} people. Restore from 1 to {MOST_CHARACTERS} together.")
    if len(per_person_options) != len(motions):
        raise SurefootError(
            f"There are {len(motions)} people, and options for {len(per_person_options)}. Give each their own."
        )
    rates = [motion.fps for motion in motions]
    if max(rates) > min(rates) * (1 + _RATE_TOLERANCE):
        raise SurefootError(f"The clips play at {min(rates):g} and {max(rates):g} fps. Give all of them one rate.")


def _check_declared_limits(spec: OptionSpec, value: Any) -> None:
    if value is None and spec.default is None:
        return
    if spec.choices and value not in spec.choices:
        raise SurefootError(f"{spec.name} is {checks.abbreviate(value)}. Give {' or '.join(spec.choices)}.")
    if spec.limits:
        least, most = spec.limits
        if spec.holds(int):
            checks.require_whole_number(spec.name, value, least, most)
        else:
            checks.require_number(spec.name, value, least, most, spec.unit)


def _check_span(what: str, span: Iterable[int], frame_count: int) -> None:
    first, last = span
    if not (isinstance(first, Integral) and isinstance(last, Integral) and 0 <= int(first) <= int(last) < frame_count):
        raise SurefootError(f"{what} is frames {first} to {last}. Give frames from 0 to {frame_count - 1}, in order.")
