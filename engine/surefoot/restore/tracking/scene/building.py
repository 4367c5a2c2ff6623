"""Builds the simulator's scene for a target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from ....core.motion.motion import Motion
from ....core.motion.skeleton import CAPSULE_COUNT
from ....core.scene.body import Body
from ....core.scene.colliders import Collider
from ....core.scene.contacts import Support
from ....core.scene.mjcf import Solid, WorldModel
from ....core.scene.terrain import Terrain
from ...contacts.plan import ContactPlan
from ...contacts.supports.bearing import locate_bearings
from ...props import Prop
from ..controller.layout import PROP_DOFS, STEPS_PER_FRAME
from ..simulation.scene import EMPTY_SCENE, SimulatedScene
from .braces import build_pads, fill_holds
from .obstacles import Obstacle, place_spheres
from .settings import SCENE_SETTINGS, SceneSettings
from .slides import find_slippery_patches, measure_drag, tile_floor
from .surfaces import tabulate_surfaces

_ALL = np.ones(CAPSULE_COUNT, bool)


def build_scene(
    target: Motion,
    plan: ContactPlan,
    terrain: Terrain | None,
    boxes: Sequence[Support] = (),
    moving: Sequence[Prop] = (),
    settings: SceneSettings = SCENE_SETTINGS,
) -> SimulatedScene:
    """The part of the `terrain` and of the `moving` props that `target` comes near, and what else its `plan` needs.

    `boxes` are the supports that were inferred. They count only if no terrain was given.
    """
    slides, colliders = (plan.down & ~plan.planted).any(), terrain.colliders if terrain else ()
    if not (colliders or boxes or moving or slides) and plan.braced_on is None and plan.loads is None:
        return EMPTY_SCENE
    body = Body(target.skeleton)
    points = body.points(target)
    spheres, touch = place_spheres(body, points), locate_bearings(body, points, plan).touch

    def meet(colliders: Iterable[Collider], capsules: np.ndarray = _ALL) -> list[Obstacle]:
        props = (Prop(Terrain([each], occupied=terrain.occupied if terrain else ())) for each in colliders)
        return [Obstacle.meet(prop, capsules, *spheres, settings) for prop in props]

    obstacles = meet(colliders)
    movers = sorted(
        (Obstacle.meet(prop, _ALL, *spheres, settings) for prop in moving), key=lambda each: -len(each.near.gaps)
    )
    obstacles = [each.excuse(touch, settings) for each in obstacles + movers[: PROP_DOFS // 6] if len(each.near.gaps)]
    for box in () if terrain else boxes:
        for shape in _list_shapes(box, settings):
            obstacle = meet([shape.collider()])[0].keep_bearing(touch, settings)
            if not (obstacle.near.gaps[~plan.held_up[obstacle.rows[0]]] < -settings.excused_depth).any():
                break
        obstacles.append(obstacle)
    for pad, capsule in build_pads(body, points, plan, settings):
        obstacles += meet([pad], np.arange(CAPSULE_COUNT) == capsule)
    table, offsets = tabulate_surfaces(body, points, plan, obstacles, target.fps, settings)
    floor: list[Solid] = []
    if slides:
        table["drag"], is_floor = measure_drag(target, plan, table, settings), offsets == 0
        patches = list(find_slippery_patches(target, plan, table["drag"], is_floor, settings))
        for patch in patches:
            table["friction"][is_floor & patch.covers(points)] = patch.friction
        floor += tile_floor(patches, points, settings) if patches else ()
    holds = fill_holds(table, plan, target.fps, settings)

    solids = [(each.prop.poses, each.build_solids(*spheres, settings)) for each in obstacles if each.capsules.any()]
    _fill_props(table, [poses for poses, _ in solids if poses is not None])
    still = [solid for poses, own in solids if poses is None for solid in own]
    props = [own for poses, own in solids if poses is not None]
    return SimulatedScene(WorldModel(floor + still, props, holds, settings.floor_depth * bool(floor)), table, offsets)


def _list_shapes(box: Support, settings: SceneSettings) -> tuple[Support, Support]:
    """An inferred box, and only its top, for a target that passes under that."""
    length, width = (max(side, settings.smallest_support) for side in box.size[:2])
    depth = min(settings.pad_size[2], box.size[2])
    top = replace(box, centre=(*box.centre[:2], box.top - depth / 2), size=(length, width, depth))
    return replace(box, size=(length, width, box.size[2])), top


def _fill_props(table: np.ndarray, poses: Sequence[np.ndarray]) -> None:
    frames = np.arange(len(table))
    steps = frames[:, None] + np.linspace(0, 1, STEPS_PER_FRAME + 1)
    for index, each in enumerate(poses):
        turns = np.unwrap(Rotation.from_matrix(each[:, :3, :3]).as_euler("ZYX"), axis=0)
        table["props"][..., 6 * index : 6 * index + 6] = CubicSpline(frames, np.hstack([each[:, :3, 3], turns]))(steps)
