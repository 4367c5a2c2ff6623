"""Braces: hands, back and seat against the given props, where those are not the ground, such as a wall or a bar."""

from dataclasses import dataclass

import numpy as np

from ....core.runs import find_runs
from ....core.scene.terrain import Terrain
from ..parts import HANDS, PART_NAMES, SEAT, list_part_points
from .stances import PartPaths

_PARTS = (*HANDS, SEAT, PART_NAMES.index("back"))


@dataclass(frozen=True)
class BraceSettings:
    """Lengths are an average adult's."""

    touch: float = 0.03  # m from a prop within which a still part is on it
    reach: float = 0.2  # m, the same for a body that something must be holding up
    still_speed: float = 0.35  # m/s
    shortest_seconds: float = 0.2
    lowest: float = 0.1  # m above the body's lowest point; a lower part is on the ground


BRACE_SETTINGS = BraceSettings()


def find_braces(
    paths: PartPaths, terrain: Terrain, needed: np.ndarray | bool, settings: BraceSettings = BRACE_SETTINGS
) -> np.ndarray:
    """(T, 42, 3) where each braced point must stay, and NaN for the others. `needed` (T,) frames lack a support."""
    count, members, radii = len(paths.points), list_part_points(paths.body), paths.body.point_radii
    braces, needed = np.full_like(paths.points, np.nan), np.broadcast_to(needed, count)
    for part in _PARTS:
        points = np.unique(members[part])
        centres = paths.points[:, points]
        near = terrain.find_contacts(centres.reshape(-1, 3), np.tile(radii[points], count), settings.reach)
        gaps, targets = np.full(centres.shape[:2], np.inf), centres.copy()
        order = np.argsort(-near.gaps)  # the nearest surface is written last
        gaps.reshape(-1)[near.spheres[order]] = near.gaps[order]
        targets.reshape(-1, 3)[near.spheres[order]] -= (near.gaps[:, None] * near.normals)[order]

        still = np.linalg.norm(paths.rate(centres, 0.1), axis=-1).min(1) < settings.still_speed
        raised = paths.heights[:, part] > paths.heights.min(1) + settings.lowest
        for start, stop in find_runs(still & raised & (gaps.min(1) < settings.reach)):
            typical = np.median(gaps[start:stop], axis=0)
            touches = typical.min() < settings.touch or needed[start:stop].mean() > 0.5
            if touches and stop - start >= settings.shortest_seconds * paths.fps:
                braces[start:stop, points[typical.argmin()]] = np.median(targets[start:stop, typical.argmin()], axis=0)
    # Only the hands reach for a prop. The trunk counts where it is nearer than they are.
    hands = np.isfinite(braces[:, members[list(HANDS)].ravel(), 0]).any(1)
    trunk = np.concatenate([members[part] for part in _PARTS[2:]])
    is_far = np.linalg.norm(braces[:, trunk] - paths.points[:, trunk], axis=-1) > settings.touch
    braces[:, trunk] = np.where((hands[:, None] & is_far)[..., None], np.nan, braces[:, trunk])
    return braces


def is_braced(braces: np.ndarray) -> np.ndarray:
    """(T,) from `braces` (T, 42, 3)."""
    return np.isfinite(braces[..., 0]).any(1)
