"""What `--report` writes."""

import json
from pathlib import Path
from typing import Any

from ..batch.inputs import CaptureReader, name_people
from ..batch.outputs import refuse_to_overwrite
from ..batch.restoring import ResultSummary
from ..core.errors import SurefootError
from ..core.files import write_atomically
from ..core.formats import read_capture
from ..core.report import Restoration


class ReportFile:
    """JSON, or a page with plots, by its suffix."""

    def __init__(self, path: Path, inputs: list[Path], reader: CaptureReader) -> None:
        if path.suffix.lower() not in (".json", ".html", ".htm"):
            raise SurefootError(f"Cannot write the report {path}. Give a name that ends in .json or .html.")
        refuse_to_overwrite(path, inputs)
        self._path, self._is_json, self._reader = path, path.suffix.lower() == ".json", reader
        self._entries: list[Any] = []

    def add(self, source: Path, outputs: list[Path], accounts: list[ResultSummary]) -> None:
        """For the people of one input."""
        if self._is_json:
            for name, output, account in zip(name_people(source, len(outputs)), outputs, accounts, strict=True):
                self._entries.append({"input": name, "output": str(output), **account.report.to_dict()})
        else:
            self._entries += self._sections(source, outputs, accounts)

    def _sections(self, source: Path, outputs: list[Path], accounts: list[ResultSummary]) -> list[Any]:
        """From the files, since a worker or an earlier run may have made them."""
        from ..report_page import ReportSection

        people = self._reader.people(source, tell=lambda _: None)
        motions = [read_capture(output, account.fps).motion for output, account in zip(outputs, accounts, strict=True)]
        return [
            ReportSection.of(
                person.name, output, person.motion, Restoration(motion, account.report), account.floor_height
            )
            for person, output, motion, account in zip(people, outputs, motions, accounts, strict=True)
        ]

    def write(self, as_list: bool) -> None:
        if not self._entries:
            return
        if self._is_json:
            entries = self._entries if as_list or self._entries[1:] else self._entries[0]
            write_atomically(self._path, json.dumps(entries, indent=2).encode())
        else:
            from ..report_page import render_page

            write_atomically(self._path, render_page(self._entries))
