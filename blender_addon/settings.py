"""The settings that are saved with a scene, as `scene.surefoot`."""

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import PropertyGroup, Scene

from .drop.hit_settings import SurefootHit
from .drop.live import note_change


class SurefootSceneSettings(PropertyGroup):
    floor_height: FloatProperty(
        name="Floor Height",
        description="The world Z of the floor that the character is to stand on",
        subtype="DISTANCE",
        options=set(),
        update=note_change,
    )
    hits: CollectionProperty(description="The pushes and projectiles", type=SurefootHit)
    active_hit: IntProperty(name="Push or Projectile", options=set())
    show_ghost: BoolProperty(
        name="Ghost", description="Show the original beside the response", default=True, options=set()
    )
    seed: IntProperty(
        name="Take",
        description="The same take always gives the same response",
        min=0,
        options=set(),
        update=note_change,
    )


def attach() -> None:
    Scene.surefoot = PointerProperty(type=SurefootSceneSettings)


def detach() -> None:
    del Scene.surefoot


CLASSES = (SurefootSceneSettings,)
