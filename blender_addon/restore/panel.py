"""The panel that holds Restore's settings. Each group of them is a `RestoreSubpanel`."""

from bpy.types import Context, Panel

from ..ui.sidebar import SidebarPanel


class SUREFOOT_PT_restore_settings(SidebarPanel, Panel):
    bl_label = "Restore Settings"

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.surefoot, "floor_height")


CLASSES = (SUREFOOT_PT_restore_settings,)
