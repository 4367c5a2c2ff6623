"""What `surefoot restore` is told about the shot, besides the clips: its video, its scene and its contacts.

Restoring the people of one capture file, in the command's process or in a worker.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..core.drop.scene_file import list_named_files, read_scene
from ..core.errors import SurefootError
from ..core.formats import WRITERS
from ..core.formats.containers.text_files import check_json_size, read_limited
from ..core.options import Options
from ..core.progress import Enough, Progress, scale_progress
from ..core.report import Report
from ..core.scene.contacts import Contact
from ..core.scene.limits import MOST_CHARACTERS
from .inputs import CaptureReader, InputPerson, attach_video
from .messages import Notify, prefix_errors

_MOST_CONTACTS_BYTES = 2**27


@dataclass(frozen=True)
class _Edited:
    contact_spans: tuple[Contact, ...]


@dataclass(frozen=True)
class SceneInputs:
    """`floor_height` holds over the scene file's."""

    video: Path | None = None
    scene: Path | None = None
    contacts: Path | None = None
    floor_height: float | None = None

    @property
    def files(self) -> list[Path]:
        named = list_named_files(self.scene) if self.scene else []
        return [path for path in (self.video, self.scene, self.contacts, *named) if path]

    def staged(self, options: Options, person: InputPerson, tell: Notify) -> Options:
        """With the floor and the colliders."""
        if self.scene:
            scene = read_scene(self.scene, person.motion).scene
            if scene.pushes or scene.projectiles or [each.motion for each in scene.characters] != [person.motion]:
                tell(f"{self.scene}: A restore takes only its colliders and its floor.")
            options = replace(options, colliders=tuple(scene.colliders), floor_height=scene.floor_height)
        return options if self.floor_height is None else replace(options, floor_height=self.floor_height)

    def own_choices(self, people: list[InputPerson]) -> list[dict[str, Any]]:
        """For each of the people in one file."""
        start = min(person.start for person in people)
        each: list[dict[str, Any]] = [{"start": person.start - start} for person in people]
        if self.contacts:
            with prefix_errors(self.contacts):
                for choices, edited in zip(each, _read_contacts(self.contacts, len(people)), strict=True):
                    choices["contacts"] = edited.contact_spans
        return each


def _read_contacts(path: Path, count: int) -> list[_Edited]:
    from ..validation import parse_json

    advice = "Keep only its 'contact_spans'."
    content = check_json_size(read_limited(path, _MOST_CONTACTS_BYTES, advice), advice)
    text = content.decode(json.detect_encoding(content), "replace")
    listed = text.lstrip().startswith("[")
    found = parse_json(list[_Edited] if listed else _Edited, text, "Give a .json report with its 'contact_spans'.")
    if len(reports := found if listed else [found]) != count:
        raise SurefootError(f"It has contacts for {len(reports)} clips, not {count}. Give this input's own report.")
    return reports


@dataclass(frozen=True)
class RestoreSettings:
    """All that decides a result, besides its input."""

    reader: CaptureReader
    options: Options
    shot: SceneInputs

    @property
    def files(self) -> list[Path]:
        named = self.reader.body_model, self.options.policy, self.options.sam_checkpoint
        return [*filter(None, named), *self.shot.files]

    def with_paths(self, change: Callable[[Path], Path]) -> "RestoreSettings":
        def changed(group: Any) -> Any:
            paths = {name: change(value) for name, value in vars(group).items() if isinstance(value, Path)}
            return replace(group, **paths)

        return RestoreSettings(changed(self.reader), changed(self.options), changed(self.shot))


class ResultSummary(NamedTuple):
    """What is told about one person's result."""

    frames: int
    fps: float
    floor_height: float
    report: Report


class EncodedResult(NamedTuple):
    content: bytes
    account: ResultSummary


def restore_people(
    path: Path,
    people: list[InputPerson],
    settings: RestoreSettings,
    suffix: str,
    tell: Notify,
    progress: Progress,
    enough: Enough,
) -> list[EncodedResult]:
    """`suffix` names the format of the results."""
    shot = settings.shot
    if people[1:] and (shot.video or settings.options.flaws):
        raise SurefootError(f"{path} holds {len(people)} people. Add --person for --video and --flaw.")
    if people[MOST_CHARACTERS:]:
        tell(f"{path}: People are kept apart only within each group of {MOST_CHARACTERS}.")
    options, each = shot.staged(settings.options, people[0], tell), shot.own_choices(people)
    shared = {name: value for name, value in vars(options).items() if name not in each[0]}
    motions, restored = [person.motion for person in people], []
    with prefix_errors(path):
        motions[0] = attach_video(motions[0], shot.video, options, progress)
        from ..restore.pipeline import restore_together

        for first in range(0, len(people), MOST_CHARACTERS):
            group = slice(first, min(first + MOST_CHARACTERS, len(people)))
            step = scale_progress(progress, group.start / len(people), group.stop / len(people))
            for done in restore_together(motions[group], each=each[group], progress=step, enough=enough, **shared):
                account = ResultSummary(len(done.motion), done.motion.fps, options.floor_height, done.report)
                restored.append(EncodedResult(WRITERS[suffix.lower()](done.motion), account))
    return restored
