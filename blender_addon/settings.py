"""`scene.surefoot` and `object.surefoot`: the floor and the colliders, joined with each feature's own settings."""

from bpy.props import BoolProperty, FloatProperty, PointerProperty
from bpy.types import Object, PropertyGroup, Scene

from .core.scene.colliders import Collider
from .core.scene.limits import GREATEST_FRICTION
from .push.preview.live import note_change
from .push.properties import LIVE_SETTING, PushProperties, ReactionProperties
from .restore.properties import RestoreProperties
from .ui.properties import OVERRIDABLE


class SurefootSceneSettings(RestoreProperties, PushProperties, PropertyGroup):
    floor_height: FloatProperty(
        name="Floor Height",
        description="The world Z of the floor that the character is to stand on",
        subtype="DISTANCE",
        precision=4,
        options=set(),
        update=note_change,
    )


class SurefootObjectSettings(ReactionProperties, PropertyGroup):
    collides: BoolProperty(
        name="Collider",
        description="Let characters and projectiles meet this mesh, in restores and in pushes",
        **LIVE_SETTING,
    )
    friction: FloatProperty(
        name="Friction", default=Collider.friction, min=0, max=GREATEST_FRICTION, soft_max=2, **LIVE_SETTING
    )


def attach() -> None:
    Scene.surefoot = PointerProperty(type=SurefootSceneSettings)
    Object.surefoot = PointerProperty(type=SurefootObjectSettings, **OVERRIDABLE)


def detach() -> None:
    del Scene.surefoot, Object.surefoot


CLASSES = (SurefootSceneSettings, SurefootObjectSettings)
