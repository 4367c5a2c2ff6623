"""Asks for redraws, because Blender does not know what Surefoot's overlays and panels depend on."""

import bpy

_OVERLAID = ("VIEW_3D", "DOPESHEET_EDITOR")
SIDEBAR, TOOL_HEADER, PREFERENCES = ("VIEW_3D", "UI"), ("VIEW_3D", "TOOL_HEADER"), ("PREFERENCES", "WINDOW")
"""Each is an area type and a region type."""


def redraw_editors(settings: object = None, context: object = None) -> None:
    """Redraws the 3D views and timelines. It can be a property's `update` callback."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in _OVERLAID:
                area.tag_redraw()


def redraw_panels(*places: tuple[str, str]) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in places:
                    region.tag_redraw()
