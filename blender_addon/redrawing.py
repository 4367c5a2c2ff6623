"""Blender does not know what Surefoot's overlays depend on."""

import bpy

_OVERLAID = ("VIEW_3D", "DOPESHEET_EDITOR")


def redraw_editors(settings: object = None, context: object = None) -> None:
    """Also serves as a property's `update`."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in _OVERLAID:
                area.tag_redraw()
