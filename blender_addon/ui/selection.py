"""Finds the selected characters. Selecting a mesh selects the armature that deforms it."""

from bpy.types import Context, Object

from ..core.errors import SurefootError
from ..rig.animation.playback import find_keyed_frames


def get_active_armature(context: Context) -> Object | None:
    return find_armature(context.view_layer.objects.active)


def get_selected_armatures(context: Context) -> list[Object]:
    """The active armature first, then the other selected ones that are animated."""
    others = filter(None, map(find_armature, context.view_layer.objects.selected))
    animated = (armature for armature in dict.fromkeys(others) if find_keyed_frames(armature, ("",)))
    return list(dict.fromkeys(filter(None, (get_active_armature(context), *animated))))


def require_armature(context: Context) -> Object:
    armature = get_active_armature(context)
    if armature is None:
        raise SurefootError("No armature is selected. Select the character, or import a capture.")
    return armature


def require_armatures(context: Context) -> list[Object]:
    return get_selected_armatures(context) or [require_armature(context)]


def find_armature(obj: Object | None) -> Object | None:
    if obj is None or obj.type == "ARMATURE":
        return obj
    return obj.find_armature() or (obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None)
