"""A folder of results as a cache: each input's name in it, which results are fresh, and how one is stored."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SurefootError
from ..core.files import PARTIAL_FILES, write_atomically
from ..core.formats.clip import is_saved_by_surefoot
from ..core.formats.containers.archive import open_archive
from ..core.formats.registry import list_input_files
from ..core.report import Report
from .inputs import Notify
from .names import NameAllocator
from .outputs import ProtectedFiles
from .records import (
    RECORDS_FOLDER,
    ResultRecord,
    fingerprint_engine,
    fingerprint_files,
    hash_bytes,
    hash_file,
    list_result_files,
    read_record,
    read_records,
)
from .restoring import EncodedResult, RestoreSettings, ResultSummary
from .sources import CaptureSource


class StoredResult(NamedTuple):
    """One input's result, with an output and a summary for each person. `notes` come from reading the input."""

    outputs: list[Path]
    summaries: list[ResultSummary]
    notes: list[str]


class ResultCache:
    """Constructing one writes nothing. `inputs` are all the files that the run reads, and are never overwritten."""

    def __init__(
        self, folder: Path, sources: list[CaptureSource], settings: RestoreSettings, inputs: list[Path], notify: Notify
    ) -> None:
        self.folder, self._real_folder = folder, os.path.realpath(folder)
        self._inputs, self._notify = ProtectedFiles(inputs), notify
        self._settings_fingerprint = hash_bytes(f"{fingerprint_engine()} {settings.fingerprint()}".encode())
        # Taken before any input is read, so that an input that changes during the run is stale afterwards.
        self._input_fingerprints = {source: fingerprint_files(list_input_files(source.path)) for source in sources}
        records = read_records(folder)
        taken = [*records, *self._find_foreign_names(records)]
        self._allocator = NameAllocator((source.base for source in sources), taken)
        self._names = self._assign_names(sources, records)
        self._inputs.check(*(folder / f"{name}.npz" for name in self._names.values()))

    def is_fresh(self, source: CaptureSource) -> bool:
        name = self._names[source]
        record = read_record(self.folder, name)
        expected = self._input_fingerprints[source], self._settings_fingerprint
        if not record or (record.content, record.settings) != expected:
            return False
        return list(map(hash_file, record.list_files(self.folder, name))) == record.digests

    def load(self, source: CaptureSource) -> StoredResult:
        """The result that the folder holds for this input. There must be one."""
        name = self._names[source]
        stored = json.loads(list_result_files(self.folder, name, 1)[0].read_bytes())
        summaries = [ResultSummary._make([*facts, Report.from_dict(report)]) for *facts, report in stored["people"]]
        return StoredResult(list_result_files(self.folder, name, len(summaries))[1:], summaries, stored["notes"])

    def store(self, source: CaptureSource, results: list[EncodedResult], notes: list[str], final: bool) -> list[Path]:
        """Write an input's results, and return their paths. Results that are not `final` are redone by the next run.

        The record is written first. So if the process is killed at any moment, every file is still known to be a
        result, and the input counts as fresh only if all of its files were written.
        """
        people = [[*each.summary[:-1], each.summary.report.to_dict()] for each in results]
        contents = [json.dumps({"people": people, "notes": notes}).encode(), *(each.content for each in results)]
        record = ResultRecord(
            source=self._make_relative(source),
            content=self._input_fingerprints[source],
            settings=self._settings_fingerprint if final else "",
            digests=list(map(hash_bytes, contents)),
        )
        with self._lock():
            while (old := read_record(self.folder, self._names[source])) and not self._is_record_of(source, old):
                self._names[source] = self._allocator.allocate(source.base)  # a concurrent run has taken the name
            name = self._names[source]
            files = record.list_files(self.folder, name)
            obsolete = old.list_files(self.folder, name)[len(files) :] if old else []
            self._inputs.check(*files, *obsolete)
            for file in files[1:] + obsolete:
                self._back_up_if_edited(file, old.digests if old else [])
            for file in obsolete:
                file.unlink(missing_ok=True)
            record.write(self.folder, name)
            for file, content in zip(files, contents, strict=True):
                write_atomically(file, content)
        return files[1:]

    def write_file(self, name: str, content: bytes) -> None:
        """Write a file that is no result, such as the table."""
        with self._lock():
            write_atomically(self.folder / name, content)

    def clean_up(self) -> None:
        """Delete the partial files of a killed run, and update the records of inputs that were moved."""
        with self._lock():
            for folder in (self.folder, self.folder / RECORDS_FOLDER):
                for partial in folder.glob(PARTIAL_FILES):
                    partial.unlink(missing_ok=True)
            for source, name in self._names.items():
                old, path = read_record(self.folder, name), self._make_relative(source)
                if old and old.source != path and self._is_record_of(source, old):
                    replace(old, source=path).write(self.folder, name)

    def _back_up_if_edited(self, file: Path, recorded_digests: list[str]) -> None:
        """A file that matches none of the recorded results may hold somebody's work, so it is moved aside."""
        if (digest := hash_file(file)) and digest not in recorded_digests:
            backup = self.folder / RECORDS_FOLDER / "replaced" / f"{file.stem}.{digest[:8]}{file.suffix}"
            backup.parent.mkdir(exist_ok=True)
            file.replace(backup)
            self._notify(f"{file} was changed or put there since the last restore. It is kept as {backup}.")

    def _assign_names(self, sources: list[CaptureSource], records: dict[str, ResultRecord]) -> dict[CaptureSource, str]:
        """An input keeps the name recorded for its path, or else for its content if it was moved."""
        by_path = {record.source: name for name, record in records.items()}
        moved_by_content: dict[str, list[str]] = {}
        for name, record in records.items():
            if self._is_input_missing(record):
                moved_by_content.setdefault(record.content, []).append(name)
        names = {}
        for source in sorted(sources, key=lambda source: source.location):  # so the order of arguments is irrelevant
            name = by_path.get(self._make_relative(source), "")
            if not name and (old_names := moved_by_content.get(self._input_fingerprints[source])):
                name = old_names.pop(0)
            names[source] = name or self._allocator.allocate(source.base)
        return names

    def _find_foreign_names(self, records: dict[str, ResultRecord]) -> Iterator[str]:
        """The names of the npz files that other tools wrote in the folder, which no result may replace."""
        for path in self.folder.glob("*.npz"):
            if path.stem not in records and path not in self._inputs:
                with suppress(SurefootError), open_archive(path) as archive:
                    if not is_saved_by_surefoot(archive):
                        yield re.sub(r"\.person\d+$", "", path.stem)

    def _is_record_of(self, source: CaptureSource, record: ResultRecord) -> bool:
        was_moved = record.content == self._input_fingerprints[source] and self._is_input_missing(record)
        return was_moved or record.source == self._make_relative(source)

    def _is_input_missing(self, record: ResultRecord) -> bool:
        return not os.path.lexists(os.path.normpath(Path(self._real_folder, record.source)))

    def _make_relative(self, source: CaptureSource) -> str:
        """The input's path from this folder. Between Windows drives there is none, so it stays absolute."""
        on_one_drive = source.location.drive == Path(self._real_folder).drive
        return Path(os.path.relpath(source.location, self._real_folder) if on_one_drive else source.location).as_posix()

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Several runs may write to one folder. The operating system frees the lock of one that is killed."""
        from filelock import FileLock

        try:
            (self.folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / RECORDS_FOLDER / "lock"):
                yield
        except OSError as error:
            raise SurefootError(f"Cannot write in {self.folder} ({error.strerror}). Choose another place.") from error
