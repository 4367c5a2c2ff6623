"""The captures that a command's inputs stand for."""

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
    """`home` is what its result is named after: the file without its suffix, or a tracker's folder."""

    path: Path
    home: Path

    @classmethod
    def of_file(cls, path: Path) -> "CaptureSource":
        return cls(path, _located(path).parent / path.stem)

    @property
    def location(self) -> Path:
        return _located(self.path)


def find_sources(inputs: list[Path], out: Path, others: list[Path]) -> list[CaptureSource]:
    """Each file that is named, and the captures in each folder but for `others`. None comes twice."""
    sources: dict[Path, CaptureSource] = {}
    excluded = ProtectedFiles(others)
    for path in inputs:
        found = [CaptureSource.of_file(path)]
        if is_dir(path):
            if identify_file(path) == identify_file(out):
                raise SurefootError(f"Results in {out} could overwrite its captures. Give {out / 'restored'} as OUT.")
            found = [source for source in _captures_in(path, out) if source.path not in excluded]
            if not found:
                raise SurefootError(f"{path} holds no captures. Give a folder with {', '.join(SUFFIXES)} files.")
        for source in found:
            sources.setdefault(source.location, source)
    return list(sources.values())


def _captures_in(top: Path, out: Path) -> Iterator[CaptureSource]:
    """A folder that cannot be listed counts as an input, so that it is reported."""
    waiting, seen = [top], set()
    while waiting:
        folder = waiting.pop()
        if identify_file(folder) in seen:  # through a link
            continue
        seen.add(identify_file(folder))
        try:
            entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
            folders = {entry for entry in entries if entry.is_dir()}
        except OSError:
            yield CaptureSource.of_file(folder)
            continue
        passed = set() if folder == top else list_recorded_names(folder)
        if passed and identify_file(folder) == identify_file(
            out
        ):  # also what was made of the results, such as a response
            passed |= {entry.name for entry in entries if entry.suffix == ".npz"}
        if main := find_main_file(folder):
            yield CaptureSource(main, folder.resolve())
            passed |= {main.name, *list_work_files(main)}
        entries = [entry for entry in entries if entry.name not in passed]
        yield from (
            CaptureSource.of_file(each) for each in entries if each not in folders and each.suffix.lower() in SUFFIXES
        )
        waiting += reversed([entry for entry in entries if entry in folders])


def _located(path: Path) -> Path:
    """One spelling for a file. A link keeps its own name, which is the one that its user knows."""
    return Path(os.path.realpath(path.parent), path.name)
