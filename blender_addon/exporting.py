"""Takes a motion out of the scene."""

from dataclasses import replace
from pathlib import Path

from bpy.types import Object, Scene

from .character.body_mesh import with_shape
from .clip import Clip
from .core.formats import save
from .core.motion.motion import Motion
from .repair.footage import with_footage
from .rig.reading import READ
from .steps import Status, Steps, finish
from .takes.extra_poses import stored_extra_poses


def played_motion(armature: Object, scene: Scene) -> Motion:
    return finish(_played(Clip(armature, scene)))


def export(clip: Clip, path: Path) -> Steps[int]:
    """Returns the number of frames."""
    motion = yield from _played(clip)
    yield Status("Saving", 1.0, long=True)
    save(motion, path)
    return len(motion)


def _played(clip: Clip) -> Steps[Motion]:
    """What the animator sees it do, on its own skeleton, with the capture's footage while that fits."""
    reading = yield from clip.read()
    yield READ._replace(long=True)
    motion, _ = with_footage(armature := clip.armature, reading)
    extra_poses = stored_extra_poses(armature.animation_data.action, clip.setup.frames)
    return replace(motion, skeleton=with_shape(armature, motion.skeleton), extra_poses=extra_poses)
