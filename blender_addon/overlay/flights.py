"""Each projectile's arc, and its ball until a bake has added a real one."""

import numpy as np
from bpy.types import Context, PropertyGroup, Scene

from ..core.motion.body import GRAVITY
from ..drop.balls import unit_ball
from ..drop.cast import PROJECTILE, active_hit, hit_by_id, is_in
from ..drop.rehearsal import Staged
from ..rig.reading import frame_rate
from . import pen
from .arrows import shown_hits
from .solids import draw_solid, triangulated
from .view import on_screen

_ARC_SECONDS = 2.5
_ARC_WIDTH, _FORECAST_ALPHA = 2, 0.35
_BALL_VERTICES, _BALL_TRIANGLES = unit_ball()[0], triangulated(unit_ball()[1])


def draw_arcs(context: Context, staged: Staged | None) -> None:
    scene = context.scene
    for hit in (hit for hit in shown_hits(context) if hit.kind == PROJECTILE):
        colour = pen.colour_of(hit, hit == active_hit(scene))
        flown, forecast = arc_of(hit, scene, staged)
        for path, shade in ((flown, colour), (forecast, (*colour[:3], _FORECAST_ALPHA))):
            points = on_screen(context, path)
            visible = np.isfinite(points[:-1] + points[1:]).all(1)
            if visible.any():
                pen.segments(points[:-1][visible], points[1:][visible], _ARC_WIDTH, shade)


def arc_of(hit: PropertyGroup, scene: Scene, staged: Staged | None) -> tuple[np.ndarray, np.ndarray]:
    """The path (n, 3) as far as it is simulated, and the free flight (m, 3) from there to the floor."""
    fps = frame_rate(scene)
    frames = round(_ARC_SECONDS * fps)
    flown, velocity = np.array([hit.position]), np.array(hit.velocity)
    fall = np.array([0, 0, -GRAVITY / hit.metres_per_unit])
    if staged and hit.id in staged.projectile_ids:
        first = staged.scene.projectiles[staged.projectile_ids.index(hit.id)].frame
        stop = min(first + frames, staged.reactor.frames_done)
        if stop - first > 1:
            flown = staged.ball_path(hit.id, first, stop)
            velocity = (flown[-1] - flown[-2]) * fps + fall / fps / 2
    times = np.arange(frames - len(flown) + 1)[:, None] / fps
    forecast = flown[-1] + velocity * times + fall * times**2 / 2
    return flown, forecast[forecast[:, 2] >= scene.surefoot.floor_height]


def draw_balls(scene: Scene, staged: Staged, row: int) -> None:
    for hit_id in staged.projectile_ids:
        hit = hit_by_id(scene, hit_id)
        if hit and not is_in(scene, hit.ball):
            centre = staged.ball_path(hit_id, row, row + 1)[0]
            draw_solid(centre + hit.radius * _BALL_VERTICES, _BALL_TRIANGLES, pen.colour_of(hit, selected=True))
