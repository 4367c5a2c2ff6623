"""A folder of results: the name that each input has there, which results are fresh, and adding one."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..core.errors import SurefootError
from ..core.files import PARTIAL_FILES, write_atomically
from ..core.formats.clip import is_saved_by_surefoot
from ..core.formats.containers.archive import open_archive
from ..core.formats.registry import list_input_files
from ..core.report import Report
from .messages import print_note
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


class ResultCache:
    """`inputs` are all the files that the run reads. Nothing is written before `tidy` or `keep`."""

    def __init__(
        self, folder: Path, sources: list[CaptureSource], settings: RestoreSettings, inputs: list[Path]
    ) -> None:
        self.folder, self._real_folder, self._inputs = folder, os.path.realpath(folder), ProtectedFiles(inputs)
        choices = settings.with_paths(lambda path: Path(path.name)), fingerprint_files(settings.files)
        self._settings = hash_bytes(repr((fingerprint_engine(), choices)).encode())
        # Taken before any input is read, so that one which changes meanwhile is stale.
        self._contents = {source: fingerprint_files(list_input_files(source.path)) for source in sources}
        records = read_records(folder)
        self._unused = NameAllocator((source.home for source in sources), [*records, *self._strangers(records)])
        self._names = self._named(sources, records)
        for name in self._names.values():
            self._inputs.check(folder / f"{name}.npz")

    def is_fresh(self, source: CaptureSource) -> bool:
        name = self._names[source]
        record = read_record(self.folder, name)
        if not record or (record.content, record.settings) != (self._contents[source], self._settings):
            return False
        return list(map(hash_file, record.files(self.folder, name))) == record.digests

    def kept(self, source: CaptureSource) -> tuple[list[Path], list[ResultSummary], list[str]]:
        """The files, accounts and notes of a result that is fresh, or was just kept."""
        name = self._names[source]
        stored = json.loads(list_result_files(self.folder, name, 1)[0].read_bytes())
        accounts = [ResultSummary._make([*facts, Report.from_dict(report)]) for *facts, report in stored["people"]]
        return list_result_files(self.folder, name, len(accounts))[1:], accounts, stored["notes"]

    def keep(self, source: CaptureSource, restored: list[EncodedResult], notes: list[str], final: bool) -> list[Path]:
        """A result that is not `final` is redone by the next run.

        The record comes first, so that after a kill at any moment each file is known as a result, and none as fresh
        unless all are there.
        """
        people = [[*each.account[:-1], each.account.report.to_dict()] for each in restored]
        contents = [json.dumps({"people": people, "notes": notes}).encode(), *(each.content for each in restored)]
        settings = self._settings if final else ""
        record = ResultRecord(
            self._seen_from_here(source), self._contents[source], settings, list(map(hash_bytes, contents))
        )
        with self._alone():
            while (old := read_record(self.folder, self._names[source])) and not self._owns(source, old):
                self._names[source] = self._unused.new(source.home)  # a run beside this one has taken it
            name = self._names[source]
            files = record.files(self.folder, name)
            gone = old.files(self.folder, name)[len(files) :] if old else []
            for file in files + gone:
                self._inputs.check(file)
            for file in files[1:] + gone:
                self._spare(file, old.digests if old else [])
            for file in gone:
                file.unlink(missing_ok=True)
            record.write(self.folder, name)
            for file, content in zip(files, contents, strict=True):
                write_atomically(file, content)
        return files[1:]

    def write(self, name: str, content: bytes) -> None:
        with self._alone():
            write_atomically(self.folder / name, content)

    def tidy(self) -> None:
        """Delete what a killed run was writing, and follow inputs that were moved."""
        with self._alone():
            for folder in (self.folder, self.folder / RECORDS_FOLDER):
                for partial in folder.glob(PARTIAL_FILES):
                    partial.unlink(missing_ok=True)
            for source, name in self._names.items():
                old, here = read_record(self.folder, name), self._seen_from_here(source)
                if old and old.source != here and self._owns(source, old):
                    ResultRecord(here, old.content, old.settings, old.digests).write(self.folder, name)

    def _spare(self, file: Path, digests: list[str]) -> None:
        """A file that is none of the recorded results may hold somebody's work."""
        if (found := hash_file(file)) and found not in digests:
            place = self.folder / RECORDS_FOLDER / "replaced" / f"{file.stem}.{found[:8]}{file.suffix}"
            place.parent.mkdir(exist_ok=True)
            file.replace(place)
            print_note(f"{file} was changed or put there since the last restore. It is kept as {place}.")

    def _named(self, sources: list[CaptureSource], records: dict[str, ResultRecord]) -> dict[CaptureSource, str]:
        by_place = {record.source: name for name, record in records.items()}
        moved: dict[str, list[str]] = {}
        for name, record in records.items():
            if self._has_lost_its_input(record):
                moved.setdefault(record.content, []).append(name)
        names = {}
        for source in sorted(sources, key=lambda source: source.location):  # whatever order they were given in
            name = by_place.get(self._seen_from_here(source), "")
            if not name and (before := moved.get(self._contents[source])):
                name = before.pop(0)
            names[source] = name or self._unused.new(source.home)
        return names

    def _strangers(self, records: dict[str, ResultRecord]) -> Iterator[str]:
        """The names of captures that lie in the folder, and are no input. Another tool's work is not replaced."""
        for path in self.folder.glob("*.npz"):
            if path.stem not in records and path not in self._inputs:
                with suppress(SurefootError), open_archive(path) as archive:
                    if not is_saved_by_surefoot(archive):
                        yield re.sub(r"\.person\d+$", "", path.stem)

    def _owns(self, source: CaptureSource, record: ResultRecord) -> bool:
        was_moved = record.content == self._contents[source] and self._has_lost_its_input(record)
        return was_moved or record.source == self._seen_from_here(source)

    def _has_lost_its_input(self, record: ResultRecord) -> bool:
        return not os.path.lexists(os.path.normpath(Path(self._real_folder, record.source)))

    def _seen_from_here(self, source: CaptureSource) -> str:
        on_one_drive = source.location.drive == Path(self._real_folder).drive
        return Path(os.path.relpath(source.location, self._real_folder) if on_one_drive else source.location).as_posix()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Several runs may fill one folder. The system frees the lock of one that is killed."""
        from filelock import FileLock

        try:
            (self.folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / RECORDS_FOLDER / "lock"):
                yield
        except OSError as error:
            raise SurefootError(f"Cannot write in {self.folder} ({error.strerror}). Choose another place.") from error
