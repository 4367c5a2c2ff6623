"""Surefoot in Blender: import a capture, restore its physics, push it, and get keys back."""

import bpy

from . import compat, preferences, settings
from .connection import session
from .drop import hit_settings, live, object_settings
from .installer import running
from .overlay import layers
from .repair import settings as repair_settings
from .restore import contact_settings, controls
from .rig import bone_map
from .takes import anchors, markers, records
from .ui import file_operators, job
from .ui.engine import boxes, operators
from .ui.push import bake_operator, drag_operators, gizmos, hit_operators, push_panels
from .ui.restore import (
    bones_panel,
    contact_panel,
    control_panels,
    flaw_operators,
    measuring,
    panels,
    repair_panels,
    restore_operator,
    result_panel,
    show_operator,
    support_operator,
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

_OF_OBJECTS = (object_settings, repair_settings, bone_map, controls, contact_settings)
_MODULES = (
    *(preferences, hit_settings, settings, anchors, records, *_OF_OBJECTS),
    *(file_operators, restore_operator, flaw_operators, show_operator, support_operator),
    *(operators, boxes, measuring),
    *(hit_operators, bake_operator, drag_operators, gizmos),
    *(panels, repair_panels, control_panels, bones_panel, result_panel, contact_panel, push_panels),
)
_ATTACHED = (settings, records, markers, *_OF_OBJECTS, file_operators, drag_operators, live, layers, measuring, compat)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    for module in _ATTACHED:
        module.attach()


def unregister() -> None:
    job.stop_running()
    running.stop()
    session.stop()
    for module in reversed(_ATTACHED):
        module.detach()
    _unregister_classes()
