"""The forces behind a restored action, kept with it so that they can be drawn."""

import json
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from bpy.types import Object

from ..core.motion.body import Body
from ..core.motion.motion import Motion
from ..core.physics_report import PhysicsReport
from .records import RESTORED
from .results import shown_result
from .take import report_of


@dataclass(frozen=True, eq=False)
class Physics:
    """For the scene's `frames`. `centres` (T, 3) of mass are in the report's world, which `to_world` (T or 1, 4, 4)
    reaches from the armature's space."""

    report: PhysicsReport
    frames: range
    centres: np.ndarray
    to_world: np.ndarray
    floor_height: float

    def to_scene(self, armature: Object, row: int) -> np.ndarray:
        """(4, 4) from the report's world to wherever `armature` stands now."""
        return np.array(armature.matrix_world) @ np.linalg.inv(self.to_world[row % len(self.to_world)])


def keep_physics(armature: Object, frames: range, motion: Motion, to_world: np.ndarray, floor_height: float) -> None:
    """With the result that `armature` has just been given. `to_world` (T, 4, 4) is its reading's."""
    record, body = armature.animation_data.action.surefoot, Body(motion.skeleton)
    record.anchor.drop(armature, frames)
    stands_still = (to_world == to_world[0]).all()
    centres = body.centre_of_mass(body.points(motion)).round(4)
    record.physics = json.dumps([centres.tolist(), to_world[: 1 if stands_still else None].tolist(), floor_height])


def shown_physics(armature: Object) -> Physics | None:
    """None unless it plays a restoration that had physics."""
    result = shown_result(armature)
    if not (result and result.surefoot.kind == RESTORED and result.surefoot.physics):
        return None
    if not (report := report_of(result).physics):
        return None
    return Physics(report, result.surefoot.anchor.frames(armature), *_parsed(result.surefoot.physics))


@lru_cache(maxsize=1)  # asked at every redraw
def _parsed(physics: str) -> tuple[np.ndarray, np.ndarray, float]:
    centres, to_world, floor_height = json.loads(physics)
    return np.array(centres), np.array(to_world), floor_height
