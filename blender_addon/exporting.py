"""Takes a motion out of the scene."""

from dataclasses import replace

from bpy.types import Object, Scene

from .clip import Clip
from .core.motion.motion import Motion
from .steps import finish
from .takes.extra_poses import stored_extra_poses


def played_motion(armature: Object, scene: Scene) -> Motion:
    """What the animator sees `armature` do, on the armature's own skeleton."""
    motion = finish(Clip(armature, scene).read()).motion
    return replace(motion, extra_poses=stored_extra_poses(armature.animation_data.action, len(motion)))
