"""Restoring the people of one capture file, in the command's process or in a worker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..core.drop.scene import MOST_CHARACTERS
from ..core.errors import SurefootError
from ..core.formats import WRITERS
from ..core.options import Options
from ..core.progress import Enough, Progress, part
from ..core.report import Report
from .console import Tell, blaming
from .inputs import Person, Reader, with_named_video
from .shot import Shot


@dataclass(frozen=True)
class Settings:
    """All that decides a result, besides its input."""

    reader: Reader
    options: Options
    shot: Shot

    @property
    def files(self) -> list[Path]:
        named = self.reader.body_model, self.options.policy, self.options.sam_checkpoint
        return [*filter(None, named), *self.shot.files]

    def with_paths(self, change: Callable[[Path], Path]) -> "Settings":
        def changed(group: Any) -> Any:
            paths = {name: change(value) for name, value in vars(group).items() if isinstance(value, Path)}
            return replace(group, **paths)

        return Settings(changed(self.reader), changed(self.options), changed(self.shot))


class Account(NamedTuple):
    """What is told about one person's result."""

    frames: int
    fps: float
    floor_height: float
    report: Report


class Restored(NamedTuple):
    content: bytes
    account: Account


def restore_people(
    path: Path, people: list[Person], settings: Settings, suffix: str, tell: Tell, progress: Progress, enough: Enough
) -> list[Restored]:
    """`suffix` names the format of the results."""
    shot = settings.shot
    if people[1:] and (shot.video or settings.options.flaws):
        raise SurefootError(f"{path} holds {len(people)} people. Add --person for --video and --flaw.")
    if people[MOST_CHARACTERS:]:
        tell(f"{path}: People are kept apart only within each group of {MOST_CHARACTERS}.")
    options, each = shot.staged(settings.options, people[0], tell), shot.own_choices(people)
    shared = {name: value for name, value in vars(options).items() if name not in each[0]}
    motions, restored = [person.motion for person in people], []
    with blaming(path):
        motions[0] = with_named_video(motions[0], shot.video, options, progress)
        from ..pipeline import restore_together

        for first in range(0, len(people), MOST_CHARACTERS):
            group = slice(first, min(first + MOST_CHARACTERS, len(people)))
            step = part(progress, group.start / len(people), group.stop / len(people))
            for done in restore_together(motions[group], each=each[group], progress=step, enough=enough, **shared):
                account = Account(len(done.motion), done.motion.fps, options.floor_height, done.report)
                restored.append(Restored(WRITERS[suffix.lower()](done.motion), account))
    return restored
