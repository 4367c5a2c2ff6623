"""Capture files in and out."""

import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import SurefootError
from ..files import write_atomically
from ..motion.limits import FEWEST_FRAMES, SHORTEST_SECONDS
from ..motion.motion import Motion
from ..report import Restoration
from . import bvh, clip, meshcapade
from .body_model import BodyModel, read_body_model
from .captures import Capture, RawCapture
from .inference.interpretation import interpret
from .registry import read_raw_captures

__all__ = ["SUFFIXES", "WRITERS", "Capture", "checked_clip_path", "load", "read_capture", "read_captures", "save"]

SUFFIXES = (".pt", ".npz", ".smpl", ".mcs", ".pkl", ".npy", ".bvh")
"""For file browsers."""
WRITERS = {".npz": clip.to_bytes, ".smpl": meshcapade.to_bytes, ".bvh": bvh.to_bytes}

StrPath = str | PathLike[str]


def read_captures(
    path: StrPath,
    fps: float | None = None,
    *,
    up: str | None = None,
    unit: str | None = None,
    body_model: BodyModel | StrPath | None = None,
) -> list[Capture]:
    """Everybody in a file, those who are seen longest first.

    `fps`, `up` ("Y", "-Z"...) and `unit` ("m", "cm", "mm", "in") override what the file says or its motion shows.
    A `body_model` gives the true joints for the file's betas.
    """
    model = read_body_model(body_model) if isinstance(body_model, str | PathLike) else body_model
    try:
        with np.errstate(invalid="ignore"):  # widening some NaNs warns, before they are refused by name
            tracks = read_raw_captures(Path(path), model)
        captures = interpret(_drop_short_tracks(tracks), fps, up, unit)
        return (
            [replace(each, motion=model.with_fitted_capsules(each.motion)) for each in captures] if model else captures
        )
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def read_capture(
    path: StrPath,
    fps: float | None = None,
    *,
    person: int | None = None,
    up: str | None = None,
    unit: str | None = None,
    body_model: BodyModel | StrPath | None = None,
) -> Capture:
    """One of `read_captures`. People count from 1."""
    captures = read_captures(path, fps, up=up, unit=unit, body_model=body_model)
    if person is None:
        others = [f"It holds {len(captures)} people, and the first was read."] if captures[1:] else []
        return replace(captures[0], notes=[*captures[0].notes, *others])
    if not 1 <= person <= len(captures):
        raise SurefootError(f"{path}: It has no person {person}. Give a number from 1 to {len(captures)}.")
    return captures[person - 1]


def load(
    path: StrPath,
    fps: float | None = None,
    *,
    person: int | None = None,
    up: str | None = None,
    unit: str | None = None,
    body_model: BodyModel | StrPath | None = None,
) -> Motion:
    """`read_capture` for scripts: the notes become warnings."""
    capture = read_capture(path, fps, person=person, up=up, unit=unit, body_model=body_model)
    for note in capture.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return capture.motion


def save(motion: Motion | Restoration, path: StrPath) -> None:
    """Write the format that the path's suffix names."""
    path = check_output_path(path)
    write_atomically(path, WRITERS[path.suffix.lower()](motion.motion if isinstance(motion, Restoration) else motion))


def check_output_path(path: StrPath) -> Path:
    if Path(path).suffix.lower() not in WRITERS:
        raise SurefootError(f"Cannot write {path}: Surefoot saves {', '.join(WRITERS)}. Give a name that ends so.")
    return Path(path)


def _drop_short_tracks(tracks: list[RawCapture]) -> list[RawCapture]:
    """Trackers also report passers-by and reflections, for a few frames."""
    first, *others = sorted(tracks, key=lambda track: -len(track.motion))
    kept = [each for each in others if len(each.motion) >= FEWEST_FRAMES and each.motion.seconds >= SHORTEST_SECONDS]
    if len(kept) < len(others):
        first = first.with_notes(f"{len(others) - len(kept)} of its tracks were too short to use, and were left out.")
    return [first, *kept]
