"""Draws each projectile's arc, and its ball until a bake has added a real one."""

import numpy as np
from bpy.types import Context, PropertyGroup, Scene

from ...core.scene.body import GRAVITY
from ...rig.reading import get_frame_rate
from ...ui import drawing
from ...ui.drawing import draw_solid, triangulate
from ...ui.projection import world_to_pixels
from ..balls import make_unit_ball
from ..hits import PROJECTILE, find_hit, get_active_hit, is_in_scene
from ..simulation import SceneSimulation
from .arrows import get_hit_colour, list_shown_hits

_ARC_SECONDS = 2.5
_ARC_WIDTH, _FORECAST_ALPHA = 2, 0.35
_BALL_VERTICES, _BALL_TRIANGLES = make_unit_ball()[0], triangulate(make_unit_ball()[1])


def draw_arcs(context: Context, scene_sim: SceneSimulation | None) -> None:
    scene = context.scene
    for hit in (hit for hit in list_shown_hits(context) if hit.kind == PROJECTILE):
        colour = get_hit_colour(hit, hit == get_active_hit(scene))
        flown, forecast = compute_arc(hit, scene, scene_sim)
        for path, shade in ((flown, colour), (forecast, (*colour[:3], _FORECAST_ALPHA))):
            points = world_to_pixels(context, path)
            visible = np.isfinite(points[:-1] + points[1:]).all(1)
            if visible.any():
                drawing.draw_segments(points[:-1][visible], points[1:][visible], _ARC_WIDTH, shade)


def compute_arc(hit: PropertyGroup, scene: Scene, scene_sim: SceneSimulation | None) -> tuple[np.ndarray, np.ndarray]:
    """The path (n, 3) as far as it is simulated, and the free flight (m, 3) from there to the floor."""
    fps = get_frame_rate(scene)
    frames = round(_ARC_SECONDS * fps)
    flown, velocity = np.array([hit.position]), np.array(hit.velocity)
    fall = np.array([0, 0, -GRAVITY / hit.metres_per_unit])
    if scene_sim and hit.id in scene_sim.projectile_ids:
        first = scene_sim.scene.projectiles[scene_sim.projectile_ids.index(hit.id)].frame
        stop = min(first + frames, scene_sim.simulation.frames_done)
        if stop - first > 1:
            flown = scene_sim.get_ball_path(hit.id, first, stop)
            velocity = (flown[-1] - flown[-2]) * fps + fall / fps / 2
    times = np.arange(frames - len(flown) + 1)[:, None] / fps
    forecast = flown[-1] + velocity * times + fall * times**2 / 2
    return flown, forecast[forecast[:, 2] >= scene.surefoot.floor_height]


def draw_balls(scene: Scene, scene_sim: SceneSimulation, row: int) -> None:
    for hit_id in scene_sim.projectile_ids:
        hit = find_hit(scene, hit_id)
        if hit and not is_in_scene(scene, hit.ball):
            centre = scene_sim.get_ball_path(hit_id, row, row + 1)[0]
            draw_solid(centre + hit.radius * _BALL_VERTICES, _BALL_TRIANGLES, get_hit_colour(hit, selected=True))
