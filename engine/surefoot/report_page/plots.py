"""Draws a clip's plots, stacked over a shared axis of frames."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.flaws import Flaw
from ..core.motion.motion import Motion
from ..core.physics_report import CONTACT_PARTS, MAX_RESIDUAL_BW, PhysicsReport
from ..core.report import Restoration
from ..core.review import ReviewSpan
from ..core.scene.body import Body

_BEFORE, _AFTER, _FORCE, _HELP, _FLAW = "#999999", "#1668b8", "#1c9048", "#d97400", "#7b5cd6"
_UNSURE, _FAILED = "#e0a800", "#c62828"
_WIDTH, _ROW_HEIGHT, _DOTS_PER_INCH = 10, 1.6, 160
"""Sizes are in inches. The plots are a PNG because an SVG would grow with the clip's length."""


def draw_plots(captured: Motion, result: Restoration, floor_height: float) -> str:
    """Return a PNG as a data URL."""
    physics = result.report.physics
    count = 6 if physics else 3
    figure = Figure((_WIDTH, _ROW_HEIGHT * count), _DOTS_PER_INCH, layout="constrained")
    rows = figure.subplots(count, sharex=True)
    _draw_motion_rows(rows[-3:], captured, result.motion, floor_height)
    if physics:
        _draw_physics_rows(rows[:3], physics)
    bands: dict[tuple[str, str], Sequence[Flaw | ReviewSpan]] = {
        ("failed", _FAILED): [span for span in result.report.review if span.failed],
        ("check", _UNSURE): [span for span in result.report.review if not span.failed],
        ("repaired", _FLAW): result.report.flaws,
    }
    for row in rows:
        for (name, colour), spans in bands.items():
            if bars := [(span.first - 0.5, span.last - span.first + 1) for span in spans]:
                label = name if row is rows[0] else None
                row.broken_barh(bars, (0, 1), transform=row.get_xaxis_transform(), fc=colour, alpha=0.18, label=label)
        row.spines[["top", "right"]].set_visible(False)
        if row.get_legend_handles_labels()[0]:
            legend = row.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderpad=0)
            legend.set_in_layout(False)
    rows[-1].set(xlabel="Frame", xlim=(-0.5, len(captured) - 0.5))
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


def _set_title(row: Axes, text: str) -> None:
    row.set_title(text, loc="left", fontsize=11)


def _draw_physics_rows(rows: np.ndarray, physics: PhysicsReport) -> None:
    residual_row, ground_force_row, contact_row = rows
    frames = np.arange(len(physics.residual_force_bw))
    _set_title(residual_row, "Helping force, in body weights")
    residual_row.plot(physics.residual_force_bw, color=_HELP)
    residual_row.axhline(MAX_RESIDUAL_BW, color=_BEFORE, linestyle="--", linewidth=1, label="limit")
    residual_row.set_ylim(bottom=-0.01)

    forces, down = np.zeros((len(frames), 3)), np.zeros((len(CONTACT_PARTS), len(frames)), bool)
    for frame, contacts in enumerate(physics.contacts):
        for part, *values in contacts:
            forces[frame] += values[3:]
            down[int(part), frame] = True
    _set_title(ground_force_row, "The supporting force, in body weights")
    ground_force_row.plot(forces[:, 2], color=_FORCE, label="up")
    ground_force_row.plot(np.linalg.norm(forces[:, :2], axis=1), color=_FORCE, alpha=0.45, label="sideways")

    _set_title(contact_row, "On the floor")
    used = np.flatnonzero(down.any(1))
    for lane, is_down in enumerate(down[used]):
        contact_row.fill_between(frames, lane - 0.35, lane + 0.35, where=is_down, step="mid", color=_FORCE)
    contact_row.set_yticks(range(len(used)), [CONTACT_PARTS[part].replace("_", " ") for part in used], fontsize=8)
    contact_row.invert_yaxis()


def _draw_motion_rows(rows: np.ndarray, captured: Motion, restored: Motion, floor_height: float) -> None:
    centre, lowest, change = rows
    _set_title(centre, "Height of the centre of mass, in metres")
    _set_title(lowest, "Height of the lowest point, in centimetres")
    lowest.axhline(0, color="black", linewidth=0.5)
    for motion, colour, label in ((captured, _BEFORE, "before"), (restored, _AFTER, "after")):
        body = Body(motion.skeleton)
        points = body.points(motion)
        centre.plot(body.centre_of_mass(points)[:, 2] - floor_height, color=colour, label=label)
        lowest.plot(100 * (body.heights(points).min(1) - floor_height), color=colour)
    before, after = (motion.in_world()[0] - motion.root[:, None] for motion in (captured, restored))
    _set_title(change, "Change of pose, in millimetres")
    change.plot(1000 * np.linalg.norm(after - before, axis=-1).mean(1), color=_AFTER)
    change.set_ylim(bottom=0)
