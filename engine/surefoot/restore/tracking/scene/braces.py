"""A plan's braces in the simulator: pads for unseen walls and beds, and holds for grips and other people."""

from collections.abc import Iterator

import numpy as np

from ....core.runs import find_runs
from ....core.scene.body import Body
from ....core.scene.colliders import Collider, make_box_mesh
from ....core.scene.friction import build_tangents
from ...contacts.plan import ON_PERSON, ON_UNSEEN, ContactPlan
from ..controller.layout import BODY_WEIGHT, HOLDS
from .settings import SceneSettings


def build_pads(
    body: Body, points: np.ndarray, plan: ContactPlan, settings: SceneSettings
) -> Iterator[tuple[Collider, int]]:
    """A small box behind each point that rests on something unseen, and the capsule that it is there for."""
    if plan.braced_on is None or plan.brace_normals is None:
        return
    corners, triangles = make_box_mesh(settings.pad_size)
    for point, rests in enumerate(((plan.braced_on == ON_UNSEEN) & plan.brace_normals.any(2)).T):
        for start, stop in find_runs(rests):
            normal, depth = plan.brace_normals[start, point], body.point_radii[point] + settings.pad_size[2] / 2
            ends = points[start:stop, [point, point ^ 1]]  # the capsule's other end must not start inside it
            place = np.median(ends[:, 0], axis=0)
            place += normal * (np.median((ends @ normal).min(1)) - place @ normal - depth)
            yield Collider(corners @ np.vstack([build_tangents(normal), normal]) + place, triangles), point // 2


def fill_holds(table: np.ndarray, plan: ContactPlan, fps: float, settings: SceneSettings) -> list[int]:
    """Write the holds into the `SCENE_FRAME`s of `table`, and return their points."""
    held, loads = (
        np.zeros(table["held"].shape, bool),
        np.zeros(table["normals"].shape) if plan.loads is None else plan.loads,
    )
    places, normals, on_person = np.zeros_like(loads), np.zeros_like(loads), held
    if plan.braced_on is not None and plan.brace_normals is not None and plan.braces is not None:
        on_person = plan.braced_on == ON_PERSON
        held = on_person | ((plan.braced_on > 0) & ~plan.brace_normals.any(2))
        places, normals = np.nan_to_num(plan.braces), plan.brace_normals
    uses = (held | loads.any(2)).sum(0)
    points = sorted(point for point in np.argsort(-uses, kind="stable")[:HOLDS].tolist() if uses[point])
    for hold, point in enumerate(points):
        table["hold_points"][:, hold], table["loads"][:, hold] = point, BODY_WEIGHT * loads[:, point]
        for start, stop in find_runs(held[:, point]):
            frames, grips = slice(start, stop), np.asarray(~normals[start:stop, point].any(1))
            closing = np.minimum(np.arange(1, stop - start + 1) / (settings.person_closing * fps), 1)
            table["firmness"][frames, hold] = np.where(on_person[frames, point], settings.person_firmness * closing, 1)
            table["anchors"][frames, hold] = anchors = places[frames, point]
            steps = np.diff(anchors, axis=0) if stop - start > 1 else np.zeros((1, 3))
            table["velocities"][frames, point] = fps * steps[np.minimum(np.arange(stop - start), len(steps) - 1)]
            table["normals"][frames, point] = np.where(grips[:, None], [0, 0, 1], normals[frames, point])
            for name, values in (("held", True), ("grips", grips), ("friction", 1.0), ("hover", 0.0), ("drag", 0.0)):
                table[name][frames, point] = values
    return points
