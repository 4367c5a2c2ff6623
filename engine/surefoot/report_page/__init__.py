"""The report as one HTML page, which needs no other file and no network."""

from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.motion.motion import Motion
from ..core.report import Report, Restoration, describe_image_shift, describe_support
from ..core.version import VERSION
from .plots import draw_plots


@dataclass(frozen=True)
class ReportSection:
    """One clip's part of the page. `picture` is a data URL."""

    source: str
    output: Path
    frames: int
    fps: float
    report: Report
    picture: str


def make_section(
    source: str, output: Path, captured: Motion, result: Restoration, floor_height: float
) -> ReportSection:
    picture = draw_plots(captured, result, floor_height)
    return ReportSection(source, output, len(captured), captured.fps, result.report, picture)


def render_page(sections: list[ReportSection]) -> bytes:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"describe_image_shift": describe_image_shift, "describe_support": describe_support}
    html = templates.get_template("page.html").render(sections=sections, version=VERSION)
    return html.encode(errors="replace")  # a file's name need not be Unicode
