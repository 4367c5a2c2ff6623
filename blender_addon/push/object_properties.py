"""How an armature reacts, or a mesh collides: `object.surefoot`."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ..core.drop import scene as drop
from ..core.motion.skeleton import JOINT_NAMES
from ..core.scene.colliders import Collider
from ..core.scene.limits import GREATEST_FRICTION
from .hit_properties import format_joint
from .preview.live import note_change

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
_LIVE = {"update": note_change, "options": set(), "override": _OVERRIDABLE}


class SurefootStiffness(PropertyGroup):
    __annotations__ = {
        joint: FloatProperty(
            name=format_joint(joint), description="From limp at -1 to stiff at 1", min=-1, max=1, **_LIVE
        )
        for joint in JOINT_NAMES[1:]
    }


class SurefootObjectSettings(PropertyGroup):
    reacts: BoolProperty(
        name="Reacts", description="Let projectiles, colliders and other characters touch this one", **_LIVE
    )
    mass: FloatProperty(
        name="Mass (kg)",
        default=drop.Character.mass,
        min=1,
        max=drop.BODY_MASS_RANGE[1],
        soft_max=200,
        step=100,
        precision=0,
        **_LIVE,
    )
    strength: FloatProperty(
        name="Strength",
        description="From a rag doll at 0 to sturdy at 1",
        subtype="FACTOR",
        default=drop.Character.strength,
        min=0,
        max=1,
        **_LIVE,
    )
    recovery_seconds: FloatProperty(
        name="Recovery",
        description="How long it takes to get back to the clip",
        subtype="TIME_ABSOLUTE",
        default=drop.RECOVERY_SECONDS,
        min=drop.RECOVERY_RANGE[0],
        max=drop.RECOVERY_RANGE[1],
        step=10,
        **_LIVE,
    )
    afterwards: EnumProperty(
        name="Afterwards",
        items=[
            ("RETURN", "Return", "Go back to the clip: first its pose, then its path"),
            ("FREE", "Go Free", "Carry on from wherever the response ends"),
        ],
        **_LIVE,
    )
    gets_up: BoolProperty(name="Get Up After a Fall", default=True, **_LIVE)
    target: PointerProperty(
        name="Steer To", description="An object to walk toward", type=Object, update=note_change, override=_OVERRIDABLE
    )
    stiffness: PointerProperty(type=SurefootStiffness, override=_OVERRIDABLE)

    collides: BoolProperty(
        name="Collider", description="Let characters and projectiles meet this mesh, in restores and in pushes", **_LIVE
    )
    friction: FloatProperty(
        name="Friction", default=Collider.friction, min=0, max=GREATEST_FRICTION, soft_max=2, **_LIVE
    )


def attach() -> None:
    Object.surefoot = PointerProperty(type=SurefootObjectSettings, override=_OVERRIDABLE)


def detach() -> None:
    del Object.surefoot


CLASSES = (SurefootStiffness, SurefootObjectSettings)
