"""The messages between the add-on and the engine, and the token that authorises them.

Arrays travel as npz and everything else as JSON, never as pickles. docs/engine.md describes the format.
"""

import io
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

from .errors import SurefootError
from .files import write_atomically
from .flaws import Flaw
from .formats import clip
from .formats.containers.archive import Archive, arrays_to_npz
from .motion.motion import Motion
from .options import OPTION_SPECS, Options, select_options
from .report import Report, Restoration
from .rigs.transfer.interpretation import Interpretation

HOST = "127.0.0.1"
HOST_NAMES = ("localhost", HOST)
"""The only hosts that the engine answers as and that the add-on connects to, since the traffic is not encrypted."""
CPU_ONLY_VARIABLE = "SUREFOOT_CPU_ONLY"
TOKEN_VARIABLE = "SUREFOOT_TOKEN"
"""The token goes through the environment, because other users can read a process's arguments."""
LISTENING = f"Surefoot engine listening on http://{HOST}:"
"""The engine prints this and its port once it accepts connections."""
VERSION_HEADER = "surefoot-version"
"""Each side sends its version in this header, and refuses any other version."""
SCRATCH_PREFIX = "surefoot-engine-"
"""The start of the name of the temporary folder that holds all of an engine's files."""
MOST_VIDEO_BYTES = 2**33
VIDEO_TOO_LARGE = f"The video is over {MOST_VIDEO_BYTES >> 30} GB. Export it at a lower resolution."

Task = Literal["restore", "find", "interpret"]
"""A "find" task only detects the flawed spans. An "interpret" task stops before the physics."""

_LATER_OPTIONS = list(OPTION_SPECS)[list(OPTION_SPECS).index("overrides") :]
"""Those that 0.1.0 lacks. They are sent only when they are set, so that the hashes which it stored still match."""


@dataclass(frozen=True)
class JobStatus:
    """`stage` is in words for the user, and `done` runs from 0 to 1. With `has_preview`, one can be fetched."""

    state: Literal["working", "done", "failed"]
    stage: str
    done: float
    error: str | None = None
    has_preview: bool = False


@dataclass(frozen=True)
class Person:
    """With `needs_video`, a video that cannot be used fails the job. Otherwise the job goes on, with a note."""

    motion: Motion
    options: Options = field(default_factory=Options)
    needs_video: bool = False


@dataclass(frozen=True)
class Order:
    """A request for a job. The shared options are taken from the first person. Options that are paths are not sent."""

    people: Sequence[Person]
    task: Task = "restore"

    def query(self) -> dict[str, Any]:
        """The URL's parameters: the task and the shared options."""
        shared = _select_sent(self.people[0].options, per_person=False)
        return {"task": self.task} | {name: value for name, value in shared.items() if value is not None}

    def body(self) -> bytes:
        """An npz with the colliders, and each person's clip and options."""
        people = [_person_to_arrays(person) for person in self.people]
        for number, collider in enumerate(self.people[0].options.colliders, start=1):
            fields = {name: value for name, value in vars(collider).items() if value is not None}
            people[0][f"collider{number}"] = _bytes_to_array(arrays_to_npz(fields))
        return _pack_people(people)


def check_versions(addon: str, engine: str) -> None:
    if addon == engine:
        return
    newest = max(addon, engine, key=lambda version: [int(part) for part in re.findall(r"\d{1,9}", version)])
    update_engine = f"Update the engine to {addon}: with Install Engine in the preferences, or pip on its own machine."
    advice = update_engine if newest == addon else f"Install version {engine} of the add-on."
    raise SurefootError(f"The add-on is Surefoot {addon}, but the engine is {engine}. {advice}")


def read_token(path: Path) -> str:
    """Empty if the file does not exist."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SurefootError(f"Cannot read the token in {path} ({error.strerror}). Delete that file.") from error


def write_token(path: Path, token: str) -> None:
    """Only the file's owner can read it."""
    write_atomically(path, f"{token}\n".encode(), mode=0o600)


def is_token(text: str) -> bool:
    """Whether the text is safe to put in an HTTP header."""
    return bool(re.fullmatch(r"[!-~]{1,512}", text))


def pack_motion(motion: Motion) -> bytes:
    return arrays_to_npz(clip.to_arrays(motion))


def unpack_motion(content: bytes) -> Motion:
    return clip.from_arrays(Archive(io.BytesIO(content)))


def pack_restorations(restorations: Sequence[Restoration]) -> bytes:
    return _pack_people(
        [clip.to_arrays(each.motion) | {"report": _json_to_array(each.report.to_dict())} for each in restorations]
    )


def unpack_restorations(content: bytes) -> list[Restoration]:
    return [
        Restoration(clip.from_arrays(archive), Report.from_dict(json.loads(archive["report"].tobytes())))
        for archive in read_people_archives(io.BytesIO(content))
    ]


def pack_previews(motions: Sequence[Motion]) -> bytes:
    """Only what it takes to pose each body."""
    bare = (Motion(each.rotations, each.root, each.fps, each.skeleton) for each in motions)
    return _pack_people(list(map(clip.to_arrays, bare)))


def unpack_previews(content: bytes) -> list[Motion]:
    return list(map(clip.from_arrays, read_people_archives(io.BytesIO(content))))


def pack_findings(flaws: Sequence[Flaw], notes: Sequence[str]) -> bytes:
    return json.dumps({"flaws": [asdict(flaw) for flaw in flaws], "notes": notes}).encode()


def unpack_findings(content: bytes) -> tuple[list[Flaw], list[str]]:
    findings = json.loads(content)
    return [Flaw(**flaw) for flaw in findings["flaws"]], findings["notes"]


def pack_interpretation(motion: Motion, interpretation: Interpretation) -> bytes:
    text = _bytes_to_array(interpretation.to_json().encode())
    return arrays_to_npz(clip.to_arrays(motion) | {"interpretation": text})


def unpack_interpretation(content: bytes) -> tuple[Motion, Interpretation]:
    archive = Archive(io.BytesIO(content))
    return clip.from_arrays(archive), Interpretation.from_json(archive["interpretation"].tobytes())


def read_people_archives(file: IO[bytes]) -> list[Archive]:
    """Each person's npz, from an order's body or a job's result."""
    first = Archive(file)
    others = takewhile(first.__contains__, (f"person{number}" for number in count(2)))
    return [first, *(Archive(io.BytesIO(first[key].tobytes())) for key in others)]


def _pack_people(people: list[dict[str, np.ndarray]]) -> bytes:
    """The first person makes an ordinary clip file. Each other person's npz is nested in it as an array of bytes."""
    others = {
        f"person{number}": _bytes_to_array(arrays_to_npz(each)) for number, each in enumerate(people[1:], start=2)
    }
    return arrays_to_npz(people[0] | others)


def _select_sent(options: Options, per_person: bool) -> dict[str, Any]:
    values = select_options(options, per_person=per_person, json_only=True)
    unset = [name for name in _LATER_OPTIONS if name in values and values[name] == OPTION_SPECS[name].default]
    return {name: value for name, value in values.items() if name not in unset}


def _person_to_arrays(person: Person) -> dict[str, np.ndarray]:
    options = _select_sent(person.options, per_person=True) | {"needs_video": person.needs_video}
    arrays = clip.to_arrays(person.motion) | {"choices": _json_to_array(options)}
    if earlier := person.options.earlier:
        arrays["earlier"] = _bytes_to_array(pack_restorations([earlier]))
    return arrays


def _json_to_array(data: object) -> np.ndarray:
    return _bytes_to_array(json.dumps(data, default=asdict).encode())


def _bytes_to_array(content: bytes) -> np.ndarray:
    return np.frombuffer(content, np.uint8)
