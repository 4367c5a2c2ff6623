"""Puts a motion in the scene as a new, animated character."""

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from . import compat
from .character.anatomy import mannequin_parts
from .character.armature import add_armature, standing_on_origin
from .character.mannequin import add_mannequin
from .core.motion.motion import Motion
from .rig.posing import pose_keys
from .rig.reading import frame_rate, read_motion, scene_unit
from .rig.rig import Rig
from .rig.sampling import Samples
from .steps import finish
from .takes.curves import write_keys
from .takes.extra_poses import store_extra_poses


def add_character(context: Context, name: str, motion: Motion) -> Object:
    """The clip starts on the scene's first frame, and plays at its true speed whatever the scene's rate."""
    scene = context.scene
    to_armature = standing_on_origin(motion.skeleton, scene_unit(scene))
    armature = add_armature(context, name, motion.skeleton, to_armature)
    add_mannequin(armature, mannequin_parts(motion.skeleton), to_armature)

    rig = Rig.of(armature)
    at_rest = read_motion(rig, _standing_still(rig, len(motion)), motion.fps, scene_unit(scene))
    action = bpy.data.actions.new(name)
    slot = compat.add_slot(action, armature)
    frames = scene.frame_start + np.arange(len(motion)) * _frame_step(scene, motion)
    write_keys(action, slot, frames, finish(pose_keys(at_rest, motion)))
    store_extra_poses(action, motion.extra_poses)
    compat.assign(armature.animation_data_create(), action, slot)
    return armature


def fit_scene_to(scene: Scene, motion: Motion) -> None:
    """Give the scene the clip's frame rate and length."""
    scene.render.fps = max(round(motion.fps), 1)
    scene.render.fps_base = scene.render.fps / motion.fps
    scene.frame_end = scene.frame_start + len(motion) - 1
    scene.frame_current = scene.frame_start


def _frame_step(scene: Scene, motion: Motion) -> float:
    """Rounded, because Blender stores the rate in single precision and keys should still land on whole frames."""
    return round(frame_rate(scene) / motion.fps, 6)


def _standing_still(rig: Rig, frame_count: int) -> Samples:
    poses = np.tile([bone.rest for bone in rig.bones], (frame_count, 1, 1, 1))
    return Samples(np.tile(np.eye(4), (frame_count, 1, 1)), poses, np.empty((frame_count, 0)))
