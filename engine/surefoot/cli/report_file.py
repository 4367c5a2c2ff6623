"""What `--report` writes."""

import json
from pathlib import Path
from typing import Any

from ..core.errors import SurefootError
from ..core.files import write_whole
from ..core.motion.motion import Motion
from ..core.report import Restoration
from .outputs import refuse_to_overwrite


class ReportFile:
    """JSON, or a page with plots, by its suffix."""

    def __init__(self, path: Path, inputs: list[Path]) -> None:
        if path.suffix.lower() not in (".json", ".html", ".htm"):
            raise SurefootError(f"Cannot write the report {path}. Give a name that ends in .json or .html.")
        refuse_to_overwrite(path, inputs)
        self._path, self._is_json = path, path.suffix.lower() == ".json"
        self._entries: list[Any] = []

    def add(self, source: str, output: Path, captured: Motion, result: Restoration, floor_height: float) -> None:
        if self._is_json:
            self._entries.append({"input": source, "output": str(output), **result.report.to_dict()})
        else:
            from ..report_page import Section

            self._entries.append(Section.of(source, output, captured, result, floor_height))

    def write(self, as_list: bool) -> None:
        if not self._entries:
            return
        if self._is_json:
            entries = self._entries if as_list or self._entries[1:] else self._entries[0]
            write_whole(self._path, json.dumps(entries, indent=2).encode())
        else:
            from ..report_page import page

            write_whole(self._path, page(self._entries))
