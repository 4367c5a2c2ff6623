"""What `surefoot restore` is told about the shot, besides the clips: its video, its scene and its contacts."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.contacts import Contact
from ..core.drop.scene_file import files_named_by, read_scene
from ..core.errors import SurefootError
from ..core.formats.text_files import checked_json, read_limited
from ..core.options import Options
from .console import Tell, blaming
from .inputs import Person

_MOST_CONTACTS_BYTES = 2**27


@dataclass(frozen=True)
class _Edited:
    contact_spans: tuple[Contact, ...]


@dataclass(frozen=True)
class Shot:
    """`floor_height` holds over the scene file's."""

    video: Path | None = None
    scene: Path | None = None
    contacts: Path | None = None
    floor_height: float | None = None

    @property
    def files(self) -> list[Path]:
        named = files_named_by(self.scene) if self.scene else []
        return [path for path in (self.video, self.scene, self.contacts, *named) if path]

    def staged(self, options: Options, person: Person, tell: Tell) -> Options:
        """With the floor and the colliders."""
        if self.scene:
            scene = read_scene(self.scene, person.motion).scene
            if scene.pushes or scene.projectiles or [each.motion for each in scene.characters] != [person.motion]:
                tell(f"{self.scene}: A restore takes only its colliders and its floor.")
            options = replace(options, colliders=tuple(scene.colliders), floor_height=scene.floor_height)
        return options if self.floor_height is None else replace(options, floor_height=self.floor_height)

    def own_choices(self, people: list[Person]) -> list[dict[str, Any]]:
        """For each of the people in one file."""
        start = min(person.start for person in people)
        each: list[dict[str, Any]] = [{"start": person.start - start} for person in people]
        if self.contacts:
            with blaming(self.contacts):
                for choices, edited in zip(each, _read_contacts(self.contacts, len(people)), strict=True):
                    choices["contacts"] = edited.contact_spans
        return each


def _read_contacts(path: Path, count: int) -> list[_Edited]:
    from ..server.validation import validated

    advice = "Keep only its 'contact_spans'."
    content = checked_json(read_limited(path, _MOST_CONTACTS_BYTES, advice), advice)
    text = content.decode(json.detect_encoding(content), "replace")
    listed = text.lstrip().startswith("[")
    found = validated(list[_Edited] if listed else _Edited, text, "Give a .json report with its 'contact_spans'.")
    if len(reports := found if listed else [found]) != count:
        raise SurefootError(f"It has contacts for {len(reports)} clips, not {count}. Give this input's own report.")
    return reports
