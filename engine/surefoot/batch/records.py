"""What a folder of results remembers of each one, so that a later run knows whose it is and whether it is fresh."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from ..core.files import write_atomically
from ..core.nn import MODELS
from .outputs import plan_person_outputs

RECORDS_FOLDER = ".surefoot"
_MOST_HASHED_BYTES = 2**26
"""Of an input. Reading every video of a library would make a resumed run wait for minutes."""


@dataclass(frozen=True)
class ResultRecord:
    """
    source: the input, as seen from the folder of results, so that the two can be moved together.
    content, settings: fingerprints of the input with its side files, and of all else that decides the result.
    digests: of each of `files`.
    """

    source: str
    content: str
    settings: str
    digests: list[str]

    def files(self, folder: Path, name: str) -> list[Path]:
        """The accounts, then each person's result."""
        return list_result_files(folder, name, len(self.digests) - 1)

    def write(self, folder: Path, name: str) -> None:
        write_atomically(_path(folder, name), json.dumps(asdict(self)).encode())


def list_result_files(folder: Path, name: str, people: int) -> list[Path]:
    return [folder / RECORDS_FOLDER / f"{name}.accounts", *plan_person_outputs(folder / f"{name}.npz", people, [])]


def read_record(folder: Path, name: str) -> ResultRecord | None:
    """One that is damaged only costs its result a second restore."""
    try:
        fields = json.loads(_path(folder, name).read_bytes())
        return ResultRecord(
            str(fields["source"]), str(fields["content"]), str(fields["settings"]), list(fields["digests"])
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None


def read_records(folder: Path) -> dict[str, ResultRecord]:
    names = (path.stem for path in (folder / RECORDS_FOLDER).glob("*.json"))
    return {name: record for name in sorted(names) if (record := read_record(folder, name))}


def list_recorded_names(folder: Path) -> set[str]:
    return {file.name for name, record in read_records(folder).items() for file in record.files(folder, name)}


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
    return hash_bytes(" ".join(map(_mark, files)).encode())


@cache
def fingerprint_engine() -> str:
    """Of the code and the models, since in a checkout they change while the version stays."""
    return fingerprint_files([*sorted(Path(__file__).parents[2].rglob("*.py")), *sorted(MODELS.glob("*.npz"))])


def _mark(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size > _MOST_HASHED_BYTES else hash_file(path)


def _path(folder: Path, name: str) -> Path:
    return folder / RECORDS_FOLDER / f"{name}.json"
