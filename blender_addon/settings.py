"""The settings that are saved with a scene, as `scene.surefoot`."""

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import PropertyGroup, Scene

from .drop.hit_settings import SurefootHit
from .drop.live import note_change
from .redrawing import redraw_editors


class SurefootSceneSettings(PropertyGroup):
    floor_height: FloatProperty(
        name="Floor Height",
        description="The world Z of the floor that the character is to stand on",
        subtype="DISTANCE",
        options=set(),
        update=note_change,
    )
    repair: BoolProperty(
        name="Repair",
        description="Before the physics, regenerate the frames where the capture broke and take out its noise",
        default=True,
        options=set(),
    )
    quality: EnumProperty(
        name="Quality",
        items=[
            ("FAST", "Fast", "Takes about as long as the clip"),
            ("BEST", "Best", "Also practise the hard parts of this clip, until they need no help or the time is up"),
        ],
        options=set(),
    )
    budget_seconds: FloatProperty(
        name="Seconds at Most",
        description="How long to practise. Leave it at 0 for 20 times the clip's length",
        min=0,
        max=86400,
        step=1000,
        precision=0,
        options=set(),
    )
    show_physics: BoolProperty(
        name="Show Physics",
        description="Draw contacts, floor forces and the centre of mass, and the helping force on the timeline",
        options=set(),
        update=redraw_editors,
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
