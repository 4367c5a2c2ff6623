"""Takes a motion out of the scene."""

from dataclasses import replace

from bpy.types import Object, Scene

from .character.body_mesh import with_shape
from .clip import Clip
from .core.motion.motion import Motion
from .repair.footage import with_footage
from .steps import finish
from .takes.extra_poses import stored_extra_poses


def played_motion(armature: Object, scene: Scene) -> Motion:
    """What the animator sees `armature` do, on its own skeleton, with the capture's footage while that fits."""
    motion, _ = with_footage(armature, finish(Clip(armature, scene).read()))
    extra_poses = stored_extra_poses(armature.animation_data.action, len(motion))
    return replace(motion, skeleton=with_shape(armature, motion.skeleton), extra_poses=extra_poses)
