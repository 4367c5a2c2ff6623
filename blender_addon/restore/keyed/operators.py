"""The operators that add and remove pins."""

from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, Operator

from ...bake.clip import ArmatureClip
from ...bake.records import RESTORED, add_entry
from ...bake.results import get_current_result, get_original, get_shown_result
from ...bake.takes import load_report
from ...core.checks import suggest_name
from ...core.errors import SurefootError
from ...core.motion.transforms import transform_points
from ...core.scene.pin_points import locate_parts
from ...core.scene.pins import PIN_PARTS
from ...ui.activity import activity, refuse
from ...ui.redrawing import redraw_editors
from ...ui.selection import get_active_armature, require_armature
from ..clip_spans import choose_rows
from .key_poses import find_key_frames
from .pins import get_active_pin
from .properties import PARTS

_SECONDS, _MARKER_SIZE = 0.5, 0.08
"""Of a new pin; and of its empty, in metres on an average adult."""
_MARKER_KEY = "surefoot_pin"
"""A custom property of the empties that Add Pin makes, which go with their pins."""


class SUREFOOT_OT_add_pin(Operator):
    """Pin a hand or foot to a new empty, over the preview range or for half a second. Then move the empty"""

    bl_idname = "surefoot.add_pin"
    bl_label = "Add Pin"
    bl_options: ClassVar = {"UNDO"}

    part: EnumProperty(name="Part", items=PARTS, options={"SKIP_SAVE"})
    first: IntProperty(name="First", options={"SKIP_SAVE"})
    last: IntProperty(name="Last", options={"SKIP_SAVE"})
    target: StringProperty(name="To", description="An object to follow, in place of a new empty", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        try:
            armature, scene = require_armature(context), context.scene
            clip = ArmatureClip(armature, scene, source_for=RESTORED)
            rows = choose_rows(self, scene, clip.setup.frames, scene.frame_current, round(_SECONDS * clip.setup.fps))
            first, last = rows if self.properties.is_property_set("first") else _find_original_rows(clip, rows)
            if self.target and self.target not in scene.objects:
                advice = suggest_name(self.target, scene.objects.keys()[:20])
                raise SurefootError(f"There is no object named {self.target}. {advice}")
            target = scene.objects.get(self.target) or _add_marker(clip, self.part.lower(), clip.setup.frames[first])
        except SurefootError as error:
            return refuse(self, error)
        settings = armature.surefoot_pins
        pin = add_entry(settings.spans)
        pin.action, pin.part, pin.target = get_original(armature), self.part, target
        pin.first_row, pin.last_row = first, last
        pin.anchor.record(armature, clip.setup.frames)
        settings["active_span"] = len(settings.spans) - 1  # without going to its frame
        activity.show(activity.status)
        return {"FINISHED"}


def _find_original_rows(clip: ArmatureClip, rows: tuple[int, int]) -> tuple[int, int]:
    """The user chose `rows` in what is shown, which may be a result with retimed jumps."""
    result = get_shown_result(clip.armature) and get_current_result(clip.armature, RESTORED)
    moved, keyed = load_report(result).key_frames if result else [], find_key_frames(clip)[0]
    first, last = np.interp(rows, moved, keyed).round().astype(int).tolist() if 0 < len(moved) == len(keyed) else rows
    return first, last


def _add_marker(clip: ArmatureClip, part: str, frame: int) -> Object:
    """An empty where the part is."""
    reading = clip.read_frame(frame)
    marker = bpy.data.objects.new(f"{clip.name} {part.replace('_', ' ').title()} Pin", None)
    place = locate_parts(reading.motion)[0, PIN_PARTS.index(part)]
    marker.location = transform_points(np.linalg.inv(reading.space), place)
    marker.empty_display_type, marker.show_in_front, marker[_MARKER_KEY] = "SPHERE", True, True
    marker.empty_display_size = _MARKER_SIZE * reading.motion.skeleton.size / reading.metres_per_unit
    clip.scene.collection.objects.link(marker)
    return marker


class SUREFOOT_OT_remove_pin(Operator):
    """Remove the selected pin, and the empty that was made for it"""

    bl_idname = "surefoot.remove_pin"
    bl_label = "Remove Pin"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and get_active_pin(armature))

    def execute(self, context: Context) -> set[str]:
        armature = require_armature(context)
        pins, pin = armature.surefoot_pins.spans, get_active_pin(armature)
        target = pin and pin.target
        pins.remove(list(pins).index(pin))
        if target and _MARKER_KEY in target and target.users <= len(target.users_collection) and not target.children:
            bpy.data.objects.remove(target)
        redraw_editors()
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_add_pin, SUREFOOT_OT_remove_pin)
