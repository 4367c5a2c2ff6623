"""Turn raw captures into motions that are Z up, in metres, and at their true frame rate."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import SurefootError
from ...motion.motion import Motion
from ...runs import find_runs
from ..captures import Ambiguity, Capture, RawCapture
from .floor import FloorSettings, infer_floor_height, infer_tilt
from .frame_rate import FrameRateSettings, infer_frame_rate
from .soles import SoleSettings, level_soles
from .travel import TravelSettings, has_no_path, infer_travel, steady_depth
from .unit import UNITS, UnitSettings, convert_to_metres
from .up_axis import TO_Z_UP, UpAxisSettings, infer_up_axis


@dataclass(frozen=True)
class InferenceSettings:
    """The thresholds of every step."""

    unit: UnitSettings = field(default_factory=UnitSettings)
    up_axis: UpAxisSettings = field(default_factory=UpAxisSettings)
    floor: FloorSettings = field(default_factory=FloorSettings)
    soles: SoleSettings = field(default_factory=SoleSettings)
    travel: TravelSettings = field(default_factory=TravelSettings)
    frame_rate: FrameRateSettings = field(default_factory=FrameRateSettings)


def interpret(
    people: list[RawCapture],
    fps: float | None = None,
    up: str | None = None,
    unit: str | None = None,
    settings: InferenceSettings = InferenceSettings(),
) -> list[Capture]:
    """Resolve each capture's ambiguities. The user's `fps`, `up` and `unit` are taken as given.

    The people of one file share a camera, so they get one tilt and one frame rate.
    """
    for what, value, choices in (("up axis", up, TO_Z_UP), ("unit", unit, UNITS)):
        if value is not None and value not in choices:
            raise SurefootError(f"The {what} is {value!r}. Give one of {', '.join(choices)}.")
    if fps is not None:
        people = [replace(raw, motion=replace(raw.motion, fps=float(fps))) for raw in people]
    people = [convert_to_metres(raw, unit, settings.unit) for raw in people]
    people = [_turn_z_up(raw, up, settings.up_axis) for raw in people]
    people = _leave_camera_space(people, settings)
    people = [_level_soles(raw, settings.soles) for raw in people]
    people = [_add_travel(raw, settings.travel) for raw in people]
    people = [_put_on_floor(raw, settings.floor) for raw in people]
    if fps is None:
        people = _correct_frame_rate(people, settings.frame_rate)
    return [Capture(raw.motion, [*raw.notes, *_describe_gaps(raw.motion)], raw.first_frame) for raw in people]


def _turn_z_up(raw: RawCapture, up: str | None, settings: UpAxisSettings) -> RawCapture:
    if up is None and raw.can_infer(Ambiguity.UP) and (up := infer_up_axis(raw.motion, raw.up, settings)) != raw.up:
        note = f"The motion had {up} up instead of {raw.up}, and was stood upright."
        raw = raw.with_notes(f"{note} If that is wrong, set Up to {raw.up} (--up {raw.up}).")
    return replace(raw, motion=raw.motion.turned(TO_Z_UP[up or raw.up]), up="Z")


def _leave_camera_space(people: list[RawCapture], settings: InferenceSettings) -> list[RawCapture]:
    if Ambiguity.TILT not in people[0].ambiguities:
        return people
    rotation = infer_tilt([raw.motion for raw in people], settings.floor)
    note = "It was in camera space. The floor was told from the feet, and the distance from the camera from the steps."
    people = [replace(raw, motion=raw.motion.turned(rotation)).with_notes(note) for raw in people]
    return [
        replace(raw, motion=steady_depth(raw.motion, settings.travel))
        if raw.can_infer(Ambiguity.TILT) and not has_no_path(raw.motion)
        else raw
        for raw in people
    ]


def _level_soles(raw: RawCapture, settings: SoleSettings) -> RawCapture:
    if not raw.can_infer(Ambiguity.FOOT_ROLL):
        return raw
    return replace(raw, motion=level_soles(raw.motion, Ambiguity.FOOT_PITCH not in raw.ambiguities, settings))


def _add_travel(raw: RawCapture, settings: TravelSettings) -> RawCapture:
    if raw.can_infer(Ambiguity.TRAVEL) and has_no_path(raw.motion) and (motion := infer_travel(raw.motion, settings)):
        return replace(raw, motion=motion).with_notes("It stores no path, so one was recovered from the steps.")
    return raw


def _put_on_floor(raw: RawCapture, settings: FloorSettings) -> RawCapture:
    if Ambiguity.FLOOR not in raw.ambiguities:
        return raw
    return replace(raw, motion=raw.motion.shifted(np.array([0, 0, -infer_floor_height(raw.motion, settings)])))


def _correct_frame_rate(people: list[RawCapture], settings: FrameRateSettings) -> list[RawCapture]:
    stated = people[0].motion.fps
    if rate := infer_frame_rate([raw.motion for raw in people if raw.can_infer(Ambiguity.RATE)], settings):
        note = f"Its jumps fall too slowly for {stated:g} fps, so {rate:g} fps is used. "
        note += f"If that is wrong, set Frame Rate to {stated:g} (--fps {stated:g})."
        return [replace(raw, motion=replace(raw.motion, fps=rate)).with_notes(note) for raw in people]
    note = f"No frame rate is stored, so {stated:g} fps is assumed. If that is wrong, set Frame Rate (--fps)."
    return [raw if raw.has_stored_rate else raw.with_notes(note) for raw in people]


def _describe_gaps(motion: Motion) -> list[str]:
    if motion.missing is None or not (runs := find_runs(motion.missing)):
        return []
    spans = [f"{start}-{stop - 1}" if stop > start + 1 else str(start) for start, stop in runs[:3]]
    listed = ", ".join(spans) + (" and more" if runs[3:] else "")
    count = motion.missing.sum()
    return [f"The track lacks {count} of its frames ({listed}, counting from 0). A restore regenerates them."]
