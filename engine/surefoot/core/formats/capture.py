"""From tracks as their file has them to motions that are Z up, in metres, at their true rate."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from .clues.floor import floor_height, levelling
from .clues.frame_rate import true_rate
from .clues.travel import has_no_path, with_travel
from .clues.unit import UNITS, in_metres
from .clues.up_axis import TO_Z_UP, likeliest_up
from .track import Doubt, Track


@dataclass(frozen=True)
class Capture:
    """One person's motion.

    notes: what had to be assumed, mended or left out, a line each.
    first_frame: where the motion starts in its video or scene, counting from 0.
    """

    motion: Motion
    notes: list[str]
    first_frame: int = 0


def interpreted(tracks: list[Track], fps: float | None, up: str | None, unit: str | None) -> list[Capture]:
    """What the user gives is taken as it is. People of one file share a camera, so also a tilt and a rate."""
    for what, value, choices in (("up axis", up, TO_Z_UP), ("unit", unit, UNITS)):
        if value is not None and value not in choices:
            raise SurefootError(f"The {what} is {value!r}. Give one of {', '.join(choices)}.")
    if fps is not None:
        tracks = [replace(track, motion=replace(track.motion, fps=float(fps))) for track in tracks]
    tracks = [_upright(in_metres(track, unit), up) for track in tracks]
    if Doubt.TILT in tracks[0].doubts:
        turn = levelling([track.motion for track in tracks])
        note = "It was in camera space. The floor was told from how the body stands."
        tracks = [replace(track, motion=track.motion.turned(turn)).noting(note) for track in tracks]
    tracks = [_on_the_floor(_travelling(track)) for track in tracks]
    if fps is None:
        tracks = _at_the_true_rate(tracks)
    return [Capture(track.motion, [*track.notes, *_gaps(track.motion)], track.first_frame) for track in tracks]


def _upright(track: Track, up: str | None) -> Track:
    if up is None and track.may_tell(Doubt.UP) and (up := likeliest_up(track.motion, track.up)) != track.up:
        track = track.noting(f"The motion had {up} up instead of {track.up}, and was stood upright.")
    return replace(track, motion=track.motion.turned(TO_Z_UP[up or track.up]), up="Z")


def _travelling(track: Track) -> Track:
    if track.may_tell(Doubt.TRAVEL) and has_no_path(track.motion) and (motion := with_travel(track.motion)):
        return replace(track, motion=motion).noting("It stores no path, so one was recovered from the steps.")
    return track


def _on_the_floor(track: Track) -> Track:
    if Doubt.FLOOR not in track.doubts:
        return track
    return replace(track, motion=track.motion.shifted(np.array([0, 0, -floor_height(track.motion)])))


def _at_the_true_rate(tracks: list[Track]) -> list[Track]:
    stated = tracks[0].motion.fps
    if rate := true_rate([track.motion for track in tracks if track.may_tell(Doubt.RATE)]):
        note = f"Its jumps fall too slowly for {stated:g} fps, so {rate:g} fps is used. Set the rate if that is wrong."
        return [replace(track, motion=replace(track.motion, fps=rate)).noting(note) for track in tracks]
    note = f"No frame rate is stored, so {stated:g} fps is assumed. Set it if that is wrong."
    return [track if track.rate_stored else track.noting(note) for track in tracks]


def _gaps(motion: Motion) -> list[str]:
    count = 0 if motion.missing is None else motion.missing.sum()
    return [f"The track lacks {count} of its frames. A restore regenerates them."] if count else []
