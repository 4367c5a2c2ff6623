"""The figures of a library, as a spreadsheet opens them."""

import csv
import io
import re
from dataclasses import asdict, fields
from pathlib import Path

from ..core.flaws import list_flawed_frames
from ..core.motion.metrics import Metrics
from .restoring import ResultSummary

TABLE_NAME = "surefoot_figures.csv"
_FIGURES = [f"{field.name}_{when}" for field in fields(Metrics) for when in ("before", "after")]
_COLUMNS = ["input", "person", "output", "status", "frames", "fps", *_FIGURES]
_COLUMNS += ["repaired_frames", "simulated_share", "peak_help_bw", "notes"]
# Where the decimal sign is a comma, a spreadsheet starts a new cell at each semicolon, quoted or not.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@])""")
_DECIMALS = 4

Row = dict[str, str | float | Path]


def make_result_rows(path: Path, outputs: list[Path], accounts: list[ResultSummary], notes: list[str]) -> list[Row]:
    rows = []
    for number, (output, (frames, fps, _, report)) in enumerate(zip(outputs, accounts, strict=True), start=1):
        row: Row = {"input": path, "person": number, "output": output, "status": "restored", "frames": frames}
        row |= {"fps": fps, "repaired_frames": len(list_flawed_frames(report.flaws))}
        for when, figures in (("before", report.before), ("after", report.after)):
            row |= {f"{name}_{when}": value for name, value in asdict(figures).items()}
        if physics := report.physics:
            row |= {"simulated_share": physics.simulated_share, "peak_help_bw": max(physics.residual_force_bw)}
        rows.append(row | {"notes": " ".join(note.removeprefix(f"{path}: ") for note in notes + report.notes)})
    return rows


def make_status_rows(path: Path, status: str, reason: str = "") -> list[Row]:
    return [{"input": path, "status": status, "notes": reason.removeprefix(f"{path}: ")}]


def encode_table(rows: list[Row]) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _cell(value: str | float | Path) -> str | float:
    """A path that could pass for a formula, a number or a date starts with ./ and so is still that path."""
    if isinstance(value, Path):
        plain = value.is_absolute() or (str(value)[:1].isalpha() and value.suffix)
        value = value.as_posix() if plain else f"./{value.as_posix()}"
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else round(value, _DECIMALS)
