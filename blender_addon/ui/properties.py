"""What the features' Blender properties share."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import PropertyGroup

from ..core.options import OPTION_SPECS

OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
"""Arguments for a property that a library override may change."""
SETTING: dict[str, Any] = {"options": set(), **OVERRIDABLE}
"""The same, for a property that cannot be animated."""


def make_option_property(name: str, label: str, **arguments: Any) -> Any:
    """A check box or a number for the field `name` of `Options`, with the default, range and help declared there."""
    spec = OPTION_SPECS[name]
    arguments = {"name": label, "description": spec.help.removesuffix("."), "default": spec.default, **arguments}
    if spec.limits:
        arguments["min"], arguments["max"] = spec.limits
    if spec.limits == (0, 1):
        arguments["subtype"] = "FACTOR"
    return {bool: BoolProperty, int: IntProperty, float: FloatProperty}[spec.type](**arguments)


def read_option_values(group: PropertyGroup) -> dict[str, Any]:
    """The values of those of the group's properties that have the name of an option."""
    return {name: getattr(group, name) for name in OPTION_SPECS if name in group.bl_rna.properties}
