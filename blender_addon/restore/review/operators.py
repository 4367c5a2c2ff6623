"""The operators that go to a span of the review, take its other reading, and edit the list of overrides."""

from dataclasses import replace
from typing import Any, ClassVar

from bpy.props import EnumProperty, FloatProperty, IntProperty
from bpy.types import Action, Context, Operator

from ...bake.clip import ArmatureClip
from ...bake.records import RESTORED
from ...bake.results import get_current_result
from ...bake.takes import load_report
from ...core.errors import SurefootError
from ...core.report import Report
from ...core.review import OVERRIDE_HELP, Override
from ...steps import Steps
from ...ui.activity import activity, refuse
from ...ui.redrawing import redraw_editors
from ...ui.selection import get_active_armature, require_armature
from ..clip_spans import choose_rows, move_rows
from ..incremental import find_partners
from ..operators import RestoreOperator
from ..run import RestoreRun
from .overrides import add_override, get_active_span
from .properties import FACTOR, KINDS


class SUREFOOT_OT_go_to_span(Operator):
    """Go to this span's first frame"""

    bl_idname = "surefoot.go_to_span"
    bl_label = "Go to Span"
    bl_options: ClassVar = {"INTERNAL"}

    frame: IntProperty(name="Frame", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        context.scene.frame_current = self.frame
        return {"FINISHED"}


class SUREFOOT_OT_other_reading(RestoreOperator, Operator):
    """Read this span the other way: add that to the overrides, and restore only these frames again"""

    bl_idname = "surefoot.other_reading"
    bl_label = "Other Reading"

    span: IntProperty(name="Span", description="Its place in the review, from 0", min=0, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        armature = get_active_armature(context)
        other = _get_alternative(armature and get_current_result(armature, RESTORED), properties.span)
        return f"{OVERRIDE_HELP[other.kind]} Add that to the overrides, and redo only this span" if other else ""

    def steps(self, context: Context) -> Steps[list[Report]]:
        armature = require_armature(context)
        result = get_current_result(armature, RESTORED)
        if not (result and (other := _get_alternative(result, self.span))):
            raise SurefootError(f"{armature.name}'s review offers no other reading for span {self.span}.")
        armatures = [armature, *find_partners(armature, context.scene)]
        run = RestoreRun(context, armatures, lambda: activity.has_enough, repair=result.surefoot.repaired)
        target = run.targets[0]
        first, last = move_rows(armature, result.surefoot.anchor, other.first, other.last, target.frames)
        if first > last:
            raise SurefootError("That span is no longer in the clip. Restore again.")
        target.propose_override(replace(other, first=first, last=last))
        return run.restore()


def _get_alternative(result: Action | None, index: int) -> Override | None:
    review = load_report(result).review if result else []
    return review[index].alternative if index < len(review) else None


class SUREFOOT_OT_add_override(Operator):
    """Decide how some frames are read: the preview range if there is one, or else the whole clip"""

    bl_idname = "surefoot.add_override"
    bl_label = "Add Override"
    bl_options: ClassVar = {"UNDO"}

    kind: EnumProperty(name="Override", items=KINDS, options={"SKIP_SAVE"})
    first: IntProperty(name="First", options={"SKIP_SAVE"})
    last: IntProperty(name="Last", options={"SKIP_SAVE"})
    factor: FloatProperty(**FACTOR, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        try:
            armature = require_armature(context)
            frames = ArmatureClip(armature, context.scene, source_for=RESTORED).setup.frames
            rows = choose_rows(self, context.scene, frames, frames.start, len(frames))
        except SurefootError as error:
            return refuse(self, error)
        add_override(armature, frames, Override(*rows, self.kind.lower(), self.factor))
        activity.show(activity.status)
        return {"FINISHED"}


class SUREFOOT_OT_remove_override(Operator):
    """Take the selected override off the list, so that the next restore decides those frames itself"""

    bl_idname = "surefoot.remove_override"
    bl_label = "Remove Override"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and get_active_span(armature))

    def execute(self, context: Context) -> set[str]:
        armature = require_armature(context)
        spans = armature.surefoot_overrides.spans
        spans.remove(list(spans).index(get_active_span(armature)))
        redraw_editors()
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_go_to_span, SUREFOOT_OT_other_reading, SUREFOOT_OT_add_override, SUREFOOT_OT_remove_override)
