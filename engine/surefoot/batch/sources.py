"""Finds the captures in the files and folders that a command is given."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SurefootError
from ..core.files import is_dir
from ..core.formats import SUFFIXES
from ..core.formats.registry import find_main_file, list_work_files
from .outputs import ProtectedFiles, identify_file
from .records import list_recorded_names


class CaptureSource(NamedTuple):
    """One input. Its result is named after `base`: the file without its suffix, or a tracker's folder."""

    path: Path
    base: Path

    @classmethod
    def from_file(cls, path: Path) -> "CaptureSource":
        return cls(path, _resolve_folder(path).parent / path.stem)

    @property
    def location(self) -> Path:
        """An absolute path that is the same however the user spelled `path`."""
        return _resolve_folder(self.path)


def find_sources(inputs: list[Path], out: Path, not_captures: list[Path]) -> list[CaptureSource]:
    """Each file in `inputs`, and the captures under each folder except `not_captures`. None is listed twice."""
    sources: dict[Path, CaptureSource] = {}
    excluded = ProtectedFiles(not_captures)
    for path in inputs:
        found = [CaptureSource.from_file(path)]
        if is_dir(path):
            if identify_file(path) == identify_file(out):
                raise SurefootError(f"Results in {out} could overwrite its captures. Give {out / 'restored'} as OUT.")
            found = [source for source in _walk_captures(path, out) if source.path not in excluded]
            if not found:
                raise SurefootError(f"{path} holds no captures. Give a folder with {', '.join(SUFFIXES)} files.")
        for source in found:
            sources.setdefault(source.location, source)
    return list(sources.values())


def _walk_captures(top: Path, out: Path) -> Iterator[CaptureSource]:
    """A folder that cannot be listed is yielded as an input, so that its error is reported."""
    waiting, seen = [top], set()
    while waiting:
        folder = waiting.pop()
        if identify_file(folder) in seen:  # reached again through a link
            continue
        seen.add(identify_file(folder))
        try:
            entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
            folders = {entry for entry in entries if entry.is_dir()}
        except OSError:
            yield CaptureSource.from_file(folder)
            continue
        skipped = set() if folder == top else list_recorded_names(folder)
        if skipped and identify_file(folder) == identify_file(out):
            # Other clips among the results were made from them, for example by `surefoot react`.
            skipped |= {entry.name for entry in entries if entry.suffix == ".npz"}
        if main := find_main_file(folder):
            yield CaptureSource(main, folder.resolve())
            skipped |= {main.name, *list_work_files(main)}
        entries = [entry for entry in entries if entry.name not in skipped]
        files = (entry for entry in entries if entry not in folders and entry.suffix.lower() in SUFFIXES)
        yield from map(CaptureSource.from_file, files)
        waiting += reversed([entry for entry in entries if entry in folders])


def _resolve_folder(path: Path) -> Path:
    """Resolve links in the folder only. A linked file keeps its own name, which is the one that the user knows."""
    return Path(os.path.realpath(path.parent), path.name)
