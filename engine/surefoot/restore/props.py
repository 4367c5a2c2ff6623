"""Which of the user's colliders Restore uses, and where they put the floor."""

from dataclasses import replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT
from ..core.options import Options
from ..core.scene.terrain import Terrain, evaluate_planes, is_moving, place_vertices


def resolve_props(motion: Motion, options: Options, in_place: bool) -> tuple[Options, Terrain | None, list[str]]:
    """Returns the options with the floor height that the colliders imply, the props if there are any, and notes."""
    notes = [
        f"{each.name or 'A collider'} moves, so Restore left it out." for each in options.colliders if is_moving(each)
    ]
    colliders = [each for each in options.colliders if not is_moving(each)]
    options = replace(options, infer_supports=options.infer_supports and not (in_place or options.slide))
    if not colliders:
        return options, None, notes
    head = motion[:1].in_world()[0][0, JOINT["head"]]
    bottom = min(place_vertices(each)[:, 2].min() for each in colliders) - 1
    everything = Terrain(colliders, bottom, [head])
    tops = evaluate_planes(everything.find_surfaces(motion.root[:1, :2])[1], motion.root[0])
    under = tops[(tops > bottom + 0.5) & (tops < motion.root[0, 2])]
    ground = float(under.max()) if len(under) else options.floor_height
    if in_place or (len(under) and _is_only_a_floor(everything, ground, motion)):
        return replace(options, floor_height=ground), None, notes
    if ground < options.floor_height - 0.01:  # the floor would hide it
        options = replace(options, floor_height=float(bottom + 1))
    return options, Terrain(colliders, options.floor_height, [head]), notes


def _is_only_a_floor(terrain: Terrain, height: float, motion: Motion) -> bool:
    """Whether there is level ground at `height` all along the path, and nothing else within reach of it."""
    reach = np.array([1, 1, 2]) * motion.skeleton.size
    low, high = np.append(motion.root[:, :2].min(0) - reach[:2], height + 1e-3), motion.root.max(0) + reach
    for corners in (place_vertices(each)[each.triangles] for each in terrain.colliders):
        if ((corners.max(1) > low) & (corners.min(1) < high)).all(1).any():
            return False
    places = motion.root[:: round(motion.fps / 4), None, :2]
    return all(
        (np.abs(evaluate_planes(terrain.find_surfaces(place)[1], place) - height) < 1e-3).any() for place in places
    )
