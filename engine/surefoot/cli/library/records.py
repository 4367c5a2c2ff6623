"""What a folder of results remembers of each one, so that a later run knows whose it is and whether it is fresh."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from ...core.files import write_whole
from ...core.weights import MODELS
from ..outputs import places_of_people

RECORDS = ".surefoot"
_MOST_HASHED_BYTES = 2**26
"""Of an input. Reading every video of a library would make a resumed run wait for minutes."""


@dataclass(frozen=True)
class Record:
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
        return files_for(folder, name, len(self.digests) - 1)

    def write(self, folder: Path, name: str) -> None:
        write_whole(_path(folder, name), json.dumps(asdict(self)).encode())


def files_for(folder: Path, name: str, people: int) -> list[Path]:
    return [folder / RECORDS / f"{name}.accounts", *places_of_people(folder / f"{name}.npz", people, [])]


def read_record(folder: Path, name: str) -> Record | None:
    """One that is damaged only costs its result a second restore."""
    try:
        fields = json.loads(_path(folder, name).read_bytes())
        return Record(str(fields["source"]), str(fields["content"]), str(fields["settings"]), list(fields["digests"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def read_records(folder: Path) -> dict[str, Record]:
    names = (path.stem for path in (folder / RECORDS).glob("*.json"))
    return {name: record for name in sorted(names) if (record := read_record(folder, name))}


def results_in(folder: Path) -> set[str]:
    return {file.name for name, record in read_records(folder).items() for file in record.files(folder, name)}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    """Empty if it cannot be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def fingerprint(files: Iterable[Path]) -> str:
    return digest(" ".join(map(_mark, files)).encode())


@cache
def engine_fingerprint() -> str:
    """Of the code and the models, since in a checkout they change while the version stays."""
    return fingerprint([*sorted(Path(__file__).parents[2].rglob("*.py")), *sorted(MODELS.glob("*.npz"))])


def _mark(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size > _MOST_HASHED_BYTES else digest_of_file(path)


def _path(folder: Path, name: str) -> Path:
    return folder / RECORDS / f"{name}.json"
