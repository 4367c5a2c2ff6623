"""Draws a restore's forces and centre of mass in the 3D view, and its residual force and spans on the timeline."""

import bpy
import numpy as np
from bpy.types import Context, Object, SpaceDopeSheetEditor, SpaceView3D

from ..core.physics_report import MAX_RESIDUAL_BW
from ..push.preview import live
from ..rig.reading import get_frame_rate
from ..ui import drawing
from ..ui.activity import activity
from ..ui.projection import world_to_pixels
from ..ui.selection import get_active_armature
from ..ui.timeline import LEAST_HEIGHT, draw_span, frames_to_pixels, get_free_band
from .flaws.spans import has_flaw_list
from .physics import StoredPhysics, get_shown_physics
from .review.timeline import draw_review_spans

METRES_PER_BODY_WEIGHT = 0.7
_TRAIL_SECONDS = 0.5
_FORCE_COLOUR, _MASS_COLOUR = (0.2, 0.9, 0.4, 1.0), (0.3, 0.75, 1.0, 1.0)
_NOTICEABLE = 0.01
"""A force under this many body weights gets no label."""
_FLAW_COLOUR = (0.65, 0.45, 1.0)
_RESIDUAL_COLOUR = (1.0, 0.6, 0.15, 1.0)
_MOST_HEIGHT, _EDGE = 70, 3
"""Pixels."""


def draw_forces(context: Context, armature: Object, physics: StoredPhysics) -> None:
    if context.scene.frame_current not in physics.frames:
        return
    row = context.scene.frame_current - physics.frames.start
    to_scene = physics.to_scene(armature, row)

    def project(points: np.ndarray) -> np.ndarray:
        return world_to_pixels(context, points @ to_scene[:3, :3].T + to_scene[:3, 3])

    reach = round(_TRAIL_SECONDS * get_frame_rate(context.scene))
    trail = project(physics.centres[max(row - reach, 0) : row + reach + 1])
    centre, below = project(np.array([physics.centres[row], [*physics.centres[row, :2], physics.floor_height]]))
    contacts = np.array(physics.report.contacts[row] if physics.report.contacts else []).reshape(-1, 7)
    places, forces = contacts[:, 1:4], contacts[:, 4:]
    tails, tips = project(places), project(places + METRES_PER_BODY_WEIGHT * forces)
    if np.isnan(np.concatenate([trail, [below], tails, tips])).any():
        return

    faint = (*_MASS_COLOUR[:3], 0.6)
    drawing.draw_segments(trail[:-1], trail[1:], 2, faint)
    drawing.draw_segments(centre[None], below[None], 1, faint)
    drawing.draw_dot(below, 3, _MASS_COLOUR)
    for tail, tip in zip(tails, tips, strict=True):
        drawing.draw_arrow(tail, tip, _FORCE_COLOUR, size=0.7)
    drawing.draw_dot(centre, 7, _MASS_COLOUR)
    if (total := float(np.linalg.norm(forces.sum(0)))) > _NOTICEABLE:
        drawing.draw_text(
            f"Support {total:.2f} body weights",
            below[0] + drawing.to_pixels(14),
            below[1] - drawing.to_pixels(30),
            _FORCE_COLOUR,
        )
    if (residual := physics.report.residual_force_bw[row]) > _NOTICEABLE:
        drawing.draw_text(
            f"Help {residual:.2f}",
            centre[0] + drawing.to_pixels(14),
            centre[1] - drawing.to_pixels(4),
            _RESIDUAL_COLOUR,
        )


def draw_flaws(context: Context, armature: Object) -> None:
    settings = armature.surefoot_repair
    if not (settings.spans and has_flaw_list(armature)):
        return
    start = settings.anchor.locate(armature).start
    for index, span in enumerate(settings.spans):
        opacity = 0.4 if index == settings.active_span else 0.22
        draw_span(context, start + span.first_row, start + span.last_row, _FLAW_COLOUR, opacity=opacity)


def draw_residual_force(context: Context, physics: StoredPhysics) -> None:
    """Plots the residual force.

    The plot's top is the most that still counts as simulated, or the clip's peak if that is more.
    """
    residual, (bottom, top) = np.array(physics.report.residual_force_bw), get_free_band(context)
    most = max(MAX_RESIDUAL_BW, residual.max())
    height = min(top - bottom - drawing.to_pixels(_EDGE), drawing.to_pixels(_MOST_HEIGHT))
    curve = np.column_stack(
        [frames_to_pixels(context, np.array(physics.frames)), bottom + 1 + residual / most * height]
    )
    shown = (curve[1:, 0] > 0) & (curve[:-1, 0] < context.region.width)
    if not shown.any():
        return
    if height > drawing.to_pixels(LEAST_HEIGHT):  # else the label would hide the ruler's numbers
        left, label = max(curve[0, 0], 0), f"Help: up to {residual.max():.2f} body weights"
        drawing.draw_box(left, bottom, curve[-1, 0], bottom + height + 2, (0, 0, 0, 0.45))
        drawing.draw_text(
            label, left + drawing.to_pixels(12), bottom + height - drawing.to_pixels(11), _RESIDUAL_COLOUR
        )
    drawing.draw_segments(curve[:-1][shown], curve[1:][shown], 2, _RESIDUAL_COLOUR)


def _draw_over_view() -> None:
    context = bpy.context
    armature = get_active_armature(context)
    is_wanted = context.scene.surefoot.show_physics and not (live.get_preview(context.scene) or activity.is_previewing)
    if armature and is_wanted and (physics := get_shown_physics(armature)):
        draw_forces(context, armature, physics)


def _draw_over_timeline() -> None:
    context = bpy.context
    if armature := get_active_armature(context):
        if context.scene.surefoot.show_physics and (physics := get_shown_physics(armature)):
            draw_residual_force(context, physics)
        draw_flaws(context, armature)
        draw_review_spans(context, armature)


OVERLAYS = ((SpaceView3D, _draw_over_view, "POST_PIXEL"), (SpaceDopeSheetEditor, _draw_over_timeline, "POST_PIXEL"))
