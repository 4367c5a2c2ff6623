"""A result plays by its own keys, so it keys the constraints on its bones off. The original keeps them."""

from collections.abc import Iterable

from bpy.types import Object

Switch = tuple[str, float]
"""A property's path, and the value to key it at."""


def list_release_switches(armature: Object, bones: Iterable[str]) -> tuple[Switch, ...]:
    """What turns off each constraint on `bones`. A driven influence would overrule its keys, so that is disabled."""
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    paths = (constraint.path_from_id() for bone in bones for constraint in armature.pose.bones[bone].constraints)
    return tuple((f"{path}.enabled" if f"{path}.influence" in driven else f"{path}.influence", 0.0) for path in paths)
