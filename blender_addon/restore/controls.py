"""How a character is to be restored, as `armature.surefoot_controls`."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ..core.motion.skeleton import JOINT_NAMES
from ..core.options import Options
from ..rig.bone_map import format_bone

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
_PLAIN: dict[str, Any] = {"options": set(), "override": _OVERRIDABLE}


class SurefootLocks(PropertyGroup):
    __annotations__ = {
        joint: BoolProperty(name=format_bone(joint), description="Keep this bone's own rotation", **_PLAIN)
        for joint in JOINT_NAMES[1:]
    }


class SurefootControls(PropertyGroup):
    closeness: FloatProperty(
        name="Closeness",
        description="At 1 the pose keeps as close to the performance as physics allows, and at 0 it gives way",
        subtype="FACTOR",
        default=Options.closeness,
        min=0,
        max=1,
        **_PLAIN,
    )
    slide: BoolProperty(
        name="Let Feet Slide", description="Feet keep to the floor but are not held, as in a moonwalk", **_PLAIN
    )
    in_place: BoolProperty(name="In Place", description="Take the travel out, as for a game's cycle", **_PLAIN)
    loop: BoolProperty(name="Loop", description="End on the first pose, and run smoothly into it", **_PLAIN)
    locked: PointerProperty(type=SurefootLocks, override=_OVERRIDABLE)

    def choices(self) -> dict[str, Any]:
        """Entries of `Options`."""
        locked = tuple(joint for joint in JOINT_NAMES[1:] if getattr(self.locked, joint))
        return {name: getattr(self, name) for name in ("closeness", "slide", "in_place", "loop")} | {"locked": locked}


def attach() -> None:
    Object.surefoot_controls = PointerProperty(type=SurefootControls, override=_OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_controls


CLASSES = (SurefootLocks, SurefootControls)
