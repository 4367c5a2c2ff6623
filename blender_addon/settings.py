"""The settings that are saved with a scene, as `scene.surefoot`."""

from bpy.props import FloatProperty, PointerProperty
from bpy.types import PropertyGroup, Scene


class SurefootSceneSettings(PropertyGroup):
    floor_height: FloatProperty(
        name="Floor Height",
        description="The world Z of the floor that the character is to stand on",
        subtype="DISTANCE",
        options=set(),
    )


def attach() -> None:
    Scene.surefoot = PointerProperty(type=SurefootSceneSettings)


def detach() -> None:
    del Scene.surefoot


CLASSES = (SurefootSceneSettings,)
