"""Surefoot in Blender: import a capture, restore its physics, push it, and get keys back."""

import bpy

from . import compat, preferences, settings
from .bake import anchors, records
from .bake import operators as show_operator
from .engine import operators, session
from .engine import panels as boxes
from .engine.installer import running
from .io import operators as file_operators
from .push import bake_operator, hit_properties, object_properties
from .push import operators as hit_operators
from .push import panels as push_panels
from .push.preview import live
from .push.viewport import drag_operators, gizmos, overlay
from .restore import control_panels, controls, markers, metrics, result_panel, support_operator
from .restore import operators as restore_operator
from .restore import panel as panels
from .restore.contacts import panel as contact_panel
from .restore.contacts import properties
from .restore.flaws import operators as flaw_operators
from .restore.flaws import panels as repair_panels
from .restore.flaws import properties as repair_settings
from .rig import bone_map, panel
from .ui import stepped_operator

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

_OF_OBJECTS = (object_properties, repair_settings, bone_map, controls, properties)
_MODULES = (
    *(preferences, hit_properties, settings, anchors, records, *_OF_OBJECTS),
    *(file_operators, restore_operator, flaw_operators, show_operator, support_operator),
    *(operators, boxes, metrics),
    *(hit_operators, bake_operator, drag_operators, gizmos),
    *(panels, repair_panels, control_panels, panel, result_panel, contact_panel, push_panels),
)
_ATTACHED = (settings, records, markers, *_OF_OBJECTS, file_operators, drag_operators, live, overlay, metrics, compat)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    for module in _ATTACHED:
        module.attach()


def unregister() -> None:
    stepped_operator.stop_running()
    running.stop()
    session.stop()
    for module in reversed(_ATTACHED):
        module.detach()
    _unregister_classes()
