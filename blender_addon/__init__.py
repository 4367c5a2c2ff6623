"""Surefoot in Blender: import a capture, restore its physics, push it, and get keys back.

Each folder is one feature, with its properties, operators, panels and drawing:

    engine/    starts the engine, sends it jobs, and installs its extras
    rig/       reads an armature as a Motion, and turns a Motion into bone channels
    bake/      writes a Motion to a result action, and keeps results linked to their originals
    restore/   Restore Physics, with its controls, review, overrides, flawed spans and contact keys
    retarget/  puts one armature's motion on another, and restores it there
    push/      pushes and projectiles, with their preview
    io/        import and export
    ui/        what the features' interfaces share
"""

import sys

import bpy

if sys.version_info < (3, 11):  # noqa: UP036
    raise ImportError("Surefoot needs Python 3.11, as MuJoCo does. Use Blender 4.1 or newer.")
if "register" in globals():  # after an upgrade Blender reloads only this file, and would keep the old version's modules
    for _name in [name for name in sys.modules if name.startswith(f"{__name__}.")]:
        del sys.modules[_name]
        globals().pop(_name.removeprefix(f"{__name__}."), None)

from . import colliders, compat, main_panel, settings
from .bake import anchors, records
from .bake import operators as bake_operators
from .engine import local, session
from .engine import operators as engine_operators
from .engine import panels as engine_panels
from .engine.installer import running
from .io import operators as io_operators
from .push import operators as push_operators
from .push import panels as push_panels
from .push import properties as push_properties
from .push.preview import live
from .push.viewport import drag_operators, gizmos
from .push.viewport import overlay as push_overlay
from .restore import controls, markers, metrics, result_panel, supports
from .restore import operators as restore_operators
from .restore import overlay as restore_overlay
from .restore import panel as restore_panel
from .restore.contacts import panel as contact_panel
from .restore.contacts import properties as contact_properties
from .restore.flaws import operators as flaw_operators
from .restore.flaws import panels as flaw_panels
from .restore.flaws import properties as flaw_properties
from .restore.keyed import operators as pin_operators
from .restore.keyed import panels as keyed_panels
from .restore.keyed import properties as keyed_properties
from .restore.review import operators as review_operators
from .restore.review import panels as review_panels
from .restore.review import properties as review_properties
from .retarget import operators as retarget_operators
from .rig import bone_map, constraints
from .rig import panel as bones_panel
from .ui import stepped_operator
from .ui.overlays import add_overlays, remove_overlays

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


# Each of these modules lists its `CLASSES`. A property group must be registered before any that holds it, and the
# sidebar shows panels in the order of their registration.
_PROPERTIES = (
    push_properties,
    settings,
    anchors,
    records,
    flaw_properties,
    review_properties,
    keyed_properties,
    bone_map,
    contact_properties,
)
_OPERATORS = (
    *(io_operators, engine_operators, bake_operators),
    *(restore_operators, retarget_operators, flaw_operators, review_operators, pin_operators, supports, metrics),
    *(push_operators, drag_operators, gizmos),
)
_PANELS = (
    *(engine_panels, main_panel, result_panel, contact_panel),
    *(restore_panel, review_panels, flaw_panels, controls, keyed_panels, bones_panel),
    *(push_panels, colliders),
)
CLASSES = [cls for module in (*_PROPERTIES, *_OPERATORS, *_PANELS) for cls in module.CLASSES]
OVERLAYS = (*restore_overlay.OVERLAYS, *push_overlay.OVERLAYS)

# Each of these has `attach` and `detach`, for what it adds to Blender's own types, menus, keymaps and handlers.
_ATTACHED = (
    *(settings, records, markers, flaw_properties, bone_map, controls, contact_properties, metrics),
    *(review_properties, keyed_properties),
    *(io_operators, retarget_operators, constraints, drag_operators, main_panel, live, compat, local, session),
)

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(CLASSES)


def register() -> None:
    _register_classes()
    for module in _ATTACHED:
        module.attach()
    add_overlays(OVERLAYS)


def unregister() -> None:
    stepped_operator.stop_running()
    running.stop()
    remove_overlays()
    for module in reversed(_ATTACHED):
        module.detach()
    _unregister_classes()
