"""The capture's camera and its video. The camera is parented to a bone, so each action carries its own camera path."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Camera, Object, Scene
from mathutils import Matrix

from ..core.motion.footage import Footage
from ..core.motion.transforms import extract_rotation
from .animation.curves import Keys, make_keys
from .rotation_modes import to_rotation_mode

CAMERA_BONE = "surefoot_camera"
_BONE_LENGTH = 0.1
_SENSOR_WIDTH = 36.0
_LOOKING_DOWN_Z = np.diag([1.0, -1.0, -1.0, 1.0])
"""From Blender's camera axes (looking along -Z, Y up) to the footage's (looking along Z, Y down)."""


def get_picture_size(footage: Footage) -> tuple[int, int]:
    """Width and height in pixels. Without masks, the principal point is taken to be the picture's centre."""
    if footage.masks is not None:
        return footage.masks.shape[2], footage.masks.shape[1]
    width, height = np.clip(np.round(2 * footage.intrinsics[:2, 2]), 4, 2**16)
    return int(width), int(height)


def add_camera(armature: Object, footage: Footage, unit: float) -> Object:
    """`armature` must be the active object. The camera stays at its origin until the camera bone is keyed."""
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature.data.edit_bones.new(CAMERA_BONE)
    bone.tail, bone.use_deform = (0, _BONE_LENGTH / unit, 0), False
    bpy.ops.object.mode_set(mode="OBJECT")

    (focal_length, _, x), (_, _, y), _ = footage.intrinsics
    width, height = get_picture_size(footage)
    lens = bpy.data.cameras.new(f"{armature.name} Camera")
    lens.sensor_fit, lens.sensor_width, lens.lens = "HORIZONTAL", _SENSOR_WIDTH, _SENSOR_WIDTH * focal_length / width
    lens.shift_x, lens.shift_y = 0.5 - x / width, (y - height / 2) / width
    lens.clip_start, lens.clip_end, lens.display_size = 0.1 / unit, 1000 / unit, 0.5 / unit
    camera = bpy.data.objects.new(lens.name, lens)
    camera.parent, camera.parent_type, camera.parent_bone = armature, "BONE", CAMERA_BONE
    camera.matrix_parent_inverse = Matrix.Translation(
        -armature.data.bones[CAMERA_BONE].tail_local
    )  # a child starts at the tail
    for collection in armature.users_collection:
        collection.objects.link(camera)
    return camera


def make_camera_keys(armature: Object, footage: Footage | None, to_world: np.ndarray) -> Keys:
    """Keys for the camera bone, or none for a mirrored armature.

    `to_world` (T, 4, 4) takes armature space to the footage's world.
    """
    bone = armature.pose.bones.get(CAMERA_BONE)
    if footage is None or bone is None or np.linalg.det(to_world[0]) < 0:
        return {}
    poses = np.linalg.inv(footage.world_to_camera @ to_world @ np.array(bone.bone.matrix_local)) @ _LOOKING_DOWN_Z
    name, rotations = to_rotation_mode(extract_rotation(poses), bone.rotation_mode)
    return make_keys(bone.path_from_id("location"), poses[:, :3, 3]) | make_keys(bone.path_from_id(name), rotations)


def add_background_video(lens: Camera, video: Path, first_frame: int, frame_count: int) -> list[str]:
    """Shows the video behind the scene in the camera's view. Returns a note if it cannot."""
    try:
        movie = bpy.data.movieclips.load(str(video))
    except RuntimeError:
        return [f"{video.name} cannot be read, so the camera has no background."]
    # Its length is known once it has been opened, which asking for its size does.
    if not movie.size[0] or abs(movie.frame_duration - frame_count) > 1:
        bpy.data.movieclips.remove(movie)
        return [f"{video.name} is not a video of {frame_count} frames, so the camera has no background."]
    movie.frame_start = first_frame
    background = lens.background_images.new()
    background.source, background.clip, background.alpha, background.frame_method = "MOVIE_CLIP", movie, 1.0, "FIT"
    lens.show_background_images = True
    return []


def set_scene_camera(scene: Scene, camera: Object, footage: Footage) -> None:
    scene.camera = camera
    scene.render.resolution_x, scene.render.resolution_y = get_picture_size(footage)
