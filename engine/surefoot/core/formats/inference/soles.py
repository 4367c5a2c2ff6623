"""Level the soles of a body whose file has too few points on the feet to show how they are turned."""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...motion.skeleton import JOINT
from ...motion.transforms import compute_swing, normalise
from .smoothing import smooth_gaussian

_ANKLES, _FEET = ([JOINT[f"left_{part}"], JOINT[f"right_{part}"]] for part in ("ankle", "foot"))


@dataclass(frozen=True)
class SoleSettings:
    lift: float = 0.15
    """Metres above the lowest joint, on an average adult, over which a foot goes from level to following its shin."""
    ankle_height: float = 0.08
    """Metres between a standing foot's ankle and its lowest joint, at most."""
    max_degrees: float = 35.0
    """An ankle turns no further. A sole that is twice as far from level is not stood on, and is left alone."""
    smoothing_seconds: float = 0.04


def level_soles(motion: Motion, keep_toes: bool, settings: SoleSettings = SoleSettings()) -> Motion:
    """Turn the low feet of a Z-up motion toward level. With `keep_toes` they only roll, and no joint moves."""
    joints, world = motion.in_world()
    turns = matrix_to_rotvec(compute_swing(np.eye(3)[1], world[:, _ANKLES, 2]))  # in each ankle's own frame
    if keep_toes:
        axes = normalise(motion.skeleton.offsets[_FEET])
        sole, up = (each - (each * axes).sum(-1, keepdims=True) * axes for each in (np.eye(3)[1], world[:, _ANKLES, 2]))
        rolls = np.arctan2((np.cross(sole, up) * axes).sum(-1), (sole * up).sum(-1))
        turns = axes * (rolls * (up**2).sum(-1))[..., None]  # no roll levels a foot that points straight down
    lowest = np.delete(joints, [] if keep_toes else _FEET, axis=1)[..., 2].min(1, keepdims=True)
    lift = (joints[:, _ANKLES, 2] - lowest) / motion.skeleton.size - settings.ankle_height * keep_toes
    angles, most = np.degrees(np.linalg.norm(turns, axis=-1)), settings.max_degrees
    share = np.clip(1 - lift / settings.lift, 0, 1) * np.clip(2 * most / (angles + 1e-9) - 1, 0, 1)
    turns = smooth_gaussian(turns * share[..., None], settings.smoothing_seconds * motion.fps)
    rotations = motion.rotations.copy()
    rotations[:, _ANKLES] = rotations[:, _ANKLES] @ rotvec_to_matrix(turns)
    return replace(motion, rotations=rotations)
