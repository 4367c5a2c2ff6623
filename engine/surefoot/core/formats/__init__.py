"""Read and write capture files.

A read has two steps. The file's format, found in `registry`, returns each person as stored (a `RawCapture`). Then
`inference` settles what the file left open, such as its up axis and frame rate, and returns `Capture`s that are Z up
and in metres. Each format is a module of this package. `containers` holds the zip, pickle and text readers.
"""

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
from .body_model import BodyModel, read_body_model
from .captures import Capture, RawCapture
from .inference.interpretation import interpret
from .registry import FORMATS, SUFFIXES, WRITERS, read_raw_captures

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "WRITERS",
    "Capture",
    "check_output_path",
    "load",
    "read_capture",
    "read_captures",
    "save",
]

StrPath = str | PathLike[str]


def read_captures(
    path: StrPath,
    fps: float | None = None,
    *,
    up: str | None = None,
    unit: str | None = None,
    body_model: BodyModel | StrPath | None = None,
) -> list[Capture]:
    """Read every person in a file, the longest track first.

    `fps`, `up` ("Y", "-Z"...) and `unit` ("m", "cm", "mm", "in") override what is stored or inferred.
    A `body_model` gives the true joints for the file's betas.
    """
    model = read_body_model(body_model) if isinstance(body_model, str | PathLike) else body_model
    try:
        with np.errstate(invalid="ignore"):  # converting a signalling NaN to float64 warns, before it is refused
            people = read_raw_captures(Path(path), model)
        captures = interpret(_drop_short_tracks(people), fps, up, unit)
        if model is None:
            return captures
        return [replace(capture, motion=model.with_fitted_capsules(capture.motion)) for capture in captures]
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
    """Read one person, by default the first of `read_captures`. `person` counts from 1."""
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
    """Return the motion of `read_capture`, and issue its notes as warnings."""
    capture = read_capture(path, fps, person=person, up=up, unit=unit, body_model=body_model)
    for note in capture.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return capture.motion


def save(motion: Motion | Restoration, path: StrPath) -> None:
    """Write the motion in the format that the path's suffix names."""
    path = check_output_path(path)
    write_atomically(path, WRITERS[path.suffix.lower()](motion.motion if isinstance(motion, Restoration) else motion))


def check_output_path(path: StrPath) -> Path:
    """Refuse a path whose suffix no format writes."""
    if Path(path).suffix.lower() not in WRITERS:
        raise SurefootError(f"Cannot write {path}: Surefoot saves {', '.join(WRITERS)}. Give a name that ends so.")
    return Path(path)


def _drop_short_tracks(people: list[RawCapture]) -> list[RawCapture]:
    """Sort by length, and drop the passers-by and reflections that trackers report for a few frames."""
    first, *others = sorted(people, key=lambda raw: -len(raw.motion))
    kept = [raw for raw in others if len(raw.motion) >= FEWEST_FRAMES and raw.motion.seconds >= SHORTEST_SECONDS]
    if len(kept) < len(others):
        first = first.with_notes(f"{len(others) - len(kept)} of its tracks were too short to use, and were left out.")
    return [first, *kept]
