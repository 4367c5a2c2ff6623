"""The contact forces and centres of mass of a restored action, stored with it for the overlay."""

import json
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, Object

from ..bake.records import RESTORED
from ..bake.results import WRITING, get_shown_result
from ..bake.takes import cache_by_take, load_report
from ..core.motion.motion import Motion
from ..core.physics_report import PhysicsReport
from ..core.scene.body import Body
from ..core.scene.contacts import pack_supports
from ..steps import Steps, map_chunks


@dataclass(frozen=True, eq=False)
class StoredPhysics:
    """The physics of a restored action.

    frames: the scene's frames that the report covers.
    centres: (T, 3) the centre of mass, in the report's world.
    to_world: (T or 1, 4, 4) from armature space to the report's world.
    """

    report: PhysicsReport
    frames: range
    centres: np.ndarray
    to_world: np.ndarray
    floor_height: float

    def to_scene(self, armature: Object, row: int) -> np.ndarray:
        """(4, 4) from the report's world to wherever `armature` stands now."""
        return np.array(armature.matrix_world) @ np.linalg.inv(self.to_world[row % len(self.to_world)])


def encode_physics(motion: Motion, to_world: np.ndarray, floor_height: float) -> Steps[str]:
    """The text for a result's `physics` property. `to_world` (T, 4, 4) is the reading's."""
    body, stands_still = Body(motion.skeleton), (to_world == to_world[0]).all()
    pieces = yield from map_chunks(WRITING, len(motion), lambda rows: body.centre_of_mass(body.points(motion[rows])))
    centres = np.concatenate(pieces).round(4)
    return json.dumps([centres.tolist(), to_world[: 1 if stands_still else None].tolist(), floor_height])


def get_shown_physics(armature: Object) -> StoredPhysics | None:
    """None unless `armature` plays a result that was restored with physics."""
    result = get_shown_result(armature)
    if not (result and result.surefoot.kind == RESTORED and (record := _decode_physics(result))):
        return None
    if not (report := load_report(result).physics):
        return None
    return StoredPhysics(report, result.surefoot.anchor.locate(armature), *record)


def read_inferred_supports(action: Action) -> tuple[np.ndarray | None, np.ndarray] | None:
    """If `action` was restored with physics: its `Motion.supports`, and (4, 4) from armature space to their world."""
    if action.surefoot.kind != RESTORED or not (record := _decode_physics(action)):
        return None
    return pack_supports(load_report(action).supports), record[1][0]


@cache_by_take
def _decode_physics(result: Action) -> tuple[np.ndarray, np.ndarray, float] | None:
    if not (physics := result.surefoot.physics):
        return None
    centres, to_world, floor_height = json.loads(physics)
    return np.array(centres), np.array(to_world), floor_height
