"""Which characters the animator means. A mesh stands for the armature that deforms it."""

from bpy.types import Context, Object

from .core.errors import SurefootError
from .takes.playback import keyed_frames


def selected_armature(context: Context) -> Object | None:
    """The active one."""
    return _armature_of(context.view_layer.objects.active)


def selected_armatures(context: Context) -> list[Object]:
    """The active one first, then the other selected ones that are animated."""
    others = filter(None, map(_armature_of, context.view_layer.objects.selected))
    animated = (armature for armature in dict.fromkeys(others) if keyed_frames(armature, ("",)))
    return list(dict.fromkeys(filter(None, (selected_armature(context), *animated))))


def require_armature(context: Context) -> Object:
    armature = selected_armature(context)
    if armature is None:
        raise SurefootError("No armature is selected. Select the character, or import a capture.")
    return armature


def require_armatures(context: Context) -> list[Object]:
    return selected_armatures(context) or [require_armature(context)]


def _armature_of(obj: Object | None) -> Object | None:
    if obj is None or obj.type == "ARMATURE":
        return obj
    return obj.find_armature() or (obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None)
