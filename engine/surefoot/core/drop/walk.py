"""Generates a clip with no capture behind it: the prior walks a character to a target."""

from collections.abc import Sequence

import numpy as np

from ..motion.motion import Motion
from ..motion.resampling import NATIVE_FPS
from ..motion.skeleton import Skeleton
from ..scene.body import Body
from ..scene.description import Character, Scene
from .character.particles import heading_to_axes
from .planning.gait import GaitModel
from .simulation import react


def generate_walk(
    seconds: float,
    target: Sequence[float] = (0.0, -100.0),
    stands_for: float = 1.0,
    fps: float = NATIVE_FPS,
    skeleton: Skeleton | None = None,
    seed: int = 0,
) -> Motion:
    """It stands at the origin facing -Y for `stands_for` seconds, walks toward `target` (x, y), and stops there."""
    skeleton = skeleton or Skeleton.mean()
    stance = GaitModel(Body(skeleton)).stance.turned(heading_to_axes(-np.pi / 2))
    count = round(seconds * fps)
    waits = min(round(stands_for * fps), count)
    still = Motion(np.repeat(stance.rotations, count, 0), np.repeat(stance.root, count, 0), fps, skeleton)
    walk = react(Scene([Character(still, target=target)], seed=seed)).motions[0]
    frames = np.maximum(np.arange(count) - waits, 0)
    return Motion(walk.rotations[frames], walk.root[frames], fps, skeleton)
