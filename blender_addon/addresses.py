"""Finds objects and scenes again by their memory address.

A Python reference to Blender data is invalid after an undo, and the user can rename anything. The address
(`as_pointer`) survives both, so work that spans several steps keeps that.
"""

from collections.abc import Callable
from functools import partial

import bpy
from bpy.types import ID, Object, Scene

from .core.errors import SurefootError

Finder = Callable[[], ID]
"""Looks a data-block up at each call. Raises `SurefootError` if it has been deleted."""


def make_finder(obj: Object) -> Finder:
    return partial(find_object, obj.as_pointer(), obj.name)


def find_object(address: int, name: str) -> Object:
    for obj in bpy.data.objects:
        if obj.as_pointer() == address and obj.users_scene:
            return obj
    raise SurefootError(f"{name} was deleted while Surefoot was working on it.")


def find_scene(address: int) -> Scene:
    for scene in bpy.data.scenes:
        if scene.as_pointer() == address:
            return scene
    raise SurefootError("The scene was deleted while Surefoot was working on it.")
