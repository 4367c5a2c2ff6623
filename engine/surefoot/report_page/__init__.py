"""The report as one HTML page, which needs no other file and no network."""

from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.motion.motion import Motion
from ..core.report import Report, Restoration, describe_image_shift, describe_support, describe_verdict
from ..core.review import (
    abridge_cause,
    describe_changes,
    describe_override,
    describe_span,
    format_flag,
    judge_review,
    name_span,
)
from ..core.version import VERSION
from .plots import draw_plots

_WORDING = (
    *(describe_verdict, judge_review, name_span, describe_span, describe_override, format_flag),
    *(abridge_cause, describe_changes, describe_image_shift, describe_support),
)


@dataclass(frozen=True)
class ReportSection:
    """One clip's part of the page. `picture` is a data URL, and `person` is given for one of several in a file."""

    source: str
    output: Path
    frames: int
    fps: float
    report: Report
    picture: str
    person: int | None = None


def make_section(
    source: str, output: Path, captured: Motion, result: Restoration, floor_height: float, person: int | None
) -> ReportSection:
    picture = draw_plots(captured, result, floor_height)
    return ReportSection(source, output, len(captured), captured.fps, result.report, picture, person)


def render_page(sections: list[ReportSection]) -> bytes:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {function.__name__: function for function in _WORDING}
    html = templates.get_template("page.html").render(sections=sections, version=VERSION)
    return html.encode(errors="replace")  # a file's name need not be Unicode
