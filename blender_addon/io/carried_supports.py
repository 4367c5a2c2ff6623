"""The steps and seats that go with an action: those of its restore, or those that came in its file."""

from dataclasses import replace

import numpy as np
from bpy.types import Action, Object

from ..bake.records import PUSHED
from ..core.motion.motion import move_supports
from ..restore.physics import read_inferred_supports
from ..rig.reading import RigReading

_ROWS_KEY, _SPACE_KEY = "surefoot_supports", "surefoot_supports_space"


def store_supports(action: Action, supports: np.ndarray, to_world: np.ndarray) -> None:
    """`to_world` (4, 4) is from armature space to the supports' world."""
    action[_ROWS_KEY], action[_SPACE_KEY] = supports.ravel().tolist(), to_world.ravel().tolist()


def attach_supports(armature: Object, reading: RigReading) -> RigReading:
    """`reading` with the supports of the action that `armature` plays, wherever its object has been moved since."""
    action = armature.animation_data.action if armature.animation_data else None
    if action and action.surefoot.kind == PUSHED:
        action = action.surefoot.source
    if not action:
        return reading
    found = read_inferred_supports(action)
    if found is None and _ROWS_KEY in action:
        found = np.reshape(action[_ROWS_KEY], (-1, 7)), np.reshape(action[_SPACE_KEY], (4, 4))
    if found is None:
        return reading
    move = reading.to_world[0] @ np.linalg.inv(found[1])
    return replace(reading, motion=replace(reading.motion, supports=move_supports(found[0], move[:3, :3], move[:3, 3])))
