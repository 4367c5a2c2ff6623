"""Writes the file that `--report` names, as JSON or an HTML page with plots, and reads that of `--earlier`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..batch.inputs import CaptureReader, name_people, number_people, prefix_errors
from ..batch.outputs import ProtectedFiles
from ..batch.records import fingerprint_files, hash_bytes, hash_file
from ..batch.restoring import RestoreSettings, ResultSummary, read_report_text
from ..core.errors import SurefootError
from ..core.files import is_file, write_atomically
from ..core.formats import read_capture
from ..core.formats.registry import list_input_files
from ..core.protocol import unpack_motion
from ..core.report import Report, Restoration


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


def write_report(path: Path, inputs: list[ReportedInput], settings: RestoreSettings, as_list: bool) -> None:
    """Without `as_list`, the JSON is the first person's object alone. Without `inputs`, nothing is written."""
    if inputs:
        is_json = path.suffix.lower() == ".json"
        content = _encode_json(inputs, settings, as_list) if is_json else _encode_page(inputs, settings.reader)
        write_atomically(path, content)


def read_earlier(path: Path, source: Path, count: int, settings: RestoreSettings) -> list[Restoration]:
    """The results for the `count` people of `source` that the report at `path` describes."""
    advice = "Leave out --earlier, to restore the whole clip."
    request = _hash_request(source, settings)
    with prefix_errors(path):
        try:
            stored = json.loads(read_report_text(path, advice))
            entries = [
                each for each in (stored if isinstance(stored, list) else [stored]) if each["request"] == request
            ]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise SurefootError(f"It is no .json report from this version of Surefoot. {advice}") from None
        if len(entries) < count:
            raise SurefootError(f"It is the report of another input, or of other options. {advice}")
        return [_read_result(entry, path.parent, advice) for entry in entries[:count]]


def _read_result(entry: dict[str, Any], folder: Path, advice: str) -> Restoration:
    """The output is looked for where it was written and then from the report's `folder`, since both may have moved."""
    named = Path(str(entry.get("output")))
    if named.suffix.lower() != ".npz":
        raise SurefootError(f"Its result is no .npz, the one format that holds it exactly. {advice}")
    for output in filter(is_file, (named, folder / named, folder / named.name)):
        if _hash_result(entry, output) == entry.get("checksum"):
            return Restoration(unpack_motion(output.read_bytes()), Report.from_dict(entry))
    raise SurefootError(f"It was edited, or its result {named.name!r} has changed or is gone. {advice}")


def _hash_request(source: Path, settings: RestoreSettings) -> str:
    """All that decides the result, except the overrides and the contacts."""
    plain = replace(settings, scene_inputs=replace(settings.scene_inputs, overrides=(), contacts=None))
    return hash_bytes(f"{fingerprint_files(list_input_files(source))} {plain.fingerprint()}".encode())


def _hash_result(entry: dict[str, Any], output: Path) -> str:
    """The report counts too: one whose contacts were edited would no longer describe its result."""
    return hash_bytes(json.dumps(entry | {"checksum": hash_file(output)}, sort_keys=True).encode())


def _encode_json(inputs: list[ReportedInput], settings: RestoreSettings, as_list: bool) -> bytes:
    entries = []
    for path, outputs, summaries in inputs:
        request = _hash_request(path, settings)
        for name, output, summary in zip(name_people(path, len(outputs)), outputs, summaries, strict=True):
            entry = {"input": name, "output": str(output), **summary.report.to_dict(), "request": request}
            entries.append(entry | {"checksum": _hash_result(entry, output)})
    return json.dumps(entries if as_list else entries[0], indent=2).encode()


def _encode_page(inputs: list[ReportedInput], reader: CaptureReader) -> bytes:
    """The motions are read back from their files, since a worker or an earlier run may have restored them."""
    from ..report_page import make_section, render_page  # matplotlib is slow to import

    sections = []
    for path, outputs, summaries in inputs:
        people = reader.read_people(path, notify=lambda note: None)
        for person, number, output, summary in zip(people, number_people(len(people)), outputs, summaries, strict=True):
            result = Restoration(read_capture(output, summary.fps).motion, summary.report)
            sections.append(make_section(person.name, output, person.motion, result, summary.floor_height, number))
    return render_page(sections)
