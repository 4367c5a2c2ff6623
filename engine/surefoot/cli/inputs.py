"""How the commands read a capture file, and where the results of its people go."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.formats import Capture, read_capture, read_captures
from ..core.formats.body_model import BodyModel, read_body_model
from ..core.motion.limits import check_limits
from ..core.motion.motion import Motion
from .console import blaming, messages
from .outputs import refuse_to_overwrite


class Person(NamedTuple):
    """`name` is the file's, with the person's number if it holds several. `start` is its first frame in the video."""

    name: str
    motion: Motion
    output: Path
    start: int = 0


@dataclass(frozen=True)
class Reader:
    """What the user said about the inputs. None leaves it to each file."""

    fps: float | None = None
    up: str | None = None
    unit: str | None = None
    person: int | None = None
    body_model: Path | None = None

    @cached_property
    def _model(self) -> BodyModel | None:
        return read_body_model(self.body_model) if self.body_model else None

    def one(self, path: Path, within_limits: bool = True) -> Motion:
        """The chosen person, or the first."""
        capture = read_capture(path, self.fps, person=self.person, up=self.up, unit=self.unit, body_model=self._model)
        return _announced(capture, str(path), within_limits)

    def people(self, path: Path, output: Path, taken: list[Path], within_limits: bool = True) -> list[Person]:
        """The chosen person, or all. The first goes to `output`, and the others beside it but not over `taken`."""
        if self.person is not None:
            return [Person(str(path), self.one(path, within_limits), output)]
        captures, people = read_captures(path, self.fps, up=self.up, unit=self.unit, body_model=self._model), []
        for number, capture in enumerate(captures, start=1):
            name, place = f"{path} (person {number})" if captures[1:] else str(path), output
            if number > 1:
                refuse_to_overwrite(place := output.with_suffix(f".person{number}{output.suffix}"), taken)
            people.append(Person(name, _announced(capture, name, within_limits), place, capture.first_frame))
        return people


def _announced(capture: Capture, name: str, within_limits: bool) -> Motion:
    if within_limits:
        with blaming(Path(name)):
            check_limits(capture.motion)
    start = [f"It starts at frame {capture.first_frame} of its video."] if capture.first_frame else []
    for note in (*capture.notes, *start):
        messages.print(f"Note: {name}: {note}")
    return capture.motion
