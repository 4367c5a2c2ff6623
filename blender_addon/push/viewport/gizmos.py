"""Gizmos that make the arrows and the timeline's bars respond to the pointer.

`overlay` draws them, also during playback.
"""

from types import ModuleType
from typing import Any, ClassVar

from bpy.types import Context, Gizmo, GizmoGroup

from . import arrows, bars
from .drag_operators import SUREFOOT_OT_drag_arrow, SUREFOOT_OT_drag_bar
from .overlay import note_hover


class _HandleGizmo:
    """One gizmo stands for all the handles of an editor."""

    shapes: ModuleType

    def draw(self, context: Context) -> None:
        """Draws nothing, but Blender requires the method."""

    def test_select(self, context: Context, location: tuple[int, int]) -> int:
        found = self.shapes.find_handle(context, location) is not None
        note_hover(context, (location[0], location[1]) if found else None)
        return 0 if found else -1


class SUREFOOT_GT_arrows(_HandleGizmo, Gizmo):
    shapes = arrows


class SUREFOOT_GT_bars(_HandleGizmo, Gizmo):
    shapes = bars


class _HandleGizmoGroup:
    bl_region_type = "WINDOW"
    bl_options: ClassVar = {"PERSISTENT"}
    gizmos: Any
    gizmo: ClassVar[str]
    operator: ClassVar[str]

    @classmethod
    def poll(cls, context: Context) -> bool:
        return len(context.scene.surefoot.hits) > 0

    def setup(self, context: Context) -> None:
        self.gizmos.new(self.gizmo).target_set_operator(self.operator)


class SUREFOOT_GGT_arrows(_HandleGizmoGroup, GizmoGroup):
    bl_label = "Surefoot Arrows"
    bl_space_type = "VIEW_3D"
    gizmo, operator = SUREFOOT_GT_arrows.__name__, SUREFOOT_OT_drag_arrow.bl_idname


class SUREFOOT_GGT_bars(_HandleGizmoGroup, GizmoGroup):
    bl_label = "Surefoot Bars"
    bl_space_type = "DOPESHEET_EDITOR"
    gizmo, operator = SUREFOOT_GT_bars.__name__, SUREFOOT_OT_drag_bar.bl_idname


CLASSES = (SUREFOOT_GT_arrows, SUREFOOT_GT_bars, SUREFOOT_GGT_arrows, SUREFOOT_GGT_bars)
