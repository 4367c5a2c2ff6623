"""Export, and the entries for it and for import in the File menu."""

from typing import ClassVar

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Menu, Operator
from bpy_extras.io_utils import ExportHelper

from ..bake.clip import ArmatureClip
from ..core.formats import SUFFIXES, WRITERS, check_output_path
from ..steps import Steps
from ..ui.selection import require_armature
from ..ui.stepped_operator import FileOperator
from .exporting import export
from .import_operator import SUREFOOT_FH_capture, SUREFOOT_OT_import_motion


class SUREFOOT_OT_export_motion(FileOperator, Operator, ExportHelper):
    """Save the motion that the selected armature plays"""

    bl_idname = "surefoot.export_motion"
    bl_label = "Export Motion"
    bl_options: ClassVar = set()

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in WRITERS), options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format",
        description="Sets the file's suffix, which decides what is written",
        items=[
            ("NPZ", "AMASS (.npz)", "With its skeleton. The SMPL-X add-on loads it too"),
            ("SMPL", "Meshcapade (.smpl)", "On an SMPL body"),
            ("BVH", "BVH (.bvh)", "The 22 joints of the body, Y up and in centimetres"),
        ],
    )

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    def invoke(self, context: Context, event: Event) -> set[str]:
        return ExportHelper.invoke(self, context, event)

    def steps(self, context: Context) -> Steps[int]:
        path = check_output_path(bpy.path.abspath(self.filepath))
        return export(ArmatureClip(require_armature(context), context.scene), path)

    def report_result(self, result: int) -> None:
        self.report({"INFO"}, f"Saved {result} frames to {bpy.path.basename(self.filepath)}.")


def _draw_import_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(SUREFOOT_OT_import_motion.bl_idname, text=f"Surefoot Capture ({'/'.join(SUFFIXES)})")


def _draw_export_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(SUREFOOT_OT_export_motion.bl_idname, text=f"Surefoot Motion ({'/'.join(WRITERS)})")


def attach() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_draw_export_entry)


def detach() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw_import_entry)
    bpy.types.TOPBAR_MT_file_export.remove(_draw_export_entry)


CLASSES = (
    SUREFOOT_OT_import_motion,
    SUREFOOT_OT_export_motion,
    *([SUREFOOT_FH_capture] if hasattr(bpy.types, "FileHandler") else []),
)
