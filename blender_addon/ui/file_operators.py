"""Import and export, from the panel and from the File menu."""

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..clip import require_armature
from ..core.errors import SurefootError
from ..core.formats import SUFFIXES, checked_clip_path, read_capture, save
from ..core.motion.limits import FPS_RANGE, check_limits
from ..exporting import played_motion
from ..importing import add_character, fit_scene_to
from .activity import activity, refuse


class ImportMotion(Operator, ImportHelper):
    """Import a motion capture as an animated mannequin"""

    bl_idname = "surefoot.import_motion"
    bl_label = "Import Capture"
    bl_options: ClassVar = {"UNDO"}

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    fps: FloatProperty(
        name="Frame Rate",
        description="The rate at which it was filmed. Leave it at 0 for the file's own, or 30 if the file has none",
        min=0,
        max=FPS_RANGE[1],
        options={"SKIP_SAVE"},
    )
    fit_scene: BoolProperty(
        name="Fit Scene to Clip",
        description="Give the scene the clip's frame rate and length. Otherwise keys are spaced for the scene's rate",
        default=True,
    )

    def execute(self, context: Context) -> set[str]:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            capture = read_capture(path, self.fps or None)
            check_limits(capture.motion)
        except SurefootError as error:
            return refuse(self, error)
        if self.fit_scene:
            fit_scene_to(context.scene, capture.motion)
        add_character(context, _clip_name(path), capture.motion)
        activity.show(activity.status)
        summary = f"Imported {len(capture.motion)} frames at {capture.motion.fps:g} fps."
        self.report({"WARNING" if capture.notes else "INFO"}, " ".join([summary, *capture.notes]))
        return {"FINISHED"}


def _clip_name(path: Path) -> str:
    """GVHMR gives every result the same file name, in a folder named after the video."""
    return path.absolute().parent.name if path.stem == "hmr4d_results" else path.stem


class ExportMotion(Operator, ExportHelper):
    """Save the motion that the selected armature plays, with its skeleton, as an AMASS-style .npz"""

    bl_idname = "surefoot.export_motion"
    bl_label = "Export Motion"

    filename_ext = ".npz"
    filter_glob: StringProperty(default="*.npz", options={"HIDDEN"})

    def execute(self, context: Context) -> set[str]:
        try:
            path = checked_clip_path(bpy.path.abspath(self.filepath))
            motion = played_motion(require_armature(context), context.scene)
            save(motion, path)
        except SurefootError as error:
            return refuse(self, error)
        activity.show(activity.status)
        self.report({"INFO"}, f"Saved {len(motion)} frames to {path.name}.")
        return {"FINISHED"}


def _import_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(ImportMotion.bl_idname, text=f"Surefoot Capture ({', '.join(SUFFIXES)})")


def _export_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(ExportMotion.bl_idname, text="Surefoot Motion (.npz)")


def attach() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def detach() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)


CLASSES = (ImportMotion, ExportMotion)
