"""What a restore's choices come to: the frames to solve, and the props that count."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .core.flaws import Flaw
from .core.motion.motion import Motion
from .core.motion.skeleton import JOINT
from .core.options import Options
from .core.report import Restoration
from .core.terrain import Terrain, moves, plane_heights, world_vertices
from .ptm.contacts.parts import SEAT
from .ptm.contacts.spans import states_of
from .ptm.cycle import Cycle

EDIT_REACH_SECONDS = 0.7
"""How far before and after an edited contact the motion is redone."""


class Scope(NamedTuple):
    """The `kept` frames are solved. The others are those of `base`: the input's, or the `earlier` result's."""

    kept: slice
    base: Motion | None = None
    earlier: Restoration | None = None

    @classmethod
    def of(cls, motion: Motion, options: Options, cycle: Cycle) -> "Scope":
        first, last = options.frames or (0, len(motion) - 1)
        anew = cls(slice(first, last + 1), motion if options.frames else None)
        earlier = options.earlier
        if not (earlier and earlier.report.physics and options.physics) or options.contacts is None:
            return anew
        changed = states_of(options.contacts, len(motion)) != states_of(earlier.report.contact_spans, len(motion))
        frames = first + np.flatnonzero(changed[anew.kept].any(1))
        if not len(frames):
            return cls(slice(0, 0), earlier.motion, earlier)
        if cycle.in_place or cycle.lap or changed[:, SEAT].any():  # these bear on the whole clip
            return anew
        reach = round(EDIT_REACH_SECONDS * motion.fps)
        return cls(
            slice(max(int(frames[0]) - reach, first), min(int(frames[-1]) + reach, last) + 1), earlier.motion, earlier
        )

    def touches(self, flaw: Flaw) -> bool:
        return flaw.first < self.kept.stop and self.kept.start <= flaw.last

    @property
    def unchanged(self) -> Restoration | None:
        """The earlier result, if nothing is left to do."""
        return None if self.kept.stop else self.earlier


def with_still_props(motion: Motion, options: Options, in_place: bool) -> tuple[Options, Terrain | None, list[str]]:
    """The options with their true floor, the props on it if there are any, and what the user should be told."""
    notes = [f"{each.name or 'A collider'} moves, so Restore left it out." for each in options.colliders if moves(each)]
    colliders = [each for each in options.colliders if not moves(each)]
    options = replace(options, infer_supports=options.infer_supports and not (in_place or options.slide))
    if not colliders:
        return options, None, notes
    head = motion[:1].in_world()[0][0, JOINT["head"]]
    bottom = min(world_vertices(each)[:, 2].min() for each in colliders) - 1
    everything = Terrain(colliders, bottom, [head])
    tops = plane_heights(everything.surfaces(motion.root[:1, :2])[1], motion.root[0])
    under = tops[(tops > bottom + 0.5) & (tops < motion.root[0, 2])]
    ground = float(under.max()) if len(under) else options.floor_height
    if in_place or (len(under) and _only_a_floor(everything, ground, motion)):
        return replace(options, floor_height=ground), None, notes
    if ground < options.floor_height - 0.01:  # the floor would hide it
        options = replace(options, floor_height=float(bottom + 1))
    return options, Terrain(colliders, options.floor_height, [head]), notes


def _only_a_floor(terrain: Terrain, height: float, motion: Motion) -> bool:
    """Whether there is level ground at `height` all along the path, and nothing else within reach of it."""
    reach = np.array([1, 1, 2]) * motion.skeleton.size
    low, high = np.append(motion.root[:, :2].min(0) - reach[:2], height + 1e-3), motion.root.max(0) + reach
    for corners in (world_vertices(each)[each.triangles] for each in terrain.colliders):
        if ((corners.max(1) > low) & (corners.min(1) < high)).all(1).any():
            return False
    places = motion.root[:: round(motion.fps / 4), None, :2]
    return all((np.abs(plane_heights(terrain.surfaces(place)[1], place) - height) < 1e-3).any() for place in places)
