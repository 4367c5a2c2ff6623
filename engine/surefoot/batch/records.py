"""The record kept for each result in a folder, which tells a later run its input and whether it is still fresh.

A result called NAME has `.surefoot/NAME.json`, its record, and `.surefoot/NAME.accounts`, its summaries and notes.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from ..core.files import write_atomically
from ..core.nn import MODELS
from ..restore.extras import list_extras
from .outputs import plan_person_outputs

RECORDS_FOLDER = ".surefoot"
_MOST_HASHED_BYTES = 2**26
"""A larger input is compared by size and date. Hashing every video of a library would delay a resume by minutes."""


@dataclass(frozen=True)
class ResultRecord:
    """The field names are the keys of the stored JSON.

    source: the input's path, relative to the folder of results, so that the two can be moved together.
    content: the fingerprint of the input and its side files.
    settings: the fingerprint of everything else that decides the result. Empty if the restore was finished early.
    digests: the SHA-256 of each file in `list_files`.
    """

    source: str
    content: str
    settings: str
    digests: list[str]

    def list_files(self, folder: Path, name: str) -> list[Path]:
        return list_result_files(folder, name, len(self.digests) - 1)

    def write(self, folder: Path, name: str) -> None:
        write_atomically(_locate_record(folder, name), json.dumps(asdict(self)).encode())


def list_result_files(folder: Path, name: str, people: int) -> list[Path]:
    """The file of summaries, then each person's clip."""
    return [folder / RECORDS_FOLDER / f"{name}.accounts", *plan_person_outputs(folder / f"{name}.npz", people, [])]


def read_record(folder: Path, name: str) -> ResultRecord | None:
    """None if it is missing or damaged, which only means that the input is restored again."""
    try:
        stored = json.loads(_locate_record(folder, name).read_bytes())
        source, content, settings = (str(stored[key]) for key in ("source", "content", "settings"))
        return ResultRecord(source, content, settings, list(stored["digests"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def read_records(folder: Path) -> dict[str, ResultRecord]:
    names = (path.stem for path in (folder / RECORDS_FOLDER).glob("*.json"))
    return {name: record for name in sorted(names) if (record := read_record(folder, name))}


def list_recorded_names(folder: Path) -> set[str]:
    """The names of the files that earlier runs wrote in this folder."""
    return {file.name for name, record in read_records(folder).items() for file in record.list_files(folder, name)}


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_file(path: Path) -> str:
    """Empty if it cannot be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def fingerprint_files(files: Iterable[Path]) -> str:
    return hash_bytes(" ".join(map(_fingerprint_file, files)).encode())


@cache
def fingerprint_engine() -> str:
    """The fingerprint of the code, the models and the extras, which all change while the version number stays."""
    package = Path(__file__).parents[1]
    files = fingerprint_files([*sorted(package.rglob("*.py")), *sorted(MODELS.glob("*.npz"))])
    return " ".join([files, *list_extras()])


def _fingerprint_file(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size > _MOST_HASHED_BYTES else hash_file(path)


def _locate_record(folder: Path, name: str) -> Path:
    return folder / RECORDS_FOLDER / f"{name}.json"
