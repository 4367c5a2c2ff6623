"""Surefoot in Blender: import a capture, restore its physics, push it, and get keys back."""

import bpy

from . import engine_session, preferences, settings
from .drop import hit_settings, live, object_settings
from .overlay import layers
from .repair import settings as repair_settings
from .rig import bone_map
from .takes import anchors, records
from .ui import (
    bake_operator,
    bones_panel,
    drag_operators,
    file_operators,
    flaw_operators,
    gizmos,
    hit_operators,
    job,
    panels,
    push_panels,
    repair_panels,
    restore_operator,
    show_operator,
)

# Read by Blender before 4.2; later versions read blender_manifest.toml.
bl_info = {
    "name": "Surefoot",
    "description": "Give captured human motion its weight back",
    "author": "The Surefoot project",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D View > Sidebar > Surefoot",
    "category": "Animation",
}

_MODULES = (
    *(preferences, hit_settings, object_settings, settings, anchors, records, repair_settings, bone_map),
    *(file_operators, restore_operator, flaw_operators, show_operator, hit_operators, bake_operator, drag_operators),
    *(gizmos, panels, repair_panels, bones_panel, push_panels),
)
_ATTACHED = (
    settings,
    object_settings,
    records,
    repair_settings,
    bone_map,
    file_operators,
    drag_operators,
    live,
    layers,
)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    for module in _ATTACHED:
        module.attach()


def unregister() -> None:
    job.stop_running()
    engine_session.stop()
    for module in reversed(_ATTACHED):
        module.detach()
    _unregister_classes()
