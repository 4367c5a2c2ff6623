"""Over the 3D view: where the body touches the floor, how hard the floor pushes, and the centre of mass."""

import numpy as np
from bpy.types import Context, Object

from ..rig.reading import get_frame_rate
from ..ui import drawing
from ..ui.projection import world_to_pixels
from .physics import StoredPhysics

METRES_PER_BODY_WEIGHT = 0.7
_TRAIL_SECONDS = 0.5
_FORCE_COLOUR, _MASS_COLOUR = (0.2, 0.9, 0.4, 1.0), (0.3, 0.75, 1.0, 1.0)
_NOTICEABLE = 0.01
"""Body weights."""


def draw_forces(context: Context, armature: Object, physics: StoredPhysics) -> None:
    if context.scene.frame_current not in physics.frames:
        return
    row = context.scene.frame_current - physics.frames.start
    to_scene = physics.to_scene(armature, row)

    def pixels(points: np.ndarray) -> np.ndarray:
        return world_to_pixels(context, points @ to_scene[:3, :3].T + to_scene[:3, 3])

    reach = round(_TRAIL_SECONDS * get_frame_rate(context.scene))
    trail = pixels(physics.centres[max(row - reach, 0) : row + reach + 1])
    centre, below = pixels(np.array([physics.centres[row], [*physics.centres[row, :2], physics.floor_height]]))
    contacts = np.array(physics.report.contacts[row] if physics.report.contacts else []).reshape(-1, 7)
    places, forces = contacts[:, 1:4], contacts[:, 4:]
    tails, tips = pixels(places), pixels(places + METRES_PER_BODY_WEIGHT * forces)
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
            f"Floor {total:.2f} body weights",
            below[0] + drawing.to_pixels(14),
            below[1] - drawing.to_pixels(30),
            _FORCE_COLOUR,
        )
    if (residual := physics.report.residual_force_bw[row]) > _NOTICEABLE:
        drawing.draw_text(
            f"Help {residual:.2f}",
            centre[0] + drawing.to_pixels(14),
            centre[1] - drawing.to_pixels(4),
            drawing.RESIDUAL_COLOUR,
        )
