"""The CSV table of a library's verdicts and metrics, written so that spreadsheets open it safely."""

import csv
import io
import re
from dataclasses import asdict, fields
from pathlib import Path

from ..core.flaws import list_flawed_frames
from ..core.motion.metrics import Metrics
from ..core.review import Changes, ReviewSpan, describe_span, format_flag, judge_review
from .cache import StoredResult

TABLE_NAME = "surefoot_figures.csv"
SPARE_TABLE_NAME = "surefoot_figures.new.csv"
_METRIC_COLUMNS = [f"{field.name}_{when}" for field in fields(Metrics) for when in ("before", "after")]
_COLUMNS = ["input", "person", "verdict", "review", "output", "status", "frames", "fps"]
_COLUMNS += [*(f"moved_{field.name}" for field in fields(Changes)), *_METRIC_COLUMNS]
_COLUMNS += ["repaired_frames", "simulated_share", "peak_help_bw", "notes"]
# Where the decimal sign is a comma, a spreadsheet starts a new cell at each semicolon, quoted or not.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@])""")
_DECIMALS = 4

Row = dict[str, str | float | Path]


def make_result_rows(path: Path, result: StoredResult) -> list[Row]:
    """A row for each person of the input `path`."""
    rows = []
    for number, (output, summary) in enumerate(zip(result.outputs, result.summaries, strict=True), start=1):
        report = summary.report
        row: Row = {"input": path, "person": number, "output": output, "status": "restored", "frames": summary.frames}
        row |= {"fps": summary.fps, "repaired_frames": len(list_flawed_frames(report.flaws))}
        person = number if result.outputs[1:] else None
        row["verdict"] = judge_review(report.review)
        row["review"] = " ".join(_describe_with_flag(span, person) for span in report.review)
        if report.changes:
            row |= {f"moved_{name}": value for name, value in asdict(report.changes).items()}
        for when, metrics in (("before", report.before), ("after", report.after)):
            row |= {f"{name}_{when}": value for name, value in asdict(metrics).items() if value is not None}
        if physics := report.physics:
            row |= {"simulated_share": physics.simulated_share, "peak_help_bw": max(physics.residual_force_bw)}
        rows.append(row | {"notes": " ".join(note.removeprefix(f"{path}: ") for note in result.notes + report.notes)})
    return rows


def _describe_with_flag(span: ReviewSpan, person: int | None) -> str:
    flag = f" ({format_flag(span.alternative, person)})" if span.alternative else ""
    return f"{describe_span(span)} {span.advice}{flag}"


def make_status_rows(path: Path, status: str, reason: str = "") -> list[Row]:
    """The one row of an input that has no result."""
    return [{"input": path, "verdict": "no result", "status": status, "notes": reason.removeprefix(f"{path}: ")}]


def encode_table(rows: list[Row]) -> bytes:
    """UTF-8 with a byte order mark, without which Excel assumes another encoding."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    writer.writerows({column: _format_cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _format_cell(value: str | float | Path) -> str | float:
    """Keep a spreadsheet from reading text as a formula, a number or a date. A path gets ./, other text a quote."""
    if isinstance(value, Path):
        is_safe = value.is_absolute() or (str(value)[:1].isalpha() and value.suffix)
        value = value.as_posix() if is_safe else f"./{value.as_posix()}"
    return _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else round(value, _DECIMALS)
