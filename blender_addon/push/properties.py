"""What a .blend stores about pushes: the hits, how each character reacts, and the seed."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup
from mathutils import Vector

from ..core.motion.skeleton import JOINT_NAMES
from ..core.scene import description
from ..rig.reading import get_frame_rate
from ..ui.properties import OVERRIDABLE, SETTING
from .hits import PROJECTILE, PUSH
from .preview.live import note_change, show_change

_LIVE = {"update": show_change, "options": set()}
LIVE_SETTING = {"update": note_change, **SETTING}
_KEYABLE = {**LIVE_SETTING, "options": {"ANIMATABLE"}}
_DELAY = {"subtype": "TIME_ABSOLUTE", "min": 0, "max": description.LONGEST_DELAY, "soft_max": 10, "step": 10, **_LIVE}
_DEADLINE_SECONDS = 3
"""After its push, at which a new deadline starts out."""
_PLACES = {"spine1": "lower spine", "spine2": "middle spine", "spine3": "chest", "collar": "collarbone", "foot": "toes"}


def format_joint(joint: str) -> str:
    """The place on the body, such as "Chest" for spine3."""
    return " ".join(_PLACES.get(word, word) for word in joint.split("_")).title()


def _scale_to_length(vector: Vector, length: float) -> Vector:
    return (vector.normalized() if vector.length else Vector((1, 0, 0))) * length


def _set_newtons(hit: "SurefootHit", newtons: float) -> None:
    hit.force = _scale_to_length(hit.force, newtons)


def _set_speed(hit: "SurefootHit", speed: float) -> None:
    hit.velocity = _scale_to_length(hit.velocity, speed)


def _start_deadline(hit: "SurefootHit", context: Context) -> None:
    if hit.has_deadline and hit.back_by <= hit.frame:
        hit.back_by = hit.frame + round(_DEADLINE_SECONDS * get_frame_rate(hit.id_data))
    show_change(hit, context)


def _is_armature(hit: "SurefootHit", obj: Object) -> bool:
    return obj.type == "ARMATURE"


class SurefootHit(PropertyGroup):
    id: StringProperty(description="A baked action lists the ids of the hits that it holds")
    kind: EnumProperty(items=[(PUSH, "Push", ""), (PROJECTILE, "Projectile", "")], options=set())
    enabled: BoolProperty(name="Enabled", description="Whether it is previewed and baked", default=True, **_LIVE)
    frame: IntProperty(name="Frame", description="When it begins", **_LIVE)
    metres_per_unit: FloatProperty(
        description="The scale of the character's world, for the arrow", default=1.0, min=1e-9
    )

    character: PointerProperty(name="Character", type=Object, poll=_is_armature, update=show_change)
    joint: EnumProperty(name="Joint", items=[(name, format_joint(name), "") for name in JOINT_NAMES], **_LIVE)
    force: FloatVectorProperty(
        name="Force", description="Newtons along the world's axes", subtype="XYZ", step=1000, precision=0, **_LIVE
    )
    newtons: FloatProperty(
        name="Newtons",
        description="The strength of the push. 300 makes an adult take a step, and 2000 knocks one down",
        min=0,
        max=description.GREATEST_FORCE,
        soft_max=3000,
        step=1000,
        precision=0,
        get=lambda hit: hit.force.length,
        set=_set_newtons,
        options=set(),
    )
    seconds: FloatProperty(
        name="Duration",
        description="How long the force lasts",
        subtype="TIME_ABSOLUTE",
        default=description.PUSH_SECONDS,
        min=0.01,
        max=description.PUSH_SECONDS_RANGE[1],
        soft_max=3,
        step=1,
        **_LIVE,
    )
    mark: PointerProperty(
        name="Mark",
        description="An object on which the character ends. Its clip goes on from there",
        type=Object,
        update=show_change,
    )
    down_seconds: FloatProperty(name="Stay Down", description="How long it lies, if it falls", **_DELAY)
    trips: BoolProperty(name="Trip", description="Catch its feet, so that it falls onto its hands", **_LIVE)
    collapses: BoolProperty(name="Collapse", description="Go limp and fall, however weak the push is", **_LIVE)
    collapse_seconds: FloatProperty(name="After", description="How long it takes to collapse", **_DELAY)
    has_deadline: BoolProperty(
        name="Back by a Frame",
        description="Hurry, so as to be on the clip again by a frame",
        update=_start_deadline,
        options=set(),
    )
    back_by: IntProperty(name="Back By", description="The frame by which it is on its clip again", **_LIVE)
    anchor: FloatVectorProperty(description="Where the joint is when the push begins", subtype="XYZ")

    position: FloatVectorProperty(name="From", description="Where it is thrown from", subtype="TRANSLATION", **_LIVE)
    velocity: FloatVectorProperty(name="Velocity", subtype="VELOCITY", **_LIVE)
    speed: FloatProperty(
        name="Speed",
        unit="VELOCITY",
        min=0,
        step=10,
        get=lambda hit: hit.velocity.length,
        set=_set_speed,
        options=set(),
    )
    mass: FloatProperty(
        name="Mass (kg)",
        default=description.Projectile.mass,
        min=description.PROJECTILE_MASS_RANGE[0],
        max=description.PROJECTILE_MASS_RANGE[1],
        step=10,
        **_LIVE,
    )
    radius: FloatProperty(
        name="Radius", subtype="DISTANCE", default=description.Projectile.radius, min=0, step=1, **_LIVE
    )
    bounce: FloatProperty(
        name="Bounce",
        description="The share of its speed that it keeps in a rebound",
        subtype="FACTOR",
        default=description.Projectile.bounce,
        min=0,
        max=1,
        **_LIVE,
    )
    ball: PointerProperty(description="The object that the first bake added", type=Object)


class SurefootStiffness(PropertyGroup):
    __annotations__ = {
        joint: FloatProperty(
            name=format_joint(joint), description="From limp at -1 to stiff at 1", min=-1, max=1, **_KEYABLE
        )
        for joint in JOINT_NAMES[1:]
    }


class ReactionProperties:
    """How an armature reacts: its part of `object.surefoot`."""

    reacts: BoolProperty(
        name="Reacts", description="Let projectiles, colliders and other characters touch this one", **LIVE_SETTING
    )
    mass: FloatProperty(
        name="Mass (kg)",
        default=description.Character.mass,
        min=1,
        max=description.BODY_MASS_RANGE[1],
        soft_max=200,
        step=100,
        precision=0,
        **LIVE_SETTING,
    )
    strength: FloatProperty(
        name="Strength",
        description="From a rag doll at 0 to sturdy at 1",
        subtype="FACTOR",
        default=description.Character.strength,
        min=0,
        max=1,
        **_KEYABLE,
    )
    acting: FloatProperty(
        name="Acting",
        description="From stoic to theatrical at 1. At 0 there are no gestures, and only physics is left",
        subtype="FACTOR",
        default=description.ACTING,
        min=0,
        max=1,
        **LIVE_SETTING,
    )
    clip_waits: BoolProperty(
        name="Clip Waits",
        description="Pause the clip while the character responds, so that none of the performance is lost",
        **LIVE_SETTING,
    )
    recovery_seconds: FloatProperty(
        name="Recovery",
        description="How long it takes to get back to the clip",
        subtype="TIME_ABSOLUTE",
        default=description.RECOVERY_SECONDS,
        min=description.RECOVERY_RANGE[0],
        max=description.RECOVERY_RANGE[1],
        step=10,
        **LIVE_SETTING,
    )
    afterwards: EnumProperty(
        name="Afterwards",
        items=[
            ("RETURN", "Return", "Go back to the clip: first its pose, then its path"),
            ("FREE", "Go Free", "Carry on from wherever the response ends"),
        ],
        **LIVE_SETTING,
    )
    gets_up: BoolProperty(name="Get Up After a Fall", default=True, **LIVE_SETTING)
    grogginess: FloatProperty(
        name="Grogginess",
        description="How it gets up: quickly at 0, and at 1 slowly, with pauses and a hanging head",
        subtype="FACTOR",
        default=description.GROGGINESS,
        min=0,
        max=1,
        **LIVE_SETTING,
    )
    target: PointerProperty(
        name="Steer To", description="An object to walk toward", type=Object, update=note_change, **OVERRIDABLE
    )
    steer_from: IntProperty(name="From Frame", description="When it sets out for that object", **LIVE_SETTING)
    stiffness: PointerProperty(type=SurefootStiffness, **OVERRIDABLE)


class PushProperties:
    """The pushes' part of `scene.surefoot`."""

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


CLASSES = (SurefootHit, SurefootStiffness)
