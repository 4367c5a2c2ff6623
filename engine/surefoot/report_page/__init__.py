"""The report as one HTML page, which needs no other file and no network."""

from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core import report as wording
from ..core.motion.motion import Motion
from ..core.report import Report, Restoration
from ..core.version import VERSION
from .plots import draw_plots


@dataclass(frozen=True)
class ReportSection:
    """One clip's part of the page. `picture` is a data address."""

    source: str
    output: Path
    frames: int
    fps: float
    report: Report
    picture: str

    @classmethod
    def of(
        cls, source: str, output: Path, captured: Motion, result: Restoration, floor_height: float
    ) -> "ReportSection":
        return cls(
            source, output, len(captured), captured.fps, result.report, draw_plots(captured, result, floor_height)
        )


def render_page(sections: list[ReportSection]) -> bytes:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    html = templates.get_template("page.html").render(sections=sections, version=VERSION, wording=wording)
    return html.encode(errors="replace")  # a file's name need not be Unicode
