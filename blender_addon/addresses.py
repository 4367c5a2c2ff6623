"""Python's references to Blender data do not survive an undo, and names can change. Addresses outlast both."""

from collections.abc import Callable
from functools import partial

import bpy
from bpy.types import ID, Object, Scene

from .core.errors import SurefootError

Found = Callable[[], ID]
"""Gives a data-block anew at each call, or refuses if it has been deleted."""


def finder(obj: Object) -> Found:
    return partial(object_at, obj.as_pointer(), obj.name)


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
