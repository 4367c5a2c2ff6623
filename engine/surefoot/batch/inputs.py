"""How the commands read a capture file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.formats import Capture, read_capture, read_captures
from ..core.formats.body_model import BodyModel, read_body_model
from ..core.motion.limits import check_limits
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Progress
from .messages import Notify, prefix_errors, print_note


class InputPerson(NamedTuple):
    """`start` is their first frame in the video."""

    name: str
    motion: Motion
    start: int = 0


@dataclass(frozen=True)
class CaptureReader:
    """What the user said about the inputs. None leaves it to each file."""

    fps: float | None = None
    up: str | None = None
    unit: str | None = None
    person: int | None = None
    body_model: Path | None = None

    @cached_property
    def model(self) -> BodyModel | None:
        return read_body_model(self.body_model) if self.body_model else None

    def one(self, path: Path, within_limits: bool = True, tell: Notify = print_note) -> Motion:
        """The chosen person, or the first."""
        capture = read_capture(path, self.fps, person=self.person, up=self.up, unit=self.unit, body_model=self.model)
        return _announced(capture, str(path), within_limits, tell)

    def people(self, path: Path, within_limits: bool = True, tell: Notify = print_note) -> list[InputPerson]:
        """The chosen person, or all."""
        if self.person is not None:
            return [InputPerson(str(path), self.one(path, within_limits, tell))]
        captures = read_captures(path, self.fps, up=self.up, unit=self.unit, body_model=self.model)
        return [
            InputPerson(name, _announced(capture, name, within_limits, tell), capture.first_frame)
            for name, capture in zip(name_people(path, len(captures)), captures, strict=True)
        ]


def name_people(path: Path, count: int) -> list[str]:
    return [f"{path} (person {number})" for number in range(1, count + 1)] if count > 1 else [str(path)]


def attach_video(motion: Motion, video: Path | None, options: Options, progress: Progress) -> Motion:
    if video is None:
        return motion
    from ..restore.repair.video.masks import require_video

    return require_video(motion, video, options, progress)


def _announced(capture: Capture, name: str, within_limits: bool, tell: Notify) -> Motion:
    if within_limits:
        with prefix_errors(name):
            check_limits(capture.motion)
    start = [f"It starts at frame {capture.first_frame} of its video."] if capture.first_frame else []
    for note in (*capture.notes, *start):
        tell(f"{name}: {note}")
    return capture.motion
