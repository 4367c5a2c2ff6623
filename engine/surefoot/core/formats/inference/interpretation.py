"""From tracks as their file has them to motions that are Z up, in metres, at their true rate."""

from dataclasses import replace

import numpy as np

from ...errors import SurefootError
from ...motion.motion import Motion
from ..captures import Ambiguity, Capture, RawCapture
from .floor import infer_floor_height, infer_tilt
from .frame_rate import infer_frame_rate
from .travel import has_no_path, infer_travel
from .unit import UNITS, convert_to_metres
from .up_axis import TO_Z_UP, infer_up_axis


def interpret(tracks: list[RawCapture], fps: float | None, up: str | None, unit: str | None) -> list[Capture]:
    """What the user gives is taken as it is. People of one file share a camera, so also a tilt and a rate."""
    for what, value, choices in (("up axis", up, TO_Z_UP), ("unit", unit, UNITS)):
        if value is not None and value not in choices:
            raise SurefootError(f"The {what} is {value!r}. Give one of {', '.join(choices)}.")
    if fps is not None:
        tracks = [replace(track, motion=replace(track.motion, fps=float(fps))) for track in tracks]
    tracks = [_upright(convert_to_metres(track, unit), up) for track in tracks]
    if Ambiguity.TILT in tracks[0].ambiguities:
        turn = infer_tilt([track.motion for track in tracks])
        note = "It was in camera space. The floor was told from how the body stands."
        tracks = [replace(track, motion=track.motion.turned(turn)).with_notes(note) for track in tracks]
    tracks = [_on_the_floor(_travelling(track)) for track in tracks]
    if fps is None:
        tracks = _at_the_true_rate(tracks)
    return [Capture(track.motion, [*track.notes, *_gaps(track.motion)], track.first_frame) for track in tracks]


def _upright(track: RawCapture, up: str | None) -> RawCapture:
    if up is None and track.can_infer(Ambiguity.UP) and (up := infer_up_axis(track.motion, track.up)) != track.up:
        track = track.with_notes(f"The motion had {up} up instead of {track.up}, and was stood upright.")
    return replace(track, motion=track.motion.turned(TO_Z_UP[up or track.up]), up="Z")


def _travelling(track: RawCapture) -> RawCapture:
    if track.can_infer(Ambiguity.TRAVEL) and has_no_path(track.motion) and (motion := infer_travel(track.motion)):
        return replace(track, motion=motion).with_notes("It stores no path, so one was recovered from the steps.")
    return track


def _on_the_floor(track: RawCapture) -> RawCapture:
    if Ambiguity.FLOOR not in track.ambiguities:
        return track
    return replace(track, motion=track.motion.shifted(np.array([0, 0, -infer_floor_height(track.motion)])))


def _at_the_true_rate(tracks: list[RawCapture]) -> list[RawCapture]:
    stated = tracks[0].motion.fps
    if rate := infer_frame_rate([track.motion for track in tracks if track.can_infer(Ambiguity.RATE)]):
        note = f"Its jumps fall too slowly for {stated:g} fps, so {rate:g} fps is used. Set the rate if that is wrong."
        return [replace(track, motion=replace(track.motion, fps=rate)).with_notes(note) for track in tracks]
    note = f"No frame rate is stored, so {stated:g} fps is assumed. Set it if that is wrong."
    return [track if track.has_stored_rate else track.with_notes(note) for track in tracks]


def _gaps(motion: Motion) -> list[str]:
    count = 0 if motion.missing is None else motion.missing.sum()
    return [f"The track lacks {count} of its frames. A restore regenerates them."] if count else []
