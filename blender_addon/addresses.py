"""Python's references to Blender data do not survive an undo, and names can change. Addresses outlast both."""

import bpy
from bpy.types import Object, Scene

from .core.errors import SurefootError


def object_at(address: int, name: str) -> Object:
    for obj in bpy.data.objects:
        if obj.as_pointer() == address and obj.users_scene:
            return obj
    raise SurefootError(f"{name} was deleted while Surefoot was working on it.")


def scene_at(address: int) -> Scene:
    for scene in bpy.data.scenes:
        if scene.as_pointer() == address:
            return scene
    raise SurefootError("The scene was deleted while Surefoot was working on it.")
