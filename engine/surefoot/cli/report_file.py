"""Writes the file that `--report` names: JSON, or an HTML page with plots."""

import json
from pathlib import Path
from typing import NamedTuple

from ..batch.inputs import CaptureReader, name_people
from ..batch.outputs import ProtectedFiles
from ..batch.restoring import ResultSummary
from ..core.errors import SurefootError
from ..core.files import write_atomically
from ..core.formats import read_capture
from ..core.report import Restoration


class ReportedInput(NamedTuple):
    """A restored input, with an output and a summary for each of its people."""

    path: Path
    outputs: list[Path]
    summaries: list[ResultSummary]


def check_report_path(path: Path, inputs: list[Path]) -> None:
    """Refuse a bad path before any time is spent on restoring."""
    if path.suffix.lower() not in (".json", ".html", ".htm"):
        raise SurefootError(f"Cannot write the report {path}. Give a name that ends in .json or .html.")
    ProtectedFiles(inputs).check(path)


def write_report(path: Path, inputs: list[ReportedInput], reader: CaptureReader, as_list: bool) -> None:
    """Without `as_list`, the JSON is the first person's object alone. Without `inputs`, nothing is written."""
    if inputs:
        is_json = path.suffix.lower() == ".json"
        write_atomically(path, _encode_json(inputs, as_list) if is_json else _encode_page(inputs, reader))


def _encode_json(inputs: list[ReportedInput], as_list: bool) -> bytes:
    entries = [
        {"input": name, "output": str(output), **summary.report.to_dict()}
        for path, outputs, summaries in inputs
        for name, output, summary in zip(name_people(path, len(outputs)), outputs, summaries, strict=True)
    ]
    return json.dumps(entries if as_list else entries[0], indent=2).encode()


def _encode_page(inputs: list[ReportedInput], reader: CaptureReader) -> bytes:
    """The motions are read back from their files, since a worker or an earlier run may have restored them."""
    from ..report_page import make_section, render_page  # matplotlib is slow to import

    sections = []
    for path, outputs, summaries in inputs:
        people = reader.read_people(path, notify=lambda note: None)
        for person, output, summary in zip(people, outputs, summaries, strict=True):
            result = Restoration(read_capture(output, summary.fps).motion, summary.report)
            sections.append(make_section(person.name, output, person.motion, result, summary.floor_height))
    return render_page(sections)
