"""Reads the motion that an armature plays, and saves it."""

from dataclasses import replace
from pathlib import Path

from bpy.types import Object, Scene

from ..bake.clip import ArmatureClip
from ..core.formats import save
from ..core.motion.motion import Motion
from ..rig.character.body_mesh import attach_shape
from ..rig.reading import READING
from ..steps import Steps, StepStatus, run_to_end
from .carried_supports import attach_supports
from .extra_poses import load_extra_poses
from .footage import attach_footage


def read_played_motion(armature: Object, scene: Scene) -> Motion:
    return run_to_end(_read_played(ArmatureClip(armature, scene)))


def export(clip: ArmatureClip, path: Path) -> Steps[tuple[int, list[str]]]:
    """Saves the clip to `path`, and returns the number of frames, and no notes."""
    motion = yield from _read_played(clip)
    yield StepStatus("Saving", 1.0, long=True)
    save(motion, path)
    return len(motion), []


def _read_played(clip: ArmatureClip) -> Steps[Motion]:
    """The motion on the armature's own skeleton, with the capture's footage if that still matches."""
    reading = yield from clip.read()
    yield READING._replace(long=True)
    motion, _ = attach_footage(armature := clip.armature, attach_supports(clip.armature, reading))
    extra_poses = load_extra_poses(armature.animation_data.action, clip.setup.frames)
    return replace(motion, skeleton=attach_shape(armature, motion.skeleton), extra_poses=extra_poses)
