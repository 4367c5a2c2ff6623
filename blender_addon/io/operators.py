"""The Import and Export operators, their entries in the File menu, and the handler for dropped files."""

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Menu, Operator, OperatorFileListElement, PropertyGroup
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..addresses import Finder, find_scene, make_finder
from ..bake.clip import ArmatureClip
from ..core.checks import suggest_name
from ..core.errors import SurefootError
from ..core.formats import FORMATS, SUFFIXES, WRITERS, Capture, read_captures
from ..core.formats.body_model import BodyModel, read_body_model
from ..core.formats.inference.unit import UNITS
from ..core.formats.inference.up_axis import TO_Z_UP
from ..core.motion.limits import FPS_RANGE, check_limits
from ..engine.session import warm_up
from ..preferences import get_preferences
from ..steps import Steps, StepStatus
from ..ui.selection import get_active_armature, require_armature
from ..ui.stepped_operator import FileOperator
from .exporting import export
from .game.exporters import GAME_FORMATS
from .game.exporting import export_for_game
from .game.root_motion import RootMotion
from .game.takes import list_fitting_actions
from .importing import add_captures

_WRITTEN = (*WRITERS, *GAME_FORMATS)
_AUTOMATIC = "AUTO", "Automatic", "As the format has it, or as the motion shows"
# These tools give every result the same file name, so it is named after the folder that many levels up.
_FOLDER_LEVELS = {each.main_file: 0 for each in FORMATS if each.main_file} | {"hps_track_*.npy": 1}


class SUREFOOT_OT_import_motion(FileOperator, Operator, ImportHelper):
    """Import everybody in a motion capture, as animated mannequins"""

    bl_idname = "surefoot.import_motion"
    bl_label = "Import Capture"

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    fps: FloatProperty(
        name="Frame Rate",
        description="The rate at which it was filmed. Leave it at 0 for the file's own, or the one that its jumps show",
        min=0,
        max=FPS_RANGE[1],
        options={"SKIP_SAVE"},
    )
    up: EnumProperty(
        name="Up",
        description="The file's axis that points up",
        items=[_AUTOMATIC, *((axis, axis, "") for axis in TO_Z_UP)],
        options={"SKIP_SAVE"},
    )
    unit: EnumProperty(
        name="Unit",
        description="The file's unit of length",
        items=[_AUTOMATIC, *((unit, unit, "") for unit in UNITS)],
        options={"SKIP_SAVE"},
    )
    camera: BoolProperty(name="Camera", description="Import the capture's camera and video, if any", default=True)
    fit_scene: BoolProperty(
        name="Fit Scene to Clip",
        description="Give the scene the clip's frame rate, length and camera. Otherwise keys are spaced for its rate",
        default=True,
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        dropped = self.directory and self.files
        return self.execute(context) if dropped else ImportHelper.invoke(self, context, event)

    def steps(self, context: Context) -> Steps[tuple[str, list[str]]]:
        warm_up(context)
        chosen = [Path(bpy.path.abspath(self.directory), file.name) for file in self.files if file.name]
        return self._import(chosen or [Path(bpy.path.abspath(self.filepath))], get_preferences(context).body_model)

    def report_result(self, result: tuple[str, list[str]]) -> None:
        self.report({"WARNING" if result[1] else "INFO"}, " ".join([result[0], *result[1]]))

    def _import(self, paths: list[Path], model_path: str) -> Steps[tuple[str, list[str]]]:
        """Returns a summary of what was imported, and notes."""
        model, captures = read_body_model(bpy.path.abspath(model_path)) if model_path else None, []
        for path in paths:
            yield StepStatus("Reading the file", 0.0, long=True)
            captures += self._read(path, model)
        notes = yield from add_captures(captures, model, self.fit_scene, self.camera)
        notes = [*dict.fromkeys(note for _, capture in captures for note in capture.notes), *notes]
        first = captures[0][1].motion
        count = f"{len(captures)} people" if captures[1:] else f"{len(first)} frames"
        return f"Imported {count} at {first.fps:g} fps.", notes

    def _read(self, path: Path, model: BodyModel | None) -> list[tuple[str, Capture]]:
        up, unit = (None if choice == _AUTOMATIC[0] else choice for choice in (self.up, self.unit))
        captures = read_captures(path, self.fps or None, up=up, unit=unit, body_model=model)
        for capture in captures:
            check_limits(capture.motion)
        folders = [*(folder.name for folder in path.absolute().parents), ""]
        level = next((level for pattern, level in _FOLDER_LEVELS.items() if path.match(pattern)), None)
        name = (level is not None and folders[level]) or path.stem
        return [(f"{name} {number}" if captures[1:] else name, each) for number, each in enumerate(captures, start=1)]


class SUREFOOT_FH_capture(getattr(bpy.types, "FileHandler", object)):  # type: ignore[misc]
    """Imports dropped files. Blender has file handlers from 4.1."""

    bl_idname = "SUREFOOT_FH_capture"
    bl_label = "Surefoot Capture"
    bl_import_operator = SUREFOOT_OT_import_motion.bl_idname
    bl_file_extensions = ";".join(SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


class SurefootActionChoice(PropertyGroup):
    """An action that the file browser offers. Its name is the item's own."""

    use: BoolProperty(name="Export", description="Add this action to the file, as a take of its own", default=True)


class SUREFOOT_OT_export_motion(FileOperator, Operator, ExportHelper):
    """Save the motion that the selected armature plays, or the whole character for a game"""

    bl_idname = "surefoot.export_motion"
    bl_label = "Export Motion"
    bl_options: ClassVar = set()

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in _WRITTEN), options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format",
        description="Sets the file's suffix, which decides what is written",
        items=[
            *((it.suffix[1:].upper(), f"{it.name} ({it.suffix})", it.write_help) for it in FORMATS if it.write),
            *((suffix[1:].upper(), f"{it.name} ({suffix})", it.help) for suffix, it in GAME_FORMATS.items()),
        ],
    )
    root_motion: EnumProperty(
        name="Root Motion",
        description="Where the travel goes, in a .glb or .fbx",
        items=[
            ("AS_ANIMATED", "As Animated", "Every bone moves as it does in the scene, and none is added"),
            ("ROOT", "On the Root Bone", "The root bone carries the travel and heading. A rig without one gets one"),
            ("IN_PLACE", "In Place", "The travel is taken out, for a game that moves the character itself"),
        ],
    )
    actions: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})  # for scripts
    choices: CollectionProperty(type=SurefootActionChoice, options={"HIDDEN", "SKIP_SAVE"})

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    def invoke(self, context: Context, event: Event) -> set[str]:
        if (armature := get_active_armature(context)) and not self.actions:
            for action in list_fitting_actions(armature):
                choice = self.choices.add()
                choice.name = action.name
                choice.use = bool(armature.animation_data) and action == armature.animation_data.action
        return ExportHelper.invoke(self, context, event)

    def check(self, context: Context) -> bool:
        """The file browser calls this after each change. A suffix that is typed chooses the format."""
        typed = Path(self.filepath).suffix.lower()
        if typed in _WRITTEN and self.file_format == getattr(self, "_checked_format", None):
            self.file_format = typed[1:].upper()
        self._checked_format = self.file_format
        return ExportHelper.check(self, context)

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(self, "file_format")
        if self.filename_ext in GAME_FORMATS:
            column.prop(self, "root_motion")
            takes = self.layout.box().column(align=True)
            takes.label(text="Takes" if any(choice.use for choice in self.choices) else "Takes: what is shown")
            for choice in self.choices:
                takes.prop(choice, "use", text=choice.name, translate=False)

    def steps(self, context: Context) -> Steps[tuple[int, list[str]]]:
        path = Path(bpy.path.abspath(self.filepath))
        if path.suffix.lower() not in _WRITTEN:
            raise SurefootError(f"Cannot write {path}: Surefoot saves {', '.join(_WRITTEN)}. Give a name that ends so.")
        armature = require_armature(context)
        if path.suffix.lower() in GAME_FORMATS:
            chosen = [*self.actions, *(choice for choice in self.choices if choice.use)]
            names = list(dict.fromkeys(action.name for action in chosen))
            return _export_for_game(make_finder(armature), context.scene.as_pointer(), path, names, self.root_motion)
        is_given = self.properties.is_property_set
        if not self.options.is_invoke and (self.actions or is_given("root_motion", ghost=False)):
            raise SurefootError(f"actions and root_motion serve {' and '.join(GAME_FORMATS)}. Leave them out.")
        return export(ArmatureClip(armature, context.scene), path)

    def report_result(self, result: tuple[int, list[str]]) -> None:
        saved = f"Saved {result[0]} frames to {bpy.path.basename(self.filepath)}."
        self.report({"WARNING" if result[1] else "INFO"}, " ".join([saved, *result[1]]))


def _export_for_game(
    armature: Finder, scene: int, path: Path, names: list[str], root_motion: RootMotion
) -> Steps[tuple[int, list[str]]]:
    """Blender's exporters cannot be interrupted, so it is all one step."""
    yield StepStatus("Exporting", 0.0, long=True)
    if missing := [name for name in names if name not in bpy.data.actions]:
        raise SurefootError(
            f"There is no action named {missing[0]}. {suggest_name(missing[0], bpy.data.actions.keys())}"
        )
    return export_for_game(armature(), find_scene(scene), path, [bpy.data.actions[name] for name in names], root_motion)


def _draw_import_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(SUREFOOT_OT_import_motion.bl_idname, text=f"Surefoot Capture ({'/'.join(SUFFIXES)})")


def _draw_export_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(SUREFOOT_OT_export_motion.bl_idname, text=f"Surefoot Motion ({'/'.join(_WRITTEN)})")


def attach() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_draw_export_entry)


def detach() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw_import_entry)
    bpy.types.TOPBAR_MT_file_export.remove(_draw_export_entry)


CLASSES = (
    SurefootActionChoice,
    SUREFOOT_OT_import_motion,
    SUREFOOT_OT_export_motion,
    *([SUREFOOT_FH_capture] if hasattr(bpy.types, "FileHandler") else []),
)
