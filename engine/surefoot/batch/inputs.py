"""Reads the capture files that the commands are given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SurefootError
from ..core.formats import Capture, read_capture, read_captures
from ..core.formats.body_model import BodyModel, read_body_model
from ..core.motion.limits import check_limits
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Progress

Notify = Callable[[str], None]
"""Called with a one-line note for the user."""


class InputPerson(NamedTuple):
    """One person in a capture file. `name` is for messages, and `start` is their first frame in the video."""

    name: str
    motion: Motion
    start: int = 0


@dataclass(frozen=True)
class CaptureReader:
    """Reads captures with the user's overrides. Where a field is None, each file decides for itself."""

    fps: float | None = None
    up: str | None = None
    unit: str | None = None
    person: int | None = None
    body_model: Path | None = None

    @cached_property
    def model(self) -> BodyModel | None:
        return read_body_model(self.body_model) if self.body_model else None

    def read_one(self, path: Path, notify: Notify, within_limits: bool = True) -> Motion:
        """The chosen person, or else the first."""
        capture = read_capture(path, self.fps, person=self.person, up=self.up, unit=self.unit, body_model=self.model)
        return _check_capture(capture, str(path), notify, within_limits)

    def read_people(self, path: Path, notify: Notify, within_limits: bool = True) -> list[InputPerson]:
        """The chosen person, or else everybody."""
        if self.person is not None:
            return [InputPerson(str(path), self.read_one(path, notify, within_limits))]
        captures = read_captures(path, self.fps, up=self.up, unit=self.unit, body_model=self.model)
        return [
            InputPerson(name, _check_capture(capture, name, notify, within_limits), capture.first_frame)
            for name, capture in zip(name_people(path, len(captures)), captures, strict=True)
        ]


def name_people(path: Path, count: int) -> list[str]:
    return [f"{path} (person {number})" for number in range(1, count + 1)] if count > 1 else [str(path)]


def number_people(count: int) -> list[int | None]:
    """The number by which a flag names each person of a file. One who is alone needs none."""
    return list(range(1, count + 1)) if count > 1 else [None]


def attach_video(motion: Motion, video: Path | None, options: Options, progress: Progress) -> Motion:
    """The motion with the video that the user named, if any. A video that cannot be used is an error."""
    if video is None:
        return motion
    from ..restore.repair.video.masks import require_video

    return require_video(motion, video, options, progress)


@contextmanager
def prefix_errors(path: Path | str) -> Iterator[None]:
    """Put the file's name before the message of any `SurefootError` raised in the block."""
    try:
        yield
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def _check_capture(capture: Capture, name: str, notify: Notify, within_limits: bool) -> Motion:
    """Return its motion, after passing on the notes about what was assumed."""
    if within_limits:
        with prefix_errors(name):
            check_limits(capture.motion)
    start = [f"It starts at frame {capture.first_frame} of its video."] if capture.first_frame else []
    for note in (*capture.notes, *start):
        notify(f"{name}: {note}")
    return capture.motion
