"""Restores the people of one capture file, in the command's own process or in a worker."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import SurefootError
from ..core.formats import WRITERS
from ..core.formats.containers.text_files import check_json_size, read_limited
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Enough, Progress, scale_progress
from ..core.report import Report, Restoration
from ..core.scene.contacts import Contact
from ..core.scene.limits import MOST_CHARACTERS
from ..core.scene.scene_file import list_named_files, read_scene
from .inputs import CaptureReader, InputPerson, Notify, attach_video, prefix_errors
from .overrides import OverrideFlag, assign_overrides
from .records import fingerprint_files, hash_bytes

_MOST_REPORT_BYTES = 2**27


@dataclass(frozen=True)
class SceneInputs:
    """What the user gives besides the clips and the options.

    contacts: a JSON report whose `contact_spans` were edited.
    floor_height: metres. It overrides the scene file's.
    """

    video: Path | None = None
    scene: Path | None = None
    contacts: Path | None = None
    floor_height: float | None = None
    overrides: tuple[OverrideFlag, ...] = ()


@dataclass(frozen=True)
class RestoreSettings:
    """All that decides a result, besides its input."""

    reader: CaptureReader
    options: Options
    scene_inputs: SceneInputs

    @cached_property
    def files(self) -> list[Path]:
        """Every file that the settings name, including the scene file's meshes and clips."""
        named = [path for group in self._groups for path in _collect_paths(group).values()]
        return named + (list_named_files(self.scene_inputs.scene) if self.scene_inputs.scene else [])

    def fingerprint(self) -> str:
        """Files count by their name and content, not by their folder, so that moving them changes nothing."""
        return hash_bytes(repr((self.map_paths(lambda path: Path(path.name)), fingerprint_files(self.files))).encode())

    def map_paths(self, change: Callable[[Path], Path]) -> "RestoreSettings":
        """A copy with `change` applied to each path."""

        def map_group(group: Any) -> Any:
            return replace(group, **{name: change(path) for name, path in _collect_paths(group).items()})

        return RestoreSettings(*map(map_group, self._groups))

    @property
    def _groups(self) -> tuple[Any, ...]:
        return self.reader, self.options, self.scene_inputs


class ResultSummary(NamedTuple):
    """What reports and the table say about one person's result. A folder of results stores the fields in this order."""

    frames: int
    fps: float
    floor_height: float
    report: Report


class EncodedResult(NamedTuple):
    """One person's result: the bytes of its file, and its summary."""

    content: bytes
    summary: ResultSummary


def restore_people(
    path: Path,
    people: list[InputPerson],
    settings: RestoreSettings,
    suffix: str,
    notify: Notify,
    progress: Progress,
    enough: Enough,
    earlier: Sequence[Restoration] = (),
) -> list[EncodedResult]:
    """Restore the `people` that were read from `path`. `suffix` chooses the format of the results.

    With an `earlier` result for each, only the frames around changed overrides and contacts are redone.
    """
    scene_inputs = settings.scene_inputs
    if people[1:] and (scene_inputs.video or settings.options.flaws):
        raise SurefootError(f"{path} holds {len(people)} people. Add --person for --video and --flaw.")
    if people[1:] and (settings.options.pins or settings.options.key_frames):
        raise SurefootError(f"{path} holds {len(people)} people. Add --person for --key-frames and --pin.")
    if people[MOST_CHARACTERS:]:
        notify(f"{path}: People are kept apart only within each group of {MOST_CHARACTERS}.")
    options = _apply_scene(settings.options, scene_inputs, people[0].motion, notify)
    each = _make_person_options(people, scene_inputs.contacts)
    with prefix_errors(path):
        overrides = assign_overrides(scene_inputs.overrides, [len(person.motion) for person in people])
    for own, own_overrides, own_earlier in zip_longest(each, overrides, earlier):
        own.update(overrides=own_overrides, earlier=own_earlier)
    shared = {name: value for name, value in vars(options).items() if name not in each[0]}
    motions, results = [person.motion for person in people], []
    with prefix_errors(path):
        motions[0] = attach_video(motions[0], scene_inputs.video, options, progress)
        from ..restore.pipeline import restore_together

        for first in range(0, len(people), MOST_CHARACTERS):
            group = slice(first, min(first + MOST_CHARACTERS, len(people)))
            step = scale_progress(progress, group.start / len(people), group.stop / len(people))
            for done in restore_together(motions[group], each=each[group], progress=step, enough=enough, **shared):
                summary = ResultSummary(len(done.motion), done.motion.fps, options.floor_height, done.report)
                results.append(EncodedResult(WRITERS[suffix.lower()](done.motion), summary))
    return results


def _collect_paths(group: Any) -> dict[str, Path]:
    return {name: value for name, value in vars(group).items() if isinstance(value, Path)}


def _apply_scene(options: Options, scene_inputs: SceneInputs, motion: Motion, notify: Notify) -> Options:
    """The options with the floor and the colliders filled in."""
    if scene_inputs.scene:
        scene = read_scene(scene_inputs.scene, motion).scene
        if scene.pushes or scene.projectiles or [each.motion for each in scene.characters] != [motion]:
            notify(f"{scene_inputs.scene}: A restore takes only its colliders and its floor.")
        options = replace(options, colliders=tuple(scene.colliders), floor_height=scene.floor_height)
    return options if scene_inputs.floor_height is None else replace(options, floor_height=scene_inputs.floor_height)


def _make_person_options(people: list[InputPerson], contacts_path: Path | None) -> list[dict[str, Any]]:
    """The options that differ between the people of one file."""
    earliest = min(person.start for person in people)
    each: list[dict[str, Any]] = [{"start": person.start - earliest} for person in people]
    if contacts_path:
        with prefix_errors(contacts_path):
            for options, edited in zip(each, _read_edited_reports(contacts_path, len(people)), strict=True):
                options["contacts"] = edited.contact_spans
    return each


@dataclass(frozen=True)
class _EditedReport:
    """The part of a JSON report that `--contacts` reads."""

    contact_spans: tuple[Contact, ...]


def read_report_text(path: Path, advice: str) -> str:
    """A JSON report, in whichever encoding an editor saved it. `advice` is for one that is too large."""
    content = check_json_size(read_limited(path, _MOST_REPORT_BYTES, advice), advice)
    return content.decode(json.detect_encoding(content), "replace")


def _read_edited_reports(path: Path, count: int) -> list[_EditedReport]:
    from ..validation import parse_json  # pydantic is slow to import

    text = read_report_text(path, "Keep only its 'contact_spans'.")
    is_list = text.lstrip().startswith("[")
    kind = list[_EditedReport] if is_list else _EditedReport
    parsed = parse_json(kind, text, "Give a .json report with its 'contact_spans'.")
    if len(reports := parsed if is_list else [parsed]) != count:
        raise SurefootError(f"It has contacts for {len(reports)} clips, not {count}. Give this input's own report.")
    return reports
