"""Surefoot in Blender: import a capture, restore its physics, and get keys back."""

import bpy

from . import engine_session, preferences, settings
from .takes import records
from .ui import file_operators, panels, restore_operator, show_operator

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

_MODULES = (preferences, settings, records, file_operators, restore_operator, show_operator, panels)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    settings.attach()
    records.attach()
    file_operators.attach()


def unregister() -> None:
    restore_operator.stop_running()
    engine_session.stop()
    file_operators.detach()
    records.detach()
    settings.detach()
    _unregister_classes()
